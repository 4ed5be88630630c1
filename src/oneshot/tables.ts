import { contentOf, whyUnread } from '../cluster/tables.ts';
import {
  findConfigMap,
  type PolicyInput,
  type Supplied,
  type TableSource,
  tableSources,
  withTables,
} from '../engine/index.ts';
import type { Client } from '../kube/client.ts';
import { configMaps } from '../kube/core.ts';
import { ApiError } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';

/** The policy with its ConfigMaps: from `overlays`, or else from the cluster, read as `reader` if there is one. */
export async function readTables(
  policy: PolicyInput,
  client: Client,
  {
    reader,
    overlays,
    signal,
  }: { reader: string | undefined; overlays: readonly KubeObject[]; signal: AbortSignal | undefined },
): Promise<PolicyInput> {
  const read = async (source: TableSource): Promise<Supplied> => {
    try {
      const stored = () => (reader ? client.impersonate(reader) : client).get(configMaps, source, { signal });
      return findConfigMap(overlays, source) ?? contentOf(await stored());
    } catch (error) {
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      return whyUnread(error, reader);
    }
  };
  const found = new Map<string, Supplied>();
  for (const source of tableSources(policy).values()) found.set(JSON.stringify(source), await read(source));
  return withTables(policy, (source) => found.get(JSON.stringify(source)) as Supplied);
}
