// Where an object differs from what a test expects of it.
import type { Expectation } from '../api/policy-test.ts';
import type { ObjectHandle } from '../engine/index.ts';
import { describeKey, fields, keyIn } from '../model/key.ts';
import type { Forecast } from '../oneshot/forecast.ts';
import { printable } from '../util/printable.ts';
import { shownValue } from './words.ts';

export interface Difference {
  /** The field of the expectation. */
  readonly path: readonly string[];
  readonly message: string;
  /** The key to explain. */
  readonly key?: string;
}

const shown = (value: string | null): string => (value === null ? 'none' : shownValue(value, 200));

export function differences(forecast: Forecast, handle: ObjectHandle, expected: Expectation): Difference[] {
  const values = fields.flatMap((field) =>
    Object.entries(expected[field] ?? {}).flatMap(([key, value]) => {
      const actual = handle.ownership.present(keyIn(field, key)) ?? null;
      const message = `${printable(describeKey(keyIn(field, key)))}: expected ${shown(value)}, but it has ${shown(actual)}`;
      return actual === value ? [] : { path: [field, key], message, key };
    }),
  );
  const found = new Map(
    forecast
      .problemsAt('after', handle)
      .map(({ reason, key, message }) => [key ? `${reason} ${key}` : reason, message]),
  );
  const findings = [
    ...expected.findings.filter((each) => !found.has(each)).map((each) => `expected "${each}", but it is not reported`),
    ...[...found]
      .filter(([each]) => !expected.findings.includes(each))
      .map(([each, message]) => `"${each}" is reported, but not expected: ${message}`),
  ];
  return [...values, ...findings.map((message) => ({ path: ['findings'], message: printable(message) }))];
}
