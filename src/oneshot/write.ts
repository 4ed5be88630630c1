import { prunedField } from '../cluster/pruned.ts';
import { type Destination, sendWrite } from '../cluster/send.ts';
import { describeProblem, type Observed, type Write } from '../engine/index.ts';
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

function destinationOf(snapshot: Snapshot, object: Observed, write: Write, options: SendOptions): Destination {
  const { cluster, resource, reads } = kindOf(snapshot, object);
  const { client, discovery } = cluster;
  const as = write.tenant === undefined || options.asUser ? undefined : snapshot.accounts.get(write.tenant)?.user;
  return { client, discovery, resource, full: reads.full, as, signal: options.signal };
}

/** Returns the object as the write left it. */
export async function send(
  snapshot: Snapshot,
  object: Observed,
  write: Write,
  options: SendOptions,
): Promise<Observed> {
  const { type, reads } = kindOf(snapshot, object);
  const { written } = await sendWrite(write, object, destinationOf(snapshot, object, write, options));
  return snapshot.engine.project(written, type, reads);
}

/** The cause, if the kind's schema is why a write that was accepted is due again. */
export async function whyPruned(
  snapshot: Snapshot,
  object: Observed,
  write: Write,
  options: SendOptions,
): Promise<string | undefined> {
  const detail = await prunedField(write, object, destinationOf(snapshot, object, write, options));
  if (!detail) return undefined;
  const { message, remedy } = describeProblem(object, { reason: 'Pruned', policy: '', detail });
  return `${message}. ${remedy}`;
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
