import { expect, test } from 'vitest';
import { Bench } from '../../engine/testing/bench.ts';
import { namespace, object, treePolicy } from '../../engine/testing/objects.ts';
import { leftCopies } from './copies.ts';

test("a label that Helm has copied to a later release record is found, and Helm's own labels are not", () => {
  const record = object('Secret/shop/release', { owner: 'helm', name: 'web', team: 'a' });
  const bench = new Bench()
    .configure([treePolicy('p', [{ inherit: { labels: ['team', 'owner'] } }])])
    .add(namespace('shop', { team: 'a' }), record);
  expect(leftCopies(bench.engine, bench.node(record.ref), [])).toMatchObject([{ finding: 'LeftCopy', key: 'team' }]);
});
