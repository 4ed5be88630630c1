import { expect, test } from 'vitest';
import { Jobs } from './retry.ts';

test('a failed job is reported, and its name stays busy for a back-off that doubles until it succeeds', async () => {
  const [timers, errors] = [[], []];
  const clock = { after: (ms, callback) => ms < 1000 && timers.push({ ms, callback }) };
  const jobs = new Jobs({ clock, firstMs: 10, mostMs: 500, onError: (name) => errors.push(name), onFree() {} });
  const pauses = [];
  for (const fails of [true, true, false, true]) {
    jobs.start('a', () => (fails ? Promise.reject(new Error('no')) : Promise.resolve()));
    jobs.start('a', () => expect.unreachable());
    await Promise.resolve();
    expect(jobs.isBusy('a')).toBe(fails);
    expect(jobs.lastError('a')).toEqual(fails ? new Error('no') : undefined);
    pauses.push(timers[0]?.ms);
    timers.shift()?.callback();
  }
  expect({ pauses, errors }).toEqual({ pauses: [10, 20, undefined, 10], errors: ['a', 'a', 'a'] });
});
