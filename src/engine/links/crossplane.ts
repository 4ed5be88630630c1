import { isBuiltIn } from '../../model/built-in.ts';
import { type Join, keyFrom } from './join.ts';

const compositeLabel = 'crossplane.io/composite';

/**
 * Joins a composite resource to what it has composed. Crossplane's label names only the topmost composite, so the
 * parent is the controlling owner. It is found by name, since the output of `crossplane render` has no UIDs.
 */
export const composedResources: Join = {
  naming: 'named',
  parentType: ({ group }) => group === undefined || !isBuiltIn(group),
  childType: () => true,
  parentKeys: ({ object: { type, namespace, name } }) => [
    keyFrom(type.cluster, type.group, type.kind, name, namespace),
  ],
  childKeys({ object: { type, namespace, owners }, ownership }) {
    const owner =
      ownership.get(compositeLabel) && owners.find(({ controller, group }) => controller && !isBuiltIn(group));
    if (!owner) return [];
    return [...new Set([namespace, ''])].map((home) =>
      keyFrom(type.cluster, owner.group, owner.kind, owner.name, home),
    );
  },
  // The two keys are guesses at one parent, which is either beside the child or cluster-scoped.
  closeness: (key) => key.length,
};
