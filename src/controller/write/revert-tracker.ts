import type { StatusProblem } from '../../api/status.ts';
import {
  type Change,
  type Deferral,
  describeProblem,
  type Gate,
  handsDown,
  type ObjectHandle,
  type Write,
} from '../../engine/index.ts';
import type { KubeObject } from '../../kube/objects.ts';
import type { MetadataKey } from '../../model/key.ts';
import type { Clock } from '../../util/clock.ts';
import type { Location } from '../../util/json.ts';
import { backOff } from '../../util/retry.ts';
import { reverterOf, unknownWriter } from './reverters.ts';

/** How many reverted writes are repeated at once, before the back-off starts. */
const freeTries = 3;
const firstPauseMs = 5000;
const longestPauseMs = 15 * 60_000;
/** If a repair is not reverted for this long after its pause, the back-off is reset. */
const stableMs = 60_000;
const someWebhook = 'a mutating admission webhook';

interface Repairs {
  /** What the repairs last wrote, for each key. */
  readonly edits: ReadonlyMap<string, string | undefined>;
  readonly tries: number;
  readonly pausedUntil: number;
  /** The revisions of the policies involved. A change to one ends the pause, so that its deletion need not wait. */
  readonly revisions: readonly (readonly [policy: string, revision: string | undefined])[];
  readonly cancel: readonly (() => void)[];
}

/** The last write of one key into a template. */
interface TemplateWrite {
  readonly location: Location;
  readonly key: MetadataKey;
  readonly value: string | undefined;
  readonly revision: string | undefined;
  /** Why it did not last, if the schema pruned it or the policy's status says so. */
  readonly cause?: Deferral | undefined;
}

export interface RevertTrackerOptions {
  readonly clock: Clock;
  /** Changes when the policy does. */
  revisionOf(policy: string): string | undefined;
  /** The problems in a policy's stored status, if that describes its present generation. */
  reported(policy: string): readonly StatusProblem[];
  /** Replaces the usual remedy for a contested key. */
  remedy?(handle: ObjectHandle, change: Change, byWebhook: boolean): string | undefined;
  /** An object's pause has ended. */
  retry(handle: ObjectHandle): void;
}

function keyOf(location: Location, key: MetadataKey): string {
  return `${location.join('.')} ${key}`;
}

/** Notices writers that undo Heirloom's writes, and keeps Heirloom from fighting them. */
export class RevertTracker {
  readonly #options: RevertTrackerOptions;
  /** The objects that someone else has changed and that still need a write. The function names that writer. */
  readonly #changedByOthers = new Map<ObjectHandle, (change: Change) => string>();
  readonly #repairs = new Map<ObjectHandle, Repairs>();
  /** What was written into templates. Each write there is a rollout, so one revert is enough. */
  readonly #templates = new Map<ObjectHandle, Map<string, TemplateWrite>>();

  constructor(options: RevertTrackerOptions) {
    this.#options = options;
  }

  /** Someone else has changed the object's metadata. */
  changedByOthers(handle: ObjectHandle, { metadata: { managedFields } }: KubeObject): void {
    this.#changedByOthers.set(handle, (change) => reverterOf(managedFields, change));
  }

  /** The API server accepted a write, but its answer lacks some of it. `pruned` is the field that the schema lacks, if any. */
  undone(handle: ObjectHandle, write: Write, pruned?: string): void {
    this.#changedByOthers.set(handle, () => someWebhook);
    if (pruned === undefined) return;
    for (const change of write.changes)
      if (change.place.template !== undefined) this.#remember(handle, change, { reason: 'Pruned', detail: pruned });
  }

  /** Call when the object needs no write. */
  upToDate(handle: ObjectHandle): void {
    this.#changedByOthers.delete(handle);
    // Forget a reverted value that is no longer wanted. If it is wanted again later, it gets a new attempt.
    const written = this.#templates.get(handle);
    for (const [id, { location, key, value }] of written ?? []) {
      const template = handle.object.templates.find((each) => each.location.join() === location.join());
      if (value === undefined || template?.metadata.values.get(key) !== value) written?.delete(id);
    }
    if (written?.size === 0) this.#templates.delete(handle);
  }

