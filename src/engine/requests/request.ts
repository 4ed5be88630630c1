import type { MetadataKey } from '../../model/key.ts';
import type { Brake } from '../brake/brake.ts';
import type { Change } from '../interface.ts';
import type { Observed } from '../objects/observed.ts';
import type { RawObject } from '../objects/project.ts';

/** An object that is being created or updated. */
export interface AdmissionRequest {
  readonly object: Observed;
  /** Undefined for a create. */
  readonly old: Observed | undefined;
  /** Objects above it that the host has read, because its watches had not brought them yet. */
  readonly parents: readonly Observed[];
}

/** The request as the API server sent it. */
export interface RawReview {
  readonly object: RawObject;
  readonly old: RawObject | undefined;
  readonly fieldManager: string;
}

export interface Arrival extends AdmissionRequest {
  readonly review: RawReview;
  /** The current time, for `managedFields`. */
  readonly now: string;
  /** What a new ID is made from, if the object has no UID yet. */
  readonly seed: string;
  /** Set if the writer keeps ledgers itself, as `heirloom sync` does. A record that it drops is then not put back. */
  readonly keepsLedger: boolean;
  readonly brake?: Brake | undefined;
  /** Whether a change could be taken back if it were made now. */
  ensureRecorded(change: Change): boolean;
  /** Whether the controller has been refused a write to this object, so that it could take no new key back. */
  refused(policy: string): boolean;
}

export interface PatchOperation {
  readonly op: 'add' | 'remove';
  readonly path: string;
  readonly value?: unknown;
}

export interface Admitted {
  readonly patch: readonly PatchOperation[];
  /** The permanent IDs that the update would have changed. One that it only leaves out is put back without a warning. */
  readonly keptIds: readonly MetadataKey[];
}
