import { expect, test } from 'vitest';
import { renderText } from '../../library/render.ts';
import { deployment, networkPolicy, stream } from '../testing/samples.ts';

const object = (apiVersion: string, kind: string, metadata: string, spec = '{}') =>
  `apiVersion: ${apiVersion}\nkind: ${kind}\nmetadata: {${metadata}}\nspec: ${spec}\n`;
const front = '{matchLabels: {tier: front}}';
const web = deployment.replace('        app: web\n', '        app: web\n        tier: front\n');
const service = (more = '') => object('v1', 'Service', `name: web, labels: {tier: front}${more}`);
const monitor = (spec: string, more = '') =>
  object('monitoring.coreos.com/v1', 'ServiceMonitor', `name: m${more}`, spec);
const policy = (spec: string, more = '') => object('networking.k8s.io/v1', 'NetworkPolicy', `name: deny${more}`, spec);

const warnings = (documents: string[], options = {}) =>
  renderText(stream(...documents), { labels: { tier: 'edge' }, includeTemplates: true, ...options }).warnings.map(
    (warning) => warning.replace(/^\S+ /, ''),
  );

const app = [
  web,
  service(),
  policy(`{podSelector: ${front}}`),
  object('policy/v1', 'PodDisruptionBudget', 'name: b', `{selector: ${front}}`),
  monitor(`{selector: ${front}}`),
  object('monitoring.coreos.com/v1', 'PodMonitor', 'name: p', `{selector: ${front}}`),
];

test.each([{}, { labels: {}, removeLabels: ['tier'] }])(
  'each selector that loses its objects is a warning: %j',
  (options) => {
    expect(warnings(app, options)).toEqual([
      'NetworkPolicy deny: spec.podSelector would no longer select Deployment web',
      'PodDisruptionBudget b: would no longer select Deployment web',
      'ServiceMonitor m: would no longer select Service web',
      'PodMonitor p: would no longer select Deployment web',
    ]);
    expect(warnings(app, { ...options, includeTemplates: false })).toEqual([
      'ServiceMonitor m: would no longer select Service web',
    ]);
  },
);

test('a label that no selector reads, or that stays as it is, is no warning', () => {
  expect(warnings(app, { labels: { team: 'shop', tier: 'front' } })).toEqual([]);
  expect(warnings(app, { labels: {}, annotations: { tier: 'edge' } })).toEqual([]);
});

test('affinity, and a selector that is only in the context, count too', () => {
  const cache = object('v1', 'Pod', 'name: cache, labels: {app: cache}');
  const options = { labels: { app: 'other' }, with: [deployment] };
  expect(warnings([cache], options)).toEqual([
    expect.stringMatching(
      /^Deployment web: spec.template.spec.affinity.*\[0\].labelSelector would no longer select Pod cache$/,
    ),
  ]);
});

test.each([
  ['{key: tier, operator: In, values: [back, front]}', true],
  ['{key: tier, operator: In, values: [edge, front]}', false],
  ['{key: tier, operator: NotIn, values: [edge]}', true],
  ['{key: tier, operator: Exists}', false],
])('an expression is evaluated: %s', (expression, loses) => {
  expect(warnings([service(), monitor(`{selector: {matchExpressions: [${expression}]}}`)])).toHaveLength(Number(loses));
});

test.each([
  ['{}', false],
  ['{any: true}', true],
  ['{matchNames: [shop]}', true],
  ['{matchNames: [other]}', false],
])('a monitor looks in the namespaces that it names: %s', (namespaces, loses) => {
  const watching = monitor(`{selector: ${front}, namespaceSelector: ${namespaces}}`, ', namespace: monitoring');
  expect(warnings([service(', namespace: shop'), watching])).toHaveLength(Number(loses));
});

