import { isDeepStrictEqual } from 'node:util';
import { finalizer, localCluster } from '../../api/names.ts';
import { mainShard } from '../../api/shards.ts';
import type { ShardReport } from '../../api/status.ts';
import { hasFinalizer, type InstalledPolicy, revisionOf } from '../../cluster/resources.ts';
import { describeUnswept } from '../../cluster/unswept.ts';
import { releasingPatch } from '../../cluster/written-kinds.ts';
import type { Policy } from '../../engine/index.ts';
import { namespaces } from '../../kube/core.ts';
import { describeType, objectType } from '../../model/type.ts';
import type { Jobs } from '../../util/retry.ts';
import { pause } from '../../util/waiting.ts';
import { jobsFor, refusalOf, type Shared } from '../shared.ts';
import type { KindInformer } from '../watch/kind-informer.ts';
import type { Writer } from '../write/writer.ts';
import { postEvent } from './events.ts';
import type { Shards } from './shards.ts';
import type { WrittenKinds } from './written-kinds.ts';

const giveUp = `To give up and leave its entries, remove the finalizer ${finalizer}.`;

function releaseMessage(id: string, retained: boolean, stays: number): string {
  if (stays === 0) return retained ? "Its values are now the objects' own." : 'All that it wrote has been taken back.';
  const command = `heirloom withdraw ${id}${retained ? ' --retain' : ''} --allow-disruption`;
  return `Sensitive objects that keep its entries: ${stays}. When a write to them is safe, run "${command}".`;
}

/**
 * Removes a deleted policy's finalizer once no write is in flight and a fresh list shows none of its entries. A shard
 * only reports that of its members, and the main process waits for those reports.
 */
export class Finalizer {
  readonly #shared: Shared;
  readonly #writtenKinds: WrittenKinds;
  readonly #writer: Writer;
  readonly #shards: Shards;
  /** The policy revisions whose kinds were all listed after their last entry went, and the members that those lists covered. */
  readonly #read = new Map<string, string[]>();
  readonly #jobs: Jobs;
  readonly #namespaceChecks: Jobs;

  constructor(shared: Shared, writtenKinds: WrittenKinds, writer: Writer, shards: Shards) {
    this.#shards = shards;
    this.#shared = shared;
    this.#writtenKinds = writtenKinds;
    this.#writer = writer;
    this.#jobs = jobsFor(shared, 'cannot let the policy go yet');
    this.#namespaceChecks = jobsFor(shared, "cannot read the policy's namespace", 2000);
  }

  /** Describes what a deleted policy is waiting for. Undefined if only the final check is left. */
  obstacle(policy: Policy): string | undefined {
    const installed = this.#shared.store.policy(policy.id);
    return this.#ownObstacle(policy) ?? (installed && this.#shards.obstacle(installed, policy));
  }

