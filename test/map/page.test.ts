// The page itself, in each browser, on a company of 3,399 objects that is read from a file.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { heirloom } from '../support/heirloom.ts';
import { policy } from '../support/objects.ts';
import { browserNames, cards, chips, panelText, press, rowsOf, screenshot, selected, useBrowser } from './browser.ts';
import { companyPolicy, longName, longNamedCompany } from './estate.ts';

const folder = mkdtempSync(join(tmpdir(), 'heirloom-map-'));
const file = (name) => join(folder, name);
const company = file('company.html');
const messy = file('messy.html');
const trial = file('trial.html');

beforeAll(async () => {
  writeFileSync(file('company.json'), JSON.stringify({ apiVersion: 'v1', kind: 'List', items: longNamedCompany() }));
  writeFileSync(file('cost.json'), JSON.stringify(companyPolicy()));
  const overwrite = [{ set: { labels: { team: 'all' } }, to: [{ kind: 'Namespace' }], onConflict: 'Overwrite' }];
  const limited = policy('one', {
    from: [{ kind: 'Namespace' }],
    rules: overwrite,
    mode: 'DryRun',
    safety: { maxChanges: 1 },
  });
  writeFileSync(file('limited.json'), JSON.stringify(limited));
  const results = await Promise.all([
    heirloom(['map', '--from', 'company.json', '--policy', 'cost.json', '--out', company], { cwd: folder }),
    heirloom(['map', '--from', 'examples/messy', '--summary', '--out', messy]),
    heirloom(['map', '--from', 'examples/messy', '--policy', file('limited.json'), '--out', trial]),
  ]);
  expect(results).toMatchObject([{ status: 0 }, { status: 0 }, { status: 0 }]);
});
afterAll(() => rmSync(folder, { recursive: true }));

