import type { Engine } from '../engine.ts';
import type { Verdict } from '../interface.ts';
import type { AdmissionRequest } from './request.ts';

/** An object that failed in the same way before may still be updated. One with a missing parent cannot be judged. */
export function newFindings(engine: Engine, { object, old }: AdmissionRequest): Verdict[] {
  const { verdicts, waiting } = engine.preview(object);
  const failed = verdicts.filter(({ finding, requirement }) => finding && requirement.action !== 'Report');
  if (failed.length === 0 || waiting) return [];
  const before = old ? engine.preview(old).verdicts.filter(({ finding }) => finding) : [];
  return failed.filter(
    ({ requirement, value }) => !before.some((each) => each.requirement === requirement && each.value === value),
  );
}
