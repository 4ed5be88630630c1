import type { AdmissionHost } from '../cluster/admission-host.ts';
import {
  admissionManager,
  configurationName,
  mutatingConfigurations,
  validatingConfigurations,
} from '../cluster/webhook-names.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import { type Logger, messageOf } from '../util/log.ts';

/**
 * For a controller without webhooks: once it leads, it empties the configurations that an earlier one filled.
 * Nothing answers them any more, and a lock would refuse requests for good.
 */
export function retireWebhooks(controller: AdmissionHost, client: Client, log: Logger): void {
  let started = false;
  controller.onChange(() => {
    if (started || !controller.leading) return;
    started = true;
    for (const resource of [validatingConfigurations, mutatingConfigurations]) {
      const name = { name: configurationName };
      const retire = async (): Promise<void> => {
        if (!(await client.get(resource, name)).webhooks) return;
        await client.mergePatch(resource, name, { webhooks: null }, { fieldManager: admissionManager });
        log.warn({ kind: resource.kind }, 'removed the webhooks, since --webhook-address is not set');
      };
      retire().catch((error) => {
        if (hasStatus(error, 403, 404) || client.closed.aborted) return;
        log.warn({ kind: resource.kind, error: messageOf(error) }, 'cannot remove the webhooks of an earlier run');
      });
    }
  });
}
