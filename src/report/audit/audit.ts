import {
  describeProblem,
  hasWritableTemplates,
  isLeftAloneKind,
  type KeyExplanation,
  knownSensitivity,
  type ObjectHandle,
  type Plan,
  type Sides,
} from '../../engine/index.ts';
import { describeKey, type Field, fieldOf, fields, keyIn, nameOfKey } from '../../model/key.ts';
import { namespaceOf, type ObjectRef, refTo } from '../../model/object-ref.ts';
import { describeObject, type ObjectType } from '../../model/type.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import { type ReportedProblem, reportedProblems } from '../../oneshot/reported.ts';
import { compareText } from '../../util/collections.ts';
import { leftCopies } from './copies.ts';

export interface Finding extends Sides {
  /** `Missing`, `Orphan`, `LeftCopy`, or a problem's reason, such as `Conflict`. */
  readonly finding: string;
  readonly object: ObjectRef;
  /** Undefined for a missing key, since a label or an annotation would do. */
  readonly field?: Field | undefined;
  readonly key?: string | undefined;
  readonly template?: string | undefined;
  readonly policy?: string | undefined;
  readonly message: string;
  readonly remedy: string;
}

/** How many objects of one kind in one namespace have one required key. A Namespace counts as in itself. */
export interface Coverage extends Omit<ObjectRef, 'name'> {
  readonly key: string;
  objects: number;
  covered: number;
}

export interface Audit {
  readonly required: readonly string[];
  /** The number of objects whose coverage was counted. */
  readonly objects: number;
  readonly coverage: readonly Coverage[];
  readonly findings: readonly Finding[];
}

/** Audits the objects of `types`, or of every kind if none are given. */
export function audit(
  snapshot: Snapshot,
  required: readonly string[],
  types: readonly ObjectType[] | undefined,
): Audit {
  const { engine } = snapshot;
  const reported = reportedProblems(snapshot);
  const coverage = new Map<string, Coverage>();
  const findings: Finding[] = [];
  let objects = 0;

  const handles = [...engine.objects()]
    .filter((handle) => snapshot.covers(handle) && !handle.object.deleting)
    .filter(({ object }) => types?.some(({ id }) => id === object.type.id) ?? true)
    .sort(({ object: a }, { object: b }) => compareText(namespaceOf(a), namespaceOf(b)) || compareText(a.id, b.id));
  for (const handle of handles) {
    const plan = engine.plan(handle);
    findings.push(...problems(plan), ...orphans(snapshot, handle), ...fromStatus(handle, reported));
    findings.push(...leftCopies(engine, handle, required));
    if (!counts(snapshot, plan, types !== undefined)) continue;
    objects++;
    const { cluster, group, kind, id } = handle.object.type;
    const namespace = namespaceOf(handle.object);
    for (const key of required) {
      const rowId = `${id} ${namespace} ${key}`;
      const row = coverage.get(rowId) ?? { cluster, namespace, group, kind, key, objects: 0, covered: 0 };
      coverage.set(rowId, row);
      row.objects++;
      if (fields.some((field) => handle.ownership.present(keyIn(field, key)) !== undefined)) row.covered++;
      else findings.push(missing(handle, key, engine.explain(handle, { keys: [key] }).keys));
    }
  }
  return { required, objects, coverage: [...coverage.values()], findings };
}

/**
 * Whether an object counts towards coverage. Kubernetes' own objects would drown out the rest, so they count only if
 * the user asks for them or a policy reaches them.
 */
function counts({ engine, namespace: chosen }: Snapshot, { handle, matches }: Plan, kindIsChosen: boolean): boolean {
  const { object } = handle;
  const namespace = namespaceOf(object);
  const reached = matches.some((match) => match.reached && match.open);
  if (engine.config.isSystemNamespace(namespace) && namespace !== chosen && !reached) return false;
  // Helm's release records never count, since no policy is meant to label them.
  if (knownSensitivity(handle)?.reservedLabels) return false;
  return kindIsChosen || (!isLeftAloneKind(object.type) && (namespace !== '' || reached));
}

function missing(handle: ObjectHandle, key: string, explained: readonly KeyExplanation[]): Finding {
  const finding = { finding: 'Missing', object: refTo(handle.object), key };
  const offered = explained.find(({ from, template }) => from && !template);
  if (offered?.from) {
    const [problem] = offered.problems;
    const pending = {
      message: 'it is handed down, but not written yet',
      remedy: 'Run "heirloom sync", or the controller.',
    };
    const { message, remedy } = problem ?? pending;
    return { ...finding, offered: offered.value, policy: offered.from.policy, message, remedy };
  }
  const absences = explained.flatMap(({ notOffered }) => notOffered);
  // A policy that reaches the object has more to say than one that does not.
  const why = absences.find(({ reason }) => reason !== 'not-reached') ?? absences[0];
  const lost = explained.flatMap(({ lost }) => lost)[0];
  const { policy, message = 'no value is handed down' } = lost ?? why ?? {};
  const remedy =
    why?.reason === 'sensitive'
      ? 'Set it in the manifest of the object, or let the rule write it if its reaction is acceptable.'
      : 'Set it on the object or on a source above it, or add a fallback rule.';
  return { ...finding, policy, message, remedy };
}

function problems(plan: Plan): Finding[] {
  const { object } = plan.handle;
  return plan.problems.map((problem) => {
    const { reason, key, template, policy } = problem;
    const { message, remedy } = describeProblem(object, problem);
    const finding = { finding: reason, object: refTo(object), template, policy, message, remedy };
    if (key === undefined) return finding;
    return { ...finding, field: fieldOf(key), key: nameOfKey(key), ...plan.sidesOf(problem) };
  });
}

function orphans({ engine }: Snapshot, handle: ObjectHandle): Finding[] {
  const { object, ownership, templates } = handle;
  const sensitive = knownSensitivity(handle);
  const remedyFor = (policy: string): string =>
    sensitive
      ? `When a write is safe, run "heirloom withdraw ${policy} --allow-disruption": ${sensitive.effect}.`
      : 'Run "heirloom withdraw" for that policy. If it is synced from a file, give the file with --policy.';
  const inTemplates = hasWritableTemplates(object) ? templates : [];
  return [ownership, ...inTemplates].flatMap(({ ledger }, index) =>
    [...ledger.others]
      .filter(([, entry]) => engine.config.custody(entry, object.type.cluster) === 'orphan')
      .map(([key, { value, policy }]) => ({
        finding: 'Orphan',
        object: refTo(object),
        field: fieldOf(key),
        key: nameOfKey(key),
        template: object.templates[index - 1]?.path,
        value,
        policy,
        message: `it was written by the policy ${policy}, which is not installed`,
        remedy: remedyFor(policy),
      })),
  );
}

function fromStatus({ object }: ObjectHandle, reported: ReadonlyMap<string, ReportedProblem[]>): Finding[] {
  if (reported.size === 0) return [];
  return (reported.get(describeObject(object)) ?? []).map(
    ({ reason, key: described = '', policy, message, remedy }) => {
      const [, key, template] = /^\w+ (\S+)(?: in (.+))?$/.exec(described) ?? [];
      const field =
        key === undefined ? undefined : fields.find((each) => described.startsWith(describeKey(keyIn(each, key))));
      return { finding: reason, object: refTo(object), field, key, template, policy, message, remedy };
    },
  );
}
