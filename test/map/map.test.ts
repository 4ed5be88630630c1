import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { parse } from 'yaml';
import { Bench } from '../../src/engine/testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../../src/engine/testing/objects.ts';
import { snapshotOf } from '../../src/oneshot/testing/snapshot.ts';
import type { MapData } from '../../src/report/map/data.ts';
import { readAssets, toHtml } from '../../src/report/map/html.ts';
import { mapOf } from '../../src/report/map/run.ts';
import type { Survey } from '../../src/report/survey/survey.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { installCrds } from '../support/policies.ts';
import { cards, chips, panelText, press, rowsOf, screenshot, selected, stageText, useBrowser } from './browser.ts';
import { largeEstate } from './estate.ts';

const cluster = useCluster({ users: ['visitor', 'stranger'].map((name) => ({ name, groups: [] })) });
const open = useBrowser();
const file = (name) => join(cluster.plane.folder, name);
const policyFile = 'examples/company/3-policy.yaml';

async function pageOf(engine, { title = 'test', cautions = [] } = {}) {
  const data = { ...(await mapOf(snapshotOf(engine), { title, time: new Date(0), selection: {} })), cautions };
  writeFileSync(file('engine.html'), toHtml(data, await readAssets('.')));
  return open(file('engine.html'));
}

