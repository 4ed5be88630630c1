import type { Observed, Write } from '../engine/index.ts';
import { ApiError } from '../kube/errors.ts';
import { objectPath } from '../kube/objects.ts';
import { fieldOf, type MetadataKey } from '../model/key.ts';
import type { Destination } from './send.ts';

/**
 * Names the field of a template that the kind's schema lacks, if that is why a write did not last. A webhook that undoes
 * a write leaves the same traces, so this repeats the patch as a strict dry run, which is refused before any webhook.
 */
export async function prunedField(
  write: Write,
  object: Observed,
  destination: Destination,
): Promise<string | undefined> {
  const { client, discovery, resource, as, signal } = destination;
  const inTemplates = write.edits.filter(({ location }) => location.join() !== 'metadata');
  if (inTemplates.length === 0) return undefined;
  try {
    await (as ? client.impersonate(as) : client).send({
      method: 'PATCH',
      path: objectPath(await discovery.storageResource(resource), object),
      query: { fieldManager: write.manager, fieldValidation: 'Strict', dryRun: 'All' },
      contentType: 'application/merge-patch+json',
      body: write.mergePatch(object),
      signal,
    });
    return undefined;
  } catch (error) {
    const unknown = error instanceof ApiError ? [...error.message.matchAll(/unknown field "([^"]+)"/g)] : [];
    const pathOf = ({ location, key }: { location: readonly unknown[]; key: MetadataKey }): string =>
      [...location, fieldOf(key), ''].join('.');
    const field = unknown.find(([, path]) => inTemplates.some((edit) => pathOf(edit).startsWith(`${path}.`)))?.[1];
    return field?.endsWith('.annotations') ? `${field}, which holds the ledger,` : field;
  }
}
