import { createPublicKey, randomUUID, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { selfSigned } from './certificates.ts';

/**
 * An OpenID Connect issuer on loopback, for the client `kubectl` with the secret `s:cret`. It accepts each refresh token
 * once. `clientIn` is where it expects the client to identify itself.
 */
export async function startIssuer(clientIn: 'header' | 'form' = 'header') {
  const pair = selfSigned('issuer');
  const unspent = new Set<string>();
  const encode = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url');
  const tokens = (lifeSeconds: number) => {
    const claims = { iss: issuer.url, aud: 'kubectl', sub: 'olive', exp: Math.round(Date.now() / 1000) + lifeSeconds };
    const signed = `${encode({ alg: 'ES256' })}.${encode(claims)}`;
    const signature = sign('sha256', Buffer.from(signed), { key: pair.key, dsaEncoding: 'ieee-p1363' });
    const refresh_token = `SECRET-${randomUUID()}`;
    unspent.add(refresh_token);
    return { id_token: `${signed}.${signature.toString('base64url')}`, refresh_token };
  };

  const server = createServer(pair, async (request, response) => {
    const answer = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const { url } = issuer;
    if (request.url === '/.well-known/openid-configuration')
      return answer(200, { issuer: url, jwks_uri: `${url}/keys`, token_endpoint: `${url}/token` });
    if (request.url === '/keys') return answer(200, { keys: [createPublicKey(pair.key).export({ format: 'jwk' })] });
    if (request.url !== '/token') return answer(404, {});

    const form = new URLSearchParams(await text(request));
    const known =
      clientIn === 'header'
        ? request.headers.authorization === `Basic ${btoa('kubectl:s%3Acret')}`
        : form.get('client_id') === 'kubectl' && form.get('client_secret') === 's:cret';
    const spent = form.get('refresh_token') ?? '';
    if (!known) return answer(401, { error: 'invalid_client' });
    if (form.get('grant_type') !== 'refresh_token' || !unspent.delete(spent))
      return answer(400, { error: 'invalid_grant', error_description: `${spent} is not valid` });
    issuer.refreshes++;
    return answer(200, { access_token: 'unused', token_type: 'bearer', ...tokens(3600) });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const issuer = {
    url: `https://127.0.0.1:${(server.address() as AddressInfo).port}`,
    certificate: pair.cert,
    refreshes: 0,
    /** A kubeconfig's `user`, whose ID token has this long to live. */
    login(lifeSeconds: number, more: object = {}) {
      const { id_token, refresh_token } = tokens(lifeSeconds);
      const config = {
        'idp-issuer-url': issuer.url,
        'idp-certificate-authority-data': btoa(pair.cert),
        'client-id': 'kubectl',
        'client-secret': 's:cret',
        'id-token': id_token,
        'refresh-token': refresh_token,
        ...more,
      };
      return { 'auth-provider': { name: 'oidc', config } };
    },
    close: () => server.close().closeAllConnections(),
  };
  return issuer;
}
