// What a MetadataPolicy's service account may see.
import type { Client } from '../kube/client.ts';
import { serviceAccounts } from '../kube/core.ts';
import { hasStatus } from '../kube/errors.ts';
import type { Resource } from '../kube/objects.ts';
import { reviewRules, selfReview } from '../kube/rules-review.ts';
import { type GroupKind, isKind } from '../model/type.ts';
import { messageOf } from '../util/message.ts';
import type { ReadyReason } from './ready-reason.ts';
import { accountOf, type InstalledPolicy } from './resources.ts';

/** What a MetadataPolicy's service account may see in its namespace. */
export interface Access {
  readonly listable: readonly GroupKind[];
  /** Why the account cannot be used at all. Having no role is not such a problem. */
  readonly problem?: ReadyReason | undefined;
}

const tests = new WeakMap<Access, (kind: GroupKind) => boolean>();
const nothing: Access = { listable: [] };

/** One access always gives the same function, by which the engine sees that a policy's rights have not changed. */
export function mayList(access: Access = nothing): (kind: GroupKind) => boolean {
  const test = tests.get(access) ?? ((kind) => access.listable.some((each) => isKind(each, kind)));
  tests.set(access, test);
  return test;
}

/** Asks the API server while impersonating the account. Throws if that gives no answer. */
export async function readAccess(
  client: Client,
  policy: InstalledPolicy,
  resources: readonly Resource[],
  signal?: AbortSignal,
): Promise<Access> {
  const { namespace, name, user } = accountOf(policy);
  const account = client.impersonate(user);
  try {
    await client.get(serviceAccounts, { namespace, name }, { metadataOnly: true, signal });
    const byRules = await reviewRules(account, namespace, signal);
    const listable: GroupKind[] = [];
    for (const resource of resources.filter(({ namespaced, verbs }) => namespaced && verbs.includes('list'))) {
      const { group, kind, plural } = resource;
      const spec = { resourceAttributes: { namespace, verb: 'list', group, resource: plural } };
      const ask = () => selfReview<{ allowed: boolean }>(account, 'SelfSubjectAccessReview', spec, signal);
      if (byRules(resource) ?? (await ask()).allowed) listable.push({ group, kind });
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
