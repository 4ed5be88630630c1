import { apiVersion } from '../api/names.ts';
import { type Access, readAccess } from '../cluster/access.ts';
import { accountOf, type InstalledPolicy, namespacedPolicies, readResource } from '../cluster/resources.ts';
import { type PolicyInput, policyId } from '../engine/index.ts';
import { inParallel } from '../util/parallel.ts';
import type { Cluster } from './cluster.ts';
import { OfflineClient } from './offline/client.ts';

/** The service account that a MetadataPolicy reads and writes as. */
export interface Account {
  readonly user: string;
  /** Undefined for a policy that is being deleted, since taking entries back needs no sources. */
  readonly access: Access | undefined;
}

/** By policy id. The API server is asked what each account may list, which stores nothing. */
export async function readAccounts(
  hub: Cluster,
  policies: readonly PolicyInput[],
  signal: AbortSignal | undefined,
): Promise<Map<string, Account>> {
  const accounts = new Map<string, Account>();
  const asked = new Map<string, Promise<Access>>();
  const { client, discovery } = hub;
  // Manifests do not say what an account may do, so there it may do everything.
  const ask = async (policy: InstalledPolicy): Promise<Access> =>
    client instanceof OfflineClient
      ? { listable: discovery.resources.filter(({ namespaced }) => namespaced) }
      : readAccess(client, policy, discovery.resources, signal);
  await inParallel(policies, 8, async (input) => {
    const { name, namespace, spec, deleting } = input;
    if (!namespace) return;
    const policy = readResource({ apiVersion, kind: namespacedPolicies.kind, metadata: { name, namespace }, spec });
    if (policy.kind !== 'policy') return;
    const { user } = accountOf(policy);
    if (!deleting && !asked.has(user)) asked.set(user, ask(policy));
    accounts.set(policyId(input), { user, access: deleting ? undefined : await asked.get(user) });
  });
  return accounts;
}
