// The rest of a large cluster, around the estate: many objects, steady pod churn, an applier and a tenant.
import { setTimeout as sleep } from 'node:timers/promises';
import { inParallel } from '../src/util/parallel.ts';
import type { Cluster } from '../test/support/cluster.ts';
import { configMap, labeller, namespace, policy } from '../test/support/objects.ts';
import { binding } from '../test/support/webhooks.ts';
import { insist } from './estate.ts';

/** With a Deployment, its ReplicaSet and the namespace itself, these make 200 objects. */
const [pods, configMaps] = [40, 157];
const [appliersHome, tenantsHome] = ['crowd-0', 'crowd-1'];
const collections = ['v1/configmaps', 'v1/pods', 'apps/v1/deployments', 'apps/v1/replicasets'];
const metadataOnly = { accept: 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1' };

const clusterPolicies = [
  policy('crowd', {
    from: [{ kind: 'Namespace', name: 'crowd-*' }],
    through: ['namespace', 'owner'],
    rules: [
      {
        inherit: { labels: ['centre'] },
        onConflict: 'Overwrite',
        to: ['ConfigMap', 'Deployment', 'ReplicaSet', 'Pod'].map((kind) => ({ kind })),
      },
    ],
  }),
  policy('crowd-lock', {
    from: [{ kind: 'Namespace', name: tenantsHome }],
    through: ['namespace'],
    rules: [{ inherit: { labels: ['zone'] }, onConflict: 'Overwrite', locked: true, to: [{ kind: 'ConfigMap' }] }],
  }),
];

/** It marks the ConfigMaps that have this key in their data. */
function tenantsPolicy(key: string) {
  return policy(`${tenantsHome}/marks`, {
    serviceAccountName: 'labeller',
    from: [{ kind: 'ConfigMap', fields: { [`data.${key}`]: '*' } }],
    rules: [{ set: { labels: { marked: 'yes' } } }],
  });
}

/** Five ConfigMaps in a namespace have each of the keys `k0` to `k3`. */
const dataKeyOf = (index: number) => (index < 20 ? `k${index % 4}` : 'other');

export class Crowd {
  readonly done = { pods: 0, relabels: 0, applies: 0, conflicts: 0, edits: 0 };
  readonly #cluster: Cluster;
  readonly #random: () => number;
  /** The value that each namespace hands down. */
  readonly #centres = new Map<string, string>();
  /** The own value of each ConfigMap, by `NAMESPACE/NAME`. */
  readonly #own = new Map<string, string | undefined>();
  #markedKey = 'k0';
  #serial = 0;

  constructor(cluster: Cluster, random: () => number, objects: number) {
    this.#cluster = cluster;
    this.#random = random;
    const namespaces = Math.max(2, Math.round(objects / (pods + configMaps + 3)));
    for (let index = 0; index < namespaces; index++) this.#centres.set(`crowd-${index}`, this.#value());
  }

  get ownValueCount() {
    return [...this.#own.values()].filter(Boolean).length;
  }

  get #tenant() {
    return this.#cluster.as('tenant', ['tenants']);
  }

  /** Makes the objects. Those that are made while the webhooks are in effect are born with their keys. */
  async build() {
    const cluster = this.#cluster;
    for (const [name, centre] of this.#centres) await cluster.create(namespace(name, { centre, zone: 'north' }));
    const rights = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['list', 'patch'] }];
    await cluster.apply([...labeller(tenantsHome, rights), binding('tenant', 'edit', tenantsHome)]);
    await this.applyPolicies();
    await inParallel([...this.#centres.keys()], 8, async (home) => {
      const template = { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'app', image: 'app' }] } };
      const spec = { replicas: pods, selector: { matchLabels: { app: 'web' } }, template };
      const metadata = { name: 'web', namespace: home };
      await insist(() => cluster.create({ apiVersion: 'apps/v1', kind: 'Deployment', metadata, spec }), 409);
      for (let index = 0; index < configMaps; index++) {
        const own = index % 3 === 0 ? this.#value() : undefined;
        if (home === appliersHome) await this.#apply(index, own);
        else await insist(() => cluster.create(this.#configMap(home, index, own)), 409);
      }
    });
  }

  async applyPolicies() {
    await insist(() => this.#cluster.apply(clusterPolicies));
    await insist(() => this.#tenant.apply(tenantsPolicy(this.#markedKey)));
  }

  /** The refs of the policies, for deleting them. */
  get policies() {
    return [...clusterPolicies.map(({ metadata }) => `cmp/${metadata.name}`), `${tenantsHome}/mp/marks`];
  }

  /** Deletes two pods a second, which their ReplicaSets replace. */
  async churnPods(going: () => boolean) {
    while (going()) {
      const home = this.#anyNamespace();
      for (const { metadata } of (await insist(() => this.#list(home, 'v1/pods'))).slice(0, 10)) {
        await insist(() => this.#cluster.remove(`${home}/pod/${metadata.name}`), 404);
        this.done.pods++;
        await sleep(500);
      }
    }
  }

  /** The applier and the tenant each make a change about every two seconds. At every tenth, a namespace is relabelled. */
  async edit(going: () => boolean) {
    while (going()) {
      await this.#apply(this.done.applies++ % configMaps, this.#random() < 0.5 ? this.#value() : undefined);
      this.#markedKey = `k${++this.done.edits % 4}`;
      await insist(() => this.#tenant.apply(tenantsPolicy(this.#markedKey)));
      if (this.done.edits % 10 === 0) await this.#relabel(this.#anyNamespace());
      await sleep(2000);
    }
  }

  /** Whether the tenant's change of a locked key is refused, and a new object is born with its key. Both are dry runs. */
  async isAdmitting() {
    const path = `/api/v1/namespaces/${tenantsHome}/configmaps`;
    const patch = { metadata: { labels: { zone: 'south' } } };
    const change = await this.#tenant.request('PATCH', `${path}/c0?dryRun=All`, { body: patch });
    const birth = await this.#cluster.request('POST', `${path}?dryRun=All`, { body: configMap(`${tenantsHome}/new`) });
    return (
      /denied the request/.test(change.body.message) &&
      birth.body.metadata?.labels?.centre === this.#centres.get(tenantsHome)
    );
  }

  /**
   * Waits until every object holds what it should under the policies that are `inForce`. Without any, it must hold only
   * its own values, and no ledger. `until` repeats a check, and a namespace that has passed is not read again.
   */
  async settles(inForce: 'all' | "the tenant's" | 'none', until: (check: () => Promise<void>) => Promise<unknown>) {
    const left = new Set(this.#centres.keys());
    await until(async () => {
      for (const home of left) {
        const wrong = await this.#differences(home, inForce);
        if (wrong.length > 0) throw new Error(`${wrong.length} wrong in ${home}: ${wrong.slice(0, 5).join('; ')}`);
        left.delete(home);
      }
    });
  }

  async #differences(home: string, inForce: string) {
    const lists = await Promise.all(collections.map((collection) => this.#list(home, collection)));
    const missing = new Set([...this.#own.keys()].filter((ref) => ref.startsWith(`${home}/`)));
    const wrong = lists.flatMap((list, index) =>
      list.flatMap(({ metadata: { name, labels = {}, annotations = {} } }) => {
        const ref = `${home}/${name}`;
        const isTenants = home === tenantsHome && index === 0;
        missing.delete(ref);
        const expected = JSON.stringify({
          centre: inForce === 'all' ? this.#centres.get(home) : this.#own.get(ref),
          zone: inForce === 'all' && isTenants ? 'north' : undefined,
          marked: inForce !== 'none' && isTenants && dataKeyOf(+name.slice(1)) === this.#markedKey ? 'yes' : undefined,
        });
        const actual = JSON.stringify({ centre: labels.centre, zone: labels.zone, marked: labels.marked });
        if (actual !== expected) return `${ref} has ${actual}, not ${expected}`;
        const ledger = Object.keys({ ...labels, ...annotations }).filter((key) => key.includes('.heirloom.dev/'));
        return inForce === 'none' && ledger.length > 0 ? `${ref} still has ${ledger}` : [];
      }),
    );
    return [...wrong, ...[...missing].map((ref) => `${ref} has gone`)];
  }

  async #list(home: string, collection: string) {
    const path = `/${collection.startsWith('v1') ? 'api' : 'apis'}/${collection.replace(/\w+$/, `namespaces/${home}/$&`)}`;
    const { status, body } = await this.#cluster.request('GET', path, { headers: metadataOnly });
    if (status !== 200) throw new Error(`GET ${path}: ${status}`);
    return body.items ?? [];
  }

  #configMap(home: string, index: number, centre: string | undefined) {
    this.#own.set(`${home}/c${index}`, centre);
    const metadata = { name: `c${index}`, namespace: home, labels: { app: 'web', centre } };
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [dataKeyOf(index)]: this.#value() } };
  }

  /** A server-side apply without force, as Helm makes it. A conflict is counted, and the apply is repeated. */
  async #apply(index: number, centre: string | undefined) {
    const path = `/api/v1/namespaces/${appliersHome}/configmaps/c${index}?fieldManager=applier`;
    const options = {
      body: this.#configMap(appliersHome, index, centre),
      headers: { 'content-type': 'application/apply-patch+yaml' },
    };
    let conflicted = false;
    await insist(async () => {
      const { status, body } = await this.#cluster.request('PATCH', path, options);
      conflicted ||= status === 409;
      if (status >= 300) throw new Error(`the applier was refused: ${body.message}`);
    });
    if (conflicted) this.done.conflicts++;
  }

  async #relabel(home: string) {
    const centre = this.#value();
    await insist(() => this.#cluster.label(`namespace/${home}`, { centre }));
    this.#centres.set(home, centre);
    this.done.relabels++;
  }

  /** The applier's and the tenant's namespaces come up more often than the others. */
  #anyNamespace() {
    return `crowd-${Math.floor(this.#random() * (this.#random() < 0.2 ? 2 : this.#centres.size))}`;
  }

  #value() {
    return `v${this.#serial++}`;
  }
}