describe('the example company', () => {
  const map = (...args) => heirloom(['map', ...args], { cluster });
  const json = async (...args) => JSON.parse((await heirloom([...args, '-o', 'json'], { cluster })).stdout);
  const pageFor = async (...args) => {
    expect(await map('--out', file('page.html'), ...args)).toMatchObject({ status: 0 });
    return open(file('page.html'));
  };
  const saved = (name, resource) => {
    writeFileSync(file(name), JSON.stringify(resource));
    return file(name);
  };
  const installed = parse(readFileSync(policyFile, 'utf8'));
  const edited = (spec) => ({ ...installed, spec: { ...installed.spec, ...spec } });

  let surveyed: Survey;
  let bare: MapData;

  beforeAll(async () => {
    for (const name of readdirSync('examples/company').filter((each) => !each.includes('policy')))
      await cluster.apply(readFileSync(join('examples/company', name), 'utf8'));
    await cluster.label('shop/service/web', { team: 'edge', private: 'not-for-the-map' });
    for (const [space, pods] of Object.entries({ shop: 2, 'shop-preview': 1, payments: 2, reports: 1 })) {
      const made = async () => (await cluster.list(`${space}/pods`)).length >= pods;
      await vi.waitUntil(made, { timeout: 60_000 });
    }
    [surveyed, bare] = await Promise.all([json('survey'), json('map')]);
    await installCrds(cluster);
    await cluster.apply(installed);
    expect((await heirloom(['sync'], { cluster })).stdout).toContain('team');
    const writes = (await cluster.writesBy('heirloom/')).length;
    expect(await map('--out', file('company.html'))).toMatchObject({ status: 0, stdout: '' });
    expect(await cluster.writesBy('heirloom/')).toHaveLength(writes);
  });

  test('with nothing installed, it has the objects and labels that survey has, below their owners', () => {
    const { objects, keys, colouring, standings } = bare;
    expect(bare).toMatchObject({ policies: [], cautions: [], written: 0 });
    expect(objects.filter(({ counted }) => counted)).toHaveLength(surveyed.objects);
    const labels = surveyed.keys.filter(({ field }) => field === 'labels').map(({ key }) => key);
    expect(colouring.map((index) => keys[index].key)).toEqual(labels);
    expect(JSON.stringify(bare)).not.toContain('storefront@example.com');
    const { parents } = standings[objects.find(({ name }) => name === 'db-0').standing];
    expect(parents.map(({ object, link }) => `${link} ${objects[object].name}`)).toContain('owner db');
  });

  test('--kind and --exempt-namespace narrow what is counted, and the summary is what is printed', async () => {
    const page = await pageFor('--kind', 'pods', '--exempt-namespace', 'shop-*');
    expect(await page.getByRole('banner').textContent()).toContain('5 objects · only Pod · not in shop-*');
    expect(await cards(page)).toContain('Namespace shop, storefront, source, uncounted');
    await page.emulateMedia({ media: 'print' });
    const printed = await page.locator('body').innerText();
    await screenshot(page, 'print');
    await page.emulateMedia({ media: 'screen' });
    expect(printed).toMatch(/^Objects by team.*team is on 5 of 5 objects.*unallocated\s+1\s+1\s+20.0%/s);
  });

  test('selecting an object shows where each value comes from, and a link leads back to it', async () => {
    const page = await open(file('company.html'));
    await screenshot(page, 'overview');
    await page
      .getByRole('treeitem', { name: /^Pod shop\/web-.*storefront/ })
      .first()
      .click();
    const path = page.getByRole('region', { name: 'example.com/cost-center' }).getByRole('listitem');
    expect(await path.allTextContents()).toEqual([
      'Namespace retailnamespace-tree',
      'Namespace shopnamespace',
      'Deployment shop/webowner',
      expect.stringMatching(/^ReplicaSet shop\/web-\w+owner$/),
      expect.stringMatching(/^Pod shop\/web-/),
    ]);
    expect(await panelText(page)).toContain('a fallback counts only where there is no other value');
    await screenshot(page, 'map');

    await expect.poll(() => page.url()).toContain('object=');
    const pod = await selected(page);
    await open(file('company.html'), { hash: new URL(page.url()).hash });
    expect(await selected(page)).toBe(pod);
    expect(await page.title()).not.toContain('Preview');
    expect(await page.getByRole('region', { name: 'Stage' }).count()).toBe(0);
  });

  test("it follows the system's theme until the reader chooses", async () => {
    const page = await open(file('company.html'));
    const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
    const light = await background();
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await background()).not.toBe(light);
    await press(page, 'Switch between light and dark');
    expect(await background()).toBe(light);
    await page.emulateMedia({ colorScheme: 'light' });
  });

  test('conflicts and missing keys are marked, and follow the chosen key', async () => {
    const page = await open(file('company.html'));
    await page.getByRole('button', { name: 'Conflicts 1' }).click();
    await page.keyboard.press('n');
    expect(await selected(page)).toBe('Service shop/web, edge, conflict');
    expect(await panelText(page)).toContain('differs from the one handed down');
    await screenshot(page, 'conflict');

    await press(page, 'Summary');
    await page.setViewportSize({ width: 1280, height: 1030 });
    await screenshot(page, 'map-summary');
    await page.getByLabel('Colour by').selectOption({ label: 'example.com/on-call (annotation)' });
    await press(page, 'There is no value to hand down');
    await page.keyboard.press('n');
    expect(await selected(page)).toMatch(/^Pod reports\/dashboard-.*, missing$/);
    expect(await panelText(page)).toContain('no source above the object has the key');
  });

  test('it works by keyboard alone', async () => {
    const page = await open(file('company.html'));
    const pressing = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
      return selected(page);
    };
    expect(await pressing('Home')).toMatch(/^Namespace data,/);
    expect(await pressing('ArrowDown', 'ArrowRight')).toMatch(/^Namespace payments,/);
    expect(await pressing('ArrowDown', 'Enter')).toMatch(/^Namespace shop,/);
    expect(await cards(page)).not.toContainEqual(expect.stringContaining('shop-preview'));
    expect(await pressing('ArrowLeft')).toMatch(/^Namespace retail,/);

    await page.keyboard.press('/');
    await page.keyboard.type('deployment shop-preview');
    expect(await pressing('Enter')).toBe('Deployment shop-preview/web, storefront');
    expect(await cards(page)).toHaveLength(4);
    expect(await pressing('Escape')).toBe('Deployment shop-preview/web, storefront');
    expect(await cards(page)).toContainEqual(expect.stringContaining('Namespace payments'));
  });

  test('the file holds only the keys that policies involve, and may load nothing', () => {
    const html = readFileSync(file('company.html'), 'utf8');
    expect(html).toContain(`content="default-src 'none'; script-src 'sha256-`);
    expect(html).not.toContain('not-for-the-map');
    expect(html).not.toContain('kube-system');
    expect(html).not.toContain('EndpointSlice');
  });

  test('-n draws what the namespace hangs below, and counts only what audit counts', async () => {
    const data = await json('map', '-n', 'reports', '--key', 'team');
    expect(data).toMatchObject({ apiVersion: 'heirloom.dev/v1alpha1', kind: 'Map', scope: { namespace: 'reports' } });
    expect(data).not.toHaveProperty('preview');
    expect(new Set(data.objects.map((each) => each.namespace || each.name))).toEqual(new Set(['data', 'reports']));
    expect(data.objects.filter((each) => each.context)).toMatchObject([{ name: 'data', counted: false }]);
    expect(data.colouring.map((index) => data.keys[index].key)).toEqual(['team']);

    const audit = await heirloom(['audit', '-n', 'reports', '--require-label', 'team'], { cluster });
    const [, coverage, missing] = /label (team is on .* objects) .* missing on (\d+)/.exec(audit.stdout);
    const page = await pageFor('-n', 'reports');
    expect(await panelText(page)).toContain(coverage);
    expect(await chips(page)).toContain(`Missing ${missing}`);
  });

  test('a preview that narrows a policy shows every object that plan changes, on a key that changes', async () => {
    const key = 'example.com/cost-center';
    const rules = installed.spec.rules.with(0, { ...installed.spec.rules[0], inherit: { labels: ['team'] } });
    const narrow = saved(
      'narrow.yaml',
      edited({ rules: [...rules, { inherit: { labels: [key] }, to: [{ kind: 'Pod' }] }] }),
    );
    const { totals } = await json('plan', '--policy', narrow);
    expect(totals.byAction).toEqual({ withdraw: totals.objects });
    const page = await pageFor('--policy', narrow);
    expect(await page.title()).toMatch(/^Preview of narrow.yaml on /);
    expect(await stageText(page)).toContain(
      `narrow.yaml. Nothing has been written. A sync would change ${totals.objects} objects.`,
    );
    expect(await page.getByLabel('Colour by').inputValue()).toBe(`labels:${key}`);
    expect(await chips(page)).toContain(`Changes ${totals.objects}`);
    await screenshot(page, 'preview');
  });

  test('a preview shows the kinds that only an earlier version of the policy wrote', async () => {
    const rules = [{ inherit: { labels: ['team', 'example.com/cost-center'] }, to: [{ kind: 'Namespace' }] }];
    const narrow = saved('namespaces.yaml', edited({ through: ['namespace-tree'], safety: undefined, rules }));
    const [plan, data] = await Promise.all([json('plan', '--policy', narrow), json('map', '--policy', narrow)]);
    const changed = data.objects.flatMap(({ kind, namespace, name, notes }) =>
      notes
        .map((index) => data.notes[index])
        .filter(({ present, after }) => present !== after)
        .map(({ key }) => `${data.kinds[kind].kind} ${namespace}/${name} ${data.keys[key].key}`),
    );
    const planned = plan.changes.map(({ object, key }) => `${object.kind} ${object.namespace}/${object.name} ${key}`);
    expect(planned).toContain('Service payments/api team');
    expect(changed.sort()).toEqual(planned.sort());
    expect(data).toMatchObject({ preview: { policy: [narrow], with: [] }, written: plan.totals.objects });
  });

  test('changes that wait are not counted as made, until the reader asks how it is once they are approved', async () => {
    const moved = { apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'payments', labels: { team: 'billing' } } };
    const limited = saved('limited.yaml', edited({ safety: { maxChanges: 2 } }));
    const page = await pageFor('--policy', limited, '--with', saved('moved.yaml', moved));
    const [, waiting] = /Changes to (\d+) objects would wait for approval/.exec(await stageText(page));
    expect(await page.title()).toMatch(/limited.yaml and moved.yaml/);
    expect(await chips(page)).toEqual(
      expect.arrayContaining(['billing 1', `payments ${waiting}`, `Waiting for approval ${waiting}`]),
    );
    await page.getByRole('treeitem', { name: 'Deployment payments/api, payments, waiting' }).click();
    expect(await panelText(page)).toContain('heirloom approve cost');
    await screenshot(page, 'waiting');
    await press(page, 'Once approved');
    expect(await chips(page)).toContain(`billing ${Number(waiting) + 1}`);
    await press(page, 'Summary');
    expect(await rowsOf(page, 'What would change')).toEqual([['payments → billing', 'Waits for approval', waiting]]);
  });

  test("a DryRun policy's trial is one press away", async () => {
    const spec = { mode: 'DryRun', from: [{ kind: 'Namespace', name: 'payments' }], through: ['namespace'] };
    const rules = [{ set: { labels: { pci: 'yes' } }, to: [{ kind: 'Pod' }] }];
    await cluster.apply({ ...installed, metadata: { name: 'pci' }, spec: { ...spec, rules } });
    const page = await pageFor('--key', 'pci');
    await cluster.kubectl('delete', 'cmp', 'pci');
    expect(await stageText(page)).toBe(' In DryRun: pci. If enforced, a sync would change 2 objects.');
    await page.getByRole('treeitem', { name: /^Pod payments\/db-0, missing$/ }).click();
    await press(page, 'If enforced');
    expect(await stageText(page)).toMatch(/^Preview /);
    expect(await chips(page)).toEqual(expect.arrayContaining(['yes 2', 'Changes 2']));
    expect(await selected(page)).toBe('Pod payments/db-0, yes, pending');
  });

  test('a partial view says so on the page, and names each kind once', async () => {
    await cluster.kubectl('-n', 'shop', 'create', 'rolebinding', 'visitor', '--clusterrole=view', '--user=visitor');
    const args = ['map', '--policy', policyFile, '-n', 'shop', '--out', file('partial.html')];
    expect((await heirloom(args, { cluster: cluster.as('visitor') })).status).toBe(0);
    const page = await open(file('partial.html'));
    const cautions = await page.getByRole('list', { name: 'Cautions' }).textContent();
    expect(cautions).toContain('this is a partial view');
    const kinds = cautions.match(/\b[A-Z]\w+/g);
    expect(kinds).toEqual([...new Set(kinds)]);
    expect(await cards(page)).toContainEqual(expect.stringContaining('Deployment shop/web'));
    await screenshot(page, 'partial');
  });

  test('a user with no rights is told that, and not to check the name', async () => {
    const result = await heirloom(['map', '-n', 'shop', '--out', '-'], { cluster: cluster.as('stranger') });
    expect(result).toMatchObject({ status: 2, stdout: '' });
    expect(result.stderr).toContain('you may list nothing in the namespace shop; ask for a role there');
  });

  test.each([
    [[], 'heirloom map --out map.html'],
    [['--out', 'no/such/map.html'], 'there is no folder no/such'],
    [['--out', 'examples'], 'is a folder'],
    [['--out', '-', '-n', 'shpo'], 'there is no namespace shpo; did you mean "shop"?'],
  ])('map %j is refused', async (args, message) => {
    const result = await heirloom(['map', ...args], { cluster });
    expect(result).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
  });
});

