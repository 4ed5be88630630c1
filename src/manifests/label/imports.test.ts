import { expect, test } from 'vitest';
import { renderText } from '../../library/render.ts';
import {
  configMap,
  deployment,
  networkPolicy,
  objectsIn,
  rollout,
  service,
  statefulSet,
  stream,
} from '../testing/samples.ts';

// Where the result is kustomize's or Flux's own, test/render compares it with theirs. These are the departures.
const render = (text, policy, options = {}) => renderText(text, { policies: [policy], ...options });

test('commonLabels leaves the selectors of other pods, and says so', () => {
  const { text, warnings } = render(stream(deployment, networkPolicy, service('')), 'commonLabels: {team: shop}');
  const [workload, policy] = objectsIn(text);
  expect(workload.spec.selector.matchLabels).toEqual({ app: 'web', team: 'shop' });
  expect(workload.spec.template.spec).toEqual(objectsIn(deployment)[0].spec.template.spec);
  expect(policy.spec).toEqual({
    ...objectsIn(networkPolicy)[0].spec,
    podSelector: { matchLabels: { app: 'web', team: 'shop' } },
  });
  expect(warnings.filter((warning) => warning.includes('kustomize would write'))).toEqual([
    expect.stringMatching(/Deployment web: .*podAffinity.* not in the input/),
    expect.stringMatching(/NetworkPolicy web: .*spec.ingress\[0\].from\[0\].* not in the input/),
    expect.stringMatching(/Service web: .*has no selector/),
  ]);
});

test('includeTemplates leaves claim templates until includeVolumeClaimTemplates asks', () => {
  const policy = (more) => `labels: [{pairs: {team: shop}, includeTemplates: true${more}}]`;
  const claim = ({ text }) => objectsIn(text)[0].spec.volumeClaimTemplates[0].metadata.labels;
  expect(claim(render(statefulSet(), policy('')))).toBeUndefined();
  expect(render(statefulSet(), policy('')).warnings).toEqual([expect.stringContaining('includeVolumeClaimTemplates')]);
  expect(claim(render(statefulSet(), policy(', includeVolumeClaimTemplates: true')))).toEqual({ team: 'shop' });
});

test('a field spec creates no template', () => {
  const policy =
    'labels: [{pairs: {team: shop}, fields: [{kind: Rollout, path: spec/template/metadata/labels, create: true}]}]';
  const { text, warnings } = render(rollout('workloadRef: {name: web}'), policy);
  expect(objectsIn(text)[0].spec.template).toBeUndefined();
  expect(warnings).toEqual([expect.stringContaining('there is no spec.template')]);
});

test('includeTemplates cannot part a template from its selector', () => {
  expect(() => render(deployment, 'labels: [{pairs: {app: shop}, includeTemplates: true}]')).toThrow(
    'the selector uses app',
  );
});

test("flags outrank imports, and carry Flux's commonMetadata into templates", () => {
  const policy =
    'apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nspec: {commonMetadata: {labels: {team: shop, tier: a}}}';
  const [workload] = objectsIn(render(deployment, policy, { labels: { tier: 'b' }, includeTemplates: true }).text);
  expect(workload.spec.template.metadata.labels).toEqual({ app: 'web', team: 'shop', tier: 'b' });
});

test.each([
  ['v2', '', true],
  ['v2', ', postRenderStrategy: separate', true],
  ['v2', ', postRenderStrategy: nohooks', false],
  ['v2beta2', '', false],
])("a HelmRelease's commonMetadata reaches hooks as its post-renderers do: %s%s", (version, more, reaches) => {
  const policy = `apiVersion: helm.toolkit.fluxcd.io/${version}\nkind: HelmRelease\nspec: {commonMetadata: {labels: {a: b}}${more}}`;
  const { text } = render(stream(configMap(), configMap('  annotations: {helm.sh/hook: test}\n')), policy);
  expect(objectsIn(text).map(({ metadata }) => metadata.labels?.a)).toEqual(['b', reaches ? 'b' : undefined]);
});

test('a variable, and a file that cannot be read, are warnings', () => {
  expect(render(configMap(), 'commonAnnotations: {owner: $(NAME)}\ntransformers: [more.yaml]').warnings).toEqual([
    expect.stringContaining('vars are not followed, so owner gets the text $(NAME)'),
    expect.stringMatching(/^policies\[0\]:2: transformers: more.yaml is not followed/),
  ]);
});

test('a policy that sets nothing is a warning', () => {
  expect(render(configMap(), 'resources: [a.yaml]').warnings).toEqual([expect.stringContaining('sets nothing')]);
});

const heirloom = (spec: string) =>
  `apiVersion: heirloom.dev/v1alpha1\nkind: ClusterMetadataPolicy\nmetadata: {name: a}\nspec:\n  from: [{kind: "*"}]\n${spec}`;
const valid = heirloom('  rules: [{set: {labels: {a: b}}}]\n');

test.each([
  [
    'labels:\n- pairs: {a: b}\n  includeSelector: true',
    ':3: labels[0].includeSelector: unknown field; did you mean includeSelectors?',
  ],
  [
    'commonLabels:\n  version: 2',
    ':2: commonLabels.version: expected string, received number; put the value in quotes',
  ],
  ['commonLabels:\n  a: b\n  team: a b', ':3: commonLabels.team: a label value is'],
  ['labels: []\ncommonLabel: {a: b}', ':2: commonLabel: unknown field; did you mean commonLabels?'],
  ['kind: LabelTransformer\nlabels: {a: b}', ':1: fieldSpecs: is required'],
  [
    heirloom('  rules:\n    - set: {labels: {a: b}}\n      onConflit: Keep\n'),
    ':8: spec.rules[0].onConflit: unknown field; did you mean onConflict?',
  ],
  [
    heirloom('  rules:\n    - set:\n        labels: {a: no}\n'),
    ':8: spec.rules[0].set.labels.a: expected string, received boolean; put',
  ],
  [valid.replace('name: a', 'name: '), ':3: metadata.name: has no value; give it one'],
  [stream(valid, valid), ':8: ClusterMetadataPolicy a is already given at policies[0]:1'],
  [configMap(), ':1: ConfigMap is not a policy'],
  ['# nothing', ': the file is empty'],
])('a bad policy is refused: %#', (policy, message) => {
  expect(() => render(configMap(), policy)).toThrow(`policies[0]${message}`);
});
