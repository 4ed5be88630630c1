// Some operators copy their resource's labels or annotations to what they make, and never remove one. Helm does so from
// one release record to the next. Heirloom did not write such a copy and cannot take it back, but it can point to it.
import {
  bundledTemplatePaths,
  type Engine,
  knownSensitivity,
  type ObjectHandle,
  ownersAbove,
  ReservedKeys,
} from '../../engine/index.ts';
import { isBuiltIn } from '../../model/built-in.ts';
import { fieldOf, isLabel, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { refTo } from '../../model/object-ref.ts';
import { describeObject, isKind, kinds, objectId, objectType } from '../../model/type.ts';
import type { Finding } from './findings.ts';

const reserved = new ReservedKeys([]);

/**
 * Finds an object's own keys that its custom resource lacks and that were probably once handed down: a rule or the user
 * names the key, or the namespace has the same value.
 */
export function leftCopies(engine: Engine, handle: ObjectHandle, required: readonly string[]): Finding[] {
  const { object, ownership } = handle;
  const copier = helmCopies(handle) ?? operatorCopies(engine, handle);
  if (!copier) return [];
  const home = engine.get(objectId(objectType(object.type.cluster, '', kinds.namespace.kind), '', object.namespace));
  const isSuspect = ([key, value]: [MetadataKey, string]): boolean =>
    ownership.present(key) === value &&
    !ownership.ledger.others.has(key) &&
    copier.mayHaveLeft(key) &&
    !reserved.reservation(key, '*', false) &&
    (required.includes(key) ||
      home?.ownership.present(key) === value ||
      engine.config.policies.some(({ rules }) => rules.some((rule) => rule.exactKeys().includes(key))));
  return [...ownership.ownValues()].filter(isSuspect).map(([key, value]) => ({
    finding: 'LeftCopy',
    object: refTo(object),
    field: fieldOf(key),
    key: nameOfKey(key),
    value,
    message: copier.message,
    remedy: `Unless ${copier.asker} asks for it, remove it with "kubectl ${isLabel(key) ? 'label' : 'annotate'}".`,
  }));
}

interface Copier {
  mayHaveLeft(key: MetadataKey): boolean;
  readonly message: string;
  readonly asker: string;
}

function helmCopies(handle: ObjectHandle): Copier | undefined {
  const helms = knownSensitivity(handle)?.reservedLabels;
  const message = 'Helm may have copied it from an earlier release record';
  return helms && { mayHaveLeft: (key) => isLabel(key) && !helms.includes(key), message, asker: '"helm --labels"' };
}

function operatorCopies(engine: Engine, { object }: ObjectHandle): Copier | undefined {
  const controlled = { ...object, owners: object.owners.filter(({ controller }) => controller) };
  const [nearest] = ownersAbove(controlled, (id) => engine.get(id));
  const owner = nearest?.handle;
  if (!owner || isBuiltIn(owner.object.type.group)) return undefined;
  // What a workload makes has its template's keys, which the workload itself need not have. A ReplicaSet's annotations
  // are the exception: Argo Rollouts copies those from the Rollout itself.
  const hasTemplate = bundledTemplatePaths(owner.object.type).length > 0;
  const mayBeFromTemplate = (key: MetadataKey): boolean =>
    hasTemplate && (isLabel(key) || !isKind(object.type, kinds.replicaSet));
  return {
    mayHaveLeft: (key) => !mayBeFromTemplate(key) && owner.ownership.present(key) === undefined,
    message: `its operator may have copied it from ${describeObject(owner.object)}, which no longer has it`,
    asker: "the resource's spec",
  };
}
