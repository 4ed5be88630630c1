// The objects that churn under the faults, and what each should hold. It shares no code with the engine.
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Client } from '../test/support/client.ts';

const contact = 'example.com/contact';
const parentLabel = 'heirloom.dev/parent';
const roots = ['org-a', 'org-b'];
const teams = ['team-0', 'team-1', 'team-2', 'team-3'];
const kinds = ['Namespace', 'ConfigMap', 'Widget', 'Deployment', 'ReplicaSet', 'Pod'];
const annotated = kinds.slice(0, 3);
const population = 30;

/** An object's own values. */
interface Values {
  team?: string;
  tier?: string;
  contact?: string;
}

export const widgetDefinition = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'widgets.example.com' },
  spec: {
    group: 'example.com',
    names: { kind: 'Widget', plural: 'widgets' },
    scope: 'Namespaced',
    versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
  },
};

/** With `on` false its rules name other keys, so everything must be taken back. */
export function policy(on: boolean) {
  const key = (name: string) => (on ? name : `${name}-unused`);
  const to = (names: string[]) => names.map((kind) => ({ kind }));
  return {
    apiVersion: 'heirloom.dev/v1alpha1',
    kind: 'ClusterMetadataPolicy',
    metadata: { name: 'estate' },
    spec: {
      from: [{ kind: 'Namespace' }],
      through: ['namespace-tree', 'namespace', 'owner'],
      rules: [
        { inherit: { labels: [key('team')] }, onConflict: 'Overwrite', to: to(kinds) },
        { inherit: { labels: [key('tier')] }, onConflict: 'Keep', to: to(kinds) },
        { inherit: { annotations: [key(contact)] }, onConflict: 'Overwrite', to: to(annotated) },
      ],
    },
  };
}

function metadataOf(values: Values) {
  return { labels: { team: values.team, tier: values.tier }, annotations: { [contact]: values.contact } };
}

/** Repeats a request until it is answered. Each here is safe to repeat, and the API server may be away. */
export async function insist<T>(request: () => Promise<T>, ...fine: number[]): Promise<T | undefined> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await request();
    } catch (error) {
      if (fine.includes(error.status)) return undefined;
      if (attempt === 600) throw error;
      await sleep(200);
    }
  }
}

export class Estate {
  changes = 0;
  /** False while their CRD is away. */
  widgets = true;
  /** Set if the cluster holds so much else that it is cheaper to list each of these namespaces by itself. */
  crowded = false;
  readonly #cluster: Client;
  readonly #random: () => number;
  /** By ref. */
  readonly #own = new Map<string, Values>();
  readonly #parents = new Map<string, string | undefined>();
  /** The objects that may be deleted, and whether each has been edited. Many edits would make a key Contested. */
  readonly #mortal = new Map<string, boolean>();
  #serial = 0;
  #last: Promise<unknown> = Promise.resolve();

  constructor(cluster: Client, random: () => number) {
    this.#cluster = cluster;
    this.#random = random;
  }

