import { once } from 'node:events';
import { connect as connectTcp, isIP, type Socket } from 'node:net';
import { checkServerIdentity, connect as connectTls, createSecureContext, type SecureContext } from 'node:tls';
import { messageOf } from '../util/message.ts';
import { onAbort } from '../util/waiting.ts';
import type { Route } from './connection.ts';
import type { Credential } from './credentials.ts';
import { ConnectionError, errorCode } from './errors.ts';
import { hostOf, portOf } from './proxy.ts';

const connectTimeoutMs = 10_000;
const tcpOptions = {
  noDelay: true,
  keepAlive: true,
  keepAliveInitialDelay: 30_000,
  // Node's default gives up on each of a name's addresses after 250 ms, which is too soon for a distant cluster.
  autoSelectFamilyAttemptTimeout: 2000,
};

/** Returns how to open a socket to a server: through the proxy if there is one, then TLS. */
export function dialer(route: Route, { cert, key }: Credential, closed: AbortSignal): () => Promise<Socket> {
  const server = new URL(route.server);
  const { proxy, certificateAuthority } = route;
  let secureContext: SecureContext | undefined;
  let proxyContext: SecureContext | undefined;
  /** Each kind's list and watch has a connection of its own. Resuming spares all but the first a full handshake. */
  let session: Buffer | undefined;

  return async () => {
    const attempt = new AbortController();
    const { signal } = attempt;
    const timer = setTimeout(() => attempt.abort(), connectTimeoutMs);
    const forget = onAbort(closed, () => attempt.abort());
    const layers: Socket[] = [];
    const established = async (socket: Socket, event: string) => {
      layers.push(socket);
      // Errors reach us through `once`, and later reach the pool; none may go unhandled in between.
      socket.on('error', () => {});
      await once(socket, event, { signal });
      return socket;
    };
    let atProxy = proxy !== undefined;

    try {
      const first = proxy ?? server;
      const address = { host: hostOf(first), port: portOf(first) };
      const tcp = connectTcp({ ...address, ...tcpOptions });
      let socket = await established(tcp, 'connect');
      if (proxy?.protocol === 'https:') {
        // kubectl checks a proxy against the cluster's authority, if there is one.
        proxyContext ??= trusting([certificateAuthority ?? [], route.systemAuthorities?.() ?? []].flat());
        const options = { socket, secureContext: proxyContext, ...named(hostOf(proxy)) };
        socket = await established(connectTls(options), 'secureConnect');
      }
      if (proxy) await (proxy.protocol.startsWith('socks') ? socksTunnel : httpTunnel)(socket, proxy, server, signal);
      atProxy = false;
      if (server.protocol === 'http:') return socket;

      secureContext ??= trusting(
        route.insecure ? [] : (certificateAuthority ?? route.systemAuthorities?.()),
        cert,
        key,
      );
      const secure = connectTls({
        socket,
        secureContext,
        session,
        rejectUnauthorized: !route.insecure,
        ALPNProtocols: ['http/1.1'],
        ...named(route.tlsServerName ?? hostOf(server)),
      });
      // Node announces a session only once the server's certificate has passed its checks.
      secure.on('session', (latest) => {
        session = latest;
      });
      return await established(secure, 'secureConnect');
    } catch (error) {
      for (const socket of layers.reverse()) socket.destroy();
      if (atProxy) {
        const cause = signal.aborted ? 'no answer' : errorCode(error) || messageOf(error);
        const remedy = 'check proxy-url, HTTPS_PROXY and NO_PROXY';
        const fault = signal.aborted ? 'timeout' : 'refused';
        throw new ConnectionError(route.server, fault, `the proxy ${proxy?.host} failed (${cause})`, remedy);
      }
      throw signal.aborted ? Object.assign(new Error('timed out'), { code: 'ETIMEDOUT' }) : error;
    } finally {
      clearTimeout(timer);
      forget();
    }
  };
}

/** As in kubectl, an intermediate authority is trusted without its root. */
function trusting(ca: string | string[] | undefined, cert?: string, key?: string): SecureContext {
  return createSecureContext({ ca, cert, key, allowPartialTrustChain: true });
}

/** The certificate must be for this name. An address is checked too, but may not be sent as SNI. */
function named(name: string) {
  const check: typeof checkServerIdentity = (_host, certificate) => checkServerIdentity(name, certificate);
  return { servername: isIP(name) ? undefined : name, checkServerIdentity: check };
}

async function httpTunnel(socket: Socket, proxy: URL, server: URL, signal: AbortSignal): Promise<void> {
  const target = `${server.hostname}:${portOf(server)}`;
  const login = Buffer.from(`${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`);
  const authorization = proxy.username ? `Proxy-Authorization: Basic ${login.toString('base64')}\r\n` : '';
  socket.write(`CONNECT ${target} HTTP/1.1\r\nHost: ${target}\r\n${authorization}\r\n`);
  let head = '';
  while (!head.endsWith('\r\n\r\n') && head.length < 16_384) head += (await read(socket, 1, signal)).toString('latin1');
  const status = /^HTTP\/1\.[01] (\d{3})/.exec(head)?.[1];
  if (status !== '200') throw new Error(status ? `it answered ${status}` : 'it does not speak HTTP');
}

/** RFC 1928, with the password exchange of RFC 1929. The proxy resolves the name. */
async function socksTunnel(socket: Socket, proxy: URL, server: URL, signal: AbortSignal): Promise<void> {
  const counted = (text: string) => [Buffer.byteLength(text), ...Buffer.from(text)];
  const ask = async (bytes: number[]) => {
    socket.write(Buffer.from(bytes));
    return (await read(socket, 2, signal))[1];
  };
  const method = await ask(proxy.username ? [5, 2, 0, 2] : [5, 1, 0]);
  if (method === 2) {
    const login = [proxy.username, proxy.password].flatMap((part) => counted(decodeURIComponent(part)));
    if ((await ask([1, ...login])) !== 0) throw new Error('it refused the password');
  } else if (method !== 0) {
    throw new Error('it accepts no login that we can give');
  }
  const host = hostOf(server);
  const port = portOf(server);
  const address = isIP(host) === 4 ? [1, ...host.split('.').map(Number)] : [3, ...counted(host)];
  const reply = await ask([5, 1, 0, ...address, port >> 8, port & 0xff]);
  if (reply !== 0) throw new Error(`it answered with SOCKS error ${reply}`);
  const type = (await read(socket, 2, signal))[1];
  const length = type === 1 ? 4 : type === 4 ? 16 : (await read(socket, 1, signal)).readUInt8();
  await read(socket, length + 2, signal);
}

async function read(socket: Socket, length: number, signal: AbortSignal): Promise<Buffer> {
  signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const finish = (bytes?: Buffer) => {
      socket.off('readable', attempt).off('close', fail);
      forget();
      if (bytes?.length === length) resolve(bytes);
      else reject(new Error('it closed the connection'));
    };
    const fail = () => finish();
    const attempt = () => {
      const bytes: Buffer | null = socket.read(length);
      if (bytes || socket.destroyed) finish(bytes ?? undefined);
    };
    const forget = onAbort(signal, fail);
    socket.on('readable', attempt).on('close', fail);
    attempt();
  });
}
