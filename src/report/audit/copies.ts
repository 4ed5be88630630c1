// Some operators copy their resource's labels to what they make, and never remove one. Heirloom did not write such a
// copy and cannot take it back, but it can point to it.

import { bundledTemplatePaths, type Engine, type ObjectHandle, ownersAbove, ReservedKeys } from '../../engine/index.ts';
import { isBuiltIn } from '../../model/built-in.ts';
import { fieldOf, isLabel, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { refTo } from '../../model/object-ref.ts';
import { describeObject, kinds, objectId, objectType } from '../../model/type.ts';
import type { Finding } from './audit.ts';

const reserved = new ReservedKeys([]);

/**
 * The labels that an object has as its own and that its custom resource lacks, if there is cause to think that they
 * were once handed down: a rule or the user names the key, or the namespace has the same label.
 */
export function leftCopies(engine: Engine, handle: ObjectHandle, required: readonly string[]): Finding[] {
  const { type, namespace, owners } = handle.object;
  const [nearest] = ownersAbove({ ...handle.object, owners: owners.filter(({ controller }) => controller) }, (id) =>
    engine.get(id),
  );
  const owner = nearest?.handle;
  // What a workload makes has its template's labels, which the workload itself need not have.
  if (!owner || isBuiltIn(owner.object.type.group) || bundledTemplatePaths(owner.object.type).length > 0) return [];
  const home = engine.get(objectId(objectType(type.cluster, '', kinds.namespace.kind), '', namespace));
  const isSuspect = ([key, value]: [MetadataKey, string]): boolean =>
    isLabel(key) &&
    handle.ownership.present(key) === value &&
    !handle.ownership.ledger.others.has(key) &&
    lacks(owner, key) &&
    !reserved.reservation(key, '*', false) &&
    (required.includes(key) ||
      home?.ownership.present(key) === value ||
      engine.config.policies.some(({ rules }) => rules.some((rule) => rule.exactKeys().includes(key))));
  return [...handle.ownership.ownValues()].filter(isSuspect).map(([key, value]) => ({
    finding: 'LeftCopy',
    object: refTo(handle.object),
    field: fieldOf(key),
    key: nameOfKey(key),
    value,
    message: `its operator may have copied it from ${describeObject(owner.object)}, which no longer has it`,
    remedy: 'Unless the resource asks for this label in its spec, remove it with "kubectl label".',
  }));
}

function lacks({ ownership }: ObjectHandle, key: MetadataKey): boolean {
  return ownership.present(key) === undefined;
}
