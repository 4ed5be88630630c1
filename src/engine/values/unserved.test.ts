import { expect, test } from 'vitest';
import { Bench } from '../testing/bench.ts';
import { link, object, policy, serving } from '../testing/objects.ts';

const join = {
  parent: { kind: 'Widget' },
  child: { kind: 'Secret' },
  match: [{ parent: 'metadata.name', child: 'metadata.labels.of' }],
};
const configured = (bench, { from = [{ kind: 'Widget' }], to = [{ kind: 'Secret' }], child = join.child } = {}) =>
  bench.configure(
    [policy('p', { from, through: ['of'], rules: [{ inherit: { labels: ['team'] }, to }] })],
    [link('of', { ...join, child })],
  );
const written = () =>
  configured(
    new Bench().add(object('Widget/shop/w', { team: 'blue' }), object('Secret/shop/s', { of: 'w' })),
  ).setVisibility(serving('Widget', 'Secret'));

test.each([{ from: [{ kind: 'Typo' }] }, { to: [{ kind: 'Typo' }] }, { child: { kind: 'Typo' } }])(
  'a kind that is not served holds the entries until it is, in %j',
  (edit) => {
    const bench = configured(written(), edit);
    expect(bench.labels('Secret/shop/s').team).toBe('blue');
    expect(bench.setVisibility(serving('Widget', 'Secret', 'Typo')).labels('Secret/shop/s').team).toBeUndefined();
  },
);

test('beside such a kind, a key removed at the source is still withdrawn', () => {
  const bench = configured(written(), {
    from: [{ kind: 'Widget' }, { kind: 'Typo' }],
    to: [{ kind: 'Secret' }, { kind: 'Typo' }],
  });
  expect(bench.label('Widget/shop/w', { team: null }).labels('Secret/shop/s').team).toBeUndefined();
});

test('a kind that cannot have the builtIn that its matcher asks for counts as not served', () => {
  const bench = configured(written(), { to: [{ kind: 'Secret', builtIn: false }] });
  expect(bench.labels('Secret/shop/s').team).toBe('blue');
  expect(bench.engine.visibility.unserved).toMatchObject([{ kind: 'Secret', builtIn: false }]);
});
