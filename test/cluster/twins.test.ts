// The same random steps on objects in a managed namespace and on their twins in an unmanaged one. Once the policy has
// gone, each object must have the labels and annotations of its twin.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, onTestFailed, test } from 'vitest';
import { runs } from '../../src/engine/testing/arbitrary.ts';
import { Sharing } from '../../src/engine/testing/sharing.ts';
import { Turns } from '../../src/engine/testing/turns.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom, startController } from '../support/heirloom.ts';
import { configMap, deployment, namespace, treePolicy } from '../support/objects.ts';
import { applyPolicy, deletePolicy, installCrds, metadataIn, readyOf } from '../support/policies.ts';
import { startWithWebhooks } from '../support/webhooks.ts';
import { history, subjects } from './twins-history.ts';

const cluster = useCluster({ audit: false });
const { seed, numRuns: length } = runs(60);
const namespaces = ['managed', 'unmanaged'];
const onBoth = (act) => Promise.all(namespaces.map(act));
const revisionOf = ({ metadata }) => Number(metadata.annotations['deployment.kubernetes.io/revision']);
const imageOf = ({ spec }) => spec.template.spec.containers[0].image;

beforeAll(() => installCrds(cluster));

/** One object in both namespaces, and what a user can do to it. */
class Twins {
  readonly turns = new Turns();
  readonly sharing = new Sharing();
  readonly manifest = { labels: { a: 'own1' }, annotations: { a: 'own1', b: 'own1' } };
  image = 'app:1';

  constructor(subject) {
    this.subject = subject;
    [this.kind, this.name] = subject.split('/');
  }

  async apply() {
    const { labels, annotations } = this.manifest;
    const items = namespaces.map((space) => {
      if (this.kind === 'configmap') return configMap(`${space}/${this.name}`, labels, { annotations });
      const object = deployment(`${space}/${this.name}`, labels, { annotations });
      // With no pods, every rollout ends at once.
      Object.assign(object.spec, { replicas: 0, revisionHistoryLimit: 1000 });
      object.spec.template.spec.containers = [{ name: 'main', image: this.image }];
      return object;
    });
    await this.noteWrites('applier', this.manifest);
    const file = join(cluster.plane.folder, 'twins.json');
    await writeFile(file, JSON.stringify({ apiVersion: 'v1', kind: 'List', items }));
    // The edits between applies make conflicts on the unmanaged twin too.
    const flags = subjects[this.subject] === 'server' ? ['--server-side', '--force-conflicts'] : [];
    await cluster.kubectl('apply', '--validate=false', '-f', file, ...flags);
    await this.reconciled();
  }

  async noteWrites(writer, written) {
    const ref = `unmanaged/${this.subject}`;
    const { metadata = {} } = (await cluster.exists(ref)) ? await cluster.get(ref) : {};
    for (const [field, values] of Object.entries(written)) {
      for (const [key, value] of Object.entries(values))
        if (value !== undefined) this.sharing.wrote(`${field}/${key}`, writer, metadata[field]?.[key] === value);
    }
  }

  async patch(body) {
    await onBoth((space) => cluster.patch(`${space}/${this.subject}`, body, { type: 'strategic' }));
    await this.reconciled();
  }

  setImage(image) {
    this.image = image;
    return this.patch({ spec: { template: { spec: { containers: [{ name: 'main', image }] } } } });
  }

  async undo(replicaSet) {
    this.image = imageOf(replicaSet);
    this.sharing.rolledBack(['annotations/a', 'annotations/b']);
    const args = ['rollout', 'undo', this.subject, `--to-revision=${revisionOf(replicaSet)}`];
    await onBoth((space) => cluster.kubectl('-n', space, ...args));
    await this.reconciled();
  }

  /** One of the last few ReplicaSets before the current one, if there is any. */
  async earlier(index) {
    const all = await cluster.list('unmanaged/rs', `app=${this.name}`);
    const old = all.sort((a, b) => revisionOf(b) - revisionOf(a)).slice(1);
    return old[index % old.length];
  }

