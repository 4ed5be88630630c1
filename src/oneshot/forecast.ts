// The one result from which plan, explain, tree, audit and the map all come, so that they cannot disagree.
import type { HistoryEntry } from '../api/brake.ts';
import type { StatusProblem } from '../api/status.ts';
import {
  type Explanation,
  enforced,
  isDryRun,
  type KeyExplanation,
  type ObjectHandle,
  ownershipIn,
  policyId,
} from '../engine/index.ts';
import { describeKey, keyIn } from '../model/key.ts';
import { idOfRef, refTo } from '../model/object-ref.ts';
import { describeObject } from '../model/type.ts';
import { append } from '../util/collections.ts';
import { type ApplyOptions, applyOnce } from './apply.ts';
import type { Snapshot } from './load.ts';
import { type KeyChange, type ObjectProblem, type Outcome, problemsOf, type Timing } from './outcome.ts';
import { reportedProblems } from './reported.ts';

/** `now` is the cluster as it was read, and `after` is as a sync would leave it. */
export type Moment = 'now' | 'after';

export interface KeyForecast extends KeyExplanation {
  /** What a sync would leave on the object. It differs from `value` if a change is withheld. */
  readonly after?: string | undefined;
  /** The latest wave in a policy's history that fits this key. Only `explain` looks for it. */
  readonly lastChange?: HistoryEntry;
}

export interface ObjectForecast extends Explanation {
  readonly keys: readonly KeyForecast[];
}

/** What the policies in DryRun would do if they were enforced too. Its outcome has only what they add. */
export interface DryRunForecast {
  readonly policies: readonly string[];
  readonly forecast: Forecast;
}

type KeyPlace = Pick<KeyChange, 'field' | 'key' | 'template'>;

/** An object as it was read, and what a sync would do to it. */
interface Past extends Readonly<Timing> {
  readonly handle: ObjectHandle;
  readonly changes: readonly KeyChange[];
  /** The problems that the sync itself mends. */
  readonly mended: readonly ObjectProblem[];
}

/** Takes the steps of a sync on the snapshot alone. Its engine then holds the cluster as the sync would leave it. */
export function forecast(snapshot: Snapshot, pastLimit: ApplyOptions['pastLimit'] = 'wait'): Promise<Forecast> {
  return forecastFrom(snapshot, new Map(), pastLimit);
}

async function forecastFrom(
  snapshot: Snapshot,
  earlier: ReadonlyMap<string, Past>,
  pastLimit: ApplyOptions['pastLimit'],
): Promise<Forecast> {
  const { engine } = snapshot;
  const read = new Map<string, Past>();
  for (const handle of engine.objects()) {
    const { object, ownership, templates } = handle;
    const isCorrupt = [ownership, ...templates].some(({ ledger }) => ledger.unreadable === 'corrupt');
    const mended = isCorrupt ? problemsOf(engine.plan(handle)).filter(({ reason }) => reason === 'CorruptLedger') : [];
    read.set(object.id, {
      handle: { object, ownership, templates },
      changes: [],
      mended,
      now: false,
      onceApproved: false,
    });
  }
  const outcome = await applyOnce(snapshot, { dryRun: true, pastLimit });
  const pasts = new Map(earlier);
  for (const { before, changes, now, onceApproved } of outcome.written) {
    const past = earlier.get(before.id) ?? read.get(before.id);
    if (past)
      pasts.set(before.id, {
        ...past,
        changes: [...past.changes, ...changes],
        now: past.now || now,
        onceApproved: past.onceApproved || onceApproved,
      });
  }
  return new Forecast(snapshot, outcome, pasts);
}

/** From now on the snapshot's engine takes these policies as enforced, whatever their mode. */
export function enforce({ engine, inputs }: Snapshot, ids: readonly string[]): void {
  const policies = inputs.policies.map((policy) => (ids.includes(policyId(policy)) ? enforced(policy) : policy));
  engine.configure({ ...inputs, policies });
}

/** The clusters now, and as a sync would leave them. A view asks this, and not the engine, what an object has. */
export class Forecast {
  readonly snapshot: Snapshot;
  /** What a sync would do. */
  readonly outcome: Outcome;
  /** By id, for the objects that a sync would write. */
  readonly #pasts: ReadonlyMap<string, Past>;
  readonly #problems = new Map<string, ObjectProblem[]>();
  readonly #reported: ReturnType<typeof reportedProblems>;
  #hasHolds: boolean | undefined;

