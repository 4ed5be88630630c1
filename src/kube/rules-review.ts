import type { Client } from './client.ts';
import type { ResourceAddress } from './objects.ts';

type ResourceRule = Partial<Record<'verbs' | 'apiGroups' | 'resources' | 'resourceNames', string[]>>;

/** Asks the API server what the client's own user may do. A review stores nothing. */
export async function selfReview<T>(client: Client, kind: string, spec: object, signal?: AbortSignal): Promise<T> {
  const apiVersion = 'authorization.k8s.io/v1';
  const path = `/apis/${apiVersion}/${kind.toLowerCase()}s`;
  return (await client.request<{ status: T }>({ method: 'POST', path, body: { apiVersion, kind, spec }, signal }))
    .status;
}

/** Whether the user may list a kind. Undefined if an authorizer other than RBAC may allow it, and cannot say. */
export type MayList = (resource: ResourceAddress) => boolean | undefined;

export async function reviewRules(client: Client, namespace: string, signal?: AbortSignal): Promise<MayList> {
  type Status = { resourceRules: ResourceRule[] | null; incomplete: boolean };
  const { resourceRules, incomplete } = await selfReview<Status>(
    client,
    'SelfSubjectRulesReview',
    { namespace },
    signal,
  );
  const has = (list: string[] | undefined, item: string) => list?.includes('*') || list?.includes(item);
  return ({ group, plural }) => {
    const allows = ({ verbs, apiGroups, resources, resourceNames }: ResourceRule) =>
      !resourceNames?.length && has(verbs, 'list') && has(apiGroups, group) && has(resources, plural);
    return resourceRules?.some(allows) || (incomplete ? undefined : false);
  };
}
