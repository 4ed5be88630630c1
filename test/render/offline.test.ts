// The commands that need no cluster: test, schema, --from, and requirements in render.
import { readdirSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseAllDocuments } from 'yaml';
import * as z from 'zod';
import { heirloom } from '../support/heirloom.ts';
import { configMap, deployment, namespace } from '../support/objects.ts';
import { workspace } from './workspace.ts';

const example = (name) => readFileSync(`examples/${name}`, 'utf8');
const stream = (...objects) => objects.map((object) => JSON.stringify(object)).join('\n---\n');
const cleanTeam = (test = (text) => text, policy = (text) => text) =>
  workspace({
    'clean-team.yaml': policy(example('recipes/clean-team.yaml')),
    'a.test.yaml': test(example('recipes/clean-team.test.yaml')),
  });

test('every recipe that holds a policy has a test, and it passes', async () => {
  const files = readdirSync('examples/recipes');
  const untested = files.filter((file) => /^[^.]*\.yaml$/.test(file) && !files.includes(file.replace('.', '.test.')));
  expect(untested.filter((file) => /^apiVersion: heirloom/m.test(example(`recipes/${file}`)))).toEqual([]);
  expect(await heirloom(['test', 'examples'])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/cluster-labels.*karmada-chain.* tests, none failed/s),
  });
});

test('a failure gives the line, the difference and the explanation', async () => {
  const { status, stdout } = await cleanTeam((text) => text.replace(/payments}}\n$/, 'other}}\n')).sh(
    'heirloom test .',
  );
  expect(status).toBe(1);
  expect(stdout).toMatch(
    /a\.test\.yaml:8: Pod one\/web: label team: expected other, but it has payments.*Namespace one/s,
  );
});

test('a mistyped key in the policy fails the test, with a warning', async () => {
  const result = await cleanTeam(undefined, (text) => text.replace('[team]', '[taem]')).sh('heirloom test a.test.yaml');
  expect(result).toMatchObject({ status: 1, stderr: expect.stringContaining('no source has the label taem') });
});

test.each([
  ['Pod one/web:', 'Pod one/wbe:', /a\.test\.yaml:8: .*did you mean.*Pod one\/web/],
  ['expect:', 'expects:', /expects: unknown field; did you mean expect/],
  ['[clean-team.yaml]', '[gone.yaml]', /gone\.yaml/],
])('a test with %s as %s is an error', async (right, wrong, message) => {
  const result = await cleanTeam((text) => text.replace(right, wrong)).sh('heirloom test a.test.yaml');
  expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(message) });
});

test('the schema takes the examples, and refuses an unknown field', async () => {
  const schema = z.fromJSONSchema(JSON.parse((await heirloom(['schema'])).stdout));
  const [policy, link, test] = ['require', 'recipes/own-operator', 'recipes/cost.test'].map((name) =>
    parseAllDocuments(example(`${name}.yaml`))[0].toJS(),
  );
  expect([policy, link, test].map((each) => schema.safeParse(each).success)).toEqual([true, true, true]);
  expect(schema.safeParse({ ...policy, spec: { ...policy.spec, safty: {} } }).success).toBe(false);
});

test('plan, explain, tree and audit read files in place of a cluster', async () => {
  const objects = stream(namespace('a', { env: 'dev' }), namespace('b'), deployment('a/web'), deployment('b/web'));
  const { sh } = workspace({ 'all/objects.yaml': objects, 'all/policy.yaml': example('require.yaml') });
  const outputs = await Promise.all(
    ['plan', 'explain deploy/web -n a', 'tree namespace/a', 'audit'].map((command) =>
      sh(`heirloom ${command} --from all`),
    ),
  );
  expect(outputs).toMatchObject([
    { status: 1, stdout: expect.stringContaining('+ env: dev') },
    { status: 0, stdout: expect.stringContaining('Namespace a') },
    { status: 0, stdout: expect.stringContaining('Deployment web') },
    { status: 1, stdout: expect.stringContaining('Deployment b/web') },
  ]);
});

test('render --check fails on a requirement even if nothing would change', async () => {
  const check = (labels) =>
    workspace({ 'a.yaml': stream(namespace('a'), deployment('a/web', labels)), 'p.yaml': example('require.yaml') }).sh(
      'heirloom render a.yaml --policy p.yaml --check',
    );
  expect(await check({ env: 'test' })).toMatchObject({
    status: 1,
    stdout: '',
    stderr: expect.stringMatching(/dev.*prod/),
  });
  expect(await check({ env: 'dev' })).toMatchObject({ status: 0, stderr: '' });
});

