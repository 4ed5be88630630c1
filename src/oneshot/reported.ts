import type { StatusProblem } from '../api/status.ts';
import { append } from '../util/collections.ts';
import type { Snapshot } from './load.ts';

export interface ReportedProblem extends StatusProblem {
  readonly policy: string;
}

/** One reading cannot see these: it takes a controller, which tries writes and watches what becomes of them. */
const learnedByWriting = ['Contested', 'WriteRefused', 'WriteFailed'];

/** The fights and refusals in the policies' statuses, by `describeObject`. A status lists only the first few. */
export function reportedProblems({ installed }: Snapshot): Map<string, ReportedProblem[]> {
  const byObject = new Map<string, ReportedProblem[]>();
  for (const { id, status } of installed.policies.values()) {
    for (const problem of status.problems ?? [])
      if (problem.object && learnedByWriting.includes(problem.reason))
        append(byObject, problem.object, { ...problem, policy: id });
  }
  return byObject;
}
