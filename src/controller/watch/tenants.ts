import { type Access, readAccess } from '../../cluster/access.ts';
import { accountOf, type InstalledPolicy } from '../../cluster/resources.ts';
import type { Client } from '../../kube/client.ts';
import type { Resource } from '../../kube/objects.ts';
import type { Clock } from '../../util/clock.ts';
import type { Logger } from '../../util/log.ts';
import { messageOf } from '../../util/message.ts';

export interface TenantOptions {
  readonly client: Client;
  readonly clock: Clock;
  readonly log: Logger;
  readonly signal: AbortSignal;
  resources(): readonly Resource[];
  onChange(): void;
}

interface Account {
  access?: Access;
  failure?: string | undefined;
}

/** Tracks what each tenant's service account may list. Permissions cannot be watched, so it polls. */
export class Tenants {
  readonly #options: TenantOptions;
  readonly #accounts = new Map<string, Account>();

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
      const account = {};
      this.#accounts.set(user, account);
      void this.#ask(policy, account);
    }
  }

  async #ask(policy: InstalledPolicy, account: Account): Promise<void> {
    const { client, clock, log, signal, resources, onChange } = this.#options;
    if (signal.aborted || this.#accounts.get(accountOf(policy).user) !== account) return;
    const lastFailure = account.failure;
    account.failure = undefined;
    const access = await readAccess(client, policy, resources(), signal).catch((error): Access => {
      const message = `Cannot check what the policy's service account may do: ${messageOf(error)}`;
      if (!signal.aborted && message !== lastFailure) log.warn({ policy: policy.id }, message);
      account.failure = message;
      // An earlier answer stays in force.
      return account.access?.listable.length
        ? account.access
        : { listable: [], problem: { reason: 'Applying', message } };
    });
    if (JSON.stringify(access) !== JSON.stringify(account.access)) {
      account.access = access;
      onChange();
    }
    // The interval grows with the tenants, so that together they send about ten requests a second at most.
    clock.after(Math.max(5000, this.#accounts.size * 200), () => void this.#ask(policy, account));
  }
}
