import { expect, test } from 'vitest';
import { renderText } from '../../library/render.ts';
import { configMap, cronJob, deployment, job, objectsIn, service, statefulSet, stream } from '../testing/samples.ts';

const policy = (spec: string) =>
  `apiVersion: heirloom.dev/v1alpha1\nkind: ClusterMetadataPolicy\nmetadata: {name: cost}\nspec:\n${spec}\n`;
const inherit = (more = '') =>
  policy(
    `  from: [{kind: Namespace}]\n  through: [namespace-tree, namespace]\n  rules: [{inherit: {labels: [team]}${more}}]`,
  );
const namespace = (name: string, labels: string) =>
  `apiVersion: v1\nkind: Namespace\nmetadata: {name: ${name}, labels: {${labels}}}\n`;
const inShop = (text: string) => text.replace('metadata:\n', 'metadata:\n  namespace: shop\n');
const parents = stream(namespace('org', 'team: payments'), namespace('shop', 'heirloom.dev/parent: org'));
const team = { team: 'payments' };

/** Renders twice: the second run must change nothing. */
function render(text: string, options) {
  const result = renderText(text, { with: [parents], ...options });
  expect(renderText(result.text, { with: [parents], ...options }).text).toBe(result.text);
  return { ...result, objects: objectsIn(result.text) };
}

test('a value is inherited through parents that are not printed', () => {
  expect(render(inShop(configMap()), { policies: [inherit()] })).toMatchObject({
    text: inShop(configMap('  labels:\n    team: payments\n')),
    warnings: [],
  });
});

test('an own value stays with a warning, or is overwritten, as the rule says', () => {
  const own = inShop(configMap('  labels: {team: bar}\n'));
  expect(render(own, { policies: [inherit()] })).toMatchObject({
    changed: false,
    warnings: [expect.stringMatching(/^input:3: ConfigMap shop\/settings: label team/)],
  });
  expect(render(own, { policies: [inherit(', onConflict: Overwrite')] }).text).toBe(own.replace('bar', 'payments'));
});

test('flags outrank policies, reserved keys included', () => {
  const labels = { team: 'flag', 'pod-template-hash': 'abc' };
  for (const rule of ['', ', onConflict: Exclusive']) {
    const { objects, warnings } = render(inShop(configMap()), { policies: [inherit(rule)], labels });
    expect([objects[0].metadata.labels, warnings]).toEqual([labels, []]);
  }
  expect(render(inShop(configMap()), { policies: [inherit()], removeLabels: ['team'] }).changed).toBe(false);
});

test('inherited values go where the flags ask, even if the top level has them already', () => {
  const top = render(stream(...[statefulSet(), service('{app: db}'), job].map(inShop)), { policies: [inherit()] });
  expect(top.objects[0].spec).toEqual(objectsIn(statefulSet())[0].spec);
  const [set, front, batch] = render(top.text, {
    policies: [inherit()],
    includeSelectors: true,
    includeClaimTemplates: true,
  }).objects;
  expect([set.spec.selector.matchLabels, set.spec.template.metadata.labels, front.spec.selector]).toEqual(
    Array(3).fill({ app: 'db', ...team }),
  );
  expect([set.spec.volumeClaimTemplates[0].metadata.labels, batch.spec.template.metadata.labels]).toEqual([team, team]);
});

test("a rule's podTemplates is followed, and cannot break a selector", () => {
  const [workload] = render(inShop(cronJob), { policies: [inherit(', podTemplates: true')] }).objects;
  expect(workload.spec.jobTemplate.spec.template.metadata.labels).toEqual(team);
  const overwrite = policy(
    '  from: [{kind: "*"}]\n  rules: [{set: {labels: {app: x}}, onConflict: Overwrite, podTemplates: true}]',
  );
  expect(() => render(deployment, { policies: [overwrite] })).toThrow('the selector uses app');
});

test('includeTemplates writes the keys that a workload hands to its pods, renamed or not', () => {
  const labelled = (text: string) => text.replace('metadata:\n', 'metadata:\n  labels: {release: 2.7.1, team: a}\n');
  const handing = (through: string, more = '') =>
    policy(`  from: [{kind: "*"}]\n  through: [${through}]
  rules: [{inherit: {labels: [release, team], rename: {release: version}}${more}}]`);
  const options = { policies: [handing('owner')], includeTemplates: true };
  const { objects, text, warnings } = render(stream(labelled(deployment), labelled(cronJob)), options);
  const handed = { version: '2.7.1', team: 'a' };
  expect(objects.map(({ spec }) => (spec.jobTemplate?.spec ?? spec).template.metadata.labels)).toEqual([
    { app: 'web', ...handed },
    handed,
  ]);
  expect([objects[0].metadata.labels, warnings]).toEqual([{ release: '2.7.1', team: 'a' }, []]);

  const next = text.replace('release: 2.7.1', 'release: 3.0.0');
  expect(render(next, options)).toMatchObject({ changed: false, warnings: [expect.stringContaining('label version')] });
  expect(render(next, { ...options, policies: [handing('owner', ', onConflict: Overwrite')] }).text).toBe(
    next.replace('version: 2.7.1', 'version: 3.0.0'),
  );
  expect(render(labelled(deployment), { ...options, includeTemplates: false }).changed).toBe(false);
  expect(render(labelled(deployment), { ...options, policies: [handing('namespace')] }).changed).toBe(false);
});

