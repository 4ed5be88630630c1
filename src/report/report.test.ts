import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { Bench } from '../engine/testing/bench.ts';
import { namespace, object, treePolicy } from '../engine/testing/objects.ts';
import { forecastOf } from '../oneshot/testing/snapshot.ts';
import { diffBlocks } from './changes/diff.ts';
import { pendingBlock } from './changes/waiting.ts';
import { csvCell } from './csv.ts';
import { documentText } from './data.ts';
import { percent } from './percent.ts';
import { paragraphs } from './table.ts';
import { Terminal } from './terminal.ts';
import { treeText } from './tree/text.ts';
import { linkProbe, treeBelow } from './tree/tree.ts';
import { shownValue } from './words.ts';

function terminal(isTTY: boolean, env = {}) {
  const written: string[] = [];
  const stream = { isTTY, columns: 80, write: (text: string) => written.push(text) };
  return { written, terminal: new Terminal({ stdout: stream, stderr: stream, env }) };
}
const plain = { colours: terminal(false).terminal.colours, all: false };
const ref = (kind: string, name: string, space = '') => ({ cluster: 'local', group: '', kind, namespace: space, name });

test('a long value is cut in the middle, and no character is split', () => {
  expect(shownValue('customer-platform-engineering-fraud', 32)).toBe('customer-platfo…ngineering-fraud');
  expect(shownValue('😀'.repeat(9), 5)).toBe('"😀😀…😀😀"');
  expect(shownValue('abcde', 5)).toBe('abcde');
});

test('a share and the rest add up to 100%, and only all or none is 100% or 0%', () => {
  expect([percent(10, 13), percent(3, 13), percent(10, 13, 1), percent(3, 13, 1)]).toEqual([
    '77%',
    '23%',
    '76.9%',
    '23.1%',
  ]);
  expect([percent(1, 8), percent(7, 8)]).toEqual(['12%', '88%']);
  expect([0, 1, 9999, 10000].map((part) => percent(part, 10000))).toEqual(['0%', '1%', '99%', '100%']);
});

describe('the diff', () => {
  const change = (source: number, index: number) => ({
    object: ref(index % 4 ? 'Pod' : 'NetworkPolicy', `o${index}`, 'n'),
    action: 'add',
    field: 'labels',
    key: 'team',
    to: `t${source}`,
    policy: 'cost',
    source: ref('Namespace', `s${source}`),
  });

  test('like changes fold into a line, unless all are asked for', () => {
    const changes = Array.from({ length: 4000 }, (_, index) => change(0, index));
    expect(paragraphs(diffBlocks(changes, plain))).toBe(
      'From Namespace s0 (policy cost)\n  + team: t0  3,000 Pods, 1,000 NetworkPolicies\n',
    );
    expect(diffBlocks(changes, { ...plain, all: true })[0]).toHaveLength(4002);
    const inMember = { ...changes[0], object: { ...changes[0].object, cluster: 'east' } };
    expect(diffBlocks([inMember], plain)[0][0]).toBe('From Namespace s0 (policy cost), in the member east');
  });

  test('tags are shown one by one, whatever else their annotation holds', () => {
    const tags = [
      { name: 'team', from: 'a', to: 'b' },
      { name: 'old', from: 'x' },
    ];
    const changes = [1, 2, 3].map((index) => ({
      ...change(0, index),
      action: 'update',
      field: 'annotations',
      key: 'tags',
      from: `id=${index},team=a,old=x`,
      to: `id=${index},team=b`,
      tags,
    }));
    expect(diffBlocks(changes, plain)[0].slice(1)).toEqual([
      '  ~ annotation tags, tag team: a → b  3 Pods',
      '  - annotation tags, tag old: x       3 Pods',
    ]);
    const waiting = [2, 3].map((objects) => ({ key: 'annotation tags', objects }));
    expect(pendingBlock('Waiting', { changes: waiting }, plain)).toEqual(['Waiting', '  5 objects  annotation tags']);
  });

  test('a thousand sources fit a screen', () => {
    const blocks = diffBlocks(
      Array.from({ length: 1000 }, (_, index) => change(index, 1)),
      plain,
    );
    expect(blocks).toHaveLength(7);
    expect(blocks.at(-1)).toEqual([
      'From 994 more sources (policy cost); --all lists them',
      '  + team: (994 values)  994 Pods',
    ]);
  });
});

