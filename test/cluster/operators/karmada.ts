// A stand-in for the Karmada operator: its names and labels, no owner references, and whole-object replaces.
import type { Client } from '../../support/client.ts';
import { crd } from '../../support/objects.ts';
import { claimTemplate, core, podTemplate, refOf, workload } from './objects.ts';

export const karmadaCrd = crd('Karmada.operator.karmada.io/v1alpha1');
const manager = 'karmada-operator';

export function karmadaObjects({ metadata: { name: instance, namespace }, spec: { components = {} } = {} }) {
  const stem = instance.includes('karmada') ? instance : `${instance}-karmada`;
  const selector = (app) => ({ 'app.kubernetes.io/name': app, 'app.kubernetes.io/instance': instance });
  const metadata = (ending, labels = {}) => ({
    namespace,
    name: `${stem}-${ending}`,
    labels: { 'app.kubernetes.io/managed-by': manager, ...labels },
  });
  // A component's labels go to its workload and pod template, and nowhere else.
  const component = (kind, ending, app, { labels = {} } = {}, spec = {}) =>
    workload(kind, metadata(ending, { ...selector(app), ...labels }), selector(app), {
      template: podTemplate({ ...selector(app), ...labels }),
      ...spec,
    });
  const service = (ending, app, { type = 'ClusterIP', labels = selector(app) } = {}) =>
    core('Service', metadata(ending, labels), { spec: { type, selector: selector(app), ports: [{ port: 443 }] } });

  return [
    ...['cert', 'etcd-cert', 'admin-config'].map((ending) => core('Secret', metadata(ending))),
    component('StatefulSet', 'etcd', 'etcd', components.etcd?.local, { volumeClaimTemplates: [claimTemplate('data')] }),
    service('etcd-client', 'etcd'),
    component('Deployment', 'apiserver', 'karmada-apiserver', components.karmadaAPIServer),
    service('apiserver', 'karmada-apiserver', { type: components.karmadaAPIServer?.serviceType }),
    component('Deployment', 'metrics-adapter', 'karmada-metrics-adapter'),
    service('metrics-adapter', 'karmada-metrics-adapter', { labels: {} }),
  ];
}

/** One pass, as the operator makes on each restart: what exists is replaced whole. */
export async function reconcileKarmada(cluster: Client, ref: string) {
  for (const object of karmadaObjects(await cluster.get(ref))) {
    if (await cluster.exists(refOf(object))) await cluster.replace(object, { manager });
    else await cluster.create(object, { manager });
  }
}
