import { formatApproval, parseApproval } from '../api/approval.ts';
import { approveAnnotation } from '../api/names.ts';
import { type InstalledPolicy, readResource } from '../cluster/resources.ts';
import type { Client } from '../kube/client.ts';
import { namespaces } from '../kube/core.ts';
import { hasStatus, unlessStatus } from '../kube/errors.ts';
import { pause } from '../util/waiting.ts';

const takenUpWithinMs = 10_000;

export async function namespacesMatching(client: Client, labelSelector: string): Promise<string[]> {
  const names: string[] = [];
  try {
    for await (const { items } of client.list(namespaces, { labelSelector, metadataOnly: true }))
      names.push(...items.map(({ metadata }) => metadata.name));
  } catch (error) {
    if (!hasStatus(error, 400)) throw error;
    throw new Error(
      `--namespace-selector: "${labelSelector}" is no label selector; write it as for kubectl, as in env=dev`,
    );
  }
  return names;
}

async function readAgain(client: Client, { resource, object }: InstalledPolicy): Promise<InstalledPolicy> {
  return readResource(await client.get(resource, object.metadata)) as InstalledPolicy;
}

/** Approves what waited when `seen` was read, or the part in some namespaces. Throws if something else waits by now. */
export async function approve(
  client: Client,
  seen: InstalledPolicy,
  only: readonly string[] | undefined,
): Promise<void> {
  const { status, object, resource } = await readAgain(client, seen);
  const id = seen.status.pending?.id ?? '';
  if (status.pending?.id !== id)
    throw new Error('what waits has changed meanwhile, so nothing was approved: run this again');
  // An earlier stage may not have been written yet, so it must stay in the annotation.
  const earlier = parseApproval(object.metadata.annotations?.[approveAnnotation]);
  const before = earlier?.id === id ? earlier.namespaces : [];
  const value = formatApproval({ id, namespaces: only && before && [...new Set([...before, ...only])].sort() });
  const metadata = { uid: object.metadata.uid, annotations: { [approveAnnotation]: value } };
  await client.mergePatch(resource, object.metadata, { metadata }, { fieldManager: 'heirloom-approve' });
}

/** Waits until the status shows an approval. Returns how many objects still wait, or undefined if it does not. */
export async function stillWaiting(client: Client, seen: InstalledPolicy): Promise<number | undefined> {
  const deadline = AbortSignal.timeout(takenUpWithinMs);
  while (!deadline.aborted) {
    const now = await readAgain(client, seen).catch(unlessStatus(404));
    const objects = now?.status.pending?.objects ?? 0;
    if (objects < (seen.status.pending?.objects ?? 0)) return objects;
    await pause(100, deadline);
  }
  return undefined;
}