test('a peer is looked for in the namespaces that its selector picks', () => {
  const pod = (namespace: string) => object('v1', 'Pod', `name: a, namespace: ${namespace}, labels: {tier: front}`);
  const from = (namespaces: string) =>
    policy(
      `{ingress: [{from: [{podSelector: ${front}, namespaceSelector: {matchLabels: {${namespaces}}}}]}]}`,
      ', namespace: db',
    );
  const known = [pod('shop'), pod('lab'), object('v1', 'Namespace', 'name: lab, labels: {env: test}')];
  const lost = (namespaces: string) =>
    warnings([...known, from(namespaces)])
      .join()
      .replace(/.* select /, '');
  expect(lost('')).toBe('Pod shop/a, Pod lab/a');
  expect(lost('kubernetes.io/metadata.name: lab')).toBe('Pod lab/a');
  // The labels of `shop` are unknown, so it may be picked.
  expect(lost('env: prod')).toBe('Pod shop/a');
  expect(warnings([...known, from('env: test')], { labels: { env: 'prod' } })).toEqual([
    'NetworkPolicy db/deny: spec.ingress[0].from[0].namespaceSelector would no longer select Namespace lab',
  ]);
});

test('gaining objects is a warning only where a cluster guards the selector', () => {
  const pod = object('v1', 'Pod', 'name: a');
  const budget = object('policy/v1', 'PodDisruptionBudget', 'name: b', '{selector: {matchLabels: {app: web}}}');
  expect(warnings([pod, networkPolicy, budget], { labels: { app: 'web' } })).toEqual([
    'PodDisruptionBudget b: would also select Pod a',
  ]);
});

test.each([
  ['security.istio.io/v1', 'AuthorizationPolicy', `{selector: ${front}}`],
  ['security.istio.io/v1', 'PeerAuthentication', `{selector: ${front}}`],
  ['networking.istio.io/v1', 'DestinationRule', `{workloadSelector: ${front}}`],
  ['networking.istio.io/v1', 'Sidecar', '{workloadSelector: {labels: {tier: front}}}'],
  ['cilium.io/v2', 'CiliumNetworkPolicy', `{endpointSelector: ${front}}`],
  ['cilium.io/v2', 'CiliumNetworkPolicy', `{}\nspecs: [{egressDeny: [{toEndpoints: [${front}]}]}]`],
])('a mesh or a network plugin that loses its pods is a warning: %s %s %s', (apiVersion, kind, spec) => {
  expect(warnings([web, object(apiVersion, kind, 'name: p', spec)])).toEqual([
    expect.stringMatching(`^${kind} p: .*would no longer select Deployment web$`),
  ]);
});

test.each([
  ['CiliumNetworkPolicy', '', 'Pod shop/a'],
  ['CiliumNetworkPolicy', 'k8s:io.kubernetes.pod.namespace: lab', 'Pod lab/a'],
  ['CiliumNetworkPolicy', 'io.cilium.k8s.policy.serviceaccount: a', 'Pod shop/a'],
  ['CiliumClusterwideNetworkPolicy', '', 'Pod shop/a, Pod lab/a'],
])("Cilium's keys say where a selector looks: %s %s", (kind, more, lost) => {
  const pod = (namespace: string) => object('v1', 'Pod', `name: a, namespace: ${namespace}, labels: {tier: front}`);
  const spec = `{ingress: [{fromEndpoints: [{matchLabels: {k8s:tier: front, ${more}}}]}]}`;
  const metadata = kind === 'CiliumNetworkPolicy' ? 'name: p, namespace: shop' : 'name: p';
  const said = warnings([pod('shop'), pod('lab'), object('cilium.io/v2', kind, metadata, spec)]);
  expect(said.join().replace(/.* select /, '')).toBe(lost);
});

test('an object with no namespace meets one that has a namespace only once it is placed', () => {
  const pod = object('v1', 'Pod', 'name: a, namespace: shop, labels: {tier: front}');
  const budget = object('policy/v1', 'PodDisruptionBudget', 'name: b', `{selector: ${front}}`);
  expect(warnings([pod, budget])).toEqual([]);
  expect(warnings([pod, budget], { namespace: 'shop' })).toEqual([
    'PodDisruptionBudget shop/b: would no longer select Pod shop/a',
  ]);
});
