// One policy's brake: the counted changes that are outstanding, and whether they wait.
import { type Approval, namesWait } from '../../api/approval.ts';
import type { BrakeRecord, ChangeGroup, Pending } from '../../api/brake.ts';
import { describeKey, isLabel, type MetadataKey } from '../../model/key.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { compareText } from '../../util/collections.ts';
import { digest } from '../../util/digest.ts';
import type { ObjectHandle, TagChange } from '../interface.ts';

const windowMs = 60_000;
const mostListed = 20;
/** A status has no room for more digests than this. After a restart, so large a wait needs a new approval. */
const mostStored = 2000;
const everyGroup = '*';

/** What the changes of one group have in common. */
export interface Signature {
  readonly key: MetadataKey;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly source: string | undefined;
  readonly tags?: readonly TagChange[] | undefined;
  /** Set if the key is taken back, and nothing is offered in its place. */
  readonly takesBack: boolean;
}

export interface Group extends Signature {
  readonly brake: PolicyBrake;
  readonly name: string;
  readonly id: string;
  /** The ids of the types of its objects. */
  readonly types: Set<string>;
  /** Each of its objects is in one of these three. A `cleared` change has been counted, and is within the limit. */
  readonly held: Set<ObjectHandle>;
  readonly cleared: Set<ObjectHandle>;
  readonly approved: Set<ObjectHandle>;
}

interface Wait {
  readonly id: string;
  readonly since: string;
  readonly maxChanges: number;
  /** The groups that the id stands for. */
  readonly groups: ReadonlySet<string>;
  /** The wait lasts while one of these has a change that is neither approved nor undone, however few there are. */
  readonly stopped: ReadonlySet<string>;
}

interface Release {
  /** Counts this brake's approvals from 1, in the order in which they came. */
  readonly number: number;
  readonly groups: ReadonlySet<string>;
  readonly namespaces: ReadonlySet<string> | undefined;
}

const shortDigest = (text: string): string => digest(text).slice(0, 12);
const idsOf = (groups: readonly Group[]): Set<string> => new Set(groups.map(({ id }) => id));
const fromStored = (text: string): Set<string> => new Set(text.split(' ').filter(Boolean));
const toStored = (ids: ReadonlySet<string>, tooMany = ''): string =>
  ids.size > mostStored ? tooMany : [...ids].sort().join(' ');

export class PolicyBrake {
  readonly policy: string;
  readonly #revisit: (handle: ObjectHandle) => void;
  readonly #groups = new Map<string, Group>();
  /** When each object was last changed without approval, by its id. */
  readonly #recent = new Map<string, number>();
  #wait: Wait | undefined;
  /** From earlier approvals. They last until their changes have been written. */
  #releases: Release[] = [];
  /** From the approval that names the present wait. */
  #current: (Release & { readonly approval: string }) | undefined;
  #approvals = 0;
  #dirty = false;

  constructor(policy: string, revisit: (handle: ObjectHandle) => void) {
    this.policy = policy;
    this.#revisit = revisit;
  }

  get waiting(): boolean {
    return this.#wait !== undefined;
  }

  groups(): Iterable<Group> {
    return this.#groups.values();
  }

  find(signature: Signature): Group | undefined {
    return this.#groups.get(nameOf(signature));
  }