test('values and names stay text', async () => {
  const markup = '</script><!--<img src=x onerror="document.title=1">&amp;$&';
  const annotations = { note: `${markup}\u202e`, constructor: 'x'.repeat(100_000) };
  const { engine } = new Bench()
    .add(object('Namespace/a', {}, { annotations }), object('Role/a/<b>bold'))
    .configure([treePolicy('notes', [{ inherit: { annotations: ['note', 'constructor'] } }])]);
  const page = await pageOf(engine, { title: markup, cautions: [markup] });
  await page.getByRole('treeitem', { name: 'Role a/<b>bold' }).click();
  expect(await panelText(page)).toContain(`${markup}\\u202e`);
  expect(await panelText(page)).toContain('and 98,000 more characters');
  expect(await page.title()).toBe(`${markup} · Heirloom map`);
  expect(await page.locator('img').count()).toBe(0);
});

test('objects in a cycle are each drawn once', async () => {
  const spec = {
    from: [{ kind: 'Namespace' }],
    through: ['namespace-tree'],
    rules: [{ inherit: { labels: ['team'] } }],
  };
  const { engine } = new Bench()
    .add(namespace('a', { team: 'x' }, 'b'), namespace('b', {}, 'a'), namespace('self', {}, 'self'))
    .configure([policy('tree', spec)]);
  const names = (await cards(await pageOf(engine))).map((label) => label.split(',')[0]);
  expect(names.sort()).toEqual(['Namespace a', 'Namespace b', 'Namespace self']);
});

