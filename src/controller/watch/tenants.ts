import { type Access, readAccess } from '../../cluster/access.ts';
import { accountOf, type InstalledPolicy } from '../../cluster/resources.ts';
import type { Client } from '../../kube/client.ts';
import type { Resource } from '../../kube/objects.ts';
import type { Clock } from '../../util/clock.ts';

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
