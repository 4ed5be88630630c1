import type { ObjectRef } from '../../model/object-ref.ts';
import { kinds } from '../../model/type.ts';
import { lastIn } from '../links/join.ts';
import type { Decision } from '../values/decide.ts';
import type { Explanation } from './explanation.ts';

/** The links whose keys end with the name of a Namespace. */
const namespaceLinks = ['namespace', 'namespace-tree'];

/** The missing parents that an object names in full. Other links match on values that need not be a name. */
export function namedMissingParents({ node, parents }: Decision): Explanation['parents'] {
  const { type, namespace, owners } = node.object;
  const { cluster } = type;
  const isFound = (kind: string, name: string): boolean =>
    parents.found.some(({ node: { object } }) => object.type.kind === kind && object.name === name);
  const namedBy = (use: Decision['parents']['missing'][number]): ObjectRef[] => {
    if (use.link === 'owner') return owners.map(({ group, kind, name }) => ({ cluster, group, kind, namespace, name }));
    if (!namespaceLinks.includes(use.link)) return [];
    return node.indexEntries
      .filter(({ index, side }) => index.use === use && side === 'children')
      .map(({ key }) => ({ cluster, ...kinds.namespace, namespace: '', name: lastIn(key) }));
  };
  return parents.missing.flatMap((use) =>
    namedBy(use).flatMap((object) => (isFound(object.kind, object.name) ? [] : { object, link: use.link })),
  );
}