test('an object marked local-config is still a source', () => {
  const local = namespace('shop', 'team: payments').replace(
    '}}',
    '}, annotations: {config.kubernetes.io/local-config: "true"}}',
  );
  const { objects } = render(stream(local, inShop(configMap())), { policies: [inherit()], with: [] });
  expect(objects[1].metadata.labels).toEqual(team);
});

test('templatePaths extends the table', () => {
  const fleet = inShop(
    'apiVersion: example.com/v1\nkind: Fleet\nmetadata:\n  name: a\nspec: {ships: [{pod: {}}, {}]}\n',
  );
  const paths = '  templatePaths: [{group: "*.com", kind: Fleet, path: "spec.ships[*].pod.metadata"}]\n';
  for (const options of [
    { policies: [inherit() + paths], includeTemplates: true },
    { policies: [inherit(', podTemplates: true') + paths] },
  ]) {
    expect(render(fleet, options).objects[0].spec.ships).toEqual([{ pod: { metadata: { labels: team } } }, {}]);
  }
});

test('nothing is left alone, and no ledger is written', () => {
  const lease = 'apiVersion: coordination.k8s.io/v1\nkind: Lease\nmetadata: {name: a, namespace: kube-system}\n';
  const set = policy('  from: [{kind: "*"}]\n  rules: [{set: {labels: {team: payments}}}]');
  expect(render(lease, { policies: [set] }).text).toBe(lease.replace('}', ', labels: {team: payments}}'));
});

test('a policy that reaches nothing is a warning', () => {
  expect(render(configMap(), { policies: [inherit()] }).warnings).toEqual([
    expect.stringMatching(/^policies\[0\]:1: the policy cost reaches nothing/),
  ]);
});

test('a policy whose rules are for no object in the input is a warning', () => {
  const warnings = (kind: string) =>
    render(inShop(deployment), { policies: [inherit(`, to: [{kind: ${kind}}]`)], includeTemplates: true }).warnings;
  expect(warnings('Pod')).toEqual([expect.stringMatching(/cost gives nothing .* add the workloads' kinds/)]);
  expect(warnings('Service')).toEqual([expect.stringMatching(/cost gives nothing .* check "to"/)]);
  expect(warnings('Deployment')).toEqual([]);
});

test('objects that name no namespace inherit from the one given, which is not written', () => {
  const policies = [inherit()];
  expect(render(configMap(), { policies }).warnings).toEqual([expect.stringContaining('give theirs with -n')]);
  expect(render(configMap(), { policies, namespace: 'shop' })).toMatchObject({
    text: configMap('  labels:\n    team: payments\n'),
    warnings: [],
  });
  const tenant = inherit().replace('ClusterMetadataPolicy', 'MetadataPolicy').replace('namespace-tree, ', '');
  const options = { policies: [tenant], namespace: 'org' };
  expect(render(configMap(), options).objects[0].metadata.labels).toEqual(team);
});

test('the namespace given is not that of cluster-scoped objects, or of those that name another', () => {
  const text = stream(
    'apiVersion: rbac.authorization.k8s.io/v1\nkind: ClusterRole\nmetadata: {name: a}\n',
    'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: pools.example.com}\n' +
      'spec: {group: example.com, scope: Cluster, names: {kind: Pool}}\n',
    'apiVersion: example.com/v1\nkind: Pool\nmetadata: {name: a}\n',
    configMap('  namespace: other\n'),
  );
  expect(render(text, { policies: [inherit()], namespace: 'shop' }).text).toBe(text);
});

test('a policy that the engine cannot use is refused at its line', () => {
  expect(() => render(configMap(), { policies: [inherit().replace('namespace-tree', 'tree')] })).toThrow(
    /^policies\[0\]:6: spec.through\[0\]: .*tree/,
  );
});

test('a value that is not valid where it lands is refused', () => {
  const source = 'apiVersion: v1\nkind: Namespace\nmetadata: {name: shop, annotations: {team: Pay and Bill}}\n';
  const intoLabels = inherit().replace('labels: [team]', 'annotations: [team], into: Labels');
  expect(() => render(inShop(configMap()), { with: [source], policies: [intoLabels] })).toThrow(
    /^input:3: .*label team.*not valid/,
  );
});

test('malformed metadata is an error with a line, or passed over, and never a crash', () => {
  const odd = (metadata: string) => `apiVersion: v1\nkind: Secret\nmetadata: {namespace: shop, ${metadata}}\n`;
  expect(() => render(odd('name: a, labels: [a]'), { policies: [inherit()] })).toThrow(
    'input:3: Secret shop/a: metadata.labels is a list',
  );
  for (const metadata of [
    'name: 7',
    'generateName: a-',
    'name: a, ownerReferences: [null, 1], managedFields: 3, uid: 4',
    'name: a, annotations: {a: 1}',
  ]) {
    expect(render(odd(metadata), { policies: [inherit()] }).objects[0].metadata.labels).toEqual(team);
  }
});

test('identify hands down the ID that a source has, and warns if none has one', () => {
  const policies = [
    policy('  from: [{kind: Namespace}]\n  through: [namespace]\n  rules: [{identify: {prefix: example.com}}]'),
  ];
  expect(render(inShop(configMap()), { policies }).warnings).toEqual([
    expect.stringContaining('the label example.com/id'),
  ]);
  const id = '0b1f6c1e-6f0a-4c55-9d0e-3a7c2f4b8e11';
  const { objects, warnings } = render(inShop(configMap()), {
    policies,
    with: [namespace('shop', `example.com/id: ${id}`)],
  });
  expect([objects[0].metadata.labels, warnings]).toEqual([{ 'example.com/id': id }, []]);
});
