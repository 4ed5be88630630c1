import type { WrittenKind } from '../api/status.ts';
import type { Brake, Change, Engine, ObjectHandle, Observed, Policy, Reads } from '../engine/index.ts';
import type { Client } from '../kube/client.ts';
import type { Discovery } from '../kube/discovery.ts';
import type { KubeObject, Resource } from '../kube/objects.ts';
import type { ObjectType } from '../model/type.ts';
import type { ReadyReason } from './ready-reason.ts';
import type { InstalledLink, InstalledPolicy } from './resources.ts';

/** A kind that the controller watches. */
export interface WatchedKind {
  readonly type: ObjectType;
  readonly resource: Resource;
  readonly reads: Reads;
  readonly state: 'syncing' | 'synced' | 'failed';
  /** Whether cluster policies must wait for its first list. Otherwise only tenants' policies do. */
  readonly blocking: boolean;
  /** Takes in an object that a request returned, unless the watch has already brought a newer version. */
  accept(handle: ObjectHandle, object: KubeObject, ours: boolean): void;
}

/** What the webhooks need of the controller that runs beside them. */
export interface AdmissionHost {
  readonly engine: Engine;
  readonly brake: Brake;
  /** Whether the first lists are in and evaluated. It stays true, even while the API server is away. */
  readonly ready: boolean;
  /** Whether the engine has the present policies, and all the hub's objects that they need. */
  readonly inSync: boolean;
  /** Whether this replica may write at this moment. */
  readonly leading: boolean;
  readonly hub: {
    readonly client: Client;
    readonly discovery: Discovery;
    informer(type: ObjectType, namespace?: string): WatchedKind | undefined;
  };
  readonly store: { readonly links: readonly InstalledLink[]; policy(id: string): InstalledPolicy | undefined };
  readonly writtenKinds: {
    ensureRecorded(change: Change, type: ObjectType, isListed: boolean): boolean;
    want(policy: InstalledPolicy, kinds: readonly WrittenKind[]): void;
  };
  wasRefused(object: Observed, policy: string): boolean;
  /** Admission sets this to say why it cannot do its part for a policy yet, and calls `wake` when that may change. */
  admissionProblem: (policy: Policy) => ReadyReason | undefined;
  /** Calls back after the policies, the kinds served or the leadership may have changed. */
  onChange(listener: () => void): void;
  /** Has the controller look at its policies, kinds and clusters again. */
  wake(): void;
}
