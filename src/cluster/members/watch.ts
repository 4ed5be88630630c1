import { memberLabel } from '../../api/names.ts';
import type { Client } from '../../kube/client.ts';
import { secrets } from '../../kube/core.ts';
import { listAndWatch, type Watch } from '../../kube/watch.ts';
import { type MemberSecret, memberSecret } from './secrets.ts';

export interface SecretsHandler {
  /** All the member Secrets, after each change. Never part of a list, which would look like a removal. */
  changed(found: Iterable<MemberSecret>): void;
  /** They are out of sight until the next `changed`. */
  failed(error: Error): void;
}

/** Follows the member Secrets in Heirloom's namespace until the signal aborts. */
export function watchMemberSecrets(
  hub: Client,
  options: { readonly namespace: string; readonly signal: AbortSignal },
  handler: SecretsHandler,
): Watch {
  const found = new Map<string, MemberSecret>();
  let listing = true;
  const report = (): void => {
    if (!listing) handler.changed(found.values());
  };
  return listAndWatch(
    hub,
    secrets,
    { ...options, labelSelector: memberLabel },
    {
      listStarted() {
        listing = true;
        found.clear();
      },
      upsert(secret) {
        found.set(secret.metadata.name, memberSecret(secret));
        report();
      },
      remove(secret) {
        found.delete(secret.metadata.name);
        report();
      },
      listed() {
        listing = false;
        report();
      },
      failed: (error) => handler.failed(error),
    },
  );
}
