import type { ApiError } from '../kube/errors.ts';
import type { TypePattern } from '../model/type.ts';
import { messageOf } from '../util/message.ts';
import type { Cluster, Listing } from './cluster.ts';

/** A kind, an API group or a whole cluster that could not be listed. Its objects are unknown, not absent. */
export interface Gap extends TypePattern {
  readonly reason: 'Forbidden' | 'Unavailable';
  readonly message: string;
  /** The namespaces in which it could be seen after all. */
  readonly seenIn?: readonly string[] | undefined;
}

export function gapFor(type: TypePattern, refusal: ApiError, seenIn: Listing<unknown>['seenIn']): Gap {
  const { cluster, group, kind } = type;
  const reason = refusal.status === 403 ? 'Forbidden' : 'Unavailable';
  return { cluster, group, kind, reason, message: refusal.message, seenIn: seenIn?.length ? seenIn : undefined };
}

export function unreachable(cluster: string, error: unknown): Gap {
  return { cluster, reason: 'Unavailable', message: messageOf(error) };
}

/** The API groups of a cluster whose discovery failed. */
export function staleGaps({ name, discovery }: Cluster): Gap[] {
  const message = 'its API server is not answering';
  return [...discovery.staleGroups].map((group) => ({ cluster: name, group, reason: 'Unavailable', message }));
}

/** One gap for each kind that has none among the `known`. */
export function newGaps(known: readonly Gap[], gaps: readonly Gap[]): Gap[] {
  const nameOf = ({ cluster, group, kind }: Gap): string => `${cluster}/${group}/${kind}`;
  const fresh = new Map(gaps.map((gap) => [nameOf(gap), gap]));
  for (const gap of known) fresh.delete(nameOf(gap));
  return [...fresh.keys()].sort().flatMap((name) => fresh.get(name) ?? []);
}
