import type { ReadyReason } from '../../cluster/ready-reason.ts';
import { accountOf, type InstalledPolicy } from '../../cluster/resources.ts';
import { type Client, hasStatus } from '../../kube/client.ts';
import type { Resource } from '../../kube/objects.ts';
import { type GroupKind, isKind } from '../../model/type.ts';
import type { Clock } from '../../util/clock.ts';
import { messageOf } from '../../util/log.ts';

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

export interface TenantOptions {
  readonly client: Client;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  resources(): readonly Resource[];
  onChange(): void;
}

/** Keeps track of what each tenant's account may see. Nothing announces a change of rights, so it asks again. */
export class Tenants {
  readonly #options: TenantOptions;
  readonly #accounts = new Map<string, { access: Access | undefined }>();

  constructor(options: TenantOptions) {
    this.#options = options;
  }

  /** Undefined until the first answer. */
  accessOf(policy: InstalledPolicy): Access | undefined {
    return this.#accounts.get(accountOf(policy).user)?.access;
  }

  follow(policies: readonly InstalledPolicy[]): void {
    const byUser = new Map(
      policies.filter(({ input }) => input.namespace).map((policy) => [accountOf(policy).user, policy]),
    );
    for (const user of this.#accounts.keys()) if (!byUser.has(user)) this.#accounts.delete(user);
    for (const [user, policy] of byUser) {
      if (this.#accounts.has(user)) continue;
      const account = { access: undefined };
      this.#accounts.set(user, account);
      void this.#ask(policy, account);
    }
  }

  async #ask(policy: InstalledPolicy, account: { access: Access | undefined }): Promise<void> {
    const { client, clock, signal, resources, onChange } = this.#options;
    if (signal.aborted || this.#accounts.get(accountOf(policy).user) !== account) return;
    const access = await readAccess(client, policy, resources(), signal).catch(() => account.access);
    if (JSON.stringify(access) !== JSON.stringify(account.access)) {
      account.access = access;
      onChange();
    }
    // All tenants together cost the API server about ten questions a second at most.
    clock.after(Math.max(5000, this.#accounts.size * 200), () => void this.#ask(policy, account));
  }
}
