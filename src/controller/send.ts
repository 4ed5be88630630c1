import type { Observed } from '../engine/objects/observed.ts';
import { isLabel } from '../engine/objects/slot.ts';
import { mergePatchFor, type Write } from '../engine/plan/write.ts';
import { ApiError, type Client } from '../kube/client.ts';
import type { Discovery } from '../kube/discovery.ts';
import { apiVersionOf, type KubeObject, type Resource, withKind } from '../kube/objects.ts';
import { messageOf } from './log.ts';

export interface Destination {
  /** Heirloom's own client for the object's cluster. */
  readonly client: Client;
  readonly discovery: Discovery;
  /** The kind, at the version that it was read at. */
  readonly resource: Resource;
  /** Whether the whole object is wanted back, and not only its metadata. */
  readonly full: boolean;
  /** The user to impersonate, for a tenant's write. */
  readonly as?: string | undefined;
  readonly dryRun?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** Sends one write, and returns the object as it then is. If it has changed since it was read, this throws a 409. */
export async function sendWrite(write: Write, object: Observed, destination: Destination): Promise<KubeObject> {
  const { client, discovery, resource, full, as, dryRun, signal } = destination;
  const storage = await discovery.storageResource(resource);
  const live =
    write.disowned.length > 0 ? await client.get(storage, object, { metadataOnly: true, signal }) : undefined;
  const sameVersion = storage.version === resource.version;
  const written = await (as ? client.impersonate(as) : client).mergePatch(
    storage,
    object,
    mergePatchFor(write, object, live),
    {
      fieldManager: write.manager,
      fieldValidation: 'Ignore',
      metadataOnly: !(full && sameVersion),
      dryRun,
      signal,
    },
  );
  // Paths are read at the version that is watched.
  return full && !sameVersion
    ? client.get(resource, object, { signal })
    : withKind(written, apiVersionOf(resource), resource.kind);
}

/** Whether a write failed only because the object has changed, or been replaced by another of its name. */
export function isStale(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    (error.status === 409 || (error.status === 422 && error.message.includes('metadata.uid')))
  );
}

/** Why a write failed, fit for a status or a log: short, and with no annotation's value, which a refusal may quote. */
export function describeRefusal(error: unknown, write: Write): string {
  const values = write.changes.filter(({ slot }) => !isLabel(slot)).flatMap(({ from, to }) => [from ?? '', to ?? '']);
  const message = values
    .filter((value) => value.length > 3)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .reduce((text, value) => text.replaceAll(value, '…'), messageOf(error));
  return message.length > 500 ? `${message.slice(0, 499)}…` : message;
}
