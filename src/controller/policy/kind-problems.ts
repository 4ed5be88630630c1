import type { StatusProblem } from '../../api/status.ts';
import { type Engine, entersCluster, isUnserved, type NamedKind, type Policy } from '../../engine/index.ts';
import { describeType } from '../../model/type.ts';
import type { Clusters } from '../watch/clusters.ts';

function nameOf({ group, kind, builtIn }: NamedKind): string {
  return (group ? `${kind}.${group}` : kind) + (builtIn === undefined ? '' : ` with builtIn: ${builtIn}`);
}

export function notInstalled(kind: NamedKind): StatusProblem {
  return {
    object: nameOf(kind),
    reason: 'KindNotInstalled',
    message: `${kind.link ? `the link ${kind.link}` : 'a matcher'} names this kind, which the cluster does not serve`,
    remedy:
      'Install its CRD, or correct the group and kind: a kind is singular and capitalised. Nothing is withdrawn meanwhile.',
  };
}

/** A note for a Ready policy's message. It names the kinds in its matchers that no cluster serves, often typos. */
export function unservedNote(policy: Policy, { scope, visibility }: Engine): string {
  const unserved = scope.namedKinds(policy).filter((named) => !named.link && isUnserved(visibility, named));
  const names = [...new Set(unserved.map(nameOf))];
  return names.length === 0
    ? ''
    : ` No cluster serves ${names.slice(0, 3).join(', ')}${names.length > 3 ? ' and more' : ''}.`;
}

/** Folds many kinds with the same problem into one item, so that the status has room for other problems. */
function fold(problems: readonly StatusProblem[]): StatusProblem[] {
  const [first] = problems;
  if (!first || problems.length <= 4) return [...problems];
  const rest = problems.slice(3).map(({ object }) => object);
  const message = `the same goes for ${rest.slice(0, 60).join(', ')}${rest.length > 60 ? ' and more' : ''}`;
  return [...problems.slice(0, 3), { ...first, object: `${rest.length} more kinds`, message }];
}

/** What is wrong with whole kinds, groups and clusters that a policy involves. */
export function kindProblems(policy: Policy, { scope }: Engine, clusters: Clusters): StatusProblem[] {
  const views = clusters.views.filter((view) => entersCluster(policy, view.name) && view.state !== 'unreachable');
  const named = policy.deleting
    ? []
    : [...new Map(scope.namedKinds(policy).map((kind) => [nameOf(kind), kind])).values()];

  const lacking = named.filter((kind) => views.length > 0 && clusters.lack(views, kind)).map(notInstalled);
  const unreadable = views
    .flatMap((view) => view.informersFor(policy.input.namespace))
    .filter(({ state, type }) => state === 'failed' && scope.involves(policy, type))
    .map(({ type, failure }) => ({
      object: describeType(type),
      reason: 'KindUnreadable',
      message: failure,
      remedy:
        'Allow Heirloom to list and watch the kind, or narrow the rules with "to". Its entries are held meanwhile.',
    }));
  const concerns = (cluster: string, group: string): boolean =>
    (policy.input.written ?? []).some((kind) => kind.group === group) ||
    policy.rules.some((rule) => !rule.to) ||
    [...policy.from, ...policy.rules.flatMap((rule) => rule.to ?? [])].some(
      (matcher) => matcher.spec.group !== undefined && matcher.matchesType({ cluster, group }),
    );
  const dead = views.flatMap(({ name: cluster, discovery }) =>
    [...discovery.staleGroups]
      .filter((group) => concerns(cluster, group))
      .map((group) => ({
        object: describeType({ cluster, group }),
        reason: 'KindUnreadable',
        message: 'its API server is not answering',
        remedy: 'Mend or delete its APIService. Entries on and below its kinds are held meanwhile.',
      })),
  );
  const forbidden = named
    .filter(({ link }) => link === undefined && policy.input.namespace)
    .flatMap((kind) =>
      clusters.hub.types().filter(({ type }) => type.kind === kind.kind && type.group === (kind.group ?? type.group)),
    )
    .filter(({ type }) => !policy.mayRead(type))
    .map(({ type }) => ({
      object: describeType(type),
      reason: 'KindForbidden',
      message: "the policy's service account may not list this kind in its namespace",
      remedy: 'Bind the account to a Role with list and patch on it. A MetadataPolicy reaches no cluster-scoped kind.',
    }));
  return [lacking, unreadable, dead, forbidden].flatMap(fold);
}
