/** On a member's Secret, this names the shard that serves the member. */
export const shardLabel = 'heirloom.dev/shard';

/** Among the shards, this names the main process, which serves the hub and every member that has no shard. */
export const mainShard = 'local';

export const shardNameRule = `up to 63 lower-case letters, digits or "-", and not "${mainShard}"`;

export const shardNamePattern = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** A shard's name is a label value, and a part of the names of its Lease and its Deployment. */
export function isShardName(name: string): boolean {
  return name !== mainShard && shardNamePattern.test(name);
}

export function shardLease(shard: string): string {
  return `heirloom-shard-${shard}`;
}
