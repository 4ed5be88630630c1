import { Client, type ClientOptions } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { connectionOf, declareMembers, type Environment, type MemberSecret, shardOf } from './secrets.ts';

/** Takes the members. It closes a client when that member is replaced or removed. */
export interface MemberSink {
  /** The shard that this process is. */
  readonly shard: string;
  setMember(name: string, member: Client | string): void;
  setElsewhere(name: string, shard: string): void;
  removeMember(name: string): void;
}

export interface RosterOptions {
  readonly sink: MemberSink;
  /** The members given with --member. */
  readonly flagged: ReadonlyMap<string, Connection>;
  readonly env: Environment;
  readonly client: ClientOptions;
}

/** Keeps a sink's members in step with the flags and the Secrets. A member that has not changed keeps its connection. */
export class Roster {
  readonly #options: RosterOptions;
  /** What each member was last made from. */
  readonly #origins = new Map<string, string>();

  constructor(options: RosterOptions) {
    this.#options = options;
  }

  update(found: Iterable<MemberSecret>): void {
    const { sink, flagged, env, client } = this.#options;
    const declared = declareMembers(found, new Set(flagged.keys()));
    const set = (name: string, origin: string, shard: string, connect: () => Connection | string): void => {
      if (this.#origins.get(name) === origin) return;
      this.#origins.set(name, origin);
      const connection = shard === sink.shard ? connect() : undefined;
      if (connection === undefined) sink.setElsewhere(name, shard);
      else sink.setMember(name, typeof connection === 'string' ? connection : new Client(connection, client));
    };

    for (const name of this.#origins.keys()) {
      if (declared.has(name) || flagged.has(name)) continue;
      this.#origins.delete(name);
      sink.removeMember(name);
    }
    for (const [name, connection] of flagged)
      if (!declared.has(name)) set(name, '--member', sink.shard, () => connection);
    for (const [name, declaration] of declared)
      set(name, JSON.stringify(declaration), shardOf(declaration), () => connectionOf(declaration, env));
  }
}