describe('the tree', () => {
  async function drawn(bench: Bench, root: string) {
    const { type } = bench.node(root).object;
    bench.configure([...bench.policies, linkProbe(type, { policies: [], links: [] }, undefined)]);
    return treeText(treeBelow(await forecastOf(bench), bench.node(root), []), plain);
  }
  const bench = () => new Bench().configure([treePolicy('p', [{ inherit: { labels: ['team'] } }])]);

  test('a cycle is drawn once, and like leaves fold', async () => {
    const secrets = Array.from({ length: 9 }, (_, index) => object(`Secret/b/s${index}`));
    expect(
      await drawn(bench().add(namespace('a', {}, 'b'), namespace('b', {}, 'a'), secrets), 'Namespace/a'),
    ).toBe(`OBJECT                      LINK
Namespace a
└─ Namespace b              namespace-tree
   ├─ Secret s0             namespace
   ├─ Secret s1             namespace
   ├─ Secret s2             namespace
   ├─ Secret s3             namespace
   ├─ Secret s4             namespace
   └─ … and 4 more Secrets  namespace

11 objects; --all lists them.
`);
  });

  test('objects that own each other still appear', async () => {
    const world = bench().add(
      namespace('a'),
      object('Secret/a/x'),
      object('Secret/a/y', {}, { owners: ['Secret/a/x'] }),
    );
    const ownerReferences = [{ apiVersion: 'v1', kind: 'Secret', name: 'y', uid: world.node('Secret/a/y').object.uid }];
    expect(await drawn(world.patch('Secret/a/x', { metadata: { ownerReferences } }), 'Namespace/a')).toMatch(
      /└─ Secret x +namespace\n +└─ Secret y +owner\n\n3 objects/,
    );
  });
});

test.each([
  ['plain', 'plain'],
  ['=1+1', "'=1+1"],
  [' @SUM(A1)', "' @SUM(A1)"],
  ['-2', "'-2"],
  ['\t=1', '\\t=1'],
  ['a,"b"', '"a,""b"""'],
  ['a;=1', `"a;'=1"`],
])('the CSV cell for %j is %j', (value, cell) => {
  expect(csvCell(value)).toBe(cell);
});

test.each(['json', 'yaml'])('%s keeps every value a string, and holds no control character', (format) => {
  const values = ['yes', '007', '', 'a\nb', '\u001b[2J\u009b\u202e', 'a: b #c'];
  const text = documentText(format, 'Plan', { values }, []);
  expect(parse(text, { version: '1.1' })).toEqual({
    apiVersion: 'heirloom.dev/v1alpha1',
    kind: 'Plan',
    values,
    unseen: [],
  });
  expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

test('colour and the progress bar are for terminals', () => {
  const coloured = (isTTY: boolean, env = {}) => terminal(isTTY, env).terminal.colours.isColorSupported;
  expect([coloured(true), coloured(false), coloured(true, { NO_COLOR: '1' })]).toEqual([true, false, false]);
  for (const isTTY of [true, false]) {
    const { written, terminal: shown } = terminal(isTTY);
    for (let done = 0; done <= 5000; done++) shown.bar('Syncing', done, 5000);
    shown.print('done\n');
    expect(written.slice(-2)).toEqual(isTTY ? ['\r\u001b[K', 'done\n'] : ['done\n']);
    expect(written.length).toBeLessThan(130);
  }
});
