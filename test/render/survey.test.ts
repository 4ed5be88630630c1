// What survey takes for one key or value, and what its suggestions do. The manifests stand for a cluster.
import { expect, test } from 'vitest';
import { configMap, namespace } from '../support/objects.ts';
import { workspace } from './workspace.ts';

const cluster = (...objects) => workspace({ 'all.yaml': objects.map((each) => JSON.stringify(each)).join('\n---\n') });
const labelled = (...sets) => cluster(...sets.map((labels, index) => namespace(`n${index}`, labels)));
const keysOf = async (place) => JSON.parse((await place.sh('heirloom survey --from all.yaml -o json')).stdout).keys;

/** What the suggested policy would change, as "namespace=value". */
async function suggested(place, key, flags = '') {
  const suggest = `heirloom survey --from all.yaml --suggest ${key} ${flags} > p.yaml`;
  const { stdout } = await place.sh(`${suggest}; heirloom plan --from all.yaml --policy p.yaml -o json`);
  const { changes, problems } = JSON.parse(stdout);
  expect(problems).toEqual([]);
  return changes.map(({ object, to }) => `${object.name}=${to}`).sort();
}

test('case, separators and a company prefix make one key; anything else is at most doubtful', async () => {
  const same = ['cost-center', 'CostCenter', 'cost_center', 'acme.io/cost.center'];
  const doubtful = ['cost-centre', 'cots-center', 'billing'];
  const [first] = await keysOf(labelled(...[...same, ...doubtful, 'center-x', 'tier'].map((key) => ({ [key]: 'a' }))));
  expect(first.spellings.map(({ key }) => key).sort()).toEqual(same.sort());
  expect(first.doubtfulKeys.sort()).toEqual(doubtful.sort());
});

test("a tool's keys are folded, and are no spelling of the company's", async () => {
  const labels = { name: 'a', 'app.kubernetes.io/name': 'a', 'helm.sh/chart': 'a', 'istio.io/rev': 'a' };
  const keys = await keysOf(labelled(labels));
  expect(keys.map(({ spellings }) => spellings.map(({ key }) => key))).toEqual([['app.kubernetes.io/name'], ['name']]);
});

test('values that differ in their numbers are never alike', async () => {
  const values = ['cc-210', 'cc-211', 'CC_210', '1.10', '11.0', 'prod', 'production'];
  expect(await keysOf(labelled(...values.map((code) => ({ code }))))).toMatchObject([
    { sameValues: [['CC_210', 'cc-210']], doubtfulValues: [['prod', 'production']] },
  ]);
});

test.each([
  ['a clean key needs no cleaning', [{ team: 'A' }, { team: 'b' }], []],
  ['upper case stays where it is the only spelling', [{ team: 'CC-1' }, { Team: 'CC-2' }], ['n1=CC-2']],
  ['and beside a value that is corrected', [{ team: 'SRE' }, { team: 'Web' }, { team: 'web' }], ['n1=web']],
  ['separators follow the commonest', [{ team: 'a_b' }, { team: 'a_b' }, { team: 'A-B' }], ['n2=a_b']],
  [
    'a rare spelling does not win by its lower case',
    [{ team: 'CC-1' }, { team: 'CC-1' }, { team: 'cc.1' }],
    ['n2=CC-1'],
  ],
  ['the key that was asked for wins on one object', [{ team: 'a', Team: 'b' }], []],
  ['doubtful keys and values are not merged', [{ owner: 'x' }, { team: 'payments' }, { team: 'paymnets' }], []],
  ['words that YAML 1.1 reads as booleans stay text', [{ Team: 'yes' }, { Team: 'on' }], ['n0=yes', 'n1=on']],
])('%s', async (_, sets, changes) => {
  expect(await suggested(labelled(...sets), 'team')).toEqual(changes);
});

test.each([
  ['-n n0', ['n0=a']],
  ["--exempt-namespace 'n0*'", ['n1=b']],
])('a suggestion from %s keeps to that', async (flags, changes) => {
  expect(await suggested(labelled({ Team: 'a' }, { Team: 'b' }), 'team', flags)).toEqual(changes);
});

test('spellings that disagree on one object are pointed out', async () => {
  const place = labelled({ team: 'payments', Team: 'search' }, { team: 'web', Team: 'Web' });
  expect((await keysOf(place))[0].disagreeing).toMatchObject([{ name: 'n0' }]);
  const { stdout } = await place.sh('heirloom survey --from all.yaml; heirloom survey --from all.yaml --suggest team');
  expect(stdout).toMatch(/they disagree on +Namespace n0\n.*# The spellings disagree on Namespace n0\./s);
});

test('a suggestion is valid however many values need correcting', async () => {
  const sets = Array.from({ length: 100 }, (_, index) => [{ team: `a-b${index}` }, { team: `a_b${index}` }]).flat();
  expect((await suggested(labelled(...sets), 'team')).length).toBeGreaterThan(10);
});

test('a key that only annotations have is handed down as one, and its text is kept', async () => {
  const annotated = namespace('a');
  annotated.metadata.annotations = { Contact: "Pat O'Neil\n# x" };
  expect(await suggested(cluster(annotated, configMap('a/b')), 'contact')).toEqual(
    ['a', 'b'].map((name) => `${name}=Pat O'Neil\n# x`),
  );
});

test('CSV has a row for each key and kind', async () => {
  const place = cluster(namespace('a', { Team: 'x' }), configMap('a/b', { team: 'x' }), configMap('a/c'));
  expect((await place.sh('heirloom survey --from all.yaml -o csv')).stdout.split('\n')).toEqual([
    'field,key,sameAs,group,kind,objectsWithKey,objects',
    'labels,Team,team,,ConfigMap,0,2',
    'labels,Team,team,,Namespace,1,1',
    'labels,team,team,,ConfigMap,1,2',
    'labels,team,team,,Namespace,0,1',
    '',
  ]);
});

test.each([
  ['taem', 0, 'no object has the key "taem"; did you mean "team"?'],
  ['pod-template-hash', 2, 'no rule may write pod-template-hash'],
])('--suggest %s says what is wrong', async (key, status, message) => {
  const result = await labelled({ team: 'a' }).sh(`heirloom survey --from all.yaml --suggest ${key}`);
  expect(result).toMatchObject({ status, stderr: expect.stringContaining(message) });
});
