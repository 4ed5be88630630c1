// What must be on an installed policy for its entries to be found and taken back later.
import { isDeepStrictEqual } from 'node:util';
import { fieldManager } from '../api/names.ts';
import { policyStatusSchema, type WrittenKind } from '../api/status.ts';
import type { InstalledPolicy } from '../cluster/resources.ts';
import {
  includesKind,
  mergeKinds,
  type PolicyPatch,
  recordingPatch,
  releasingPatch,
  writtenKind,
} from '../cluster/written-kinds.ts';
import { hasWritableTemplates, leavesEntry, type ObjectHandle, type Write } from '../engine/index.ts';
import type { KubeObject } from '../kube/client.ts';
import { hasStatus, unlessStatus } from '../kube/errors.ts';
import type { ObjectType } from '../model/type.ts';
import { child } from '../util/json.ts';
import type { Snapshot } from './load.ts';

/** Where an object's bookkeeping names a policy and can be written: undefined for the top level, or a template's path. */
function placesNaming({ object, ownership, templates }: ObjectHandle, policy: string): (string | undefined)[] {
  const inTemplates = hasWritableTemplates(object)
    ? object.templates.filter((_, index) => templates[index]?.ledger.mentions.includes(policy)).map(({ path }) => path)
    : [];
  return ownership.ledger.mentions.includes(policy) ? [undefined, ...inTemplates] : inTemplates;
}

/** Writes the policies' finalizers and `status.kinds`. Each patch is conditional, since a controller may run too. */
export class PolicyRecords {
  readonly #snapshot: Snapshot;
  readonly #signal: AbortSignal | undefined;
  readonly #recorded = new Map<string, Promise<void>>();
  #last: Promise<unknown> = Promise.resolve();

  constructor(snapshot: Snapshot, signal: AbortSignal | undefined) {
    this.#snapshot = snapshot;
    this.#signal = signal;
  }

  /** Throws if an entry that the write leaves could not be found again. */
  async beforeWrite(type: ObjectType, write: Write): Promise<void> {
    for (const { policy, place } of write.changes.filter(leavesEntry)) {
      const installed = this.#snapshot.installed.policies.get(policy);
      if (!installed) continue;
      const id = `${policy} ${type.id} ${place.template}`;
      let pending = this.#recorded.get(id);
      if (!pending) {
        pending = this.#last.then(() => this.#record(policy, installed, writtenKind(type, place.template)));
        this.#recorded.set(id, pending);
        this.#last = pending.catch(() => {});
      }
      await pending;
    }
  }

  /** Records each installed `from` that is now in force, as the controller does, where the user may. */
  async recordSources(): Promise<void> {
    const { engine, installed } = this.#snapshot;
    for (const { id, input, lacksSource } of engine.config.enforced) {
      const policy = installed.policies.get(id);
      const lastFrom = policy?.input.spec?.from;
      if (!policy || lacksSource || !isDeepStrictEqual(lastFrom, input.spec?.from)) continue;
      if (isDeepStrictEqual(lastFrom, policy.input.lastFrom)) continue;
      await this.#patch(policy, (live) =>
        live?.metadata.generation === policy.object.metadata.generation ? { status: { lastFrom } } : undefined,
      ).catch(unlessStatus(403));
    }
  }

  /** Removes a deleted policy's finalizer. */
  async release(policy: InstalledPolicy): Promise<void> {
    await this.#patch(policy, (live) => live && releasingPatch(live.metadata));
  }

  async #record(id: string, policy: InstalledPolicy, kind: WrittenKind): Promise<void> {
    const living = (live: KubeObject | undefined): KubeObject => {
      if (!live || live.metadata.deletionTimestamp)
        throw new Error(`the policy ${id} has been deleted; run this again`);
      return live;
    };
    let recorded: WrittenKind[] | undefined;
    await this.#patch(policy, (live) => {
      recorded = policyStatusSchema.shape.kinds.safeParse(child(living(live).status, 'kinds')).data;
      if (includesKind(recorded, kind)) return undefined;
      const known = recorded ?? this.#sweptFor(id, policy);
      return known && recordingPatch(living(live).metadata, { kinds: mergeKinds([...known, kind]) });
    }).catch((error: unknown) => {
      // Without `status.kinds` every kind is swept, so a 403 is harmless. A list that lacks a kind would lose entries.
      if (!recorded || !hasStatus(error, 403)) return unlessStatus(403)(error);
      throw new Error(`${kind.kind} must first be recorded in the status of the policy ${id}: ${error.message}`);
    });

    // Without the finalizer, deleting the policy leaves orphans, which `audit` finds and `withdraw` takes back.
    await this.#patch(policy, (live) => recordingPatch(living(live).metadata, undefined)).catch(unlessStatus(403));
  }

  /** The kinds that carry a policy's entries, if every kind was read in full. */
  #sweptFor(id: string, { input }: InstalledPolicy): WrittenKind[] | undefined {
    const { engine, gaps, namespace, swept, clusters } = this.#snapshot;
    if (input.written || !swept || clusters.mayBeMore || gaps.length > 0 || namespace !== undefined) return undefined;
    return [...engine.objects()].flatMap((handle) =>
      placesNaming(handle, id).map((path) => writtenKind(handle.object.type, path)),
    );
  }

  /** `patchFor` gets the policy as it is now, or undefined if it has gone. */
  async #patch(
    { resource, object }: InstalledPolicy,
    patchFor: (live: KubeObject | undefined) => PolicyPatch | undefined,
  ): Promise<void> {
    const { client } = this.#snapshot.clusters.hub;
    const signal = this.#signal;
    for (let attempt = 1; ; attempt++) {
      const found = await client.get(resource, object.metadata, { signal }).catch(unlessStatus(404));
      const live = found && found.metadata.uid === object.metadata.uid ? found : undefined;
      const patch = patchFor(live);
      if (!patch || !live) return;
      const metadata = { ...patch.metadata, resourceVersion: live.metadata.resourceVersion };
      try {
        const options = { fieldManager, subresource: patch.status && 'status', signal };
        await client.mergePatch(resource, object.metadata, { ...patch, metadata }, options);
        return;
      } catch (error) {
        if (!hasStatus(error, 404, 409) || attempt === 10) throw error;
      }
    }
  }
}
