// The recipes in `render`, and the manual's copies of them.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { parseAllDocuments, stringify } from 'yaml';
import { renderText } from '../../src/library/render.ts';
import { helmRelease, kustomization, markedBy } from '../cluster/operators/flux.ts';
import { karmadaObjects } from '../cluster/operators/karmada.ts';
import { klusterletObjects } from '../cluster/operators/klusterlet.ts';
import { byValue, core, refOf, volumeFor, workload } from '../cluster/operators/objects.ts';
import { heirloom } from '../support/heirloom.ts';
import { policy } from '../support/objects.ts';

const path = (name) => fileURLToPath(new URL(`../../${name}`, import.meta.url));
const stream = (objects) => objects.map((object) => stringify(object, { aliasDuplicateObjects: false })).join('---\n');
const objectsIn = (text) => parseAllDocuments(text).map((document) => document.toJS());

async function teams(recipe, objects) {
  const { status, stdout, stderr } = await heirloom(['render', '--policy', path(`examples/recipes/${recipe}.yaml`)], {
    stdin: stream(objects),
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return byValue(objectsIn(stdout), 'team');
}

const refs = (objects) => objects.map(refOf).sort();

const shown = {
  karmada: ['karmada-operator'],
  ocm: ['klusterlet'],
  'flux-tenants': ['flux-tenants'],
  'own-operator': ['own-operator'],
  'cost-allocation': ['cost', 'cost-center', 'cloud-tags'],
  'computed-values': ['clean-team', 'names', 'app-version'],
};

test.each(Object.entries(shown).flatMap(([page, names]) => names.map((name) => [name, page])))(
  'the manual shows %s.yaml as it is',
  (name, page) => {
    const text = readFileSync(path(`examples/recipes/${name}.yaml`), 'utf8');
    expect(readFileSync(path(`docs/guides/${page}.md`), 'utf8')).toContain(`\`\`\`yaml\n${text}\`\`\`\n`);
  },
);

test('karmada-operator keeps four instances in one namespace apart', async () => {
  const instances = ['a', 'a-b', 'karmada', 'karmada-a'].map((name) => {
    const metadata = { namespace: 'karmada', name, labels: { team: name } };
    const karmada = { apiVersion: 'operator.karmada.io/v1alpha1', kind: 'Karmada', metadata };
    return [name, [karmada, ...karmadaObjects(karmada)]];
  });
  expect(
    await teams(
      'karmada-operator',
      instances.flatMap(([, objects]) => objects),
    ),
  ).toEqual(Object.fromEntries(instances.map(([name, objects]) => [name, refs(objects)])));
});

test('klusterlet reaches other namespaces and cluster-scoped objects', async () => {
  const klusterlet = {
    apiVersion: 'operator.open-cluster-management.io/v1',
    kind: 'Klusterlet',
    metadata: { name: 'klusterlet', labels: { team: 'edge' } },
    spec: { namespace: 'agent' },
  };
  const objects = [klusterlet, ...klusterletObjects(klusterlet)];
  expect(await teams('klusterlet', objects)).toEqual({ edge: refs(objects) });
});

test("flux carries commonMetadata through a HelmRelease to its chart's objects", async () => {
  const [apps, release] = [kustomization('shop', 'apps', { labels: { team: 'shop' } }), helmRelease('shop', 'db')];
  const applied = [
    ...markedBy(apps, [release]),
    ...markedBy(release, [core('Secret', { namespace: 'shop', name: 'db' })]),
  ];
  expect(await teams('flux-tenants', [apps, ...applied])).toEqual({ shop: refs(applied), none: refs([apps]) });
});

test('volume leads from a StatefulSet to its claim and on to the volume', async () => {
  const metadata = { namespace: 'shop', name: 'db', labels: { team: 'orders' } };
  const objects = [
    workload('StatefulSet', metadata, { app: 'db' }, { volumeClaimTemplates: [{ metadata: { name: 'data' } }] }),
    core('PersistentVolumeClaim', { namespace: 'shop', name: 'data-db-0' }),
    volumeFor('shop', 'data-db-0'),
  ];
  expect(await teams('cost', objects)).toEqual({ orders: refs(objects) });
});

test('argocd follows either way of tracking from an Application that has no status', () => {
  const application = {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'Application',
    metadata: { namespace: 'argocd', name: 'shop', labels: { team: 'shop' } },
    spec: { destination: { name: 'in-cluster', namespace: 'shop' } },
  };
  const objects = [
    core('Secret', {
      namespace: 'a',
      name: 'b',
      annotations: { 'argocd.argoproj.io/tracking-id': 'shop:/Secret:a/b' },
    }),
    core('Secret', { namespace: 'shop', name: 'c', labels: { 'app.kubernetes.io/instance': 'shop' } }),
  ];
  const spec = { from: [{ kind: 'Application' }], through: ['argocd'], rules: [{ inherit: { labels: ['team'] } }] };
  const { text } = renderText(stream(objects), {
    policies: [stream([policy('apps', spec)])],
    with: [stream([application])],
  });
  expect(byValue(objectsIn(text), 'team')).toEqual({ shop: refs(objects) });
});
