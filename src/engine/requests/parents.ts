import { type GroupKind, isKind, kinds, objectId, objectType } from '../../model/type.ts';
import type { Engine } from '../engine.ts';
import { lastIn } from '../links/join.ts';
import { parentsOf } from '../links/parents.ts';
import type { AdmissionRequest } from './request.ts';

/** An object to read. An owner is looked for in its child's namespace, unless its kind is cluster-scoped. */
export interface ParentRef extends GroupKind {
  readonly namespace: string;
  readonly name: string;
  /** Whether the engine has it, so that a failed read only leaves it a little out of date. */
  readonly known: boolean;
}

export function missingParents(engine: Engine, request: AdmissionRequest, afresh: boolean): ParentRef[] {
  const missing: ParentRef[] = [];
  const find = ({ group, kind }: GroupKind, namespace: string, name: string) => {
    const type = objectType(request.object.type.cluster, group, kind);
    return (engine.get(objectId(type, namespace, name)) ?? engine.get(objectId(type, '', name)))?.object;
  };
  const want = ({ group, kind }: GroupKind, namespace: string, name: string): unknown =>
    missing.push({ group, kind, namespace, name, known: find({ group, kind }, namespace, name) !== undefined });

  const nodes = new Set([request.object, request.old].flatMap((object) => (object ? engine.visitor(object) : [])));
  for (const node of nodes) {
    const { namespace, owners } = node.object;
    const parents = parentsOf(node, engine);
    for (const { node: parent } of parents.found) {
      nodes.add(parent);
      if (afresh && isKind(parent.object.type, kinds.namespace)) want(kinds.namespace, '', parent.object.name);
    }
    if (namespace && !find(kinds.namespace, '', namespace)) want(kinds.namespace, '', namespace);
    for (const owner of parents.missing.some(({ link }) => link === 'owner') ? owners : [])
      if (find(owner, namespace, owner.name)?.uid !== owner.uid) want(owner, namespace, owner.name);
    // A key by which a child names a namespace ends in that name.
    for (const { index, side, key } of node.indexEntries) {
      if (
        side === 'children' &&
        parents.missing.includes(index.use) &&
        index.use.join.parent?.kind === kinds.namespace.kind
      )
        want(kinds.namespace, '', lastIn(key));
    }
  }
  return missing;
}