test('20,000 objects start folded, and only those in the window are ever in the document', async () => {
  const page = await pageOf(largeEstate());
  expect(await page.getByRole('banner').textContent()).toContain('20,248 objects');
  expect(readFileSync(file('engine.html')).length).toBeLessThan(8_000_000);
  await screenshot(page, 'large');

  await page
    .getByRole('treeitem', { name: /^Namespace data-batch,/ })
    .getByText(/\d+ missing/)
    .click();
  await page.getByRole('treeitem', { name: /^Namespace data-batch-canary,/ }).dblclick();
  expect(await cards(page)).toEqual(expect.arrayContaining(['10 × Deployment', '10 × ConfigMap']));

  await page.getByRole('button', { name: 'Unfold all' }).click();
  await page.getByRole('tree').press('End');
  expect(await selected(page)).toMatch(/^ConfigMap support-web-test\/app-9,/);
  await page.getByRole('tree').evaluate((tree) => tree.scrollTo(0, tree.scrollHeight / 2 + 500));
  await expect.poll(() => cards(page)).toContainEqual(expect.stringMatching(/^Pod platform-/));
  expect((await cards(page)).length).toBeLessThan(150);

  await page.getByRole('searchbox').fill('team=legacy');
  expect(await page.getByRole('status').textContent()).toBe('1 found');
  expect((await cards(page)).at(-1)).toBe('ConfigMap media-web-prod/app-3, legacy, conflict');
});
