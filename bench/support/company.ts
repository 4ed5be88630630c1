// A cluster of many apps, a third of whose objects are pods, in namespaces below one named `company`.
import { configMap, namespace, ownedBy, pod, service, workload } from './objects.ts';
import { inParallel, type Rig } from './rig.ts';

/** A namespace holds four apps: a Deployment, a ReplicaSet, a Service, 33 pods and 64 ConfigMaps each. */
export const [apps, pods, configMaps] = [4, 33, 64];

export function namespacesFor(objects: number): string[] {
  return Array.from({ length: objects / (apps * (pods + configMaps + 3)) }, (_, index) => `ns-${index}`);
}

export async function populate(rig: Rig, namespaces: readonly string[]): Promise<void> {
  await rig.create(namespace('company'));
  await inParallel(namespaces, async (name) => {
    await rig.create(namespace(name, { 'heirloom.dev/parent': 'company' }));
    for (const app of Array.from({ length: apps }, (_, index) => `${name}-app-${index}`)) {
      const deployment = await rig.create(workload('Deployment', name, app));
      const replicaSet = await rig.create(workload('ReplicaSet', name, app, ownedBy(deployment)));
      await rig.create(service(name, app));
      for (let index = 0; index < pods; index++) await rig.create(pod(name, app, index, ownedBy(replicaSet)));
      for (let index = 0; index < configMaps; index++) await rig.create(configMap(name, `${app}-${index}`));
    }
  });
}
