import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { Bench } from '../../src/engine/testing/bench.ts';
import { namespace, object, policy, treePolicy } from '../../src/engine/testing/objects.ts';
import { forecast } from '../../src/oneshot/forecast.ts';
import { snapshotOf } from '../../src/oneshot/testing/snapshot.ts';
import { collect } from '../../src/report/map/collect.ts';
import { readAssets, toHtml } from '../../src/report/map/html.ts';
import { useCluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';
import { cards, panelText, screenshot, selected, useBrowser } from './browser.ts';
import { largeEstate } from './estate.ts';

const cluster = useCluster({ users: [{ name: 'visitor', groups: [] }] });
const open = useBrowser();
const file = (name) => join(cluster.plane.folder, name);
const policyFile = 'examples/company/3-policy.yaml';

async function pageOf(engine, { title = 'test', cautions = [] } = {}) {
  const data = { title, time: '2026-01-01T00:00:00Z', cautions, ...collect(await forecast(snapshotOf(engine))) };
  writeFileSync(file('engine.html'), toHtml(data, await readAssets('.')));
  return open(file('engine.html'));
}

describe('the example company', () => {
  const map = (...args) => heirloom(['map', '--policy', policyFile, ...args], { cluster });

  beforeAll(async () => {
    for (const name of readdirSync('examples/company').filter((each) => !each.includes('policy')))
      await cluster.apply(readFileSync(join('examples/company', name), 'utf8'));
    await cluster.label('shop/service/web', { team: 'edge', private: 'not-for-the-map' });
    for (const [space, pods] of Object.entries({ shop: 2, 'shop-preview': 1, payments: 2, reports: 1 })) {
      const made = async () => (await cluster.list(`${space}/pods`)).length >= pods;
      await vi.waitUntil(made, { timeout: 60_000 });
    }
    expect((await heirloom(['sync', '--policy', policyFile], { cluster })).stdout).toContain('team');
    const writes = (await cluster.writesBy('heirloom/')).length;
    expect(await map('--out', file('company.html'))).toMatchObject({ status: 0, stdout: '' });
    expect(await cluster.writesBy('heirloom/')).toHaveLength(writes);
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
    const dark = await open(file('company.html'), { colorScheme: 'dark', hash: new URL(page.url()).hash });
    expect(await selected(dark)).toBe(await selected(page));
    await screenshot(dark, 'map-dark');
    const background = (each) => each.evaluate(() => getComputedStyle(document.body).backgroundColor);
    expect(await background(dark)).not.toBe(await background(page));
    await dark.getByRole('button', { name: 'Switch between light and dark' }).click();
    expect(await background(dark)).toBe(await background(page));
  });

  test('conflicts and gaps are marked, and follow the chosen key', async () => {
    const page = await open(file('company.html'));
    await page.getByRole('button', { name: 'Conflicts 1' }).click();
    await page.keyboard.press('n');
    expect(await selected(page)).toBe('Service shop/web, edge, conflict');
    expect(await panelText(page)).toContain('differs from the one handed down');
    await screenshot(page, 'conflict');

    await page.getByLabel('Colour by').selectOption({ label: 'example.com/on-call (annotation)' });
    await page.getByRole('button', { name: /^Gaps/ }).click();
    await page.keyboard.press('n');
    expect(await selected(page)).toMatch(/^Pod reports\/dashboard-.*, missing, gap$/);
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
  });

  test('-n keeps one namespace and what it hangs below', async () => {
    const data = JSON.parse((await map('-o', 'json', '-n', 'reports', '--key', 'team')).stdout);
    expect(data).toMatchObject({ apiVersion: 'heirloom.dev/v1alpha1', kind: 'Map' });
    expect(new Set(data.objects.map((each) => each.namespace || each.name))).toEqual(new Set(['data', 'reports']));
    expect(data.colouring.map((index) => data.keys[index].key)).toEqual(['team']);
  });

  test('a partial view says so on the page', async () => {
    await cluster.kubectl('-n', 'shop', 'create', 'rolebinding', 'visitor', '--clusterrole=view', '--user=visitor');
    const args = ['map', '--policy', policyFile, '-n', 'shop', '--out', file('partial.html')];
    expect((await heirloom(args, { cluster: cluster.as('visitor') })).status).toBe(0);
    const page = await open(file('partial.html'));
    expect(await page.getByRole('list', { name: 'Cautions' }).textContent()).toContain('this is a partial view');
    expect(await cards(page)).toContainEqual(expect.stringContaining('Deployment shop/web'));
    await screenshot(page, 'partial');
  });

  test.each([
    [[], 'heirloom map --out map.html'],
    [['--out', 'no/such/map.html'], 'there is no folder no/such'],
    [['--out', 'examples'], 'is a folder'],
    [['--out', '-'], 'there is no policy to draw'],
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
    .getByText('gaps')
    .click();
  await page.getByRole('treeitem', { name: /^Namespace data-batch-canary,/ }).dblclick();
  expect(await cards(page)).toEqual(expect.arrayContaining(['10 × Deployment', '10 × ConfigMap']));
  await page.emulateMedia({ colorScheme: 'dark' });
  await screenshot(page, 'large-dark');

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
