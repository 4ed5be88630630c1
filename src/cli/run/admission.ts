import { systemClock } from '../../util/clock.ts';
import type { RunPart } from './part.ts';

/** Serves the webhooks. They are imported on demand, since a controller without them needs no certificate library. */
export const admission: RunPart = async (flags, { controller, client, log, metrics }) => {
  const { namespace, webhookAddress, webhookUrl: url, webhookCertDir: certificateFolder } = flags;
  if (flags.shard) {
    // The webhooks are the main process's, and so is the report on them.
    controller.admissionProblem = () => undefined;
    return undefined;
  }
  if (!webhookAddress) {
    if (url || certificateFolder)
      throw new Error(`${url ? '--webhook-url' : '--webhook-cert-dir'} needs --webhook-address HOST:PORT`);
    const { retireWebhooks } = await import('../../admission/retire.ts');
    retireWebhooks(controller, client, log);
    return undefined;
  }
  const { Admission } = await import('../../admission/admission.ts');
  const running = new Admission({
    controller,
    client,
    log,
    namespace,
    url,
    certificateFolder,
    address: webhookAddress,
    clock: systemClock,
    metrics,
    newSeed: () => crypto.randomUUID(),
  });
  await running.start();
  return { ready: () => running.ready, stop: () => running.stop() };
};
