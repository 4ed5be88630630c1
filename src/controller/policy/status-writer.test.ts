import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { systemClock } from '../../util/clock.ts';
import { StatusWriter } from './status-writer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const saying = (reason) => ({ conditions: [{ type: 'Ready', reason, observedGeneration: 1 }] });

function scene() {
  const item = { kind: 'policy', id: 'p', object: { metadata: { name: 'p', uid: 'u' } }, status: {} };
  const written = [];
  const warnings = [];
  const writer = new StatusWriter({
    clock: systemClock,
    store: { patch: async (_, { status }) => written.push(Object.assign(item, { status }).status) },
    clusters: { shard: 'local', hub: { client: { create: async () => {} } } },
    log: { warn: (about, message) => about.reason ?? warnings.push(message) },
    leaderSignal: () => new AbortController().signal,
    wake() {},
  });
  const publish = (reason) => writer.publish([[item, saying(reason)]]);
  return { item, written, warnings, publish };
}

test('a verdict that another Heirloom keeps replacing is written less and less often, with one warning', async () => {
  const { item, written, warnings, publish } = scene();
  for (let ms = 0; ms < 60_000; ms += 50) {
    item.status = saying('NeedsWebhook');
    publish('Applied');
    await vi.advanceTimersByTimeAsync(50);
  }
  expect(written).toHaveLength(10);
  expect(warnings).toEqual([expect.stringContaining('--leader-elect')]);
  expect(publish('InvalidPolicy')).toBe(true);
  expect(item.status).toEqual(saying('InvalidPolicy'));
});
