import type { Observed, Write } from '../engine/index.ts';
import { ApiError, type Client } from '../kube/client.ts';
import type { Discovery } from '../kube/discovery.ts';
import { hasStatus } from '../kube/errors.ts';
import { apiVersionOf, type KubeObject, type Resource, withKind } from '../kube/objects.ts';
import { isLabel } from '../model/key.ts';
import { messageOf } from '../util/message.ts';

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

/** Another controller often answers a write at once, with one of its own. */
const settlingTries = 5;

export interface Sent {
  /** The object as it is now. */
  readonly written: KubeObject;
  /** Set if someone else changed the object before the second patch. This is the object as the first one left it. */
  readonly overtaken: KubeObject | undefined;
}

/**
 * Sends one write. If the object has changed since it was read, this throws a 409.
 * On an object with an applier a second patch gives up Heirloom's claims, unless the webhook has done that already.
 */
export async function sendWrite(write: Write, object: Observed, destination: Destination): Promise<Sent> {
  const { client, discovery, resource, full, as, dryRun, signal } = destination;
  const storage = await discovery.storageResource(resource);
  const sameVersion = storage.version === resource.version;
  const read = (): Promise<KubeObject> => client.get(resource, object, { metadataOnly: !full, signal });
  const send = async (patch: object): Promise<KubeObject> => {
    const written = await (as ? client.impersonate(as) : client).mergePatch(storage, object, patch, {
      fieldManager: write.manager,
      fieldValidation: 'Ignore',
      metadataOnly: !(full && sameVersion),
      dryRun,
      signal,
    });
    // Paths are read at the version that is watched.
    return full && !sameVersion ? read() : written;
  };

  const live = write.needsManagedFields ? await client.get(storage, object, { metadataOnly: true, signal }) : undefined;
  let written = await send(write.mergePatch(object, live));
  if (!dryRun && write.edits.length === 0 && written.metadata.resourceVersion === object.resourceVersion)
    throw new Error('the API server ignored a change to managedFields');
  let overtaken: KubeObject | undefined;
  for (let tries = 0; tries < settlingTries && !dryRun; tries++) {
    const patch = write.settlingPatch(written);
    if (!patch) break;
    try {
      written = await send(patch);
      break;
    } catch (error) {
      // The write itself succeeded. The object's next plan gives up the claims, and reports a lasting failure.
      const fresh = isStale(error) ? await read().catch(() => undefined) : undefined;
      if (fresh?.metadata.uid !== written.metadata.uid || !fresh) break;
      overtaken ??= written;
      written = fresh;
    }
  }
  const typed = (answer: KubeObject): KubeObject => withKind(answer, apiVersionOf(resource), resource.kind);
  return { written: typed(written), overtaken: overtaken && typed(overtaken) };
}

/** Whether a write failed only because the object has changed, or been replaced by another of its name. */
export function isStale(error: unknown): boolean {
  return (
    error instanceof ApiError &&
    (error.status === 409 || (error.status === 422 && error.message.includes('metadata.uid')))
  );
}

/** Whether a write failed only because the object has changed, been replaced or been deleted. */
export function isOutdated(error: unknown): boolean {
  return isStale(error) || hasStatus(error, 404);
}

/** Why a write failed, fit for a status or a log: short, and with no annotation's value, which a refusal may quote. */
export function describeRefusal(error: unknown, write: Write): string {
  const values = write.changes.filter(({ key }) => !isLabel(key)).flatMap(({ from, to }) => [from ?? '', to ?? '']);
  const message = values
    .filter((value) => value.length > 3)
    .flatMap((value) => [value, JSON.stringify(value).slice(1, -1)])
    .reduce((text, value) => text.replaceAll(value, '…'), messageOf(error));
  return message.length > 500 ? `${message.slice(0, 499)}…` : message;
}
