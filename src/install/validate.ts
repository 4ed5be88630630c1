// Has the API server judge a whole installation before any of it is written.
import type { Client } from '../kube/client.ts';
import { ApiError } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { addressOf, refOf } from './manifests.ts';
import { installManager } from './names.ts';

/**
 * Applies each object as a dry run, and describes those that are refused. A server-side apply is strict: it refuses
 * unknown fields. Nothing can be tried in a namespace that is still to be made, so `default` stands in for it.
 */
export async function refusals(client: Client, objects: readonly KubeObject[], hasNamespace: boolean) {
  const options = { fieldManager: installManager, force: true, metadataOnly: true, dryRun: true };
  const found: string[] = [];
  for (const object of objects) {
    const standsIn = !hasNamespace && object.metadata.namespace !== undefined;
    const tried = standsIn ? { ...object, metadata: { ...object.metadata, namespace: 'default' } } : object;
    try {
      const { metadata } = await client.apply(addressOf(tried), tried, options);
      if (metadata.deletionTimestamp && !standsIn)
        throw new Error(`${refOf(object)} is being deleted: finish that with "heirloom uninstall", then install again`);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // A binding may need its role, which a dry run has not made.
      const lacksRole = error.status === 404 && object.kind.endsWith('RoleBinding');
      // The rights, quotas and admission policies of `default` say nothing about another namespace.
      const isLocal = standsIn && (error.status === 403 || /denied (the )?request/.test(error.message));
      if (!lacksRole && !isLocal) found.push(`${refOf(object)}: ${error.message}`);
    }
  }
  return found;
}
