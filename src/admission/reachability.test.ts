import { expect, test } from 'vitest';
import { Reachability } from './reachability.ts';

/** One probe a second: `+` is answered, `-` fails and `?` is inconclusive. Gives the verdict after each. */
function verdicts(probes: string) {
  let now = 0;
  const reachability = new Reachability({ now: () => now });
  const note = { '+': 'answered', '-': 'failed', '?': 'inconclusive' };
  return [...probes]
    .map((probe) => {
      now += 1000;
      reachability[note[probe]]('timed out');
      return reachability.reachable === undefined ? '.' : Number(reachability.reachable);
    })
    .join('');
}

test.each([
  ['a new pod that is slow to get behind the Service', '--------+', '........1'],
  ['a path that never worked', '-----------', '..........0'],
  ['a path that is lost and regained', '+-----------++++', '1111111111100001'],
  ['a path that fails now and then', '+-------+-------+', '11111111111111111'],
  ['a path that answers now and then', '-----------++-+++-', '..........00000000'],
  ['failures on both sides of an outage of the API server', '+------???------', '1111111111111111'],
])('%s', (_, probes, expected) => {
  expect(verdicts(probes)).toBe(expected);
});

test('probes are ten seconds apart, unless one has failed', () => {
  let now = 0;
  const reachability = new Reachability({ now: () => now });
  expect(reachability.due).toBe(true);
  reachability.answered();
  now = 9999;
  expect(reachability.due).toBe(false);
  now = 10_000;
  expect(reachability.due).toBe(true);
  reachability.failed('timed out');
  expect(reachability.due).toBe(true);
});