  /** The Deployment controller must see each step, or the twins could differ with no help from Heirloom. */
  async reconciled() {
    if (this.kind !== 'deploy') return;
    await onBoth(async (space) => {
      const read = () => cluster.get(`${space}/${this.subject}`);
      const { generation } = (await read()).metadata;
      await expect.poll(async () => (await read()).status.observedGeneration ?? 0).toBeGreaterThanOrEqual(generation);
    });
  }
}

/** Plays steps without waiting for Heirloom, except where the known limits in docs/reference/ledger.md say that it needs a turn. */
class Player {
  readonly objects = new Map(Object.keys(subjects).map((subject) => [subject, new Twins(subject)]));
  readonly source = { labels: { a: 'handed1' }, annotations: { a: 'handed1' } };
  rule = { inherit: { labels: ['a', 'b'], annotations: ['a', 'b'] }, onConflict: 'Overwrite' };
  /** The keys that Heirloom may have removed since it last caught up, as `field/key`. */
  removed = new Set();
  images = 1;
  controller;
  /** While the controller is down: how many more steps it misses, and how it comes back. */
  outage;

  async start() {
    await cluster.apply(namespaces.map((name) => namespace(name)));
    await cluster.patch('namespace/managed', { metadata: this.source });
    for (const twins of this.objects.values()) await twins.apply();
    this.controller = await startController(cluster);
    await applyPolicy(cluster, treePolicy('managed', [this.rule]));
  }

  async play(step) {
    await this.steps[step.op](step, this.objects.get(step.subject));
    for (const key of this.removedNow()) this.removed.add(key);
    if (this.outage && this.outage.downFor-- === 0) await this.restart();
  }

  async restart() {
    if (!this.outage) return;
    this.controller = await (this.outage.webhooks ? startWithWebhooks(cluster) : startController(cluster));
    this.outage = undefined;
  }

  readonly steps = {
    edit: async ({ field, key, value }, twins) => {
      if (!(await this.prepareEdit(twins, field, key, value))) return;
      await twins.noteWrites('other', { [field]: { [key]: value } });
      await twins.patch({ metadata: { [field]: { [key]: value } } });
    },
    apply: async ({ field, key, value, rollOut }, twins) => {
      if (rollOut) await this.prepareTemplate(twins, 'rollout');
      if (rollOut) twins.image = `app:${++this.images}`;
      const isDrop = value === null && subjects[twins.subject] === 'server';
      const mayChange = isDrop ? this.prepareDrop(twins, field, key) : await this.prepareEdit(twins, field, key, value);
      if (mayChange) twins.manifest[field][key] = value ?? undefined;
      await twins.apply();
      // An apply sets every key of the manifest again.
      if (this.removed.size > 0) twins.turns.note('removal');
    },
    rollOut: async (_, twins) => {
      await this.prepareTemplate(twins, 'rollout');
      await twins.setImage(`app:${++this.images}`);
    },
    return: async ({ to }, twins) => {
      const replicaSet = await twins.earlier(to);
      if (!replicaSet) return;
      await this.prepareTemplate(twins, 'return');
      await twins.setImage(imageOf(replicaSet));
    },
    undo: async ({ to }, twins) => {
      const replicaSet = await twins.earlier(to);
      if (!replicaSet) return;
      await this.prepareTemplate(twins, 'rollback');
      await twins.undo(replicaSet);
    },
    source: async ({ field, key, value }) => {
      this.source[field][key] = value;
      await cluster.patch('namespace/managed', { metadata: this.source });
    },
    policy: async ({ rule }) => {
      this.rule = rule;
      await cluster.apply(treePolicy('managed', [rule]));
    },
    kill: async ({ downFor, webhooks }) => {
      await this.controller.kill();
      this.outage = { downFor, webhooks };
    },
  };

  removedNow() {
    if (this.rule.onConflict !== 'Exclusive') return [];
    return Object.entries(this.source).flatMap(([field, values]) =>
      ['a', 'b'].filter((key) => !values[key]).map((key) => `${field}/${key}`),
    );
  }

