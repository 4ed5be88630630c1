import { defaultNamespace, localCluster } from '../api/names.ts';
import { readMembers } from '../cluster/members/read.ts';
import type { Environment } from '../cluster/members/secrets.ts';
import type { Client } from '../kube/client.ts';
import { Cluster } from './cluster.ts';
import { type Gap, unreachable } from './gaps.ts';

export interface ClusterOptions {
  /** `--member`: clients by name, which the caller closes. Those from member Secrets close with the hub's client. */
  readonly members?: ReadonlyMap<string, Client> | undefined;
  /** Heirloom's own namespace, which has the member Secrets. */
  readonly ownNamespace?: string | undefined;
  /** For the proxy settings of members. */
  readonly env?: Environment | undefined;
  /** `-n`: the snapshot is about this namespace. What its objects hang below is read all the same. */
  readonly namespace?: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Clusters {
  readonly hub: Cluster;
  /** The hub and the members that answered, by name. */
  readonly all: ReadonlyMap<string, Cluster>;
  readonly gaps: readonly Gap[];
  /** Whether the member Secrets could not be listed, so that there may be more members. */
  readonly mayBeMore: boolean;
}

const memberAnswersWithinMs = 15_000;

export async function openHub(client: Client, { namespace, signal }: ClusterOptions): Promise<Cluster> {
  const hub = new Cluster(localCluster, client, namespace, signal);
  await hub.discovery.refresh(signal);
  return hub;
}

/** Runs discovery on the given members, and on those from Secrets that `matters` picks. A silent one is a gap. */
export async function openMembers(
  hub: Cluster,
  matters: (name: string) => boolean,
  options: ClusterOptions,
): Promise<Clusters> {
  const { members: given, ownNamespace = defaultNamespace, env = {}, signal } = options;
  const { clients, invalid, refusal } = await readMembers(hub.client, { namespace: ownNamespace, env, given, signal });
  for (const [name, client] of clients)
    if (!given?.has(name)) hub.client.closed.addEventListener('abort', () => void client.close());

  const gaps = [...invalid].filter(([name]) => matters(name)).map(([name, why]) => unreachable(name, why));
  const open = async ([name, client]: [string, Client]): Promise<Cluster[]> => {
    const member = new Cluster(name, client, options.namespace, signal);
    const timeout = AbortSignal.timeout(memberAnswersWithinMs);
    try {
      await member.discovery.refresh(signal ? AbortSignal.any([signal, timeout]) : timeout);
      return [member];
    } catch (error) {
      gaps.push(unreachable(name, timeout.aborted ? `${client.connection.server} does not answer` : error));
      return [];
    }
  };
  const members = await Promise.all([...clients].filter(([name]) => given?.has(name) || matters(name)).map(open));
  const all = new Map([hub, ...members.flat()].map((cluster) => [cluster.name, cluster]));
  return { hub, all, gaps, mayBeMore: refusal !== undefined };
}
