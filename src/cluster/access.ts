// What a MetadataPolicy's service account may see.
import type { Client } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import type { Resource } from '../kube/objects.ts';
import { type GroupKind, isKind } from '../model/type.ts';
import { messageOf } from '../util/log.ts';
import type { ReadyReason } from './ready-reason.ts';
import { accountOf, type InstalledPolicy } from './resources.ts';

/** What a MetadataPolicy's service account may see in its namespace. */
export interface Access {
  readonly listable: readonly GroupKind[];
  /** Why it may see nothing, if that is not simply for want of a role. */
  readonly problem?: ReadyReason | undefined;
}

export function mayList(access: Access | undefined): (kind: GroupKind) => boolean {
  return (kind) => access?.listable.some((each) => isKind(each, kind)) ?? false;
}

interface ResourceRule {
  readonly verbs: string[];
  readonly apiGroups?: string[];
  readonly resources?: string[];
  readonly resourceNames?: string[];
}

const serviceAccounts = {
  group: '',
  version: 'v1',
  kind: 'ServiceAccount',
  plural: 'serviceaccounts',
  namespaced: true,
};
const reviews = '/apis/authorization.k8s.io/v1';

/** Asks the API server, as the account itself. Throws if there is no telling. */
export async function readAccess(
  client: Client,
  policy: InstalledPolicy,
  resources: readonly Resource[],
  signal?: AbortSignal,
): Promise<Access> {
  const { namespace, name, user } = accountOf(policy);
  const review = async <T>(kind: string, spec: object): Promise<T> => {
    const body = { apiVersion: 'authorization.k8s.io/v1', kind, spec };
    const path = `${reviews}/${kind.toLowerCase()}s`;
    return (await client.impersonate(user).request<{ status: T }>({ method: 'POST', path, body, signal })).status;
  };
  try {
    await client.get(serviceAccounts, { namespace, name }, { metadataOnly: true, signal });
    const { resourceRules, incomplete } = await review<{ resourceRules: ResourceRule[] | null; incomplete: boolean }>(
      'SelfSubjectRulesReview',
      { namespace },
    );
    const listable: GroupKind[] = [];
    for (const { group, kind, plural, namespaced, verbs } of resources) {
      if (!namespaced || !verbs.includes('list')) continue;
      // An authorizer other than RBAC cannot give its rules, and must be asked kind by kind.
      const resourceAttributes = { namespace, verb: 'list', group, resource: plural };
      const allowed =
        (resourceRules ?? []).some((rule) => allowsList(rule, group, plural)) ||
        (incomplete && (await review<{ allowed: boolean }>('SelfSubjectAccessReview', { resourceAttributes })).allowed);
      if (allowed) listable.push({ group, kind });
    }
    return { listable };
  } catch (error) {
    if (!hasStatus(error, 403, 404)) throw error;
    const problem: ReadyReason = hasStatus(error, 404)
      ? {
          reason: 'ServiceAccountMissing',
          message: `spec.serviceAccountName: there is no service account ${name} in this namespace: create it, or name another`,
        }
      : {
          reason: 'ImpersonationRefused',
          message: `Heirloom may not act as the service account ${name}: ${messageOf(error)}`,
        };
    return { listable: [], problem };
  }
}

function allowsList(
  { verbs, apiGroups = [], resources = [], resourceNames = [] }: ResourceRule,
  group: string,
  plural: string,
): boolean {
  const has = (list: readonly string[], item: string): boolean => list.includes('*') || list.includes(item);
  return resourceNames.length === 0 && has(verbs, 'list') && has(apiGroups, group) && has(resources, plural);
}
