import { describe, expect, test } from 'vitest';
import { listAndWatch } from '../../src/kube/watch.ts';
import { startCluster, useCluster } from '../support/cluster.ts';
import { crd } from '../support/objects.ts';
import { compactEtcd, startFaultProxy } from './fault-proxy.ts';
import { clientFor, configMaps, secrets, untilTestEnds } from './kube-clients.ts';

// Secrets are read straight from etcd, so that they feel a compaction at once.
const cluster = useCluster({
  controllerManager: false,
  audit: false,
  users: [{ name: 'alice' }],
  apiServerFlags: ['--watch-cache-sizes=secrets#0'],
});

let namespaces = 0;

/** A namespace with these objects, and a consumer that watches it through a proxy. */
async function scene(names: string[], { resource = configMaps, user = cluster, prepare = undefined, ...options } = {}) {
  const namespace = `scene-${++namespaces}`;
  const add = (name: string, on = cluster) =>
    on.create({ apiVersion: 'v1', kind: resource.kind, metadata: { namespace, name } });
  await cluster.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
  await Promise.all(names.map((name) => add(name)));
  const proxy = await startFaultProxy(cluster);
  prepare?.(proxy);
  const client = await clientFor(proxy.kubeconfig(user));
  const watching = () => expect.poll(() => proxy.requests.at(-1)?.watch).toBe(true);
  return { namespace, add, proxy, client, watching, ...consume(client, resource, { namespace, ...options }) };
}

function consume(client, resource, options = {}) {
  const objects = new Map();
  const log = [];
  const errors = [];
  let unseen = new Set();
  const watch = listAndWatch(
    client,
    resource,
    { metadataOnly: true, maxBackOffMs: 200, signal: untilTestEnds(), ...options },
    {
      listStarted() {
        log.push('listStarted');
        unseen = new Set(objects.keys());
      },
      upsert(object) {
        log.push(`upsert ${object.metadata.name}`);
        unseen.delete(object.metadata.name);
        objects.set(object.metadata.name, object);
      },
      remove(object) {
        log.push(`remove ${object.metadata.name}`);
        objects.delete(object.metadata.name);
      },
      listed() {
        log.push('listed');
        for (const name of unseen) objects.delete(name);
      },
      failed(error) {
        log.push('failed');
        errors.push(error);
      },
    },
  );
  const holds = (...names: string[]) => expect.poll(() => [...objects.keys()].sort()).toEqual(names);
  const count = (entry: string) => log.filter((each) => each === entry).length;
  return { watch, objects, log, errors, holds, count };
}

