import { expect, test } from 'vitest';
import { Bench } from '../../engine/testing/bench.ts';
import { namespace, object, treePolicy } from '../../engine/testing/objects.ts';
import { ApiError } from '../../kube/errors.ts';
import { WriteBackoff } from './write-backoff.ts';

test.each([
  ['has changed', 409, 5, undefined],
  ['has gone', 404, 5000, undefined],
  ['meets a failing server', 500, 250, 'WriteFailed'],
  ['is forbidden', 403, 1000, 'WriteRefused'],
])('a write to an object that %s (%i) is put off for %i ms', (_, status, pauseMs, reason) => {
  const bench = new Bench().add(namespace('n', { team: 'a' }), object('Secret/n/s'));
  bench.paused = true;
  bench.configure([treePolicy('p', [{ inherit: { labels: ['team'] } }])]);
  const pauses = [];
  const refusals = new WriteBackoff({ after: (ms) => pauses.push(ms) }, () => {});
  const problem = refusals.add(bench.node('Secret/n/s'), bench.plan('Secret/n/s').writes[0], new ApiError(status, {}));
  expect([pauses, problem?.reason]).toEqual([[pauseMs], reason]);
});
