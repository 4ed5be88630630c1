import { localCluster } from '../api/names.ts';
import { createEngine, isLeftAloneKind, type Observed, Projector, type Reads } from '../engine/index.ts';
import { ApiError, type Client, type KubeObject, type Resource } from '../kube/client.ts';
import type { Discovery } from '../kube/discovery.ts';
import { isKind, kinds, objectType } from '../model/type.ts';
import { Cluster } from '../oneshot/cluster.ts';
import { type Gap, gapFor, staleGaps } from '../oneshot/gaps.ts';
import { readInstalled } from '../oneshot/installed.ts';
import { compareText } from '../util/collections.ts';
import { inParallel } from '../util/parallel.ts';
import type { MigrationOptions } from './labels.ts';
import { MentionFinder } from './labels-mentions.ts';
import { mayUseLabels, type Use, usesByObject, usesByPolicy } from './labels-uses.ts';

/** An object that has one of the labels. */
export interface Carrier {
  readonly resource: Resource;
  readonly object: Observed;
}

interface Survey {
  readonly discovery: Discovery;
  readonly carriers: readonly Carrier[];
  readonly uses: readonly Use[];
  /** The kinds and API groups that could not be listed. They may carry a label, or select by it. */
  readonly unseen: readonly Gap[];
}

const metadataOnly: Reads = { signature: '', full: false, paths: [], shape: undefined, templates: new Map() };
const projector = new Projector();

export function observe(object: KubeObject, { group, kind }: Resource): Observed {
  return projector.project(object, objectType(localCluster, group, kind), metadataOnly);
}

/** Reads every stored kind, for the objects that carry the labels and for what still uses them. */
export async function survey(client: Client, { keys, namespace, progress }: MigrationOptions): Promise<Survey> {
  const cluster = new Cluster(localCluster, client, namespace, undefined);
  const { resources } = await cluster.discovery.refresh();
  const finder = new MentionFinder(keys);
  const carriers = new Map<string, Carrier>();
  const uses = await policyUses(cluster, keys, namespace);
  const unseen = new Map(staleGaps(cluster).map((gap) => [gap.group ?? '', gap]));

  const findCarriers = async (resource: Resource): Promise<void> => {
    const isNamespace = isKind(resource, kinds.namespace);
    if (isLeftAloneKind(resource) || (namespace && !resource.namespaced && !isNamespace)) return;
    const fieldSelector = namespace && isNamespace ? `metadata.name=${namespace}` : undefined;
    for (const labelSelector of keys) {
      const pages = client.list(resource, { metadataOnly: true, namespace, labelSelector, fieldSelector });
      for await (const { items } of pages) {
        for (const object of items.map((item) => observe(item, resource)))
          if (!object.deleting) carriers.set(object.id, { resource, object });
      }
    }
  };
  const findUses = async (resource: Resource): Promise<void> => {
    if (!mayUseLabels(resource)) return;
    for await (const { items } of client.list(resource))
      for (const item of items) uses.push(...usesByObject(item, resource, finder, namespace));
  };

  const stored = resources.filter(({ verbs }) => verbs.includes('list') && verbs.includes('patch'));
  let done = 0;
  await inParallel(stored, 4, async (resource) => {
    for (const read of [findCarriers, findUses]) {
      await read(resource).catch((error: unknown) => {
        if (!(error instanceof ApiError) || error.status === 401) throw error;
        const type = objectType(localCluster, resource.group, resource.kind);
        if (error.status !== 404) unseen.set(type.id, gapFor(type, error, undefined));
      });
    }
    progress('reading', ++done, stored.length);
  });
  return {
    discovery: cluster.discovery,
    carriers: [...carriers.values()].sort((a, b) => compareText(a.object.id, b.object.id)),
    uses: uses.sort((a, b) => compareText(`${a.key} ${a.object} ${a.path}`, `${b.key} ${b.object} ${b.path}`)),
    unseen: [...unseen].sort(([a], [b]) => compareText(a, b)).map(([, gap]) => gap),
  };
}

async function policyUses(cluster: Cluster, keys: readonly string[], namespace: string | undefined): Promise<Use[]> {
  const { policies, links } = await readInstalled(cluster);
  const engine = createEngine();
  engine.configure({ policies: [...policies.values()].map(({ input }) => input), links });
  return engine.config.policies
    .filter(({ input }) => !namespace || (input.namespace ?? namespace) === namespace)
    .flatMap((policy) => usesByPolicy(policy, keys, engine.config.links));
}
