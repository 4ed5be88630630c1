import type { AdmissionHost } from '../cluster/admission-host.ts';
import {
  admissionManager,
  configurationName,
  mutatingConfigurations,
  validatingConfigurations,
} from '../cluster/webhook-names.ts';
import type { Client } from '../kube/client.ts';
import { hasStatus } from '../kube/errors.ts';
import type { ResourceAddress } from '../kube/objects.ts';
import type { Logger } from '../util/log.ts';
import { messageOf } from '../util/message.ts';
import { backOff } from '../util/retry.ts';
import { pause } from '../util/waiting.ts';

/**
 * Once a controller without webhooks leads, it empties the webhook configurations that an earlier run filled. Nothing
 * serves those webhooks any more, so a lock would refuse requests for ever.
 */
export function retireWebhooks(controller: AdmissionHost, client: Client, log: Logger): void {
  let started = false;
  controller.onChange(() => {
    if (started || !controller.leading) return;
    started = true;
    for (const resource of [validatingConfigurations, mutatingConfigurations]) void retire(resource);
  });

  async function retire(resource: ResourceAddress): Promise<void> {
    const name = { name: configurationName };
    for (let attempt = 1; !client.closed.aborted && controller.leading; attempt++) {
      try {
        if (!(await client.get(resource, name)).webhooks) return;
        await client.mergePatch(resource, name, { webhooks: null }, { fieldManager: admissionManager });
        return log.warn({ kind: resource.kind }, 'removed the webhooks, since --webhook-address is not set');
      } catch (error) {
        if (hasStatus(error, 403, 404) || client.closed.aborted) return;
        log.warn({ kind: resource.kind, error: messageOf(error) }, 'cannot remove the webhooks of an earlier run');
        await pause(backOff(attempt, 1000, 60_000), client.closed);
      }
    }
  }
}