  /** Returns false for the deletion of a key that `Exclusive` has removed, which would leave no trace. */
  async prepareEdit(twins, field, key, value) {
    const name = `${field}/${key}`;
    if (value === null && this.removedNow().includes(name)) return false;
    if (value === null && this.removed.has(name)) await this.catchUp();
    if (field === 'annotations' && value === null) twins.turns.note('deletion');
    else if (field === 'annotations' && this.removed.has(name)) twins.turns.note('removal');
    return true;
  }

  /** Returns false for a key that a server-side applier shares with another manager. */
  prepareDrop(twins, field, key) {
    if (twins.sharing.isShared(`${field}/${key}`)) return false;
    if (field === 'annotations') twins.turns.note('drop');
    return true;
  }

  async prepareTemplate(twins, how) {
    if (twins.turns.isDueBefore(how)) await this.catchUp();
    twins.turns.note(how);
  }

  /** The controller backs off from a key that is edited often, for minutes. `sync` does the same work at once. */
  async catchUp() {
    await this.restart();
    await expect.poll(() => readyOf(cluster, 'managed')).toBeDefined();
    const sync = async () => {
      for (const twins of this.objects.values()) await twins.reconciled();
      const { status, stdout, stderr } = await heirloom(['sync', '-n', 'managed', '-o', 'json'], { cluster });
      return status === 0 ? JSON.parse(stdout).changes : stderr;
    };
    await expect.poll(sync, { timeout: 60_000 }).toEqual([]);
    this.removed = new Set(this.removedNow());
    for (const twins of this.objects.values()) twins.turns.taken();
  }
}

/** Everything in one namespace, with that namespace's name left out. */
async function metadataOf(space) {
  const { [`/Namespace/${space}`]: _, ...objects } = await metadataIn(cluster, [space], ['deploy', 'rs', 'configmap']);
  return JSON.parse(JSON.stringify(objects).replaceAll(space, 'NAMESPACE'));
}

test('with the webhook on, a rollback brings back an annotation that the Deployment had dropped', async () => {
  const notes = async (kind) => (await cluster.list(`shop/${kind}`)).map(({ metadata }) => metadata.annotations?.note);
  const controller = await startWithWebhooks(cluster);
  await cluster.apply([namespace('shop'), deployment('shop/web', {}, { annotations: { note: 'own' } })]);
  await cluster.annotate('namespace/shop', { note: 'handed' });
  await expect.poll(() => notes('rs')).toEqual(['own']);
  await applyPolicy(
    cluster,
    treePolicy('shop', [{ inherit: { annotations: ['note'] }, to: [{ kind: 'Deployment' }] }]),
  );

  await cluster.annotate('shop/deploy/web', { note: null });
  await expect.poll(() => notes('rs')).toEqual(['handed']);
  await controller.kill();
  await cluster.kubectl('-n', 'shop', 'set', 'image', 'deploy/web', 'main=example.com/app:2');
  await expect.poll(() => notes('rs')).toEqual(['handed', 'handed']);
  await cluster.kubectl('-n', 'shop', 'rollout', 'undo', 'deploy/web');
  await expect.poll(async () => revisionOf(await cluster.get('shop/deploy/web'))).toBe(3);

  const next = await startController(cluster);
  await deletePolicy(cluster, 'shop');
  await next.stop();
  expect(await notes('deploy')).toEqual(['own']);
  await expect.poll(async () => (await notes('rs')).sort()).toEqual(['own', undefined]);
  expect(JSON.stringify(await metadataIn(cluster, ['shop'], ['deploy', 'rs']))).not.toContain('heirloom.dev');
});

test(
  `after ${length} random steps from seed ${seed} and a withdrawal, every object equals its unmanaged twin`,
  async () => {
    const played = [];
    onTestFailed(() => console.error(`The steps played were:\n${played.join('\n')}`));
    const player = new Player();
    await player.start();
    for (const step of history(seed, length)) {
      played.push(JSON.stringify(step));
      await player.play(step);
    }
    await player.restart();
    await deletePolicy(cluster, 'managed');
    for (const twins of player.objects.values()) await twins.reconciled();

    expect(await metadataOf('managed')).toEqual(await metadataOf('unmanaged'));
  },
  120_000 + 5000 * length,
);
