// The joins from a workload to what it refers to, and to what refers to it.
import { type Path, parsePath } from '../../api/path.ts';
import { type GroupKind, isKind, kinds, type TypePattern } from '../../model/type.ts';
import { workloads } from '../../model/workloads.ts';
import { type Subject, valuesAt } from '../match/read.ts';
import { type Join, keyFrom } from './join.ts';
import { keysOfLabels, keysOfSelectors, selectsAt } from './selection.ts';

/** The kinds that have a whole pod template, with its path. A ReplicaSet only repeats its Deployment's, past or present. */
const templates = workloads
  .filter(({ kind }) => kind !== 'ReplicaSet' && kind !== 'PodTemplate')
  .flatMap(({ group, kind, podTemplates }) =>
    podTemplates
      .map(parsePath)
      .flatMap((path) => (path.at(-1) === 'metadata' ? { group, kind, path: path.slice(0, -1) } : [])),
  );

function inTemplate(type: TypePattern, path: Path): Path {
  return [...(templates.find((each) => isKind(type, each))?.path ?? []), ...path];
}

function isWorkload(type: TypePattern): boolean {
  return templates.some((each) => isKind(type, each));
}

function inNamespace({ object }: Subject, names: readonly string[]): string[] {
  return [...new Set(names)].map((name) => keyFrom(object.type.cluster, object.namespace, name));
}

function read(subject: Subject, paths: readonly Path[]): string[] {
  return paths.flatMap((path) => valuesAt(subject, path));
}

/**
 * The kinds are not named as `parent` and `child`, because several are optional and must not be reported as missing. A
 * child gives its values back once its workload has gone.
 */
function fromWorkloads(child: GroupKind) {
  return {
    naming: 'listed',
    needsAgreement: true,
    parentType: isWorkload,
    childType: (type) => isKind(type, child),
  } satisfies Partial<Join>;
}

/** The children are named at these paths in the pod's spec. */
export function namedInPod(child: GroupKind, paths: readonly string[]): Join {
  const inPod = paths.map((path) => parsePath(`spec.${path}`));
  const pathsOn = (type: TypePattern): Path[] => (isWorkload(type) ? inPod.map((path) => inTemplate(type, path)) : []);
  return {
    ...fromWorkloads(child),
    reads: pathsOn,
    parentKeys: (subject) => inNamespace(subject, read(subject, pathsOn(subject.object.type))),
    childKeys: (subject) => inNamespace(subject, [subject.object.name]),
  };
}

const selectorPath = parsePath('spec.selector');
const labelsOn = (type: TypePattern): Path => inTemplate(type, ['metadata', 'labels']);

/** The children select the workload's pods. */
export function selectingPods(child: GroupKind): Join {
  return {
    ...fromWorkloads(child),
    retests: true,
    reads: (type) => [...(isWorkload(type) ? [labelsOn(type)] : []), ...(isKind(type, child) ? [selectorPath] : [])],
    parentKeys: (subject) => inNamespace(subject, keysOfLabels(subject, labelsOn(subject.object.type))),
    childKeys: (subject) => inNamespace(subject, keysOfSelectors(subject, selectorPath)),
    accepts: (parent, subject) => selectsAt(subject, selectorPath, parent, labelsOn(parent.object.type)),
  };
}

/** The children name the workload in a reference at this path. KEDA takes one with no kind for a Deployment. */
export function scaling(child: GroupKind, reference: string): Join {
  const [kindPath, namePath] = [parsePath(`${reference}.kind`), parsePath(`${reference}.name`)];
  return {
    ...fromWorkloads(child),
    reads: (type) => (isKind(type, child) ? [kindPath, namePath] : []),
    parentKeys: (subject) => inNamespace(subject, [keyFrom(subject.object.type.kind, subject.object.name)]),
    childKeys(subject) {
      const [kind = kinds.deployment.kind] = valuesAt(subject, kindPath);
      return inNamespace(
        subject,
        valuesAt(subject, namePath).map((name) => keyFrom(kind, name)),
      );
    },
  };
}

export const service = { group: '', kind: 'Service' };
const ingress = { group: 'networking.k8s.io', kind: 'Ingress' };
const backends = ['spec.defaultBackend', 'spec.rules[*].http.paths[*].backend'].map((at) =>
  parsePath(`${at}.service.name`),
);

/** A backend that does not exist holds nothing, since the AWS controller's actions are written as such backends. */
export const serviceIngresses: Join = {
  ...fromWorkloads(ingress),
  parent: service,
  parentType: (type) => isKind(type, service),
  reads: (type) => (isKind(type, ingress) ? backends : []),
  parentKeys: (subject) => inNamespace(subject, [subject.object.name]),
  childKeys: (subject) => inNamespace(subject, read(subject, backends)),
};