test('render warns of a template in a value that a rule sets', async () => {
  const policy = example('team.yaml').replace(/inherit:\n.*/, 'set: {annotations: {note: "{{ team }}"}}');
  const { stderr } = await workspace({ 'a.yaml': stream(namespace('a')), 'p.yaml': policy }).sh(
    'heirloom render a.yaml --policy p.yaml',
  );
  expect(stderr).toMatch(/p\.yaml:\d+: .*derive/);
});

test.each([
  ['cloud-tags', (text) => text.replace('tags, format: JSON,', 'tags,'), 'is read as JSON: add "format: JSON"'],
  [
    'cost-center',
    (text) => text.replace(/configMap: .*/, 'csv: "Cost Center,Team,Owner\\n4711,payments,p@example.com"'),
    'first column, cost_center, but team may be meant: set keyColumn; what came from it is held',
  ],
])('a slip in the recipe %s brings a warning', async (name, slip, warning) => {
  const place = workspace({ 'p.yaml': slip(example(`recipes/${name}.yaml`)), 'all.yaml': stream(namespace('a')) });
  expect((await place.sh('heirloom plan --from all.yaml --policy p.yaml')).stderr).toContain(warning);
});

test('--from warns of a mistyped built-in kind', async () => {
  const place = workspace({ 'all.yaml': stream({ ...namespace('a'), kind: 'NAMESPACE' }) });
  expect((await place.sh('heirloom survey --from all.yaml')).stderr).toMatch(/all\.yaml:1: .*did you mean "Namespace"/);
});

test('render --check does not pass requirements that it could not check for want of a Namespace', async () => {
  const { sh } = workspace({ 'a.yaml': stream(deployment('a/web')), 'p.yaml': example('require.yaml') });
  expect(await sh('heirloom render --check --policy p.yaml a.yaml')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/reaches nothing.*--with/),
  });
});

test('each finding in a list has its own remedy', async () => {
  const objects = stream(namespace('a'), namespace('b'), deployment('a/web'), deployment('b/web'));
  const { sh } = workspace({ 'all/a.yaml': objects, 'all/p.yaml': example('require.yaml') });
  for (const command of ['plan', 'audit'])
    expect((await sh(`heirloom ${command} --from all`)).stdout).toMatch(
      /a\/web.*\n.*Namespace a.*\n.*b\/web.*\n.*Namespace b/,
    );
});

describe('links', () => {
  const resource = (kind, spec) => ({ apiVersion: 'heirloom.dev/v1alpha1', kind, metadata: { name: 'mine' }, spec });
  const following = (link) =>
    resource('ClusterMetadataPolicy', {
      from: [{ kind: 'Deployment' }],
      through: [link],
      rules: [{ inherit: { labels: ['team'] } }],
    });
  const user = (team) => {
    const object = deployment(`a/${team}`, { team });
    object.spec.template.spec.volumes = [{ name: 'settings', configMap: { name: 'settings' } }];
    return object;
  };
  const objects = stream(namespace('a'), configMap('a/settings'), user('blue'), user('green'));

  test('tree follows an everyday link only if a policy or a flag names it', async () => {
    const { sh } = workspace({ 'a.yaml': objects, 'p.yaml': stream(following('uses')) });
    const shows = async (flags) =>
      (await sh(`heirloom tree deploy/blue -n a --from a.yaml ${flags}`)).stdout.includes('settings');
    expect(await Promise.all(['', '--through uses', '--policy p.yaml'].map(shows))).toEqual([false, true, true]);
  });

  test('explain says why a shared object has no value', async () => {
    const { sh } = workspace({ 'a.yaml': objects, 'p.yaml': stream(following('uses')) });
    const { stdout } = await sh('heirloom explain cm/settings -n a --key team --from a.yaml --policy p.yaml -o json');
    expect(JSON.parse(stdout).keys).toMatchObject([
      { notOffered: [{ message: expect.stringMatching(/a\/blue and .*a\/green share/) }] },
    ]);
  });

  test.each(['plan --from', 'render'])('%s warns of a join on a map', async (command) => {
    const match = [{ parent: 'spec.template.metadata.labels', child: 'spec.selector' }];
    const link = resource('MetadataLink', {
      joins: [{ parent: { kind: 'Deployment' }, child: { kind: 'Service' }, match }],
    });
    const { sh } = workspace({ 'a.yaml': objects, 'p.yaml': stream(link, following('mine')) });
    expect((await sh(`heirloom ${command} a.yaml --policy p.yaml`)).stderr).toContain('a map equals nothing');
  });
});
