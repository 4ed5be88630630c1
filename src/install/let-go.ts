// The step of `uninstall` that deletes every policy and takes back what it wrote.

import { clusterPolicies, type InstalledPolicy, namespacedPolicies, readResource } from '../cluster/resources.ts';
import type { Client } from '../kube/client.ts';
import { unlessStatus } from '../kube/errors.ts';
import { describeRef } from '../model/object-ref.ts';
import { unreadFor } from '../oneshot/unread.ts';
import { type Load, type Withdrawal, withdrawPolicies } from '../oneshot/withdraw.ts';
import { someOf } from '../report/words.ts';
import { installManager } from './names.ts';

export interface LetGoOptions {
  /** Leave every value as its object's own, whatever a policy's `onDelete` says. */
  readonly retain?: boolean | undefined;
  readonly dryRun?: boolean | undefined;
  readonly load: Load;
  progress(done: number, total: number): void;
}

export async function listPolicies(client: Client): Promise<InstalledPolicy[]> {
  const policies: InstalledPolicy[] = [];
  for (const resource of [clusterPolicies, namespacedPolicies]) {
    const read = async (): Promise<void> => {
      for await (const { items } of client.list(resource))
        policies.push(...items.map(readResource).filter((each) => each.kind === 'policy'));
    };
    await read().catch(unlessStatus(404));
  }
  return policies;
}

/** The policies are deleted first, so that a controller that is still alive helps, rather than writing them again. */
export async function withdrawAll(
  client: Client,
  policies: readonly InstalledPolicy[],
  { retain, dryRun, load, progress }: LetGoOptions,
): Promise<Withdrawal> {
  const retained = { spec: { onDelete: 'Retain' } };
  const manager = { fieldManager: installManager };
  for (const { resource, object } of dryRun ? [] : policies) {
    if (retain) await client.mergePatch(resource, object.metadata, retained, manager).catch(unlessStatus(404));
    await client.delete(resource, object.metadata).catch(unlessStatus(404));
  }
  const ids = policies.map(({ id }) => id);
  return await withdrawPolicies(load, { policies: ids, retain, asDeleted: true, dryRun, progress });
}

/** Why entries may still be on objects. */
export function leftovers(policies: readonly InstalledPolicy[], { remaining, snapshot }: Withdrawal): string[] {
  const unseen = policies.flatMap((policy) => unreadFor(snapshot, policy));
  const carried = remaining.length > 0 ? [`entries remain on ${someOf(remaining.map(describeRef))}`] : [];
  return [...carried, ...new Set(unseen)];
}
