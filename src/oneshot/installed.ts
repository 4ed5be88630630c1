import { apiGroup } from '../api/names.ts';
import {
  clusterPolicies,
  type InstalledPolicy,
  metadataLinks,
  namespacedPolicies,
  readResource,
} from '../cluster/resources.ts';
import type { LinkInput } from '../engine/index.ts';
import type { ResourceAddress } from '../kube/objects.ts';
import type { Cluster } from './cluster.ts';
import { type Gap, gapFor } from './gaps.ts';

export interface Installed {
  /** By id. */
  readonly policies: ReadonlyMap<string, InstalledPolicy>;
  readonly links: readonly LinkInput[];
  readonly gaps: readonly Gap[];
}

/** The policies and links on the hub. A cluster without the CRDs has none. */
export async function readInstalled(hub: Cluster): Promise<Installed> {
  const policies = new Map<string, InstalledPolicy>();
  const links: LinkInput[] = [];
  const gaps: Gap[] = [];
  const read = async (resource: ResourceAddress): Promise<void> => {
    const { kind } = resource;
    // Discovery can be a moment behind a new CRD, and a policy that is missed would make its entries orphans.
    const { items, refusal, seenIn } = await hub.read(resource, { keep: readResource });
    const mayExist = hub.discovery.find(apiGroup, kind) || hub.discovery.staleGroups.has(apiGroup);
    if (refusal && refusal.status !== 404 && mayExist)
      gaps.push(gapFor({ cluster: hub.name, group: apiGroup, kind }, refusal, seenIn));
    for (const item of items) {
      if (item.kind === 'policy') policies.set(item.id, item);
      else links.push(item.input);
    }
  };
  await Promise.all([clusterPolicies, namespacedPolicies, metadataLinks].map(read));
  return { policies, links, gaps };
}
