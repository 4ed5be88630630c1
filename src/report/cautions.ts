import { apiGroup, localCluster } from '../api/names.ts';
import { formatPath } from '../api/path.ts';
import { describeMissingSource, isServed, type Policy } from '../engine/index.ts';
import { describeType, isKind, kinds } from '../model/type.ts';
import type { Gap } from '../oneshot/gaps.ts';
import type { Snapshot } from '../oneshot/load.ts';
import { didYouMean } from '../util/nearest.ts';
import { policyCautions } from './policy-cautions.ts';
import { grouped, someOf } from './words.ts';

/** The warnings that qualify an answer: what could not be read, and which policies cannot work. */
export function cautionsFor(snapshot: Snapshot): string[] {
  return [
    ...describeGaps(snapshot.gaps),
    ...snapshot.leftOut.map(
      (id) => `this is a partial view: the policy ${id} is left out, since its links cannot be read`,
    ),
    ...unknownMembers(snapshot),
    ...invalidPolicies(snapshot),
    ...policyCautions(snapshot.engine),
    ...missingSources(snapshot),
    ...unknownKinds(snapshot),
    ...unusableAccounts(snapshot),
  ];
}

/** Forbidden kinds share a line if they could be listed in the same namespaces. */
export function describeGaps(gaps: readonly Gap[]): string[] {
  const forbidden = gaps.filter(({ reason }) => reason === 'Forbidden');
  const importance = ({ group, kind }: Gap): number =>
    Number(group === apiGroup) * 2 +
    Number(kind === kinds.namespace.kind || kind === kinds.pod.kind) / 2 +
    Number(Object.values(kinds).some((each) => isKind({ group, kind }, each)));
  return [
    ...grouped(forbidden, ({ seenIn }) => seenIn?.join(' ') ?? '').map((alike) => {
      const sorted = alike.toSorted(
        (a, b) => importance(b) - importance(a) || describeType(a).localeCompare(describeType(b)),
      );
      const where = alike[0]?.seenIn ? ` outside ${someOf(alike[0].seenIn)}` : '';
      return `this is a partial view: you may not list ${someOf(sorted.map(describeType), 5)}${where}`;
    }),
    ...gaps
      .filter(({ reason }) => reason !== 'Forbidden')
      .map((gap) => `this is a partial view: ${describeType(gap)} cannot be listed: ${gap.message}`),
  ];
}

function unknownMembers({ engine, clusters }: Snapshot): string[] {
  const crosses = ({ from, joins }: Policy): boolean =>
    joins.some((join) => join.crosses) || from.some(({ spec }) => (spec.cluster ?? localCluster) !== localCluster);
  if (!clusters.mayBeMore || clusters.all.size > 1 || !engine.config.policies.some(crosses)) return [];
  return ['this is a partial view: you may not list the member Secrets; give members with --member NAME=CONTEXT'];
}

function invalidPolicies({ engine }: Snapshot): string[] {
  return engine.config.policies
    .filter(({ deleting, input, issues }) => !deleting && (!input.spec || issues.length > 0))
    .map(({ id, issues: [first] }) => {
      const cause = first
        ? `${formatPath(first.path)}: ${first.message}`
        : 'it does not fit this version of the schema';
      return `the policy ${id} is not valid, so it offers nothing and what it wrote is held: ${cause}`;
    });
}

/** As in the controller, a policy that has no record and has written nothing is only waiting for its source. */
function missingSources({ engine }: Snapshot): string[] {
  const hasWritten = ({ id }: Policy): boolean =>
    [...engine.objects()].some(({ ownership }) => ownership.ledger.mentions.includes(id));
  return engine.config.enforced
    .filter((policy) => policy.lacksSource && (policy.input.lastFrom !== 'unknown' || hasWritten(policy)))
    .map(
      (policy) =>
        `the policy ${policy.id} has no source, so what it wrote is held (SourceNotFound): ${describeMissingSource(policy)}`,
    );
}

function unusableAccounts({ accounts, namespace }: Snapshot): string[] {
  const unusable = [...accounts].filter(
    ([id, { access }]) => access?.problem && (!namespace || id.startsWith(`${namespace}/`)),
  );
  const cause = unusable[0]?.[1].access?.problem?.message;
  if (cause === undefined) return [];
  const ids = someOf(unusable.map(([id]) => id).sort());
  return [`these policies' service accounts cannot be used, so what they wrote is held: ${ids}: ${cause}`];
}

/** Links name the kinds of systems that need not be installed, so only a policy's own matchers count. */
function unknownKinds({ engine, clusters }: Snapshot): string[] {
  const served = [...clusters.all.values()].flatMap(({ discovery }) => discovery.resources);
  if (clusters.gaps.some(({ cluster }) => cluster !== localCluster)) return [];
  const servedKinds = served.map(({ kind }) => kind);
  const lines = engine.config.policies.flatMap((policy) =>
    engine.scope
      .namedKinds(policy)
      .filter((named) => !policy.deleting && !named.link && !isServed(named, served))
      .map(({ group, kind, builtIn }) => {
        if (served.some((resource) => isKind({ group, kind }, resource)))
          return `the policy ${policy.id} has a matcher with both "kind: ${kind}" and "builtIn: ${builtIn}", which no object fits; to match either, make them two items of the list`;
        const elsewhere = served.find((resource) => resource.kind === kind);
        const hint = elsewhere ? `; did you mean the group "${elsewhere.group}"?` : didYouMean(kind, servedKinds);
        const type = describeType({ cluster: localCluster, group, kind });
        return `the policy ${policy.id} names the kind ${type}, which the cluster does not have${hint}`;
      }),
  );
  return [...new Set(lines)];
}
