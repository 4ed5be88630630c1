// Builders of objects and policies for tests. A ref is `Kind/name` or `Kind/namespace/name`, after `cluster:` in a member.
import { apiVersion, localCluster, parentLabel } from '../../api/names.ts';
import { parseResource } from '../../api/parse.ts';
import type { LinkInput } from '../links/catalogue.ts';
import type { PolicyInput } from '../policies/policy.ts';

export type Strings = Record<string, string>;
export type Json = Record<string, unknown>;

export interface Draft {
  readonly ref: string;
  readonly labels?: Strings;
  readonly annotations?: Strings;
  /** Refs. The first is the controlling owner. */
  readonly owners?: readonly string[];
  readonly metadata?: Json;
  /** The rest goes to the top level: spec, status, data, or another apiVersion. */
  readonly [field: string]: unknown;
}

const builtIn = new Map(
  Object.entries({
    v1: 'Namespace Node Pod Service Secret ConfigMap Endpoints Event PersistentVolume PersistentVolumeClaim ServiceAccount ReplicationController',
    'apps/v1': 'Deployment ReplicaSet StatefulSet DaemonSet ControllerRevision',
    'batch/v1': 'Job CronJob',
    'policy/v1': 'PodDisruptionBudget',
    'coordination.k8s.io/v1': 'Lease',
    'discovery.k8s.io/v1': 'EndpointSlice',
  }).flatMap(([version, kinds]) => kinds.split(' ').map((kind) => [kind, version] as const)),
);

export function apiVersionOf(kind: string): string {
  return builtIn.get(kind) ?? 'example.com/v1';
}

export function parseRef(ref: string): { cluster: string; kind: string; namespace: string; name: string } {
  const [, cluster = localCluster, kind = '', namespace = '', name = ''] =
    /^(?:([^:/]+):)?([^/]+)\/(?:([^/]+)\/)?([^/]+)$/.exec(ref) ?? [];
  if (!kind) throw new Error(`${ref} is not a ref: write Kind/name or Kind/namespace/name`);
  return { cluster, kind, namespace, name };
}

export function formatRef(cluster: string, kind: string, namespace: string, name: string): string {
  return (cluster === localCluster ? '' : `${cluster}:`) + [kind, namespace, name].filter(Boolean).join('/');
}

export function object(ref: string, labels: Strings = {}, rest: Omit<Draft, 'ref'> = {}): Draft {
  return { ref, labels, ...rest };
}

export function namespace(name: string, labels: Strings = {}, parent?: string): Draft {
  return object(`Namespace/${name}`, parent === undefined ? labels : { ...labels, [parentLabel]: parent });
}

/** A workload whose selector and pod template have `app: <name>`. */
export function workload(ref: string, labels: Strings = {}, rest: Omit<Draft, 'ref'> = {}): Draft {
  const app = { app: parseRef(ref).name };
  return object(ref, labels, {
    spec: { selector: { matchLabels: app }, template: { metadata: { labels: app } } },
    ...rest,
  });
}

function specOf(kind: string, name: string, spec: object): unknown {
  const parsed = parseResource({ apiVersion, kind, metadata: { name }, spec });
  if (!parsed.ok) throw new Error(`${kind} ${name} is not valid: ${JSON.stringify(parsed.issues)}`);
  return parsed.resource.spec;
}

/** `id` is `name`, or `namespace/name` for a MetadataPolicy. The spec goes through the schema. */
export function policy(id: string, spec: object, rest: Partial<PolicyInput> = {}): PolicyInput {
  const [name = '', space] = id.split('/').reverse();
  const parsed = specOf(space ? 'MetadataPolicy' : 'ClusterMetadataPolicy', name, spec) as PolicyInput['spec'];
  return { name, namespace: space, spec: parsed, ...rest };
}

/** A policy from every namespace, down the tree and to all in it. */
export function treePolicy(id: string, rules: readonly object[], spec: object = {}): PolicyInput {
  return policy(id, {
    from: [{ kind: 'Namespace' }],
    through: ['namespace-tree', 'namespace', 'owner'],
    rules,
    ...spec,
  });
}

export function link(name: string, ...joins: object[]): LinkInput {
  return { name, spec: specOf('MetadataLink', name, { joins }) as LinkInput['spec'] };
}

/** The facts of a hub that serves these kinds, in the core group, and no others. */
export function serving(...kinds: readonly string[]): Pick<ClusterFacts, 'served'> {
  return { served: new Map([[localCluster, kinds.map((kind) => ({ group: '', kind }))]]) };
}
