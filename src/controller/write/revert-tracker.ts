import type { StatusProblem } from '../../api/status.ts';
import {
  type Change,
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

/** Repairs made at once, before backing off. */
const freeTries = 3;
const firstPauseMs = 5000;
const longestPauseMs = 15 * 60_000;
/** A repair that lasts this long, beyond its pause, ends the contest. */
const peaceMs = 60_000;

interface Repairs {
  /** What the repairs last wrote, for each key. */
  readonly edits: ReadonlyMap<string, string | undefined>;
  readonly tries: number;
  readonly pausedUntil: number;
  /** The policies concerned, as they were. A change to one ends the pause, so that a deleted one can go at once. */
  readonly revisions: readonly (readonly [policy: string, revision: string | undefined])[];
  readonly cancel: readonly (() => void)[];
}

/** The last write of one key into a template. */
interface TemplateWrite {
  readonly location: Location;
  readonly key: MetadataKey;
  readonly value: string | undefined;
  readonly revision: string | undefined;
  /** Who reverted it, if that is known only from the policy's status. */
  readonly writer?: string;
}

export interface RevertTrackerOptions {
  readonly clock: Clock;
  /** Changes when the policy does. */
  revisionOf(policy: string): string | undefined;
  /** The problems in a policy's stored status, if that describes its present generation. */
  reported(policy: string): readonly StatusProblem[];
  /** An object's pause has ended. */
  retry(handle: ObjectHandle): void;
}

function keyOf(location: Location, key: MetadataKey): string {
  return `${location.join('.')} ${key}`;
}

/** Notices writers that undo Heirloom's writes, and keeps Heirloom from fighting them. */
export class RevertTracker {
  readonly #options: RevertTrackerOptions;
  /** Objects that someone else has changed and that still need a write, with the way to name that writer. */
  readonly #disturbed = new Map<ObjectHandle, (change: Change) => string>();
  readonly #repairs = new Map<ObjectHandle, Repairs>();
  /** What was written into templates. Each write there is a rollout, so one revert is enough. */
  readonly #templates = new Map<ObjectHandle, Map<string, TemplateWrite>>();

  constructor(options: RevertTrackerOptions) {
    this.#options = options;
  }

  /** Someone else has changed the object's metadata. */
  disturbed(handle: ObjectHandle, { metadata: { managedFields } }: KubeObject): void {
    this.#disturbed.set(handle, (change) => reverterOf(managedFields, change));
  }

  /** The API server accepted a write, but its answer lacks some of it. */
  undone(handle: ObjectHandle): void {
    this.#disturbed.set(handle, () => 'a mutating admission webhook');
  }

  /** The object is as it should be. */
  atPeace(handle: ObjectHandle): void {
    this.#disturbed.delete(handle);
    // A reverted value that is no longer wanted has changed, even if it is wanted again later.
    const written = this.#templates.get(handle);
    for (const [key, { location, key: metadataKey, value }] of written ?? []) {
      const template = handle.object.templates.find((each) => each.location.join() === location.join());
      if (value === undefined || template?.metadata.values.get(metadataKey) !== value) written?.delete(key);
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
      return {
        reason: 'Contested',
        detail: reverted?.writer ?? this.#disturbed.get(handle)?.(change) ?? unknownWriter,
      };
    };
  }

  isPaused(handle: ObjectHandle): boolean {
    const { clock, revisionOf } = this.#options;
    const repairs = this.#repairs.get(handle);
    if (!repairs || clock.now() >= repairs.pausedUntil) return false;
    return repairs.revisions.every(([policy, revision]) => revisionOf(policy) === revision);
  }

  /** Call as a write that was accepted returns. `repairing` says whether the object was disturbed when it was sent. */
  wrote(handle: ObjectHandle, write: Write, repairing: boolean): void {
    for (const change of write.changes) if (change.place.template !== undefined) this.#remember(handle, change);
    if (repairing) this.#repaired(handle, write);
  }

  isDisturbed(handle: ObjectHandle): boolean {
    return this.#disturbed.has(handle);
  }

  forget(handle: ObjectHandle): void {
    this.#disturbed.delete(handle);
    this.#templates.delete(handle);
    this.#endRepairs(handle);
  }

  #repaired(handle: ObjectHandle, write: Write): void {
    const { clock, retry, revisionOf } = this.#options;
    const before = this.#repairs.get(handle);
    // Where only the ledger was undone, as in a copy that Karmada keeps in step, recording a key again is a repair.
    const recorded = write.changes
      .filter(({ action }) => action === 'record')
      .map(({ place: { location }, key: metadataKey, to: value }) => ({ location, key: metadataKey, value }));
    const written = [...write.edits, ...recorded].map(
      ({ location, key: metadataKey, value }) => [keyOf(location, metadataKey), value] as const,
    );
    const edits = new Map([...(before?.edits ?? []), ...written]);
    // Writing something else neither counts as a try nor ends the contest.
    if (before && !written.some(([key, value]) => before.edits.has(key) && before.edits.get(key) === value)) {
      this.#repairs.set(handle, { ...before, edits });
      return;
    }
    this.#endRepairs(handle);
    const tries = (before?.tries ?? 0) + 1;
    const pauseMs = tries < freeTries ? 0 : backOff(tries - freeTries + 1, firstPauseMs, longestPauseMs);
    const cancel = [clock.after(pauseMs + peaceMs, () => this.#repairs.delete(handle))];
    // A timer can fire a millisecond early.
    if (pauseMs > 0) cancel.push(clock.after(pauseMs + 5, () => retry(handle)));
    const revisions = write.changes.map(({ policy }) => [policy, revisionOf(policy)] as const);
    this.#repairs.set(handle, { edits, tries, pausedUntil: clock.now() + pauseMs, revisions, cancel });
  }

  #endRepairs(handle: ObjectHandle): void {
    for (const cancel of this.#repairs.get(handle)?.cancel ?? []) cancel();
    this.#repairs.delete(handle);
  }

  #remember(handle: ObjectHandle, { place: { location }, key, to, policy }: Change, writer?: string): TemplateWrite {
    const write = { location, key, value: to, revision: this.#options.revisionOf(policy), ...(writer && { writer }) };
    const written = this.#templates.get(handle) ?? new Map<string, TemplateWrite>();
    this.#templates.set(handle, written.set(keyOf(location, key), write));
    return write;
  }

  /** The earlier write that a change to a template would repeat, if it would. */
  #revertedTemplate(handle: ObjectHandle, change: Change): TemplateWrite | undefined {
    if (change.place.template === undefined || !handsDown(change)) return undefined;
    const last =
      this.#templates.get(handle)?.get(keyOf(change.place.location, change.key)) ?? this.#recall(handle, change);
    return last?.value === change.to && last?.revision === this.#options.revisionOf(change.policy) ? last : undefined;
  }

  /**
   * A revert from before this process led. The status says that the policy has not changed since, and the object's
   * top level, which is written with its template, that the value has not.
   */
  #recall(handle: ObjectHandle, change: Change): TemplateWrite | undefined {
    const { policy, key: metadataKey, place, to } = change;
    const reported = this.#options.reported(policy);
    if (reported.length === 0 || handle.ownership.present(metadataKey) !== to) return undefined;
    // With no writer's name in it, the message is all that follows the name.
    const nameless = describeProblem(handle.object, {
      reason: 'Contested',
      policy,
      key: metadataKey,
      template: place.template,
    });
    const found = reported.find(
      ({ reason, object, key }) => reason === nameless.reason && object === nameless.object && key === nameless.key,
    );
    return found && this.#remember(handle, change, found.message.replace(nameless.message, ''));
  }
}