  /** Puts off the changes to an object that another writer keeps reverting. */
  gate(handle: ObjectHandle): Gate | undefined {
    const repairs = this.isPaused(handle) ? this.#repairs.get(handle) : undefined;
    if (!repairs && handle.object.templates.length === 0) return undefined;
    return (change) => {
      const key = keyOf(change.place.location, change.key);
      const reverted = this.#revertedTemplate(handle, change);
      const repeated = repairs?.edits.has(key) && repairs.edits.get(key) === change.to;
      if (!reverted && !repeated) return undefined;
      if (reverted?.cause?.reason === 'Pruned') return reverted.cause;
      const detail = reverted?.cause?.detail ?? this.#changedByOthers.get(handle)?.(change) ?? unknownWriter;
      return { reason: 'Contested', detail, remedy: this.#options.remedy?.(handle, change, detail === someWebhook) };
    };
  }

  isPaused(handle: ObjectHandle): boolean {
    const { clock, revisionOf } = this.#options;
    const repairs = this.#repairs.get(handle);
    if (!repairs || clock.now() >= repairs.pausedUntil) return false;
    return repairs.revisions.every(([policy, revision]) => revisionOf(policy) === revision);
  }

  /** Call after a successful write. `repairing` is what `wasChangedByOthers` returned when the write was sent. */
  wrote(handle: ObjectHandle, write: Write, repairing: boolean): void {
    for (const change of write.changes) if (change.place.template !== undefined) this.#remember(handle, change);
    if (repairing) this.#repaired(handle, write);
  }

  wasChangedByOthers(handle: ObjectHandle): boolean {
    return this.#changedByOthers.has(handle);
  }

  forget(handle: ObjectHandle): void {
    this.#changedByOthers.delete(handle);
    this.#templates.delete(handle);
    this.#endRepairs(handle);
  }

  #repaired(handle: ObjectHandle, write: Write): void {
    const { clock, retry, revisionOf } = this.#options;
    const before = this.#repairs.get(handle);
    // Where only the ledger was undone, as in a copy that Karmada keeps in step, recording a key again is a repair.
    const recorded = write.changes
      .filter(({ action }) => action === 'record')
      .map(({ place: { location }, key, to: value }) => ({ location, key, value }));
    const written = [...write.edits, ...recorded].map(
      ({ location, key, value }) => [keyOf(location, key), value] as const,
    );
    const edits = new Map([...(before?.edits ?? []), ...written]);
    // A write of other values neither counts as a repair nor resets the back-off.
    if (before && !written.some(([key, value]) => before.edits.has(key) && before.edits.get(key) === value)) {
      this.#repairs.set(handle, { ...before, edits });
      return;
    }
    this.#endRepairs(handle);
    const tries = (before?.tries ?? 0) + 1;
    const pauseMs = tries < freeTries ? 0 : backOff(tries - freeTries + 1, firstPauseMs, longestPauseMs);
    const cancel = [clock.after(pauseMs + stableMs, () => this.#repairs.delete(handle))];
    // A timer can fire a millisecond early.
    if (pauseMs > 0) cancel.push(clock.after(pauseMs + 5, () => retry(handle)));
    const revisions = write.changes.map(({ policy }) => [policy, revisionOf(policy)] as const);
    this.#repairs.set(handle, { edits, tries, pausedUntil: clock.now() + pauseMs, revisions, cancel });
  }

  #endRepairs(handle: ObjectHandle): void {
    for (const cancel of this.#repairs.get(handle)?.cancel ?? []) cancel();
    this.#repairs.delete(handle);
  }

  #remember(handle: ObjectHandle, { place: { location }, key, to, policy }: Change, cause?: Deferral): TemplateWrite {
    const write = { location, key, value: to, revision: this.#options.revisionOf(policy), cause };
    const written = this.#templates.get(handle) ?? new Map<string, TemplateWrite>();
    this.#templates.set(handle, written.set(keyOf(location, key), write));
    return write;
  }

  /** The earlier write that a change to a template would repeat, if it would. */
  #revertedTemplate(handle: ObjectHandle, change: Change): TemplateWrite | undefined {
    if (change.place.template === undefined || !(handsDown(change) || change.action === 'record')) return undefined;
    const last =
      this.#templates.get(handle)?.get(keyOf(change.place.location, change.key)) ?? this.#recall(handle, change);
    // Where the key lasted and only its ledger did not, it is worth recording again, unless the schema prunes that.
    if (change.action === 'record' && last?.cause?.reason !== 'Pruned') return undefined;
    return last?.value === change.to && last?.revision === this.#options.revisionOf(change.policy) ? last : undefined;
  }

  /**
   * Finds a revert that an earlier leader reported in the status. The status shows that the policy has not changed
   * since then. The object's top level, which is written together with its template, shows that the value has not.
   */
  #recall(handle: ObjectHandle, change: Change): TemplateWrite | undefined {
    const { policy, key, place, to } = change;
    const reported = this.#options.reported(policy);
    if (reported.length === 0 || handle.ownership.present(key) !== to) return undefined;
    for (const reason of ['Contested', 'Pruned'] as const) {
      // The stored message is the writer's or the field's name followed by this text, so removing the text leaves it.
      const nameless = describeProblem(handle.object, { reason, policy, key, template: place.template });
      const found = reported.find(
        (each) => each.reason === reason && each.object === nameless.object && each.key === nameless.key,
      );
      if (found) return this.#remember(handle, change, { reason, detail: found.message.replace(nameless.message, '') });
    }
    return undefined;
  }
}
