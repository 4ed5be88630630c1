import { localCluster, memberLabel } from '../../api/names.ts';
import { isShardName, mainShard, shardLabel, shardNameRule } from '../../api/shards.ts';
import { type Connection, connectionFromText } from '../../kube/connection.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { messageOf } from '../../util/message.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that is kept of a member's Secret. */
export interface MemberSecret {
  readonly name: string;
  readonly member: string;
  /** Empty for the main process. */
  readonly shard: string;
  readonly kubeconfig: string;
}

/** One member's Secret, or why it has none that can be used. A problem never quotes a credential. */
export type Declaration = { readonly secret: MemberSecret } | { readonly problem: string };

export function memberSecret({ metadata, data }: KubeObject): MemberSecret {
  // Cluster API and Flux keep a kubeconfig under `value`.
  const { kubeconfig, value } = (data ?? {}) as Record<string, string | undefined>;
  return {
    name: metadata.name,
    member: metadata.labels?.[memberLabel] ?? '',
    shard: metadata.labels?.[shardLabel] ?? '',
    kubeconfig: Buffer.from(kubeconfig || value || '', 'base64').toString(),
  };
}

/**
 * The members that these Secrets declare, by name. A name that is claimed twice goes to neither claimant, since
 * either could be the wrong cluster. A Secret that gives no usable name is listed as `secret/NAME`, which no label
 * value can spell. `flagged` has the names given with --member.
 */
export function declareMembers(
  found: Iterable<MemberSecret>,
  flagged: ReadonlySet<string> = new Set(),
): Map<string, Declaration> {
  const claims = new Map<string, MemberSecret[]>();
  const declared = new Map<string, Declaration>();
  for (const secret of found) {
    const { name, member } = secret;
    if (member !== '' && member !== localCluster) {
      claims.set(member, [...(claims.get(member) ?? []), secret]);
      continue;
    }
    const cause = member ? `is "${localCluster}", which means the hub` : 'is empty';
    declared.set(`secret/${name}`, {
      problem: `Secret ${name}: the label ${memberLabel} ${cause}; set it to the member's name`,
    });
  }
  for (const [member, claimants] of claims) {
    const places = claimants.map(({ name }) => `Secret ${name}`).sort();
    if (flagged.has(member)) places.unshift('--member');
    const [secret] = claimants;
    const problem = `${places.join(' and ')} each name the member ${member}; keep one, and remove or rename the rest`;
    declared.set(member, secret && places.length === 1 ? { secret } : { problem });
  }
  return declared;
}

/** Who serves a declared member. The main process reports those that nobody can serve. */
export function shardOf(declaration: Declaration): string {
  return 'secret' in declaration && isShardName(declaration.secret.shard) ? declaration.secret.shard : mainShard;
}

/** How to reach a declared member, or why there is no way. `env` supplies only the proxy variables. */
export function connectionOf(declaration: Declaration, env: Environment): Connection | string {
  if ('problem' in declaration) return declaration.problem;
  const { name, shard, kubeconfig } = declaration.secret;
  if (shard && !isShardName(shard)) return `Secret ${name}: the label ${shardLabel} must be ${shardNameRule}`;
  if (!kubeconfig) return `Secret ${name}: there is no kubeconfig; put one under the key "kubeconfig" or "value"`;
  try {
    return connectionFromText(kubeconfig, env);
  } catch (error) {
    return `Secret ${name}: ${messageOf(error)}`;
  }
}