describe.each(browserNames)('in %s', (browser) => {
  const open = useBrowser(browser);
  const found = (page) => page.locator('output').textContent();
  const search = async (page, text) => {
    await page.locator('input').fill(text);
    return found(page);
  };
  const place = (page) => () => page.evaluate(() => Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

  test('a withheld write is neither counted nor found, and the panel leads with what the object has', async () => {
    const page = await open(company, { hash: '#object=//Pod/shop/canary' });
    expect(await selected(page)).toBe('Pod shop/canary, missing, withheld');
    expect(await panelText(page)).toMatch(/teamchange withheldmissingSelectorGuard.*Withheldstorefront/);
    expect(await panelText(page)).toMatch(/cost-centerderived.*cost_center.*line 4 of the table teams/);
    expect(await chips(page)).toEqual(expect.arrayContaining(['storefront 174', 'Withheld 1', 'Missing 63']));
    expect(await page.locator('select').first().textContent()).toMatch(/team · \d+ findings besides Missing/);
    expect(await search(page, 'team=storefront')).toBe('174 found');
    expect(await search(page, 'pod/canary team=storefront')).toBe('0 found');
  });

  test('search reads its words as kubectl does', async () => {
    const page = await open(company);
    const expected = {
      'team=payments': 148,
      'team=payments*': 148 + 147,
      'cost-center=CC-4700 payments-dev/web*': 4,
      pvc: 95,
      'deployments.apps': 459,
      'deploy/web': 95,
      'deploy/web-a': 95,
      'ns/shop': 1,
      'shop/web': 3,
      'kafkas orders': 1,
    };
    const counts = {};
    for (const text of Object.keys(expected)) counts[text] = Number.parseInt(await search(page, text), 10);
    expect(counts).toEqual(expected);
    await search(page, 'squad=web');
    expect(await page.locator('.nothing').textContent()).toContain('This map does not hold the key squad.');
    await search(page, 'kafkas orders');

    await press(page, 'Conflicts 1');
    expect(await page.locator('.nothing').textContent()).toContain(
      'Nothing matches "kafkas orders" with the filter "Conflicts".',
    );
    await press(page, 'Show the 1 found without the filter');
    await page.keyboard.press('n');
    expect(await selected(page)).toBe('Kafka shop/orders, missing, sensitive');
    expect(await panelText(page)).toContain('Sensitive, and left alone');
  });

  test('a reload, Back and a pasted address all restore the page, and a stale link says what is gone', async () => {
    const page = await open(company, { hash: '#key=labels:env&show=required' });
    expect(await found(page)).toBe('5 found');
    await search(page, 'web');
    await press(page, 'Switch between light and dark');
    const first = { key: 'labels:env', show: 'required', search: 'web', theme: 'dark' };
    await expect.poll(place(page)).toEqual(first);
    await page.reload();
    expect([await found(page), await page.locator('input').inputValue()]).toEqual(['2 found', 'web']);
    expect(await page.evaluate(() => getComputedStyle(document.body).colorScheme)).toBe('dark');

    await page.keyboard.press('n');
    expect(await panelText(page)).toContain('it is required, and must be dev, staging or prod');
    await expect.poll(place(page)).toMatchObject({ object: '/apps/Deployment/legacy-reports/web' });
    await page.evaluate(() => history.back());
    await expect.poll(() => panelText(page)).toContain('Overview');
    expect(await place(page)()).toEqual(first);

    await page.evaluate(() => location.assign('#key=labels:team&at=now&object=//Service/shop/web'));
    await expect.poll(() => cards(page)).toContain('Service shop/web, missing, pending');
    expect(await page.locator('input').inputValue()).toBe('');
    await page.evaluate(() => location.assign('#key=labels:squad&show=why:constructor&object=//Pod/shop/gone'));
    await expect
      .poll(() => page.locator('[role=alert]').innerText())
      .toContain('the key squad, the filter "why:constructor" and Pod shop/gone, which this map does not have');
  });

  test('34 long names can be told apart, and the overview says how many it leaves out', async () => {
    const page = await open(company, { width: 1440, height: 900 });
    await screenshot(page, `long-names`);
    expect(await panelText(page)).toMatch(/team is on 3,336 of 3,399 objects.*22 more values1,619Missing63/);
    await press(page, '27 more');
    expect(await chips(page)).toContain('…fraud 147');
    const looks = await page
      .locator('.legend .swatch')
      .evaluateAll((all) => all.map((each) => [getComputedStyle(each).backgroundColor, each.nextSibling.textContent]));
    expect([0, 1].map((part) => new Set(looks.map((each) => each[part])).size)).toEqual([34, 34]);
    const isCut = await page
      .locator('.head')
      .evaluateAll((all) => all.map((each) => each.scrollWidth > each.clientWidth));
    expect(new Set(isCut)).toEqual(new Set([false]));
  });

  test.each([
    ['800 by 700', 800, 700, 440],
    ['800 by 700 and 200% zoom', 400, 350, 240],
  ])('at %s the graph keeps its room, and the legend and the panel fold', async (_, width, height, least) => {
    const page = await open(company, { width, height, hash: '#object=//Namespace//shop' });
    const graph = () => page.locator('.graph').boundingBox();
    const before = await graph();
    expect(before.height).toBeGreaterThan(least);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
    await screenshot(page, `small-${width}`);
    await press(page, 'Show or fold the panel');
    expect((await graph()).width).toBeGreaterThan(before.width * 1.5);
    const hadLegend = await page.locator('.legend').isVisible();
    await press(page, 'Show or fold the legend');
    expect(await page.locator('.legend').isVisible()).toBe(!hadLegend);
  });

  test('the summary lists every value, adds up, and leads to the objects behind a number', async () => {
    const page = await open(company, { hash: '#tab=summary', width: 1280, height: 900 });
    await screenshot(page, `summary`);
    const rows = await rowsOf(page, 'By value');
    expect(rows).toHaveLength(36);
    expect(rows).toContainEqual([longName('fraud'), '4', '56', '147', '4.3%']);
    expect(rows.slice(-2)).toEqual([
      ['Missing', '3', '26', '63', '1.9%'],
      ['Total', '', '1,336', '3,399', '100.0%'],
    ]);
    expect(await rowsOf(page, 'Why it is missing')).toEqual([
      ['There is no value to hand down', '61'],
      ['It is sensitive, and left alone', '1'],
      ['The write is withheld', '1'],
    ]);

    expect(await page.locator('.totals .big').first().textContent()).toBe('98.1%');

    const saving = page.waitForEvent('download');
    await page.locator('.action').first().click();
    const download = await saving;
    expect(download.suggestedFilename()).toMatch(/^team-[\d-]+-preview\.csv$/);
    const sheet = parse(readFileSync(await download.path()), { bom: true, columns: true });
    const sum = (lines) => lines.reduce((total, { objects }) => total + Number(objects), 0);
    expect([sum(sheet), sum(sheet.filter(({ team }) => team === '(missing)'))]).toEqual([3399, 63]);

    await page.locator('table button', { hasText: 'hackathon' }).click();
    expect(await found(page)).toBe('20 found');
    expect(await cards(page)).toContain('Namespace hackathon, missing');
  });

  test('the banner of a policy in DryRun says what would wait', async () => {
    const page = await open(trial);
    expect(await page.locator('.stage p').textContent()).toContain(
      'If enforced, a sync would change 5 objects now, and 2 objects once approved. Changes to 2 objects would wait for approval',
    );
  });

  test('printing unfolds the rows of the summary', async () => {
    const page = await open(company, { hash: '#tab=summary&at=now' });
    const folded = page.locator('table .unfold');
    expect(await folded.count()).toBeGreaterThan(0);
    await page.evaluate(() => dispatchEvent(new Event('beforeprint')));
    expect(await folded.count()).toBe(0);
  });

  test('with no policy it shows the keys that survey finds, and their other spellings', async () => {
    const page = await open(messy, { hash: '#key=labels:team', width: 1280, height: 900 });
    await screenshot(page, `no-policy`);
    const survey = JSON.parse((await heirloom(['survey', '--from', 'examples/messy', '-o', 'json'])).stdout);
    const { spellings } = survey.keys.find(({ key }) => key === 'team');
    for (const { key, objects } of spellings.toSorted((a, b) => Number(b.key === 'team') - Number(a.key === 'team'))) {
      if (key !== 'team') await press(page, key);
      expect(await page.locator('.totals').textContent()).toContain(`${key} is on ${objects} of ${survey.objects}`);
    }
    expect(spellings.length).toBeGreaterThan(2);
    expect(readFileSync(messy, 'utf8')).not.toContain('(tree)');
  });
});
