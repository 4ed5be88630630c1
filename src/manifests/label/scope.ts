import { builtInKinds } from '../../model/built-in-kinds.ts';
import { child, fieldsAt, text } from '../yaml/values.ts';
import type { Manifest } from './objects.ts';

/**
 * Takes the objects that name no namespace to be in this one, as `kubectl apply -n` and `helm install -n` do.
 * Their text does not change. A custom kind counts as namespaced, unless its CRD is in `all` and says otherwise.
 */
export function placerFor(namespace: string | undefined, all: readonly Manifest[]): (manifest: Manifest) => Manifest {
  if (!namespace) return (manifest) => manifest;
  const clusterScoped = new Set(
    builtInKinds.filter(({ namespaced }) => !namespaced).map(({ group, kind }) => `${group}/${kind}`),
  );
  for (const { group, kind, object } of all) {
    if (group !== 'apiextensions.k8s.io' || kind !== 'CustomResourceDefinition') continue;
    const spec = fieldsAt(object, ['spec']);
    if (spec.scope === 'Cluster') clusterScoped.add(`${text(spec.group)}/${text(child(spec.names, 'kind'))}`);
  }
  return (each) => (each.namespace || clusterScoped.has(`${each.group}/${each.kind}`) ? each : { ...each, namespace });
}
