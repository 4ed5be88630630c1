import type { Address } from '../../cluster/endpoints.ts';
import type { Metrics } from '../../cluster/metrics.ts';
import type { Controller } from '../../controller/controller.ts';
import type { Client } from '../../kube/client.ts';
import type { Logger } from '../../util/log.ts';
import type { ConnectionFlags } from '../connection.ts';
import type { Context } from '../context.ts';

export interface RunFlags extends ConnectionFlags {
  readonly namespace: string;
  readonly concurrency: number;
  readonly qps?: number;
  readonly reservedKey?: string[];
  readonly hubName?: string;
  /** The kubeconfig context of each member, by the member's name. */
  readonly member?: ReadonlyMap<string, string>;
  readonly healthAddress: Address | false;
  readonly metricsAddress: Address | false;
  readonly logLevel: string;
  /** How long a watch may stay silent before it is started again. */
  readonly silenceSeconds?: number;
  readonly webhookAddress?: Address | false;
  readonly webhookUrl?: string;
  readonly webhookCertDir?: string;
  readonly shard?: string;
  readonly leaderElect?: boolean;
  readonly leaseSeconds?: number;
}

export interface RunHost {
  readonly context: Context;
  readonly controller: Controller;
  /** The hub's client. */
  readonly client: Client;
  readonly log: Logger;
  readonly metrics: Metrics;
}

export interface Running {
  /** `/readyz` waits for this. */
  ready?(): boolean;
  /** Called once the controller's writes have ended, while the client is still open. */
  stop(): Promise<void>;
}

/** Starts one part of `heirloom run`, before the controller may write. Gives undefined if the flags leave it off. */
export type RunPart = (flags: RunFlags, host: RunHost) => Promise<Running | undefined>;
