import { expect, test } from 'vitest';
import { acceptMetadata } from '../../src/kube/client.ts';
import { eventReader } from '../../src/kube/events.ts';
import { collectionPath, objectPath } from '../../src/kube/objects.ts';
import { protobufType } from '../../src/kube/protobuf.ts';
import { useCluster } from '../support/cluster.ts';
import { crd } from '../support/objects.ts';
import { clientFor, configMaps } from './kube-clients.ts';

const cluster = useCluster({ controllerManager: false, audit: false });

const widgets = { group: 'example.com', version: 'v1', kind: 'Widget', plural: 'widgets', namespaced: true };
const owner = { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web', uid: 'a-uid' };
const metadata = {
  namespace: 'default',
  generateName: 'full-',
  labels: { empty: '', constructor: 'x', 7: 'seven' },
  annotations: { note: 'é🙂\u0000\n'.repeat(10_000) },
  finalizers: ['example.com/one', 'example.com/two'],
  ownerReferences: [
    { ...owner, controller: true, blockOwnerDeletion: false },
    { ...owner, uid: 'another' },
  ],
};

/** The whole body of a watch that ends by itself. */
async function watched(client, resource, accept, resourceVersion) {
  const chunks = [];
  let type = '';
  await client.send({
    path: collectionPath(resource, 'default'),
    query: { watch: true, timeoutSeconds: 1, resourceVersion },
    accept,
    onData(chunk, contentType) {
      chunks.push(chunk);
      type = contentType;
    },
  });
  return { type, body: Buffer.concat(chunks) };
}

test.each([configMaps, widgets])(
  'the metadata of a $kind reads from protobuf as it does from JSON',
  async (resource) => {
    const client = await clientFor(cluster.kubeconfig);
    if (resource === widgets) await cluster.create(crd('Widget'));
    await expect.poll(() => client.list(resource).next()).toBeTruthy();
    const made = await client.create(resource, { metadata });
    await client.delete(resource, made.metadata);
    const expected = (await client.get(resource, made.metadata)).metadata;
    expect(expected).toMatchObject({ deletionGracePeriodSeconds: 0, managedFields: [{ operation: 'Update' }] });

    const answer = await client.send({ path: objectPath(resource, made.metadata), accept: acceptMetadata });
    expect(answer.headers['content-type']).toBe(protobufType);
    expect(client.parse(answer).metadata).toStrictEqual(expected);
    const { value: page } = await client.list(resource, { metadataOnly: true, namespace: 'default' }).next();
    expect(page.items.map((item) => item.metadata)).toStrictEqual([expected]);

    const { type, body } = await watched(client, resource, acceptMetadata, made.metadata.resourceVersion);
    expect(type).toContain(protobufType);
    for (const size of [3, 4099, body.length]) {
      const read = eventReader(type);
      const chunks = Array.from({ length: Math.ceil(body.length / size) }, (_, at) =>
        body.subarray(at * size, (at + 1) * size),
      );
      expect(chunks.flatMap(read).map(({ type, object }) => [type, object.metadata])).toStrictEqual([
        ['MODIFIED', expected],
      ]);
    }
  },
);

test('a watch that fails gives the same Status either way', async () => {
  const client = await clientFor(cluster.kubeconfig);
  // A kind's history starts with its CRD.
  const gadgets = { ...widgets, kind: 'Gadget', plural: 'gadgets' };
  await cluster.create(crd('Gadget'));
  await expect.poll(() => client.list(gadgets).next()).toBeTruthy();
  const events = async (accept) => {
    const { type, body } = await watched(client, gadgets, accept, '1');
    return eventReader(type)(body).map(({ type, object: { code, reason, message } }) => ({
      type,
      code,
      reason,
      message,
    }));
  };
  expect(await events(acceptMetadata)).toEqual(await events(undefined));
  expect(await events(acceptMetadata)).toMatchObject([{ type: 'ERROR', code: 410, reason: 'Expired' }]);
});

test('a frame that cannot be read is no event', () => {
  const frames = Buffer.from([0, 0, 0, 3, 0x0a, 0x7f, 0x41, 0, 0, 0, 0]);
  expect(eventReader(protobufType)(frames)).toEqual([undefined, undefined]);
});
