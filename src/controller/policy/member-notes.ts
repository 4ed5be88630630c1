import { localCluster } from '../../api/names.ts';
import type { PolicyStatus } from '../../api/status.ts';
import type { Policy } from '../../engine/index.ts';
import { isExact } from '../../model/glob.ts';

type Members = NonNullable<PolicyStatus['members']>;

const mostNamed = 3;

/**
 * The message of a Ready policy. A policy can be Ready although a member is down or was never added, so the message
 * names such members. `kubectl get -o wide` shows it.
 */
export function appliedMessage(spec: Policy['input']['spec'], involved: Members, all: readonly string[]): string {
  const matchers = [...(spec?.from ?? []), ...(spec?.rules ?? []).flatMap(({ to }) => to ?? [])];
  const known = new Set([localCluster, ...all]);
  const unknown = matchers.flatMap(({ cluster }) =>
    cluster && isExact(cluster) && !known.has(cluster) ? [cluster] : [],
  );
  const missed = [
    ...involved.filter(({ state }) => state !== 'Ready').map(({ name, state }) => `${name} (${state})`),
    ...[...new Set(unknown)].map((name) => `${name} (not a member)`),
  ];
  if (missed.length === 0) return 'The policy is applied.';
  const more = missed.length > mostNamed ? ` and ${missed.length - mostNamed} more` : '';
  return `The policy is applied, except in ${missed.slice(0, mostNamed).join(', ')}${more}.`;
}
