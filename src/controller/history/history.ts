// Sums up each wave of writes as an entry of `status.history`, a line in the log and an Event.
import { type HistoryEntry, mostHistory } from '../../api/brake.ts';
import { localCluster } from '../../api/names.ts';
import { countOfObjects, describeCause, describeGroup } from '../../cluster/change-words.ts';
import { revisionOf } from '../../cluster/resources.ts';
import {
  type Change,
  describeSignature,
  isBookkeeping,
  mendsDrift,
  type ObjectHandle,
  sourceOf,
} from '../../engine/index.ts';
import { isLabel } from '../../model/key.ts';
import { describeObject, objectType } from '../../model/type.ts';
import { append } from '../../util/collections.ts';
import { postEvent } from '../policy/events.ts';
import type { Shared } from '../shared.ts';
import { type Cause, Causes } from './causes.ts';

/** A wave that never pauses is summed up this often. */
const longestWaveMs = 300_000;
/** A wave with more causes than this gets one entry for each key, with no cause. */
const mostCauses = 10;

interface Written {
  readonly handle: ObjectHandle;
  /** The object and its ledger as they were. */
  readonly before: ObjectHandle;
  readonly changes: readonly Change[];
  /** For each change, the number of the approval that released it. */
  readonly approvals: readonly (number | undefined)[];
  readonly isNew: boolean;
}

/** The groups of alike changes in one wave, by name. */
type Wave = Map<string, HistoryEntry>;

interface Journal {
  readonly uid: string | undefined;
  /** The newest first. */
  entries: HistoryEntry[];
  /** What has been written since the policy was last at rest, by approval. Changes that needed none are under 0. */
  readonly waves: Map<number, Wave>;
  began: number;
  revision: string;
  /** When the policy was edited, unless it has come to rest since. */
  revisedAt: number | undefined;
  restedAt: number;
}

export class History {
  readonly causes: Causes;
  readonly #shared: Shared;
  readonly #journals = new Map<string, Journal>();

  constructor(shared: Shared) {
    this.#shared = shared;
    this.causes = new Causes(shared.engine);
  }

  /** Call when the policies may have changed. A standby follows the leader's entries. */
  follow(leading: boolean): void {
    const { store, clock } = this.#shared;
    for (const [id, { uid }] of this.#journals)
      if (store.policy(id)?.object.metadata.uid !== uid) this.#journals.delete(id);
    for (const policy of store.policies) {
      const { id, status, object, input } = policy;
      const revision = revisionOf(policy);
      const isApplied = status.observedGeneration === object.metadata.generation && !input.deleting;
      const journal = this.#journals.get(id) ?? {
        uid: object.metadata.uid,
        entries: status.history ?? [],
        waves: new Map(),
        began: 0,
        revision: isApplied ? revision : '',
        revisedAt: undefined,
        restedAt: -Infinity,
      };
      this.#journals.set(id, journal);
      if (journal.revision !== revision) Object.assign(journal, { revision, revisedAt: clock.now() });
      if (leading) continue;
      journal.entries = status.history ?? [];
      if (isApplied && status.conditions?.[0]?.status === 'True') this.#rest(journal);
    }
  }

  entriesOf(policy: string): HistoryEntry[] | undefined {
    const entries = this.#journals.get(policy)?.entries;
    return entries?.length ? entries : undefined;
  }

