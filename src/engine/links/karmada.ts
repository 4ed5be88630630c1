// Karmada's chain: policy → template → binding → Work → member object.
import { parsePath } from '../../api/path.ts';
import { keyIn } from '../../model/key.ts';
import { type GroupKind, groupOf, isKind, kinds, type ObjectType } from '../../model/type.ts';
import { type Subject, valuesAt } from '../match/read.ts';
import { type Join, keyFrom } from './join.ts';

/** A Karmada kind that its children name, under keys such as `work.karmada.io/name`. */
interface Marked extends GroupKind {
  readonly namespaced: boolean;
}

const policies: readonly Marked[] = [
  { group: 'policy.karmada.io', kind: 'PropagationPolicy', namespaced: true },
  { group: 'policy.karmada.io', kind: 'ClusterPropagationPolicy', namespaced: false },
];
const bindings: readonly Marked[] = [
  { group: 'work.karmada.io', kind: 'ResourceBinding', namespaced: true },
  { group: 'work.karmada.io', kind: 'ClusterResourceBinding', namespaced: false },
];
const work: Marked = { group: 'work.karmada.io', kind: 'Work', namespaced: true };

const markKey = ({ kind }: Marked, part: string): string => `${kind.toLowerCase()}.karmada.io/${part}`;
const idOf = (parent: Marked, { ownership }: Subject): string | undefined =>
  ownership.get(markKey(parent, 'permanent-id'));
const matcherFor = ({ group, kind }: GroupKind): GroupKind => ({ group, kind });

/** The labels for which no annotation can stand in. */
export const karmadaIdLabels: readonly string[] = [...policies, ...bindings, work].map((parent) =>
  markKey(parent, 'permanent-id'),
);

/**
 * How a child refers to its parent of this kind, if it does. Today's releases keep the names in annotations, and
 * older ones in labels. The ID comes last, since a parent that is created again may be given another.
 */
function referenceTo(parent: Marked, child: Subject): string | undefined {
  for (const field of ['annotations', 'labels'] as const) {
    const read = (part: string): string | undefined => child.ownership.get(keyIn(field, markKey(parent, part)));
    const name = read('name');
    const namespace = parent.namespaced ? read('namespace') : '';
    if (name && namespace !== undefined) return keyFrom(namespace, name);
  }
  return idOf(parent, child) || undefined;
}

function byMarks(parent: Marked, crosses: boolean, childType: Join['childType']): Join {
  const keys = ({ object }: Subject, references: readonly (string | undefined)[]): string[] =>
    references.flatMap((reference) => (reference ? keyFrom(crosses ? '' : object.type.cluster, reference) : []));
  return {
    naming: 'named',
    crosses,
    parent: matcherFor(parent),
    parentType: (type) => isKind(type, parent),
    childType,
    parentKeys: (subject) =>
      keys(subject, [keyFrom(subject.object.namespace, subject.object.name), idOf(parent, subject)]),
    childKeys: (subject) => keys(subject, [referenceTo(parent, subject)]),
  };
}

/** Bindings carry their policy's marks too, but hang below their template. */
function mayBeTemplate({ group }: Partial<ObjectType>): boolean {
  return group !== work.group;
}

function policyToTemplate(policy: Marked): Join {
  const join = byMarks(policy, false, (type) => mayBeTemplate(type) && !isKind(type, policy));
  return {
    ...join,
    // A member's copy has the template's marks, and its policy is in another cluster.
    childKeys: (subject, labels) => (referenceTo(work, subject) ? [] : join.childKeys(subject, labels)),
  };
}

const resource = ['apiVersion', 'kind', 'namespace', 'name'].map((field) => parsePath(`spec.resource.${field}`));

/** Joins by `spec.resource`, because the binding's owner reference does not survive a restore. */
function templateToBinding(binding: Marked): Join {
  return {
    naming: 'named',
    child: matcherFor(binding),
    parentType: mayBeTemplate,
    childType: (type) => isKind(type, binding),
    reads: (type) => (isKind(type, binding) ? resource : []),
    parentKeys: ({ object: { type, namespace, name } }) =>
      binding.namespaced === (namespace !== '') ? [keyFrom(type.cluster, type.group, type.kind, namespace, name)] : [],
    childKeys(subject) {
      const [apiVersion = '', kind, namespace = '', name] = resource.map((path) => valuesAt(subject, path)[0]);
      return kind && name ? [keyFrom(subject.object.type.cluster, groupOf(apiVersion), kind, namespace, name)] : [];
    },
  };
}

function bindingToWork(binding: Marked): Join {
  return { ...byMarks(binding, false, (type) => isKind(type, work)), child: matcherFor(work) };
}

function workToMemberObject(): Join {
  const join = byMarks(work, true, (type) => !isKind(type, work));
  // Kubernetes copies a workload's annotations to these, the Work's name among them.
  const isRevision = ({ object: { type, owners } }: Subject): boolean =>
    owners.length > 0 && (isKind(type, kinds.replicaSet) || type.kind === 'ControllerRevision');
  return {
    ...join,
    childKeys: (subject, labels) => (isRevision(subject) ? [] : join.childKeys(subject, labels)),
    // Two Karmada control planes can each have a Work of one name.
    leads: (parent, child) => idOf(work, parent) === idOf(work, child),
  };
}

export const karmadaJoins: readonly Join[] = [
  ...policies.map(policyToTemplate),
  ...bindings.map(templateToBinding),
  ...bindings.map(bindingToWork),
  workToMemberObject(),
];
