import type { Engine } from '../engine.ts';
import type { Verdict } from '../interface.ts';
import type { Requirement } from '../requirements/requirement.ts';
import type { AdmissionRequest } from './request.ts';

const isEnforced = ({ action }: Requirement): boolean => action !== 'Report';

/**
 * The requirements that a request newly fails, or that cannot be evaluated on it. An object that failed in the same way
 * before may still be updated. One with a missing parent cannot be judged.
 */
export function newFindings(engine: Engine, { object, old }: AdmissionRequest): Verdict[] {
  if (!engine.config.enforced.some(({ requiring }) => requiring.some((rule) => rule.requirements.some(isEnforced))))
    return [];
  const { verdicts, waiting } = engine.preview(object);
  const failed = verdicts.filter(
    ({ finding, failure, requirement }) => (finding ?? failure) && isEnforced(requirement),
  );
  if (failed.length === 0 || waiting) return [];
  const before = old ? engine.preview(old).verdicts.filter(({ finding, failure }) => finding ?? failure) : [];
  return failed.filter(
    ({ requirement, value, finding }) =>
      !before.some((each) => each.requirement === requirement && each.value === value && !each.finding === !finding),
  );
}