  /** A new object's first keys and mended drift are routine, and are left out. */
  wrote({ handle, before, changes, approvals, isNew }: Written): void {
    const { engine, clock } = this.#shared;
    const counted = new Set<HistoryEntry>();
    for (const [index, change] of changes.entries()) {
      const { policy, key, from, to } = change;
      const journal = this.#journals.get(policy);
      const isRoutine = from === to || isBookkeeping(key) || (isNew && from === undefined);
      if (!journal || isRoutine || mendsDrift(before, change) || !engine.config.policy(policy)?.covers(handle.object))
        continue;
      const source = sourceOf(engine.config, change);
      const approval = approvals[index] ?? 0;
      const action = actionOf(change);
      const name = `${action} ${key} ${isLabel(key) && `${from} ${to}`} ${source?.object.id}`;
      if (journal.waves.size === 0) journal.began = clock.now();
      const wave: Wave = journal.waves.get(approval) ?? new Map();
      const entry = wave.get(name) ?? {
        time: '',
        action,
        ...describeSignature({ key, from, to, source: source && describeObject(source.object) }, 0),
        approved: approval > 0 || undefined,
        ...this.#causeOf(handle, change, journal, wave),
      };
      journal.waves.set(approval, wave.set(name, entry));
      if (!counted.has(entry)) entry.objects++;
      counted.add(entry);
    }
  }

  /** Ends the waves of the policies that have no write left. Call only when every object has been planned. */
  advance(isWriting: (policy: string) => boolean): void {
    const { store, clock, log, brake } = this.#shared;
    for (const [id, journal] of this.#journals) {
      const policy = store.policy(id);
      const writing = isWriting(id);
      if (!policy || (writing && clock.now() - journal.began < longestWaveMs)) continue;
      const entries = [...journal.waves]
        .sort(([a], [b]) => a - b)
        .flatMap(([, wave]) => summed([...wave.values()]))
        .map((entry) => ({ ...entry, time: clock.timestamp() }));
      journal.waves.clear();
      if (entries.length > 0) journal.entries = [...entries.toReversed(), ...journal.entries].slice(0, mostHistory);
      if (!writing && !brake.of(id)?.waiting) this.#rest(journal);
      for (const entry of entries) {
        const cause = describeCause(entry);
        const message = `${describeGroup(entry)} on ${countOfObjects(entry.objects)}${cause && `. Cause: ${cause}`}.`;
        const { time: _, ...fields } = entry;
        log.info({ policy: id, ...fields }, 'changed');
        void postEvent(this.#shared, policy, { type: 'Normal', reason: 'Changed', message });
      }
    }
  }

  #rest(journal: Journal): void {
    Object.assign(journal, { revisedAt: undefined, restedAt: this.#shared.clock.now() });
  }

  #causeOf(handle: ObjectHandle, change: Change, { revisedAt, restedAt }: Journal, wave: Wave): Cause {
    const policy = this.#shared.store.policy(change.policy);
    // With so many groups the wave will be summed up, so looking for more causes would be wasted.
    const edit = wave.size < 1000 ? this.causes.find(handle, change, revisedAt ?? restedAt) : undefined;
    if (edit) return edit;
    if (revisedAt !== undefined) return { source: undefined, generation: policy?.object.metadata.generation };
    const table = policy && this.#shared.tables.editedSince(policy, restedAt);
    return table ? { source: describeObject({ ...table, type: objectType(localCluster, '', 'ConfigMap') }) } : {};
  }
}

function actionOf({ from, to }: Change): HistoryEntry['action'] {
  if (from === undefined) return 'add';
  return to === undefined ? 'remove' : 'change';
}

/** One entry for each key and cause. A field in which its groups differ is left out. */
function summed(groups: readonly HistoryEntry[]): HistoryEntry[] {
  const by = (nameOf: (entry: HistoryEntry) => unknown[]): HistoryEntry[] => {
    const alike = new Map<string, HistoryEntry[]>();
    for (const entry of groups) append(alike, JSON.stringify([entry.key, entry.action, ...nameOf(entry)]), entry);
    return [...alike.values()].map((all) => {
      const common = Object.entries(all[0] ?? {}).filter(([field, value]) =>
        all.every((each) => each[field as 'key'] === value),
      );
      const objects = all.reduce((sum, each) => sum + each.objects, 0);
      return {
        ...Object.fromEntries(common),
        objects,
        groups: all.length > 1 ? all.length : undefined,
      } as HistoryEntry;
    });
  };
  const byCause = by(({ source, manager, generation }) => [source, manager, generation]);
  return byCause.length > mostCauses ? by(() => []) : byCause;
}