  add(signature: Signature, handle: ObjectHandle): Group {
    const name = nameOf(signature);
    const group = this.#groups.get(name) ?? {
      ...signature,
      brake: this,
      name,
      id: shortDigest(name),
      types: new Set(),
      held: new Set(),
      cleared: new Set(),
      approved: new Set(),
    };
    this.#groups.set(name, group);
    if (group.held.has(handle) || group.cleared.has(handle) || group.approved.has(handle)) return group;
    group.types.add(handle.object.type.id);
    const approved = this.approves(group, handle);
    group[approved ? 'approved' : 'held'].add(handle);
    this.#dirty ||= !approved;
    return group;
  }

  remove(group: Group, handle: ObjectHandle): void {
    for (const stage of [group.held, group.cleared, group.approved])
      if (stage.delete(handle) && stage.size === 0) this.#dirty = true;
    if (group.held.size + group.cleared.size + group.approved.size === 0) this.#groups.delete(group.name);
  }

  approves(group: Group, handle: ObjectHandle): boolean {
    return this.approvalOf(group, handle) !== undefined;
  }

  /** The number of the first approval that releases a group's change to an object. */
  approvalOf({ id }: Group, { object }: ObjectHandle): number | undefined {
    const covers = (release: Release | undefined): boolean =>
      release?.groups.has(id) === true && (release.namespaces?.has(namespaceOf(object)) ?? true);
    return [...this.#releases, this.#current].find(covers)?.number;
  }

  wroteUnapproved({ object }: ObjectHandle, now: number): void {
    this.#recent.set(object.id, now);
  }

  /** Releases what an approval names, if its id is that of the present wait. */
  approve(approval: Approval | undefined): void {
    const text = JSON.stringify(approval);
    if (!this.#wait || !approval || !namesWait(approval, this.#wait.id) || text === this.#current?.approval) return;
    this.#retireCurrent();
    const namespaces = approval.namespaces && new Set(approval.namespaces);
    this.#current = { number: ++this.#approvals, approval: text, groups: this.#wait.groups, namespaces };
    this.#sortAgain();
  }

  /** Takes the state from a status, as after a restart. */
  restore({ wait, approvals = [] }: BrakeRecord = {}): void {
    this.#wait = wait && { ...wait, groups: fromStored(wait.groups), stopped: fromStored(wait.stopped) };
    this.#current = undefined;
    this.#releases = approvals.map(({ groups, namespaces }) => ({
      number: ++this.#approvals,
      groups: fromStored(groups),
      namespaces: namespaces && new Set(namespaces),
    }));
    this.#sortAgain();
  }

  /** For a host that sees only some objects. It cannot tell that a wait's cause was undone, so every change joins it. */
  keepWaiting(): void {
    this.#wait &&= { ...this.#wait, stopped: new Set([everyGroup]) };
  }

  /** Decides whether the held changes wait or may be written. Call it only when every object has been planned. */
  review(maxChanges: number, now: number, timestamp: () => string): void {
    if (!this.#dirty && (this.#wait?.maxChanges ?? maxChanges) === maxChanges) return;
    this.#dirty = false;
    for (const [id, at] of this.#recent) if (now - at > windowMs) this.#recent.delete(id);
    const before = this.#wait?.maxChanges === maxChanges ? this.#wait : undefined;
    const unapproved = [...this.#groups.values()].filter(({ held, cleared }) => held.size + cleared.size > 0);
    const wasStopped = ({ id }: Group): boolean => Boolean(before?.stopped.has(id) || before?.stopped.has(everyGroup));
    const rest = unapproved.filter((group) => !wasStopped(group));
    const stopped = this.#exceed(rest, maxChanges) ? unapproved : unapproved.filter(wasStopped);

    const [from, to] = stopped.length > 0 ? (['cleared', 'held'] as const) : (['held', 'cleared'] as const);
    for (const group of unapproved) for (const handle of group[from]) this.#move(handle, group[from], group[to]);
    if (stopped.length === 0) this.#wait = undefined;
    else if (before && unapproved.every(({ id }) => before.groups.has(id)))
      this.#wait = { ...before, stopped: idsOf(stopped) };
    else {
      // The time is part of the id, so that an approval which stays in Git cannot release the same change again.
      const [time, groups] = [timestamp(), idsOf(unapproved)];
      const id = shortDigest([this.policy, time, now, ...groups].join());
      this.#wait = { id, since: before?.since ?? time, maxChanges, groups, stopped: idsOf(stopped) };
    }
    if (this.#wait?.id !== before?.id || !before) this.#retireCurrent();
    const unwritten = [...this.#groups.values()].filter(({ approved }) => approved.size > 0);
    this.#releases = this.#releases
      .map((release) => ({ ...release, groups: idsOf(unwritten.filter(({ id }) => release.groups.has(id))) }))
      .filter(({ groups }) => groups.size > 0);
  }

  get pending(): Pending | undefined {
    const groups = [...this.#groups.values()].filter(({ held }) => held.size > 0);
    if (!this.#wait || groups.length === 0) return undefined;
    groups.sort((a, b) => b.held.size - a.held.size || compareText(a.name, b.name));
    return {
      id: this.#wait.id,
      objects:
        groups.length === 1 ? (groups[0] as Group).held.size : new Set(groups.flatMap(({ held }) => [...held])).size,
      changes: groups.slice(0, mostListed).map((group) => describeSignature(group, group.held.size)),
      omitted: groups.length > mostListed ? groups.length - mostListed : undefined,
    };
  }

  get record(): BrakeRecord | undefined {
    const wait = this.#wait;
    const approvals = this.#releases.map(({ groups, namespaces }) => ({
      groups: toStored(groups),
      namespaces: namespaces && [...namespaces],
    }));
    if (!wait && approvals.length === 0) return undefined;
    return {
      wait: wait && { ...wait, groups: toStored(wait.groups), stopped: toStored(wait.stopped, everyGroup) },
      approvals: approvals.length > 0 ? approvals : undefined,
    };
  }

  /** Whether these groups have a change that has not been counted yet, and pass the limit with the last minute's. */
  #exceed(groups: readonly Group[], maxChanges: number): boolean {
    if (!groups.some(({ held }) => held.size > 0)) return false;
    const objects = new Set(this.#recent.keys());
    for (const stage of groups.flatMap(({ held, cleared }) => [held, cleared]))
      for (const { object } of stage) if (objects.add(object.id).size > maxChanges) return true;
    return false;
  }

  #retireCurrent(): void {
    if (this.#current) this.#releases.push(this.#current);
    this.#current = undefined;
  }

  #sortAgain(): void {
    this.#dirty = true;
    for (const group of this.#groups.values()) {
      for (const stage of [group.held, group.cleared, group.approved])
        for (const handle of stage)
          this.#move(handle, stage, group[this.approves(group, handle) ? 'approved' : 'held']);
    }
  }

  #move(handle: ObjectHandle, from: Set<ObjectHandle>, to: Set<ObjectHandle>): void {
    if (from === to) return;
    from.delete(handle);
    to.add(handle);
    this.#revisit(handle);
  }
}

function nameOf({ key, from, to, source }: Signature): string {
  return JSON.stringify([key, from, to, source]);
}

/** An annotation's values may be secret, so they stay out of statuses, logs and Events. */
export function describeSignature(
  { key, from, to, source }: Omit<Signature, 'takesBack'>,
  objects: number,
): ChangeGroup {
  return { key: describeKey(key), ...(isLabel(key) && { from, to }), source, objects };
}
