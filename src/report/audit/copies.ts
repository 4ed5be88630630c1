// Some operators copy their resource's labels or annotations to what they make, and never remove one. Heirloom did not
// write such a copy and cannot take it back, but it can point to it.
import { isBuiltIn } from '../../engine/data/built-in.ts';
import type { Engine } from '../../engine/engine.ts';
import { refTo } from '../../engine/explain/explanation.ts';
import type { Node } from '../../engine/links/graph.ts';
import { ReservedKeys } from '../../engine/match/reserved.ts';
import { fieldOf, isLabel, keyOf, type Slot } from '../../engine/objects/slot.ts';
import { describeObject, isKind, kinds, objectId, objectType } from '../../engine/objects/type.ts';
import { ownersAbove } from '../../engine/plan/originals.ts';
import type { Plan } from '../../engine/plan/plan.ts';
import { bundledTemplatePaths } from '../../engine/values/targets.ts';
import type { Finding } from './audit.ts';

const reserved = new ReservedKeys([]);

/**
 * The keys that an object has as its own and that its custom resource lacks, if there is cause to think that they
 * were once handed down: a rule or the user names the key, or the namespace has the same value.
 */
export function leftCopies(engine: Engine, { decision }: Plan, required: readonly string[]): Finding[] {
  const { node } = decision;
  const { type, namespace, owners } = node.object;
  const [nearest] = ownersAbove({ ...node.object, owners: owners.filter(({ controller }) => controller) }, (id) =>
    engine.get(id),
  );
  const owner = nearest?.node;
  if (!owner || isBuiltIn(owner.object.type.group)) return [];
  // What a workload makes has its template's keys, which the workload itself need not have. A ReplicaSet's annotations
  // are the exception: Argo Rollouts copies those from the Rollout itself.
  const hasTemplate = bundledTemplatePaths(owner.object.type).length > 0;
  const mayBeFromTemplate = (slot: Slot): boolean => hasTemplate && (isLabel(slot) || !isKind(type, kinds.replicaSet));
  const home = engine.get(objectId(objectType(type.cluster, '', kinds.namespace.kind), '', namespace));
  const isSuspect = ([slot, value]: [Slot, string]): boolean =>
    !mayBeFromTemplate(slot) &&
    node.holdings.present(slot) === value &&
    !node.holdings.account.others.has(slot) &&
    lacks(owner, slot) &&
    !reserved.reservation(slot, '*', false) &&
    (required.includes(slot) ||
      home?.holdings.present(slot) === value ||
      engine.config.policies.some(({ rules }) => rules.some((rule) => rule.exactSlots().includes(slot))));
  return [...node.holdings.ownValues()].filter(isSuspect).map(([slot, value]) => ({
    finding: 'LeftCopy',
    object: refTo(node.object),
    field: fieldOf(slot),
    key: keyOf(slot),
    value,
    message: `its operator may have copied it from ${describeObject(owner.object)}, which no longer has it`,
    remedy: `Unless the resource asks for it in its spec, remove it with "kubectl ${isLabel(slot) ? 'label' : 'annotate'}".`,
  }));
}

function lacks({ holdings }: Node, slot: Slot): boolean {
  return holdings.present(slot) === undefined;
}
