// What a sweep could not read. It is kept in the policy's status, so that a restart does not forget it.
import { localCluster } from '../api/names.ts';
import type { StatusProblem, Unswept } from '../api/status.ts';
import { describeType, type TypePattern } from '../model/type.ts';

/** Stands for a sweep that has not been made yet. */
export const everything: Unswept = {};
/** Stands for the members, while their list cannot be read. */
export const anyMember = '*';

/** Whether two parts of the clusters have a kind in common. What either omits stands for any. */
export function overlaps(a: Unswept, b: Partial<TypePattern>): boolean {
  const fits = (x: string | undefined, y: string | undefined): boolean => x === undefined || y === undefined || x === y;
  const member = a.cluster === anyMember && b.cluster !== localCluster;
  return (member || fits(a.cluster, b.cluster)) && fits(a.group, b.group) && fits(a.kind, b.kind);
}

export function describeUnswept({ cluster, group, kind }: Unswept): string {
  if (cluster === undefined) return 'every kind';
  if (cluster === anyMember) return 'the members';
  return describeType({ cluster, ...(group !== undefined && { group }), ...(kind !== undefined && { kind }) });
}

export function unsweptProblems(unswept: readonly Unswept[]): StatusProblem[] {
  return unswept
    .filter(({ cluster }) => cluster !== undefined)
    .slice(0, 4)
    .map((each) => ({
      object: describeUnswept(each),
      reason: 'KindUnreadable',
      message: 'it could not be listed, so it has not been searched for entries that the policy wrote earlier',
      remedy: 'Mend what serves it. Heirloom keeps trying, and deleting the policy waits for that.',
    }));
}
