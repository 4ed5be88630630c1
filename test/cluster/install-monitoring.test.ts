// The chart's alerts and dashboard, against a real Prometheus that scrapes two real replicas.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { type Child, startChild, waitFor } from '../../src/sandbox/child.ts';
import { retryOnPortClash } from '../../src/sandbox/ports.ts';
import { probe } from '../../src/sandbox/probe.ts';
import { useCluster } from '../support/cluster.ts';
import { freePort, heirloom } from '../support/heirloom.ts';
import { configMap, namespace, secret, treePolicy } from '../support/objects.ts';
import { condaTool } from '../support/tools.ts';
import { enforce, startWithWebhooks } from '../support/webhooks.ts';
import { startReverter } from './operators/reverter.ts';

const cluster = useCluster({ controllerManager: false, audit: false });
const dashboard = JSON.parse(readFileSync('charts/heirloom/dashboard.json', 'utf8'));
const slowly = { interval: 250, timeout: 60_000 };
let leader: Awaited<ReturnType<typeof startWithWebhooks>>;
let standby: typeof leader;
let prometheus: Child;
let address: string;

async function query(expr: string) {
  const url = `http://${address}/api/v1/query?${new URLSearchParams({ query: expr })}`;
  return JSON.parse(await probe(url)).data.result;
}

/** The alerts whose condition holds. examples/alerts.test.yaml tests how long each then waits. */
const alerts = async () => (await query('ALERTS')).map(({ metric }) => metric.alertname).sort();

/** The numbers that a panel shows. Grafana would fill in the interval. */
async function shown(title: string) {
  const { targets } = dashboard.panels.find((panel) => panel.title === title);
  const results = await Promise.all(targets.map(({ expr }) => query(expr.replaceAll('$__rate_interval', '5m'))));
  return results.map((series) => series.map(({ value }) => Number(value[1])));
}

beforeAll(async () => {
  const program = await condaTool('prometheus=2.34', 'prometheus');
  expect(await heirloom(['install', '--image=heirloom:test'], { cluster })).toMatchObject({ status: 0 });
  const account = await cluster.asServiceAccount('heirloom-system', 'heirloom');
  // Only the standby is sent admission requests, so that stopping it leaves a leader whose webhooks are out of reach.
  const port = await freePort();
  leader = await startWithWebhooks(account, { args: ['--leader-elect'], url: `https://127.0.0.1:${port}` });
  await vi.waitUntil(() => leader.logs().includes('"leading"'), slowly);
  standby = await startWithWebhooks(account, { args: ['--leader-elect'], port });

  const config = join(cluster.plane.folder, 'prometheus.json');
  const targets = [leader, standby].map(({ metricsAddress }) => metricsAddress);
  writeFileSync(
    config,
    JSON.stringify({
      global: { scrape_interval: '1s', evaluation_interval: '1s' },
      rule_files: [resolve('examples/alerts.yaml')],
      scrape_configs: [{ job_name: 'heirloom-metrics', static_configs: [{ targets }] }],
    }),
  );
  await retryOnPortClash(async () => {
    address = `127.0.0.1:${await freePort()}`;
    const flags = [`--config.file=${config}`, `--storage.tsdb.path=${config}.data`, `--web.listen-address=${address}`];
    prometheus = startChild('prometheus', [program, ...flags], { env: {} });
    await waitFor(prometheus, 'scrape both replicas', async () => (await query('up == 1')).length === 2);
  });
});
afterAll(() => prometheus?.stop().then(() => {}));

const rules = [
  { inherit: { labels: ['team'] }, to: [{ kind: 'ConfigMap' }, { kind: 'Namespace' }], onConflict: 'Overwrite' },
  { require: { labels: { team: {} } }, to: [{ kind: 'ConfigMap' }] },
];
const troubles = dashboard.panels.filter(({ type }) => type === 'stat').map(({ title }) => title);

test('a healthy installation raises no alert, and the dashboard counts no trouble', async () => {
  await cluster.apply([namespace('shop', { team: 'a' }), ...['a', 'b', 'c'].map((name) => configMap(`shop/${name}`))]);
  await enforce(cluster, treePolicy('shop', rules, { safety: { maxChanges: 2 } }));
  await expect.poll(() => Promise.all(troubles.map(shown)), slowly).toEqual(troubles.map(() => [[0]]));
  await expect.poll(alerts, slowly).toEqual([]);
});

test('a change that waits, a held value and a contested key raise their alerts, and are counted once', async () => {
  await cluster.label('ns/shop', { team: 'b' });
  await cluster.apply([namespace('tree', { team: 'a' }), namespace('tree-leaf', {}, 'tree'), configMap('tree/fought')]);
  await enforce(cluster, treePolicy('tree', rules, { admission: false }));
  await cluster.label('ns/tree-leaf', { 'heirloom.dev/parent': 'gone' });
  const reverter = startReverter(cluster, 'tree/cm/fought', 'operator', (object) =>
    object.metadata.labels?.team ? { ...object, metadata: { ...object.metadata, labels: {} } } : undefined,
  );
  onTestFinished(reverter.stop);

  await expect
    .poll(alerts, slowly)
    .toEqual(['HeirloomAwaitingApproval', 'HeirloomKeysContested', 'HeirloomPolicyNotReady', 'HeirloomValuesHeld']);
  const counts = { 'Objects awaiting approval': 3, 'Objects with held values': 1, 'Policies not Ready': 1 };
  for (const [title, count] of Object.entries(counts)) await expect.poll(() => shown(title), slowly).toEqual([[count]]);
});

test("each of the dashboard's queries gives numbers", async () => {
  // A member whose Secret has no kubeconfig is never called, and counts as out of reach.
  await cluster.apply(secret('heirloom-system/east', { 'heirloom.dev/member': 'east' }));
  await cluster.create(configMap('shop/new'));
  const lacksNumbers = async ({ title }) =>
    (await shown(title)).every((series) => series.some(Number.isFinite)) ? [] : [title];
  await expect.poll(async () => (await Promise.all(dashboard.panels.map(lacksNumbers))).flat(), slowly).toEqual([]);
  await expect.poll(alerts, slowly).toContain('HeirloomMemberDown');
});

test('a webhook out of reach raises its alert', async () => {
  await standby.stop();
  await expect.poll(alerts, slowly).toContain('HeirloomWebhookUnreachable');
  expect(await shown('Webhook unreachable')).toEqual([[1]]);
});

test('with no replica left, the one alert is that there is no leader', async () => {
  await leader.stop();
  await expect.poll(alerts, slowly).toEqual(['HeirloomHasNoLeader']);
  expect(await shown('Without a leader')).toEqual([[1]]);
});
