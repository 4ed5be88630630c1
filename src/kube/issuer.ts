// Asks an OpenID Connect issuer for new tokens.
import { Agent, fetch, type RequestInit } from 'undici';
import { child } from '../util/json.ts';
import { messageOf } from '../util/message.ts';
import { systemAuthorities } from './authorities.ts';
import { readNamedFile } from './credentials.ts';
import { dialer } from './dial.ts';
import type { Section } from './kubeconfig.ts';
import { isLoopback, proxyFromEnvironment } from './proxy.ts';

/** By their names in a kubeconfig. */
export interface Tokens {
  readonly 'id-token': string;
  readonly 'refresh-token'?: string;
}

const timeoutMs = 30_000;
const maxResponseSize = 1 << 20;

function textIn(answer: unknown, key: string): string | undefined {
  const value = child(answer, key);
  return typeof value === 'string' && value ? value : undefined;
}

/** Spends the refresh token in an `oidc` auth provider's `config`. */
export async function refresh(
  config: Section,
  env: Readonly<Record<string, string | undefined>>,
  closed: AbortSignal,
): Promise<Tokens> {
  const failure = (problem: string): Error => config.error(`cannot refresh the id-token: ${problem}`);
  const [issuer, id, secret] = ['idp-issuer-url', 'client-id', 'client-secret'].map((key) => config.text(key));
  if (!issuer || !id) throw failure(`there is no ${issuer ? 'client-id' : 'idp-issuer-url'}; add it, or log in again`);
  const certificateAuthority =
    config.data('idp-certificate-authority-data') ?? readNamedFile(config, 'idp-certificate-authority');

  const dispatcher = new Agent({
    maxResponseSize,
    connect({ protocol, host }, done) {
      const server = `${protocol}//${host}`;
      const proxy = proxyFromEnvironment(new URL(server), env);
      const route = { server, proxy, certificateAuthority, systemAuthorities: () => systemAuthorities(env) };
      dialer(route, {}, closed)().then(
        (socket) => done(null, socket),
        (error) => done(error, null),
      );
    },
  });
  const ask = async (address: string, request?: RequestInit): Promise<{ status: number; answer: unknown }> => {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    if (!url || url.username || !(url.protocol === 'https:' || isLoopback(url)))
      throw failure('the issuer and its token endpoint must be https URLs; check idp-issuer-url');
    try {
      const signal = AbortSignal.any([closed, AbortSignal.timeout(timeoutMs)]);
      const response = await fetch(url, { ...request, dispatcher, signal });
      return { status: response.status, answer: await response.json().catch(() => undefined) };
    } catch (error) {
      const cause = messageOf((error as Error).cause ?? error).split(/[;\n]/)[0];
      throw failure(`cannot reach ${url.origin} (${cause}); check idp-issuer-url and idp-certificate-authority`);
    }
  };

  try {
    const discovery = await ask(`${issuer.replace(/\/$/, '')}/.well-known/openid-configuration`);
    const endpoint = textIn(discovery.answer, 'token_endpoint');
    if (!endpoint)
      throw failure(`the issuer answered ${discovery.status} with no token endpoint; check idp-issuer-url`);

    const grant = { grant_type: 'refresh_token', refresh_token: config.text('refresh-token') ?? '' };
    const post = (fields: object, headers = {}) =>
      ask(endpoint, { method: 'POST', redirect: 'error', headers, body: new URLSearchParams({ ...grant, ...fields }) });
    // Issuers differ on where the client must identify itself, so kubectl tries the header and then the form.
    const login = btoa([id, secret ?? ''].map(encodeURIComponent).join(':'));
    let reply = await post({}, { authorization: `Basic ${login}` });
    if (reply.status !== 200 && textIn(reply.answer, 'error') !== 'invalid_grant')
      reply = await post({ client_id: id, ...(secret && { client_secret: secret }) });

    const { status, answer } = reply;
    if (status !== 200) {
      // Only the code is shown, since a description may quote the token.
      const code = /^[a-z_]{1,40}$/.exec(textIn(answer, 'error') ?? '')?.[0];
      throw failure(`the issuer answered ${status}${code ? ` (${code})` : ''}; log in again`);
    }
    const [token, next] = [textIn(answer, 'id_token'), textIn(answer, 'refresh_token')];
    if (!token) throw failure('the issuer gave no ID token; log in again with the scope "openid"');
    return { 'id-token': token, ...(next && { 'refresh-token': next }) };
  } finally {
    await dispatcher.destroy();
  }
}
