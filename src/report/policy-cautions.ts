// What is valid in a policy, but is unlikely to do what its author meant.
import { formatPath } from '../api/path.ts';
import { type Engine, type Policy, policyWarnings } from '../engine/index.ts';
import { describeKey } from '../model/key.ts';
import { refTo } from '../model/object-ref.ts';
import { versionCautions } from './version-labels.ts';
import { someObjects } from './words.ts';

export function policyCautions(engine: Engine): string[] {
  return engine.config.policies
    .filter(({ deleting }) => !deleting)
    .flatMap((policy) => {
      const { spec } = policy.input;
      const table = engine.config.tableProblem(policy);
      return [
        ...(table ? [`cannot read ${table}; what came from it is held (TableUnreadable)`] : []),
        ...(spec ? policyWarnings(spec) : []).map(
          ({ path, message }) => `has a slip at ${formatPath(path)}: ${message}`,
        ),
        ...policy.through.flatMap((link) =>
          engine.config.links
            .warnings(link)
            .map(
              ({ path, message }) => `follows the link ${link}, which has a slip at ${formatPath(path)}: ${message}`,
            ),
        ),
        ...renameClashes(engine, policy),
        ...versionCautions(engine, policy),
      ].map((caution) => `the policy ${policy.id} ${caution}`);
    });
}

function renameClashes(engine: Engine, policy: Policy): string[] {
  return policy.rules.flatMap((rule) =>
    [...new Set(rule.exactKeys())].flatMap((key) => {
      const read = rule.sourcesOf(key).filter((each) => rule.handsOnAs(each) === key);
      if (read.length < 2) return [];
      const clashing = [...engine.objects()].filter(
        (handle) =>
          new Set(read.flatMap((each) => handle.ownership.present(each) ?? [])).size > 1 &&
          engine.plan(handle).matches.some((match) => match.policy === policy && match.source),
      );
      if (clashing.length === 0) return [];
      const keys = [...new Set(read)].map(describeKey).join(', ');
      const where = someObjects(clashing.map(({ object }) => refTo(object)));
      return `writes several keys (${keys}) as one, and their values differ on ${where}. A renamed key wins, and of several the last in the alphabet; to choose the order, use "derive" with first()`;
    }),
  );
}
