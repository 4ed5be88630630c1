import type { StatusProblem } from '../api/status.ts';
import { append } from '../util/collections.ts';
import type { Snapshot } from './load.ts';

export interface ReportedProblem extends StatusProblem {
  readonly policy: string;
}

/** A snapshot cannot show these problems. Only a controller finds them, by writing and watching the result. */
const learnedByWriting = ['Contested', 'Pruned', 'WriteRefused', 'WriteFailed'];

/** Those problems in the policies' statuses, by `describeObject`. A status lists only the first few. */
export function reportedProblems({ installed }: Snapshot): Map<string, ReportedProblem[]> {
  const byObject = new Map<string, ReportedProblem[]>();
  for (const { id, status } of installed.policies.values()) {
    for (const problem of status.problems ?? [])
      if (problem.object && learnedByWriting.includes(problem.reason))
        append(byObject, problem.object, { ...problem, policy: id });
  }
  return byObject;
}
