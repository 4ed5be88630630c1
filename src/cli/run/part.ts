import type { Command } from 'commander';
import type { Metrics } from '../../cluster/metrics.ts';
import type { Controller } from '../../controller/controller.ts';
import type { Client } from '../../kube/client.ts';
import type { Logger } from '../../util/log.ts';
import type { ConnectionFlags } from '../connection.ts';
import type { Context } from '../context.ts';

/** The flags that every part of `heirloom run` may read, beside its own. */
export interface RunFlags extends ConnectionFlags {
  readonly namespace: string;
  readonly concurrency: number;
  readonly qps?: number;
  readonly reservedKey?: string[];
  readonly hubName?: string;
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

/** One optional part of `heirloom run`, with its flags. `start` imports what it needs, to keep `--help` quick. */
export interface RunPart<Flags> {
  addFlags(command: Command): void;
  /** Called before the controller's first turn can write. Undefined if the flags leave the part off. */
  start(flags: RunFlags & Flags, host: RunHost): Promise<Running | undefined>;
}
