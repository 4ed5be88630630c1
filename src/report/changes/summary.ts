import type { Action, Observed } from '../../engine/index.ts';
import { idOfRef, type ObjectRef, refTo } from '../../model/object-ref.ts';
import type { Consequences } from '../../oneshot/consequences.ts';
import type {
  Failure,
  KeyChange,
  ObjectProblem,
  Outcome,
  SensitiveObject,
  Waiting,
  Written,
} from '../../oneshot/outcome.ts';
import { countByTiming } from '../../oneshot/outcome.ts';
import type { Tightening } from '../../oneshot/pod-security.ts';
import { isNetworkPolicy, type SelectionChange } from '../../oneshot/selections.ts';
import { sameMap } from '../../util/collections.ts';
import { grouped } from '../words.ts';
import type { Hazard } from './hazards.ts';

export interface ObjectChange extends KeyChange {
  readonly object: ObjectRef;
}

/** A plan, or what was done: the body of the JSON document, and all that the text is made from. */
export interface ChangeSummary {
  readonly totals: {
    readonly objects: number;
    /** Set if some of those objects need an approval. */
    readonly timing?: ReturnType<typeof countByTiming>;
    readonly changes: number;
    readonly byAction: Partial<Record<Action, number>>;
    readonly withheld: number;
    /** Objects on which a value is held. */
    readonly held: number;
  };
  readonly changes: readonly ObjectChange[];
  /** The objects on which only the ledger or managedFields changes. */
  readonly tidied: readonly ObjectRef[];
  /** The workloads whose pod templates change. */
  readonly rollouts: readonly ObjectRef[];
  /** The sensitive objects that are written all the same. */
  readonly disruptions: readonly SensitiveObject[];
  /** The sensitive objects that a rule would otherwise write. */
  readonly leftAlone: readonly SensitiveObject[];
  readonly networkPolicies: readonly SelectionChange[];
  /** The other selectors of namespaces whose matches change. */
  readonly namespaceSelectors: readonly SelectionChange[];
  readonly podSecurity: readonly Tightening[];
  readonly cautions: readonly Hazard[];
  readonly problems: readonly ObjectProblem[];
  readonly failures: readonly Failure[];
  /** The policies whose changes are past their limit. */
  readonly waiting: readonly Waiting[];
}

/** Whether a write restarts pods. A CronJob's template does not, since it affects only future Jobs. */
function rollsOut({ before, after }: Written): boolean {
  const same = (template: Observed['templates'][number], index: number): boolean =>
    sameMap(template.metadata.values, after.templates[index]?.metadata.values ?? template.metadata.values);
  return before.type.kind !== 'CronJob' && !before.templates.every(same);
}

/** Whether a write only records values, in a ledger that the kind's schema is known to prune. Nothing then changes. */
function leavesNoTrace({ before, changes }: Written, pruned: ReadonlySet<string>): boolean {
  return pruned.has(before.id) && changes.every(({ from, to }) => from === to);
}

export function summarize(
  outcome: Outcome,
  { selections, podSecurity }: Consequences,
  cautions: readonly Hazard[],
): ChangeSummary {
  const { written, problems, held, leftAlone, failures, waiting } = outcome;
  const changes = written.flatMap(({ before, changes }) => {
    const object = refTo(before);
    return changes.map((change) => ({ object, ...change }));
  });
  const pruned = new Set(cautions.filter(({ reason }) => reason === 'Pruned').map(({ object }) => idOfRef(object)));
  return {
    totals: {
      objects: new Set(written.map(({ before }) => before.id)).size,
      timing: waiting.length > 0 ? countByTiming(written) : undefined,
      changes: changes.length,
      byAction: Object.fromEntries(
        grouped(changes, ({ action }) => action).map((group) => [group[0].action, group.length]),
      ),
      withheld: problems.filter(({ withheld }) => withheld).length,
      held,
    },
    changes,
    tidied: written.filter(({ changes }) => changes.length === 0).map(({ before }) => refTo(before)),
    rollouts: written
      .filter((each) => rollsOut(each) && !leavesNoTrace(each, pruned))
      .map(({ before }) => refTo(before)),
    disruptions: written.flatMap(({ before, disruption: effect }) => (effect ? { object: refTo(before), effect } : [])),
    leftAlone,
    networkPolicies: selections.filter(isNetworkPolicy),
    namespaceSelectors: selections.filter((each) => !isNetworkPolicy(each)),
    podSecurity,
    cautions,
    problems,
    failures,
    waiting,
  };
}
