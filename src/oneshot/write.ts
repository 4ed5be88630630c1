import { sendWrite } from '../cluster/send.ts';
import type { Observed, Write } from '../engine/index.ts';
import { unlessStatus } from '../kube/errors.ts';
import type { Snapshot } from './load.ts';
import type { LoadedKind } from './objects.ts';

export interface SendOptions {
  /** Write a MetadataPolicy's changes as the user, not as its service account. */
  readonly asUser?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
}

function kindOf({ kinds }: Snapshot, { type }: Observed): LoadedKind {
  const kind = kinds.get(type.id);
  if (!kind) throw new Error(`${type.kind} was not read`);
  return kind;
}

/** Returns the object as the write left it. */
export async function send(
  snapshot: Snapshot,
  object: Observed,
  write: Write,
  options: SendOptions,
): Promise<Observed> {
  const { cluster, resource, type, reads } = kindOf(snapshot, object);
  const { client, discovery } = cluster;
  const as = write.tenant === undefined || options.asUser ? undefined : snapshot.accounts.get(write.tenant)?.user;
  const written = await sendWrite(write, object, {
    client,
    discovery,
    resource,
    full: reads.full,
    as,
    signal: options.signal,
  });
  return snapshot.engine.project(written, type, reads);
}

/** Undefined if the object has gone. */
export async function readAgain(
  snapshot: Snapshot,
  object: Observed,
  signal?: AbortSignal,
): Promise<Observed | undefined> {
  const { cluster, resource, type, reads } = kindOf(snapshot, object);
  const options = { metadataOnly: !reads.full, signal };
  const present = await cluster.client.get(resource, object, options).catch(unlessStatus(404));
  return present && snapshot.engine.project(present, type, reads);
}
