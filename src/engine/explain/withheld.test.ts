import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { namespace, object, treePolicy } from '../testing/objects.ts';

const pod = 'Pod/shop/a';
const filler = 'x'.repeat(256 * 1024 - 20);

test.each([
  [
    'SelectorGuard',
    'Service shop/s',
    [object(pod), object('Service/shop/s', {}, { spec: { selector: { team: 'a' } } })],
  ],
  ['TooLarge', '256 KiB', [object(pod, {}, { annotations: { filler } })]],
])('a key that %s withholds is explained with its source, the cause and a remedy', (reason, cause, objects) => {
  const bench = new Bench()
    .add(namespace('shop', { team: 'a' }), objects)
    .configure([treePolicy('p', [{ inherit: { labels: ['team'] } }])]);
  expect(bench.engine.explain(bench.node(pod), {}).keys).toMatchObject([
    {
      key: 'team',
      present: undefined,
      change: { action: 'add', withheld: true },
      from: { policy: 'p', source: { name: 'shop' } },
      problems: [{ reason, message: expect.stringContaining(cause), remedy: expect.stringMatching(/\w/) }],
    },
  ]);
});
