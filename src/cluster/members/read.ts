import { memberLabel } from '../../api/names.ts';
import { ApiError, Client } from '../../kube/client.ts';
import { secrets } from '../../kube/core.ts';
import { connectionOf, declareMembers, type Environment, type MemberSecret, memberSecret } from './secrets.ts';

export interface ReadMembersOptions {
  /** Heirloom's namespace. */
  readonly namespace: string;
  readonly env: Environment;
  /** The clients for --member. Each stands in for the Secrets of its name, whose address may not work from here. */
  readonly given?: ReadonlyMap<string, Client> | undefined;
  readonly signal?: AbortSignal | undefined;
}

export interface Members {
  /** By name, the given ones included. None has sent anything yet. The caller closes them. */
  readonly clients: ReadonlyMap<string, Client>;
  /** The members whose Secrets are invalid, each with the reason. Their objects are unknown, not absent. */
  readonly invalid: ReadonlyMap<string, string>;
  /** Set if the hub refused to list the Secrets: there may then be more members. */
  readonly refusal: ApiError | undefined;
}

/** Reads the member Secrets once, for a command. */
export async function readMembers(hub: Client, options: ReadMembersOptions): Promise<Members> {
  const { namespace, env, signal } = options;
  const clients = new Map(options.given);
  const invalid = new Map<string, string>();
  const found: MemberSecret[] = [];
  try {
    for await (const { items } of hub.list(secrets, { namespace, labelSelector: memberLabel, signal }))
      found.push(...items.map(memberSecret));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    return { clients, invalid, refusal: error };
  }
  const { requestTimeoutMs } = hub.connection;
  for (const [name, declaration] of declareMembers(found)) {
    if (clients.has(name)) continue;
    const connection = connectionOf(declaration, env);
    if (typeof connection === 'string') invalid.set(name, connection);
    else clients.set(name, new Client({ ...connection, requestTimeoutMs }));
  }
  return { clients, invalid, refusal: undefined };
}
