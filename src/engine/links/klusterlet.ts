import { parsePath } from '../../api/path.ts';
import { isKind } from '../../model/type.ts';
import { klusterletOperator } from '../data/operators.ts';
import { valuesAt } from '../match/read.ts';
import { Inventory } from './inventory.ts';
import { type Join, keyFrom } from './join.ts';

const { resource, labels } = klusterletOperator;
const mode = parsePath('spec.deployOption.mode');
const related = new Inventory('status.relatedResources', ['group', 'resource', 'namespace', 'name']);

/** The list has plurals, such as `networkpolicies`. These are the kinds, in lower case, that one may stand for. */
function kindsFor(plural: string): string[] {
  return [...new Set([plural, plural.replace(/s$/, ''), plural.replace(/es$/, ''), plural.replace(/ies$/, 'y')])];
}

/** What a Klusterlet lists and has not labelled, such as its CRDs and NetworkPolicies. */
export const klusterletResources: Join = {
  naming: 'listed',
  parent: resource,
  parentType: (type) => isKind(type, resource),
  childType: () => true,
  listsAnything: true,
  reads: (type) => (isKind(type, resource) ? [mode, ...related.paths] : []),
  // In the hosted modes the list mixes this cluster's objects with the managed cluster's.
  isParent: (subject) => !valuesAt(subject, mode).some((value) => value.endsWith('Hosted')),
  parentKeys: (subject) =>
    related
      .of(subject)
      .flatMap(([group = '', plural = '', ...name]) =>
        kindsFor(plural).map((kind) => keyFrom(subject.object.type.cluster, group, kind, ...name)),
      ),
  childKeys({ object: { type, namespace, name }, ownership }) {
    if (labels.some((key) => ownership.get(key))) return [];
    return [keyFrom(type.cluster, type.group, type.kind.toLowerCase(), namespace, name)];
  },
};
