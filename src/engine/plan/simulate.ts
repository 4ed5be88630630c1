import { fieldManager } from '../../api/names.ts';
import { sameList, setOrDelete } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import { type Metadata, type Observed, settledAppliers } from '../objects/observed.ts';
import { topLevel } from '../objects/project.ts';
import type { Write } from './write.ts';

/** The object as the API server would return it after a write. */
export function afterWrite(object: Observed, write: Write): Observed {
  return {
    ...object,
    metadata: edited(object.metadata, topLevel, write),
    templates: object.templates.map((each) => ({ ...each, metadata: edited(each.metadata, each.location, write) })),
  };
}

function edited(metadata: Metadata, location: Location, write: Write): Metadata {
  const here = (edit: { location: Location }): boolean => sameList(edit.location, location);
  const [edits, disowned] = [write.edits.filter(here), write.disowned.filter(here)];
  const appliers = metadata.appliers && settledAppliers;
  if (edits.length + disowned.length === 0 && metadata.appliers === appliers) return metadata;
  const values = new Map(metadata.values);
  const claims = new Map(metadata.claims);
  const applied = new Set(metadata.applied);
  // Whoever changes a value becomes its only owner.
  for (const { key, value } of edits) {
    setOrDelete(values, key, value);
    if (value !== undefined && write.manager === fieldManager) claims.set(key, true);
    else claims.delete(key);
    applied.delete(key);
  }
  for (const { key, of } of disowned) (of === 'heirloom' ? claims : applied).delete(key);
  return {
    ...metadata,
    values,
    claims,
    appliers,
    applied: applied.size === metadata.applied.size ? metadata.applied : applied,
  };
}