  async build() {
    for (const root of [...roots, 'still-org']) await this.#addNamespace(root, undefined, this.#values(1));
    for (const team of teams) await this.#addNamespace(team, this.#pick(roots), this.#values(0.5));
    // Nothing ever changes here, so no fault may cause a write.
    await this.#addNamespace('still', 'still-org', {});
    await this.#add('still', 'ConfigMap', { team: 'mine', contact: 'mine' });
    await this.#add('still', 'Deployment', {});
    for (const team of teams) await this.#add(team, 'Deployment', this.#values(0.5));
    while (this.#mortal.size < population) await this.#replaceOne();
  }

  /** Changes run one at a time, so that the record of own values has the cluster's order. */
  inTurn<T>(change: () => Promise<T>): Promise<T> {
    const result = this.#last.then(change);
    this.#last = result.catch(() => {});
    this.changes++;
    return result;
  }

  /** One random change. */
  churn() {
    return this.inTurn(async () => {
      const dice = this.#random();
      if (dice < 0.12) await this.#set(`Namespace/${this.#pick(roots)}`, this.#values(0.75));
      else if (dice < 0.2) await this.#move(this.#pick(teams), this.#pick([...roots, ...roots, undefined]));
      else if (dice < 0.24) await this.#replacePod();
      else if (dice < 0.55) await this.#editOne();
      else await this.#replaceOne();
    });
  }

  /** A change that needs a write to most objects. */
  flood() {
    return this.inTurn(async () => {
      for (const team of teams) if (!this.#parents.get(team)) await this.#move(team, this.#pick(roots));
      for (const root of roots) await this.#set(`Namespace/${root}`, this.#values(1));
    });
  }

  /** A full namespace in no tree. Once it has been told to go, nothing is expected of it. */
  async addDoomedNamespace() {
    const name = `doomed-${this.#serial++}`;
    await this.#addNamespace(name, undefined, {});
    for (let count = 0; count < 20; count++) await this.#add(name, 'ConfigMap', this.#values(0.5));
    this.#parents.delete(name);
    for (const ref of this.#own.keys()) if (ref.split('/').includes(name)) this.#own.delete(ref);
    return name;
  }

  forgetWidgets() {
    for (const ref of this.#own.keys()) if (ref.includes('/Widget/') && this.#mortal.delete(ref)) this.#own.delete(ref);
  }

  async addWidgets() {
    for (const team of teams) this.#mortal.set(await this.#add(team, 'Widget', this.#values(0.5)), false);
  }

  /** The versions of the objects that nothing changes. */
  async stillVersions() {
    const objects = [await this.#cluster.get('Namespace/still'), ...(await this.#cluster.list('still/ConfigMap'))];
    return objects.map(({ metadata }) => `${metadata.name}@${metadata.resourceVersion}`);
  }

  /** Each object that does not hold what it should: with the policy on, or else its own values and no ledger. */
  async differences(on: boolean): Promise<string[]> {
    const missing = new Set(this.#own.keys());
    const found: string[] = [];
    const homes = this.crowded ? [...this.#parents.keys()].map((name) => `${name}/`) : [''];
    const refs = kinds.flatMap((kind) => (kind === 'Namespace' ? kind : homes.map((home) => home + kind)));
    const lists = await Promise.all(refs.map((ref) => this.#cluster.list(ref)));
    for (const { kind, metadata } of lists.flat()) {
      const { name, namespace, labels = {}, annotations = {} } = metadata;
      if (!this.#parents.has(namespace ?? name) || metadata.deletionTimestamp) continue;
      const ref = [namespace, kind, name].filter(Boolean).join('/');
      missing.delete(ref);
      const expected = metadataOf(on ? this.#effective(ref) : (this.#own.get(ref) ?? {}));
      const actual = metadataOf({ team: labels.team, tier: labels.tier, contact: annotations[contact] });
      if (!isDeepStrictEqual(actual, expected))
        found.push(`${ref} has ${JSON.stringify(actual)}, not ${JSON.stringify(expected)}`);
      const ledger = Object.keys({ ...labels, ...annotations }).filter((key) => key.includes('.heirloom.dev/'));
      if (!on && ledger.length > 0) found.push(`${ref} still has ${ledger}`);
    }
    return [...found, ...[...missing].map((ref) => `${ref} has gone`)];
  }

  get ownValueCount() {
    return [...this.#own.values()].flatMap(Object.values).filter(Boolean).length;
  }

  /** Only namespaces are sources, so whatever is in one is offered what the namespace holds. */
  #effective(ref: string): Values {
    const [name, kind, namespace] = ref.split('/').reverse();
    const above = namespace ?? this.#parents.get(name);
    const offered = above ? this.#effective(`Namespace/${above}`) : {};
    const own = this.#own.get(ref) ?? {};
    return {
      team: offered.team ?? own.team,
      tier: own.tier ?? offered.tier,
      contact: annotated.includes(kind) ? (offered.contact ?? own.contact) : own.contact,
    };
  }

  #pick<T>(items: T[]): T {
    return items[Math.floor(this.#random() * items.length)];
  }

  /** No value is used twice, so one that is out of date cannot pass for right. */
  #values(chance: number): Values {
    const value = (prefix = '') => (this.#random() < chance ? `${prefix}v${this.#serial++}` : undefined);
    return { team: value(), tier: value(), contact: value('secret-') };
  }

  async #addNamespace(name: string, parent: string | undefined, values: Values) {
    const { labels, annotations } = metadataOf(values);
    const metadata = { name, labels: { ...labels, [parentLabel]: parent }, annotations };
    await insist(() => this.#cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata }), 409);
    this.#own.set(`Namespace/${name}`, values);
    this.#parents.set(name, parent);
  }

  async #add(namespace: string, kind: string, values: Values) {
    const name = `o${this.#serial++}`;
    // A Deployment's annotations would be copied to its ReplicaSet.
    const own = annotated.includes(kind) ? values : { ...values, contact: undefined };
    const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'app', image: 'app' }] } };
    const spec =
      kind === 'Deployment' ? { replicas: 1, selector: { matchLabels: { app: name } }, template } : undefined;
    const apiVersion = { ConfigMap: 'v1', Widget: 'example.com/v1', Deployment: 'apps/v1' }[kind];
    const metadata = { name, namespace, ...metadataOf(own) };
    await insist(() => this.#cluster.create({ apiVersion, kind, metadata, spec }), 409);
    this.#own.set(`${namespace}/${kind}/${name}`, own);
    return `${namespace}/${kind}/${name}`;
  }

  async #set(ref: string, values: Values) {
    const metadata = JSON.parse(JSON.stringify(metadataOf(values), (_, value) => value ?? null));
    await insist(() => this.#cluster.patch(ref, { metadata }));
    this.#own.set(ref, values);
  }

  async #move(team: string, parent: string | undefined) {
    await insist(() => this.#cluster.label(`Namespace/${team}`, { [parentLabel]: parent ?? null }));
    this.#parents.set(team, parent);
  }

  async #editOne() {
    const ref = this.#pick([...this.#mortal].filter(([, edited]) => !edited))?.[0];
    if (!ref) return;
    this.#mortal.set(ref, true);
    await this.#set(ref, this.#values(1));
  }

  async #replaceOne() {
    if (this.#mortal.size >= population) {
      const ref = this.#pick([...this.#mortal.keys()]);
      await insist(() => this.#cluster.remove(ref), 404);
      this.#mortal.delete(ref);
      this.#own.delete(ref);
    }
    if (this.#mortal.size >= population) return;
    const kind = this.widgets && this.#random() < 0.25 ? 'Widget' : 'ConfigMap';
    this.#mortal.set(await this.#add(this.#pick(teams), kind, this.#values(0.5)), false);
  }

  async #replacePod() {
    const team = this.#pick(teams);
    const [pod] = await insist(() => this.#cluster.list(`${team}/Pod`));
    if (pod) await insist(() => this.#cluster.remove(`${team}/Pod/${pod.metadata.name}`), 404);
  }
}