  constructor(snapshot: Snapshot, outcome: Outcome, pasts: ReadonlyMap<string, Past>) {
    this.snapshot = snapshot;
    this.outcome = outcome;
    this.#pasts = pasts;
    this.#reported = reportedProblems(snapshot);
    for (const problem of outcome.problems) append(this.#problems, idOfRef(problem.object), problem);
  }

  /** The object and its ledger at one moment. The result is for reading, and is no handle of the engine's. */
  at(moment: Moment, handle: ObjectHandle): ObjectHandle {
    return (moment === 'now' && this.#pasts.get(handle.object.id)?.handle) || handle;
  }

  /** Undefined if a sync would not write the object. */
  timing({ object }: ObjectHandle): Timing | undefined {
    return this.#pasts.get(object.id);
  }

  /** Whether any value is held, if only on an object that was read for the sake of those below it. */
  get hasHolds(): boolean {
    const { engine, covers } = this.snapshot;
    this.#hasHolds ??=
      this.outcome.held > 0 ||
      [...engine.objects()].some((each) => !covers(each) && engine.plan(each).counts.held.length > 0);
    return this.#hasHolds;
  }

  /** The problems that a sync would report, and then those that only the controller can know of. */
  problemsAt(moment: Moment, handle: ObjectHandle): ObjectProblem[] {
    const { object } = handle;
    const { engine, covers } = this.snapshot;
    const found = covers(handle) ? (this.#problems.get(object.id) ?? []) : problemsOf(engine.plan(handle));
    const mended = moment === 'now' ? (this.#pasts.get(object.id)?.mended ?? []) : [];
    const reported = this.#reported.size > 0 ? (this.#reported.get(describeObject(object)) ?? []) : [];
    return [...mended, ...found, ...reported.map((problem) => ({ ...problem, object: refTo(object) }))];
  }

  /**
   * Explains the values that an object would have after a sync, beside those that it has now. With `keys`, it explains
   * only those, present or not.
   */
  explain(handle: ObjectHandle, keys?: readonly string[]): ObjectForecast {
    const settled = this.snapshot.engine.explain(handle, { keys });
    const changes = this.#pasts.get(handle.object.id)?.changes ?? [];
    const explained = new Map(settled.keys.map((each) => [describePlace(each), each]));
    // Once a key has been taken back, the engine has nothing more to say of it.
    for (const change of changes) {
      if (!explained.has(describePlace(change)) && (keys?.includes(change.key) ?? true))
        explained.set(describePlace(change), takenBack(change, handle));
    }
    const problems = this.problemsAt('now', handle).map(
      ({ key, reason, message, remedy }): StatusProblem => ({
        object: describeObject(handle.object),
        key,
        reason,
        message,
        remedy,
      }),
    );
    return {
      ...settled,
      keys: [...explained].map(([place, each]) => ({
        ...this.#withPresent(each, handle, changes),
        problems: problems.filter(({ key }) => key === place),
      })),
      problems: problems.filter(({ key }) => key === undefined || (!keys && !explained.has(key))),
    };
  }

  /** Undefined if no policy is in DryRun. This moves the engine on, so only the outcome here may be used afterwards. */
  async tryDryRuns(): Promise<DryRunForecast | undefined> {
    const policies = this.snapshot.inputs.policies.filter(isDryRun).map(policyId);
    if (policies.length === 0) return undefined;
    enforce(this.snapshot, policies);
    return { policies, forecast: await forecastFrom(this.snapshot, this.#pasts, 'approve') };
  }

  #withPresent(settled: KeyExplanation, handle: ObjectHandle, changes: readonly KeyChange[]): KeyForecast {
    const after = settled.present;
    // A change that is still due after the sync is one that the sync would not make.
    const due = settled.change && { action: settled.change.action, withheld: this.snapshot.covers(handle) };
    const made = changes.findLast((change) => describePlace(change) === describePlace(settled));
    if (!made) return { ...settled, after, change: due && !due.withheld ? settled.change : due };
    const key = keyIn(settled.field, settled.key);
    const now = ownershipIn(this.at('now', handle), settled.template);
    const entry = now?.ledger.mine.get(key) ?? now?.ledger.others.get(key);
    return {
      ...settled,
      after,
      present: now?.present(key),
      change: due ?? { action: made.action, withheld: false },
      writtenBy: entry && { policy: entry.policy, hub: entry.hub },
    };
  }
}

/** As a problem names its key. */
function describePlace({ field, key, template }: KeyPlace): string {
  return describeKey(keyIn(field, key)) + (template ? ` in ${template}` : '');
}

function takenBack({ field, key, template }: KeyPlace, handle: ObjectHandle): KeyExplanation {
  const value = ownershipIn(handle, template)?.present(keyIn(field, key));
  const state = value === undefined ? 'absent' : 'own';
  return { field, key, template, state, value, present: value, handedOnBy: [], lost: [], notOffered: [], problems: [] };
}
