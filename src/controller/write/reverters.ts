import { fieldManager, restoreManager } from '../../api/names.ts';
import { type Change, ownedKeys } from '../../engine/index.ts';
import type { KubeObject } from '../../kube/objects.ts';

const mostSuspects = 3;
export const unknownWriter = 'another writer';

/**
 * Names the writer that undid a change, from `managedFields`. A writer that sets another value becomes the key's
 * manager. Removing a key leaves no trace, so then the object's other managers are named, the latest first.
 */
export function reverterOf(managedFields: KubeObject['metadata']['managedFields'], { place, key }: Change): string {
  const others = (managedFields ?? [])
    .filter(({ manager }) => manager && manager !== fieldManager && manager !== restoreManager)
    .sort((a, b) => (b.time ?? '').localeCompare(a.time ?? ''));
  const owner = others.find((entry) => ownedKeys(entry, place.location).includes(key));
  if (owner?.manager) return owner.manager;
  const suspects = new Set(others.filter(({ subresource }) => !subresource).map(({ manager }) => manager));
  if (suspects.size === 0) return unknownWriter;
  return `${unknownWriter}, probably ${[...suspects].slice(0, mostSuspects).join(' or ')},`;
}
