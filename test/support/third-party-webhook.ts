import { once } from 'node:events';
import { createServer } from 'node:https';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { selfSigned } from '../../src/kube/testing/certificates.ts';
import type { Client } from './cluster.ts';

/**
 * Serves and registers somebody else's webhook until the end of the calling test. `webhook` has its `rules` and any
 * selectors, and `answer` gives the response to a request. The API server takes a moment to call it: poll.
 */
export async function startThirdPartyWebhook(
  cluster: Client,
  side: 'Mutating' | 'Validating',
  webhook: object,
  answer: (request) => object,
) {
  const { cert, key } = selfSigned('third-party');
  const server = createServer({ cert, key }, async (incoming, outgoing) => {
    const { request, ...review } = await json(incoming);
    const response = { uid: request.uid, ...(await answer(request)) };
    outgoing.setHeader('content-type', 'application/json').end(JSON.stringify({ ...review, response }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const kind = `${side}WebhookConfiguration`;
  onTestFinished(async () => {
    await cluster.remove(`${kind}/third-party`).finally(() => server.close().closeAllConnections());
  });
  const clientConfig = { url: `https://127.0.0.1:${server.address().port}`, caBundle: btoa(cert) };
  await cluster.apply({
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind,
    metadata: { name: 'third-party' },
    webhooks: [
      {
        name: 'third-party.example.com',
        clientConfig,
        sideEffects: 'None',
        admissionReviewVersions: ['v1'],
        ...webhook,
      },
    ],
  });
}
