// A Grafana dashboard for one cluster. Standbys report the same state as their leader, so gauges are never summed
// over replicas.
import { leaderless, shard } from './alerts.ts';

const datasource = { type: 'prometheus', uid: '$datasource' };
const rate = (series: string): string => `rate(${series}[$__rate_interval])`;
const quantile = (share: number, histogram: string): string =>
  `histogram_quantile(${share}, sum by (le) (${rate(`${histogram}_bucket`)}))`;
/** Other programs have the `process_*` series too. */
const ours = (series: string): string => `${series} and on (job, instance) heirloom_leader`;
const total = (gauge: string): string => `sum(max by (${shard}) (${gauge}))`;

/** The states that are well at 0, and their queries. */
const troubles = {
  'Without a leader': `count(${leaderless}) or vector(0)`,
  'Policies not Ready': 'max(heirloom_policies{ready="false"})',
  'Objects awaiting approval': total('heirloom_objects_waiting'),
  'Objects with held values': total('heirloom_objects_held'),
  'Kinds that cannot be listed': total('heirloom_kinds{state="failed"}'),
  'Webhook unreachable': '1 - max(heirloom_webhook_reachable)',
};

/** Title, unit, and the queries by their legend. */
const graphs: [string, string, Record<string, string>][] = [
  ['Writes', 'ops', { '{{result}}': `sum by (result) (${rate('heirloom_writes_total')})` }],
  [
    'Wait for a write',
    's',
    { median: quantile(0.5, 'heirloom_write_lag_seconds'), p99: quantile(0.99, 'heirloom_write_lag_seconds') },
  ],
  ['Queue', 'short', { waiting: 'sum(heirloom_queue_depth and heirloom_leader == 1)' }],
  ['Problems', 'short', { '{{reason}}': `sum by (reason) (max by (reason, ${shard}) (heirloom_problems))` }],
  [
    'Required keys',
    'short',
    { '{{key}} {{result}}': `sum by (key, result) (max by (key, result, ${shard}) (heirloom_required_objects))` },
  ],
  ['Members in reach', 'short', { '{{member}}': 'max by (member) (heirloom_member_up)' }],
  [
    'Admission requests',
    'reqps',
    { '{{webhook}} {{result}}': `sum by (webhook, result) (${rate('heirloom_admission_duration_seconds_count')})` },
  ],
  [
    'Time to admit',
    's',
    {
      median: quantile(0.5, 'heirloom_admission_duration_seconds'),
      p99: quantile(0.99, 'heirloom_admission_duration_seconds'),
    },
  ],
  ['Requests to the API server', 'reqps', { '{{status}}': `sum by (status) (${rate('heirloom_api_requests_total')})` }],
  ['Objects in view', 'short', { '{{instance}}': 'heirloom_objects' }],
  ['Memory', 'bytes', { '{{instance}}': ours('process_resident_memory_bytes') }],
  ['CPU cores', 'short', { '{{instance}}': ours(rate('process_cpu_seconds_total')) }],
];

const thresholds = {
  mode: 'absolute',
  steps: [
    { color: 'green', value: null },
    { color: 'red', value: 1 },
  ],
};

const panels = [
  ...Object.entries(troubles).map(([title, expr], index) => ({
    type: 'stat',
    title,
    gridPos: { x: index * 4, y: 0, w: 4, h: 4 },
    fieldConfig: { defaults: { thresholds }, overrides: [] },
    targets: [{ refId: 'A', expr, instant: true }],
  })),
  ...graphs.map(([title, unit, queries], index) => ({
    type: 'timeseries',
    title,
    gridPos: { x: (index % 3) * 8, y: 4 + Math.floor(index / 3) * 8, w: 8, h: 8 },
    fieldConfig: { defaults: { unit, min: 0 }, overrides: [] },
    targets: Object.entries(queries).map(([legendFormat, expr], at) => ({ refId: 'AB'[at], expr, legendFormat })),
  })),
];

const dashboard = {
  uid: 'heirloom',
  title: 'Heirloom',
  schemaVersion: 39,
  time: { from: 'now-6h', to: 'now' },
  refresh: '1m',
  templating: { list: [{ name: 'datasource', label: 'Data source', type: 'datasource', query: 'prometheus' }] },
  panels: panels.map((panel, index) => ({ id: index + 1, datasource, ...panel })),
};

/** Its path in the chart. */
export const dashboardFile = 'dashboard.json';
export const dashboardJson = `${JSON.stringify(dashboard, null, 2)}\n`;
