import { InvalidArgumentError } from 'commander';
import type { Address } from '../../cluster/endpoints.ts';
import { systemClock } from '../../util/clock.ts';
import { address } from '../arguments.ts';
import type { RunPart } from './part.ts';

interface AdmissionFlags {
  readonly webhookAddress?: Address | false;
  readonly webhookUrl?: string;
  readonly webhookCertDir?: string;
}

function origin(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === 'https:' && url.href === `${url.origin}/`) return url.origin;
  throw new InvalidArgumentError('Give https://HOST:PORT with no path, such as https://127.0.0.1:9443.');
}

export const admission: RunPart<AdmissionFlags> = {
  addFlags(command) {
    command
      .option(
        '--webhook-address <host:port>',
        'where to serve the admission webhooks; without it there are none',
        address,
      )
      .option('--webhook-url <url>', 'where the API server reaches the webhooks, if not through their Service', origin)
      .option(
        '--webhook-cert-dir <folder>',
        'serve tls.crt and tls.key from here, in place of certificates of its own',
      );
  },

  async start(flags, { controller, client, log, metrics }) {
    const { namespace, webhookAddress, webhookUrl: url, webhookCertDir: certificateFolder } = flags;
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
  },
};
