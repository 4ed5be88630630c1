// Which objects a change of policies or of visibility concerns directly. Whatever changes for those then flows down
// as after any other event, so the work is in proportion to what the change can reach.
import { localCluster } from '../api/names.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { selecting } from '../model/selecting.ts';
import { isKind, kinds, type ObjectType } from '../model/type.ts';
import { Pool } from '../util/pool.ts';
import { changedRows } from './computed/tables.ts';
import type { Ownership } from './ledger/ownership.ts';
import type { Node } from './links/graph.ts';
import type { Join } from './links/join.ts';
import { hidesParents, isUnlistable, isUnserved, type Visibility } from './links/visibility.ts';
import { Matcher } from './match/matcher.ts';
import type { Configuration } from './policies/configuration.ts';
import type { Policy } from './policies/policy.ts';
import { namedKinds } from './scope.ts';

interface Situation {
  readonly config: Configuration;
  readonly visibility: Visibility;
}

export class Impact {
  readonly #before: Visibility;
  readonly #after: Visibility;
  readonly #joins: readonly Join[];
  /** The policies whose entries must be looked at again. */
  readonly #authors: ReadonlySet<string>;
  readonly #tenants = new Set<string | undefined>();
  /** Match the sources of the changed cluster policies, as they were and as they are. */
  readonly #sources: Matcher[] = [];
  readonly #visibilityDiffers: boolean;
  /** The marks of the tables and rows that have changed. */
  readonly #rows: ReadonlySet<string>;
  readonly #selectsNamespaces: boolean;
  readonly #byType = new Pool<{ readonly all: boolean; readonly sources: readonly Matcher[] }>();

  constructor(before: Situation, after: Situation) {
    const onlyIn = (a: Situation, b: Situation): Policy[] =>
      a.config.policies.filter((policy) => b.config.policy(policy.id) !== policy);
    const changed = [...onlyIn(before, after), ...onlyIn(after, before)];
    for (const { input, from, heldFrom } of changed) {
      if (input.namespace) this.#tenants.add(input.namespace);
      // A namespaceSelector needs an evaluation, so it is taken to match.
      else
        this.#sources.push(
          ...[...from, ...heldFrom].map(({ spec }) => new Matcher({ ...spec, namespaceSelector: undefined })),
        );
    }
    const [was, is] = [before.visibility.awaiting, after.visibility.awaiting];
    for (const namespace of [...was, ...is]) if (was.has(namespace) !== is.has(namespace)) this.#tenants.add(namespace);
    const servedOtherwise = after.config.policies.filter((policy) =>
      namedKinds(policy, after.config.links).some(
        (named) => isUnserved(before.visibility, named) !== isUnserved(after.visibility, named),
      ),
    );
    this.#authors = new Set([...changed, ...servedOtherwise].map(({ id }) => id));
    const kept = after.config.policies.filter((policy) => !changed.includes(policy));
    this.#rows = new Set(
      kept.flatMap((policy) => changedRows(policy, before.config.tablesOf(policy), after.config.tablesOf(policy))),
    );
    this.#selectsNamespaces = after.config.enforced.some((policy) => policy.usesNamespaceSelector);
    this.#before = before.visibility;
    this.#after = after.visibility;
    this.#joins = [...after.config.followed].flatMap((link) => after.config.links.joins(link));
    const hidden = ({ visibility }: Situation): string =>
      JSON.stringify([visibility.unlistable, visibility.uninstalled]);
    this.#visibilityDiffers = hidden(before) !== hidden(after);
  }

  get isEmpty(): boolean {
    return this.#authors.size + this.#tenants.size + this.#rows.size === 0 && !this.#visibilityDiffers;
  }

  get changesTable(): boolean {
    return this.#rows.size > 0;
  }

  get changesClusterPolicy(): boolean {
    return this.#sources.length > 0;
  }

  concerns(node: Node): boolean {
    const { object, ownership, templates } = node;
    const { type } = object;
    if (type.cluster === localCluster && this.#tenants.has(namespaceOf(object))) return true;
    if (node.rows?.some(this.#isChangedRow) || node.judgedRows?.some(this.#isChangedRow)) return true;
    // The evaluation that a namespaceSelector reads may have looked up other rows.
    if (this.#rows.size > 0 && this.#selectsNamespaces && isKind(type, kinds.namespace)) return true;
    if (this.#concernsLedger(ownership) || templates.some(this.#concernsLedger)) return true;
    const { all, sources } = this.#byType.get(type.id, () => ({
      all: this.#visibilityDiffers && this.#looksDifferent(type),
      sources: this.#sources.filter((matcher) => matcher.matchesType(type)),
    }));
    return all || sources.some((matcher) => matcher.matches(node, () => undefined));
  }

  readonly #isChangedRow = (row: string): boolean => this.#rows.has(row);

  readonly #concernsLedger = ({ ledger }: Ownership): boolean =>
    ledger.readsRules ||
    ledger.unreadable !== undefined ||
    (this.#visibilityDiffers && ledger.copies.length > 0) ||
    ledger.authors.some((id) => this.#authors.has(id));

  /** Whether the type itself, its parents or the selectors of its cluster have come into view or left it. */
  #looksDifferent(type: ObjectType): boolean {
    const differs = (test: (visibility: Visibility) => boolean): boolean => test(this.#before) !== test(this.#after);
    return (
      [type, ...selecting].some(({ group, kind }) =>
        differs((visibility) => isUnlistable(visibility, { cluster: type.cluster, group, kind })),
      ) ||
      this.#joins.some(
        (join) => join.naming !== 'named' && join.childType(type) && differs((each) => hidesParents(each, join, type)),
      )
    );
  }
}
