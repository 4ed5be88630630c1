// Ledgers as they are stored on users' objects. Add samples; never change one.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { Bench } from '../testing/bench.ts';
import { object } from '../testing/objects.ts';
import { encode } from './format.ts';
import { isBookkeeping } from './names.ts';

const samples = parse(readFileSync(new URL('fixtures/v1.yaml', import.meta.url), 'utf8'));

test.each(samples)('$form', ({ ref, policy, stored, withdrawn }) => {
  const [name, namespace] = policy.split('/').reverse();
  const [cluster, kind] = [ref.includes(':') ? ref.split(':')[0] : 'local', /(\w+)\//.exec(ref)[1]];
  const written = [{ cluster, kind, group: kind === 'Deployment' ? 'apps' : '' }];
  const bench = new Bench().add(object(ref, stored.labels, { annotations: stored.annotations }));

  bench.configure([{ name, namespace, spec: undefined, written }]);
  const { metadata, ledger } = bench.node(ref).ownership;
  const bookkeeping = new Map([...metadata.values].filter(([key]) => isBookkeeping(key)));
  expect(encode(metadata.type, { entries: ledger.mine, ids: ledger.ids })).toEqual(bookkeeping);
  expect(bench.writes).toEqual([]);

  const { labels = {}, annotations = {} } = bench.deletePolicy(policy).store.get(ref).metadata;
  expect({ labels, annotations }).toEqual({ labels: {}, annotations: {}, ...withdrawn });
});
