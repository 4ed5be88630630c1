// Detects controllers that react to Heirloom's writes, for the kinds that the table of sensitive objects lacks.

import {
  copyPaths,
  type Engine,
  knownSensitivity,
  ledgerKey,
  type ObjectHandle,
  type Observed,
  ownersAbove,
  type Write,
  whereCopied,
} from '../../engine/index.ts';
import { isBuiltIn } from '../../model/built-in.ts';
import { describeKey, keyIn, type MetadataKey } from '../../model/key.ts';
import { describeObject, isKind, kinds } from '../../model/type.ts';
import type { Clock } from '../../util/clock.ts';
import { sameList } from '../../util/collections.ts';
import { ExpiringMap } from '../../util/expiring-map.ts';

/** A change to a template counts as a reaction for this long, since some operators look only every few minutes. */
const copiedWithinMs = 10 * 60_000;
/** An object counts as deleted by a write, and then as made again, if each follows within this time. */
const promptlyMs = 15_000;
const deletionsToLearn = 3;

const hookAnnotations = ['helm.sh/hook', 'argocd.argoproj.io/hook'].map((key) => keyIn('annotations', key));

/** Pods, Jobs and hooks are deleted and made again under one name in the ordinary course of things. */
function churns({ type, metadata }: Observed): boolean {
  return isKind(type, kinds.pod) || isKind(type, kinds.job) || hookAnnotations.some((key) => metadata.values.has(key));
}

function ownersOf({ owners }: Observed): string {
  return owners.map(({ uid }) => uid).join();
}

interface WrittenKey {
  readonly policy: string;
  readonly key: MetadataKey;
  readonly value: string | undefined;
}

/** What happened to the successive objects that had one name. */
interface NameHistory {
  readonly policies: readonly string[];
  /** How many in a row were deleted promptly after a write. */
  readonly deletions: number;
  readonly owners: string;
}

export type Learn = (policy: string, object: Observed, evidence: string) => void;

export class ReactionDetector {
  readonly #engine: Engine;
  readonly #learn: Learn;
  /** The keys last handed down to objects that may own a workload, by the object's id. */
  readonly #keys: ExpiringMap<readonly WrittenKey[]>;
  /** Workloads that have just gone. An operator changes an immutable selector by replacing the workload. */
  readonly #replaced: ExpiringMap<ObjectHandle>;
  readonly #written: ExpiringMap<NameHistory>;
  readonly #deleted: ExpiringMap<NameHistory>;
  readonly #remade: ExpiringMap<NameHistory>;
  /** The objects of one large change have equal histories, and share one. */
  #lastWritten: NameHistory | undefined;

  constructor(engine: Engine, clock: Clock, learn: Learn) {
    this.#engine = engine;
    this.#learn = learn;
    this.#keys = new ExpiringMap(clock, copiedWithinMs);
    this.#replaced = new ExpiringMap(clock, copiedWithinMs);
    this.#written = new ExpiringMap(clock, promptlyMs);
    this.#deleted = new ExpiringMap(clock, promptlyMs);
    this.#remade = new ExpiringMap(clock, promptlyMs);
  }

  /** Call before the write is sent, since the reaction may be seen before the answer. */
  writing(handle: ObjectHandle, { changes }: Write): void {
    const { object } = handle;
    // What a workload makes is meant to take on a key that is written into its template.
    const inTemplates = changes.filter(({ place }) => place.template !== undefined).map(({ key }) => key);
    const keys = changes
      .filter(({ entry, issued, key }) => (entry ?? issued) && !inTemplates.includes(key))
      .map(({ policy, key, to: value }) => ({ policy, key, value }));
    if (keys.length === 0 || knownSensitivity(handle)) return;
    if (this.#mayOwnWorkloads(object)) {
      const earlier = this.#keys.get(object.id)?.filter((each) => !keys.some(({ key }) => key === each.key));
      this.#keys.set(object.id, [...(earlier ?? []), ...keys]);
    }
    this.#wasWritten(object, [...new Set(keys.map(({ policy }) => policy))]);
  }

  /** Call when someone else has created or changed an object. `before` is the last known object of that name. */
  seen(handle: ObjectHandle, before: ObjectHandle | undefined): void {
    const { object } = handle;
    if (before && (before.object.uid !== object.uid || (object.deleting && !before.object.deleting))) this.gone(before);
    const isNew = before?.object.uid !== object.uid;
    if (isNew) this.#wasCreated(handle);
    const predecessor = isNew ? this.#replaced.get(object.id) : before;
    if (predecessor && predecessor.object.body !== object.body && copyPaths(object.type).length > 0)
      this.#findCopy(predecessor, handle);
  }

  gone({ object, ownership, templates }: ObjectHandle): void {
    if (object.owners.length > 0 && copyPaths(object.type).length > 0)
      this.#replaced.set(object.id, { object, ownership, templates });
    const written = this.#written.take(object.id);
    // A finalizer can keep a deleted object for a while. The wait for its successor then starts again.
    const deleted = written ? { ...written, deletions: written.deletions + 1 } : this.#deleted.get(object.id);
    if (deleted) this.#deleted.set(object.id, deleted);
  }

  /** Pods, ReplicaSets and Jobs are many, and no controller copies their metadata into a workload. */
  #mayOwnWorkloads({ type }: Observed): boolean {
    const own = [kinds.pod, kinds.replicaSet, kinds.job];
    return !isBuiltIn(type.group) || (this.#engine.scope.isOwnerType(type) && !own.some((kind) => isKind(type, kind)));
  }

  #findCopy(before: ObjectHandle, handle: ObjectHandle): void {
    for (const { handle: owner } of ownersAbove(handle.object, (id) => this.#engine.get(id))) {
      if (!owner) continue;
      for (const { policy, key, value } of this.#keys.get(owner.object.id) ?? []) {
        const keyPath = whereCopied(before, handle, key, value);
        const path = keyPath ?? whereCopied(before, handle, ledgerKey(owner.object.type), undefined);
        if (!path) continue;
        const what = keyPath ? `the ${describeKey(key)}` : 'the ledger';
        const where = `${path} of ${describeObject(handle.object)}`;
        this.#learn(
          policy,
          owner.object,
          `after a write to ${describeObject(owner.object)}, ${what} appeared in ${where}`,
        );
      }
    }
  }

  #wasWritten(object: Observed, policies: readonly string[]): void {
    if (policies.length === 0 || churns(object)) return;
    const deletions = (this.#remade.take(object.id) ?? this.#written.get(object.id))?.deletions ?? 0;
    const [last, owners] = [this.#lastWritten, ownersOf(object)];
    const isSame = last?.deletions === deletions && last.owners === owners && sameList(last.policies, policies);
    this.#lastWritten = isSame ? last : { policies, deletions, owners };
    this.#written.set(object.id, this.#lastWritten);
  }

  #wasCreated({ object, ownership }: ObjectHandle): void {
    const deleted = this.#deleted.take(object.id);
    // An object that was replaced together with its owner says nothing about its own controller.
    if (deleted?.owners === ownersOf(object)) {
      const evidence = `${describeObject(object)} was deleted and made again after each of ${deleted.deletions} writes`;
      if (deleted.deletions < deletionsToLearn) this.#remade.set(object.id, deleted);
      else for (const policy of deleted.policies) this.#learn(policy, object, evidence);
    }
    // If a new object already has entries, the webhook wrote them, and that counts as a write.
    this.#wasWritten(object, [...new Set([...ownership.ledger.mine.values()].map(({ policy }) => policy))]);
  }
}
