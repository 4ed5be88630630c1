import { apiGroup } from '../../api/names.ts';
import type { Location } from '../../util/json.ts';
import { isLocalConfig, type Manifest, positionOf } from '../label/objects.ts';
import { PolicyReader } from '../label/policies.ts';
import { type Position, silent } from '../yaml/source.ts';
import type { Fields } from '../yaml/values.ts';
import { type ReadOptions, readInputs } from './read.ts';

/** An object, and where each of its fields is written. */
export interface Placed {
  readonly object: Fields;
  at(field?: Location): Position;
}

/** The manifests that stand for a cluster. Policies and links among them are checked, as the API server would. */
export async function readCluster(paths: readonly string[], options: ReadOptions): Promise<Placed[]> {
  const manifests = (await readInputs(paths, options)).flatMap((input) => input.manifests);
  for (const manifest of manifests) if (manifest.group === apiGroup) new PolicyReader(silent).add(manifest);
  return manifests.filter((manifest) => !isLocalConfig(manifest)).map(placed);
}

function placed(manifest: Manifest): Placed {
  const { object, apiVersion, kind } = manifest;
  return { object: { ...object, apiVersion, kind }, at: (field) => positionOf(manifest, field) };
}