describe('list and watch', () => {
  test('lists in pages, then follows changes, with metadata only and the real kind', async () => {
    const { namespace, add, proxy, objects, log, holds } = await scene(['a', 'b', 'c'], { pageSize: 2 });
    await expect.poll(() => log).toEqual(['listStarted', 'upsert a', 'upsert b', 'upsert c', 'listed']);
    await add('d');
    const note = 'é🙂'.repeat(30_000);
    await cluster.patch(`${namespace}/cm/a`, { metadata: { annotations: { note } }, data: { key: 'value' } });
    await cluster.remove(`${namespace}/cm/b`);

    await holds('a', 'c', 'd');
    expect(log.slice(5)).toEqual(['upsert d', 'upsert a', 'remove b']);
    for (const object of objects.values()) {
      expect(object).toEqual({ apiVersion: 'v1', kind: 'ConfigMap', metadata: expect.any(Object) });
    }
    expect(objects.get('a').metadata.annotations.note).toBe(note);
    expect(proxy.requests.map((request) => request.watch)).toEqual([false, false, true]);
  });

  test('removes an object that leaves the selector', async () => {
    const { namespace, objects, holds } = await scene(['a'], { labelSelector: 'in', metadataOnly: false });
    await cluster.patch(`${namespace}/cm/a`, { metadata: { labels: { in: 'yes' } }, data: { key: 'value' } });
    await holds('a');
    expect(objects.get('a')).toMatchObject({ kind: 'ConfigMap', data: { key: 'value' } });
    await cluster.label(`${namespace}/cm/a`, { in: null });
    await holds();
  });

  test('resumes after a dropped connection and a short storm, with no list and no failure', async () => {
    const { add, proxy, log, holds, watching } = await scene(['a']);
    await watching();
    proxy.refuse(429, { times: 1, when: (request) => request.watch });
    proxy.refuse(500, { times: 2 });
    proxy.drop();
    await add('b');
    await holds('a', 'b');
    expect(log).toEqual(['listStarted', 'upsert a', 'listed', 'upsert b']);
  });

  test('replaces a silent connection, and does not take a quiet one for silent', async () => {
    const { add, proxy, log, holds } = await scene(['a'], { silenceMs: 1500 });
    await expect.poll(() => proxy.requests.filter((request) => request.watch).length).toBeGreaterThan(1);
    proxy.silence();
    await add('b');
    await holds('a', 'b');
    expect(log).toEqual(['listStarted', 'upsert a', 'listed', 'upsert b']);
  });

  test('reports a server that stays silent, and recovers through a list', async () => {
    const { namespace, proxy, log, errors, holds, watching } = await scene(['a', 'b'], {
      silenceMs: 500,
      timeoutMs: 500,
    });
    await watching();
    proxy.silence({ all: true });
    await cluster.remove(`${namespace}/cm/a`);
    await expect.poll(() => errors[0]?.message).toContain('no answer in 0.5 s');
    proxy.heal();
    await holds('b');
    expect(log).not.toContain('remove a');
  });

  test('lists again when etcd was compacted under the watch', async () => {
    const { namespace, add, proxy, errors, count, holds, watching } = await scene(['a'], { resource: secrets });
    await watching();
    const meanwhile = async () => {
      await add('b');
      await cluster.remove(`${namespace}/secret/a`);
      await compactEtcd(cluster);
    };
    proxy.before(meanwhile, { times: 1, when: (request) => !request.watch });
    proxy.drop();
    await holds('b');
    expect(count('listed')).toBe(2);
    expect(errors).toEqual([]);
  });

  test('starts a list again when its snapshot expires between pages', async () => {
    const { log } = await scene(['a', 'b'], {
      resource: secrets,
      pageSize: 1,
      prepare: (proxy) =>
        proxy.before(() => compactEtcd(cluster), { times: 1, when: ({ url }) => /continue/.test(url) }),
    });
    await expect.poll(() => log).toEqual(['listStarted', 'upsert a', 'listStarted', 'upsert a', 'upsert b', 'listed']);
  });

  test('reports a forbidden list or watch until the permission is given', async () => {
    const { namespace, add, errors, log, holds } = await scene(['a'], { user: cluster.as('alice') });
    const grant = (verbs: string) =>
      cluster.apply(`
        apiVersion: rbac.authorization.k8s.io/v1
        kind: Role
        metadata: {name: reader, namespace: ${namespace}}
        rules: [{apiGroups: [""], resources: [configmaps], verbs: [${verbs}]}]
        ---
        apiVersion: rbac.authorization.k8s.io/v1
        kind: RoleBinding
        metadata: {name: reader, namespace: ${namespace}}
        roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader}
        subjects: [{kind: User, name: alice}]
      `);
    await expect.poll(() => errors[0]).toMatchObject({ status: 403, reason: 'Forbidden' });
    await grant('list');
    await expect.poll(() => errors.at(-1).message).toContain('cannot watch');
    await grant('list, watch');
    await add('b');
    await holds('a', 'b');
    await expect.poll(() => log.slice(log.lastIndexOf('failed'))).toContain('listed');
  });

  test('relist waits for a list that starts after the call, and rejects if that fails', async () => {
    const { add, proxy, watch, log, objects, count, watching } = await scene(['a', 'b'], { pageSize: 1 });
    await watching();
    let during: Promise<void>;
    const meanwhile = async () => {
      await add('c');
      during = watch.relist();
    };
    proxy.before(meanwhile, { times: 1, when: ({ url }) => /continue/.test(url) });
    await Promise.all([watch.relist(), watch.relist()]);
    expect([count('listed'), objects.has('c')]).toEqual([2, false]);
    await during;
    expect(log.slice(-5)).toEqual(['listStarted', 'upsert a', 'upsert b', 'upsert c', 'listed']);

    proxy.refuse(403);
    await expect(watch.relist()).rejects.toMatchObject({ status: 403 });
    proxy.heal();
    await watch.relist();
    expect(log.at(-1)).toBe('listed');
  });

  test('ends when its signal aborts or its client closes', async () => {
    const stop = new AbortController();
    const { client, watch, errors, watching } = await scene([], { signal: stop.signal });
    await watching();
    const pending = watch.relist();
    stop.abort();
    await expect(pending).rejects.toThrow('the watch of configmaps has stopped');
    await watch.done;
    await expect(watch.relist()).rejects.toThrow('has stopped');

    const second = consume(client, configMaps);
    await second.watch.relist();
    await client.close();
    await second.watch.done;
    expect([...errors, ...second.errors]).toEqual([]);
  });

  test('reports a deleted CRD, and finds the kind again when it is back', async () => {
    const widgets = { group: 'example.com', version: 'v1', kind: 'Widget', plural: 'widgets', namespaced: false };
    await cluster.apply(crd('Widget', { scope: 'Cluster' }));
    const { log, errors } = consume(await clientFor(cluster.kubeconfig), widgets);
    await expect.poll(() => log.at(-1)).toBe('listed');
    await cluster.remove('crd/widgets.example.com');
    await expect.poll(() => errors.at(-1)).toMatchObject({ status: 404 });
    await cluster.apply(crd('Widget', { scope: 'Cluster' }));
    await expect.poll(() => log.at(-1)).toBe('listed');
  });

  test('lists again when the resourceVersion has gone backwards, whether or not a connection broke', async () => {
    const restored = await startCluster({ controllerManager: false, audit: false });
    for (const broken of [true, false]) {
      const silenceMs = broken ? 600_000 : 1500;
      const { namespace, add, proxy, watch, errors, holds, watching } = await scene(['lost'], { silenceMs });
      await restored.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: namespace } });
      await add('kept', restored);
      const version = async (of) => Number((await of.request('GET', '/api/v1/secrets')).body.metadata.resourceVersion);
      for (let n = 0; (await version(cluster)) < (await version(restored)) + 20; n++) {
        await cluster.label(`${namespace}/cm/lost`, { n: String(n) });
      }
      await watch.relist();
      await watching();

      proxy.switchTo(restored);
      if (broken) proxy.drop();
      await holds('kept');
      expect(errors).toEqual([]);
    }
    await restored.stop();
  });

  test('survives a restart of the API server', async () => {
    const { namespace, add } = await scene(['a']);
    const { errors, holds } = consume(await clientFor(cluster.kubeconfig), configMaps, { namespace });
    await holds('a');
    await cluster.plane.stopApiServer();
    await expect.poll(() => errors[0]?.message).toContain('connection refused');
    await cluster.plane.startApiServer();
    await add('b');
    await cluster.remove(`${namespace}/cm/a`);
    await holds('b');
  });
});