  /** For a shard's report: the members in which a deleted policy has no entry left. */
  withdrawn(installed: InstalledPolicy): ShardReport['withdrawn'] {
    const members = this.#shared.clusters.shard === mainShard ? undefined : this.#read.get(revisionOf(installed));
    return members && { members, sensitive: this.#writer.counts.count(installed.id, 'stays') };
  }

  #ownObstacle(policy: Policy): string | undefined {
    const { clusters } = this.#shared;
    const written = policy.input.written ?? [];
    const installed = this.#shared.store.policy(policy.id);
    const unswept = (installed ? this.#writtenKinds.unswept(installed) : []).filter(
      ({ cluster }) => cluster !== undefined,
    );
    const member = clusters.members.find(
      ({ name, state }) => state !== 'Ready' && [...written, ...unswept].some(({ cluster }) => cluster === name),
    );
    if (member)
      return `Waiting for the member ${member.name} (${member.state}). To give up and leave its entries there, remove the member.`;
    if (!clusters.complete && [...written, ...unswept].some(({ cluster = localCluster }) => cluster !== localCluster))
      return `Waiting for the list of members. ${giveUp}`;

    const dead = written.find(
      ({ cluster = localCluster, group }) =>
        clusters.serves(cluster) && clusters.view(cluster)?.discovery.staleGroups.has(group),
    );
    const unseen = dead
      ? objectType(dead.cluster ?? localCluster, dead.group, dead.kind)
      : this.#informersOf(policy).find(
          ({ state, namespace }) => state !== 'synced' && (!namespace || policy.input.namespace),
        )?.type;
    if (unseen) return `Waiting until ${describeType(unseen)} can be listed. ${giveUp}`;
    if (unswept[0]) return `Waiting until ${describeUnswept(unswept[0])} can be listed. ${giveUp}`;
    const left = this.#writer.counts.count(policy.id, 'owed');
    const cause = policy.input.namespace
      ? `check that its service account exists and may patch them, or run "heirloom withdraw ${policy.id}"`
      : 'status.problems says why';
    return left > 0 ? `Objects that still carry its entries: ${left}. If that lasts, ${cause}. ${giveUp}` : undefined;
  }

  /** Call only when every object has been planned under the present policies. */
  advance(): void {
    const { store, engine, clusters } = this.#shared;
    const isMain = clusters.shard === mainShard;
    const deleting = store.policies.filter(
      (policy) => policy.input.deleting && hasFinalizer(policy) && (isMain || !policy.input.namespace),
    );
    for (const revision of this.#read.keys())
      if (!deleting.some((policy) => revisionOf(policy) === revision)) this.#read.delete(revision);

    for (const installed of deleting) {
      const { id, input } = installed;
      const policy = engine.config.policy(id);
      if (!policy || this.#jobs.isBusy(id)) continue;
      const wasRead = isDeepStrictEqual(this.#read.get(revisionOf(installed)), this.#members());
      // A key that only managedFields marks as Heirloom's names no policy, so it may belong to this one.
      const unnamed = this.#writer.counts.count('', 'pending') > 0;
      const clear = !this.obstacle(policy) && !unnamed && this.#writtenKinds.isComplete(installed, true);
      if (clear && wasRead && !isMain) continue;
      this.#read.delete(revisionOf(installed));
      if (clear)
        this.#jobs.start(id, () => (wasRead ? this.#release(installed, true) : this.#readAfresh(installed, policy)));
      else if (input.namespace) this.#namespaceChecks.start(id, () => this.#checkNamespace(installed));
    }
  }

  /** Why the last attempt to remove the finalizer failed, if the API server refused it. */
  refusal({ id }: Policy): string | undefined {
    return refusalOf(this.#jobs, id);
  }

  /** The objects of a namespace whose own list has failed are back with the informer of the whole cluster. */
  #informersOf(policy: Policy): KindInformer[] {
    const { clusters, engine } = this.#shared;
    return clusters.views
      .filter(({ name }) => clusters.serves(name))
      .flatMap((view) => view.informersFor(policy.input.namespace))
      .filter(
        ({ type, namespace, state }) => engine.scope.mayWrite(policy, type) && !(namespace && state === 'failed'),
      );
  }

  #members(): string[] {
    return this.#shared.clusters.members.map(({ name }) => name);
  }

  async #readAfresh(installed: InstalledPolicy, policy: Policy): Promise<void> {
    const members = this.#members();
    // Wait only for the clusters that the policy may have written to, so that another, slow member cannot delay it.
    await this.#writer.drained(new Set(this.#informersOf(policy).map(({ type }) => type.cluster)));
    await Promise.all(this.#informersOf(policy).map((informer) => informer.relist()));
    this.#read.set(revisionOf(installed), members);
  }

  async #release(installed: InstalledPolicy, done: boolean): Promise<void> {
    const { store, log, leaderSignal } = this.#shared;
    const stays = Object.values(installed.status.shards ?? {}).reduce(
      (sum, { withdrawn }) => sum + (withdrawn?.sensitive ?? 0),
      this.#writer.counts.count(installed.id, 'stays'),
    );
    await store.patch(installed, releasingPatch(installed.object.metadata), true, leaderSignal());
    const retained = installed.input.deleting === 'Retain';
    const message = releaseMessage(installed.id, retained, stays);
    log.info({ policy: installed.id, sensitiveObjects: stays, outcome: message }, 'policy let go');
    if (done)
      await postEvent(this.#shared, installed, {
        type: stays > 0 ? 'Warning' : 'Normal',
        reason: retained ? 'Retained' : 'Withdrawn',
        message,
      });
  }

  /**
   * Removes the finalizer of a MetadataPolicy whose namespace is being deleted. Its service account and all that it
   * wrote are deleted with the namespace, so there is nothing to wait for.
   */
  async #checkNamespace({ id, input: { namespace: name = '' } }: InstalledPolicy): Promise<void> {
    const { clusters, store, leaderSignal } = this.#shared;
    const signal = leaderSignal();
    const { metadata } = await clusters.hub.client.get(namespaces, { name }, { metadataOnly: true, signal });
    const latest = store.policy(id);
    if (metadata.deletionTimestamp && latest) await this.#release(latest, false);
    else await pause(2000, signal);
  }
}
