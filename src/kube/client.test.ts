// The transport, against loopback servers that misbehave in ways a real API server will not on request.
import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import net from 'node:net';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RateLimit } from '../util/waiting.ts';
import { version } from '../version.ts';
import { Client } from './client.ts';
import { connectionFromText } from './connection.ts';
import { Discovery } from './discovery.ts';
import { selfSigned } from './testing/certificates.ts';
import { listAndWatch } from './watch.ts';
import { WatchCache } from './watch-cache.ts';

const pair = selfSigned('server');
const pods = { group: '', version: 'v1', kind: 'Pod', plural: 'pods', namespaced: true };
const patience = { timeout: 30_000 };

async function listen(server) {
  const sockets = [];
  server.on('connection', (socket) => sockets.push(socket.on('error', () => {})));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return { address: `127.0.0.1:${server.address().port}`, sockets };
}

function clientOf(cluster, options = {}) {
  const config = {
    contexts: [{ name: 'a', context: { cluster: 'a', user: 'a' } }],
    clusters: [{ name: 'a', cluster: { 'certificate-authority-data': btoa(pair.cert), ...cluster } }],
    users: [{ name: 'a', user: { token: 'token' } }],
  };
  const client = new Client(connectionFromText(JSON.stringify(config)), options);
  onTestFinished(() => client.close());
  return client;
}

/** `answer` is given the response, the number of the request from 1, and the request. */
async function serve(answer, { prefix = '', cluster = {}, options = {} } = {}) {
  const requests = [];
  const server = https.createServer(pair, (request, response) => answer(response, requests.push(request), request));
  const { address, sockets } = await listen(server);
  const client = clientOf({ server: `https://${address}${prefix}`, ...cluster }, options);
  return { client, requests, sockets, address };
}

const ok = (response) => response.end('{"ok":true}');
const path = '/version';

describe('a request', () => {
  test('carries the prefix, the query, the token and the user agent, and reads a compressed answer', async () => {
    const zipped = (response) => response.setHeader('content-encoding', 'gzip').end(gzipSync('{"ok":true}'));
    const { client, requests } = await serve(zipped, { prefix: '/k8s/c-1/' });
    expect(await client.request({ path, query: { a: 'x in (y)', b: undefined, c: 0 } })).toEqual({ ok: true });
    expect(requests[0].url).toBe('/k8s/c-1/version?a=x%20in%20(y)&c=0');
    expect(requests[0].headers).toMatchObject({ authorization: 'Bearer token', 'user-agent': `heirloom/${version}` });
  });

  test('reuses connections, and never waits for a watch', async () => {
    const { client, requests, sockets } = await serve((response, _count, { url }) => url === path && ok(response));
    for (let i = 0; i < 20; i++) client.send({ path: '/watch', onData() {} }).catch(() => {});
    await expect.poll(() => requests.length, patience).toBe(20);
    for (let i = 0; i < 50; i++) await client.request({ path });
    expect(sockets.length).toBeLessThanOrEqual(22);
  });

  test('waits as long as Retry-After asks', async () => {
    const times = [];
    const { client } = await serve((response, count) => {
      times.push(performance.now());
      return count === 1 ? response.writeHead(429, { 'retry-after': '1' }).end() : ok(response);
    });
    await client.request({ path });
    expect(times[1] - times[0]).toBeGreaterThan(990);
  });

  test.each([
    [500, {}, 5],
    [500, { retry: false }, 1],
    [500, { method: 'POST' }, 1],
    [401, {}, 1],
    [409, {}, 1],
    [302, {}, 1],
  ])('that gets %i with %o is sent %i times', async (status, options, attempts) => {
    const { client, requests } = await serve((response) => response.writeHead(status).end('<html>'));
    await expect(client.request({ path, ...options })).rejects.toMatchObject({ name: 'ApiError', status });
    expect(requests).toHaveLength(attempts);
  });

  test.each(['keep-alive', 'close'])(
    'is repeated when its answer is cut short (connection: %s)',
    async (connection) => {
      const cut = (response) => response.writeHead(200, { connection }).write('{"ok', () => response.destroy());
      const { client } = await serve((response, count) => (count === 1 ? cut(response) : ok(response)));
      expect(await client.request({ path })).toEqual({ ok: true });
    },
  );

  test.each([
    ['for an answer', () => {}],
    ['to retry', (response) => response.writeHead(429, { 'retry-after': '60' }).end()],
  ])('ends on abort or close while it waits %s', async (_what, answer) => {
    const { client, requests } = await serve(answer);
    const stop = new AbortController();
    const aborted = client.request({ path, signal: stop.signal }).catch((error) => error.message);
    const closed = client.request({ path }).catch((error) => error.message);
    await expect.poll(() => requests.length, patience).toBe(2);
    stop.abort(new Error('enough'));
    expect(await aborted).toBe('enough');
    await client.close();
    expect(await closed).toContain('is closed');
  });

  test('can pass the qps limit', async () => {
    const { client, requests } = await serve(ok, { options: { qps: 0.001 } });
    await client.request({ path: '/first' });
    client.request({ path: '/held' }).catch(() => {});
    await client.request({ path: '/urgent', unthrottled: true });
    expect(requests.map(({ url }) => url)).toEqual(['/first', '/urgent']);
  });

  test('the qps limit allows a burst, then spaces requests evenly', () => {
    const limit = new RateLimit(2);
    expect([0, 0, 0, 0, 9000, 9000, 9000].map((now) => limit.reserve(now))).toEqual([0, 0, 500, 1000, 0, 0, 500]);
  });
});

describe('no cluster', () => {
  test('is one line with the server, the cause and a remedy', async () => {
    const gone = net.createServer();
    const { address } = await listen(gone);
    gone.close();
    await expect(clientOf({ server: address }).request({ path, retry: false })).rejects.toThrow(
      `cannot reach the cluster at https://${address}: connection refused; check that it is running`,
    );
    const plain = await listen(http.createServer());
    await expect(clientOf({ server: plain.address }).request({ path })).rejects.toThrow('it does not speak TLS');
    const mute = await listen(net.createServer());
    await expect(clientOf({ server: mute.address }).request({ path, timeoutMs: 50 })).rejects.toThrow('no answer');
  });

  test('an empty list may leave out its items', async () => {
    const { client } = await serve((response) => response.end('{"kind":"PodList","metadata":{"resourceVersion":"7"}}'));
    expect((await client.list(pods).next()).value).toEqual({ items: [], resourceVersion: '7' });
  });

  test.each(['<html>', '{}', ''])('a server that answers "%s" is not taken for an empty cluster', async (body) => {
    const { client } = await serve((response) => response.end(body));
    await expect(client.list(pods).next()).rejects.toThrow('not that of a Kubernetes API server');
    await expect(new Discovery(client).refresh()).rejects.toThrow('not that of a Kubernetes API server');
  });
});

describe('a proxy', () => {
  const join = (socket, port) => {
    const upstream = net.connect(port, '127.0.0.1').on('error', () => {});
    socket.pipe(upstream).pipe(socket);
  };

  test('by CONNECT, with a password that no error shows', async () => {
    const proxy = http.createServer().on('connect', ({ url, headers }, socket) => {
      if (headers['proxy-authorization'] !== `Basic ${btoa('me:p@ss')}`) return socket.end('HTTP/1.1 407 No\r\n\r\n');
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      join(socket, Number(url.split(':')[1]));
    });
    const { address, sockets } = await listen(proxy);
    const through = async (login) => {
      const { client } = await serve(ok, { cluster: { 'proxy-url': `http://${login}@${address}` } });
      return client.request({ path, retry: false });
    };
    expect(await through('me:p%40ss')).toEqual({ ok: true });
    expect(sockets).toHaveLength(1);
    await expect(through('me:wrong')).rejects.toThrow(`: the proxy ${address} failed (it answered 407); check`);
  });

  test("over TLS, with a certificate from the cluster's authority", async () => {
    const proxy = https.createServer(pair).on('connect', ({ url }, socket) => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      join(socket, Number(url.split(':')[1]));
    });
    const { client } = await serve(ok, { cluster: { 'proxy-url': `https://${(await listen(proxy)).address}` } });
    expect(await client.request({ path })).toEqual({ ok: true });
  });

  test('by SOCKS5', async () => {
    const heard = [];
    const proxy = net.createServer(async (socket) => {
      for (const reply of ['0502', '0100', '050000017f0000010000']) {
        heard.push((await once(socket, 'data'))[0]);
        socket.write(reply, 'hex');
      }
      join(socket, heard[2].readUInt16BE(8));
    });
    const { address } = await listen(proxy);
    const { client } = await serve(ok, { cluster: { 'proxy-url': `socks5://a:b@${address}` } });
    expect(await client.request({ path })).toEqual({ ok: true });
    expect(heard.map((bytes) => bytes.toString('hex', 0, 8))).toEqual(['05020002', '0101610162', '050100017f000001']);
  });
});

describe('a watch', () => {
  const event = (type, resourceVersion) => `${JSON.stringify({ type, object: { metadata: { resourceVersion } } })}\n`;

  async function watch(answer, { resource = pods, upsert = () => {}, ...options } = {}) {
    const { client, requests } = await serve((response, _count, { url }) =>
      url.includes('watch=') ? answer(response) : response.end('{"metadata":{"resourceVersion":"9"},"items":[]}'),
    );
    const log = [];
    const handler = {
      listStarted() {},
      upsert,
      remove() {},
      listed: () => log.push('listed'),
      failed: (error) => log.push(error.message),
    };
    listAndWatch(client, resource, { signal: new AbortController().signal, ...options }, handler);
    return { log, watches: () => requests.map(({ url }) => url).filter((url) => url.includes('watch=')) };
  }

  test('resumes from a bookmark, and ignores an event that was cut short', async () => {
    const upsert = () => expect.unreachable();
    const cut = (response) => response.end(event('BOOKMARK', '7') + event('ADDED', '8').slice(0, 20));
    const { log, watches } = await watch(cut, { upsert });
    await expect.poll(() => watches()[1], patience).toContain('resourceVersion=7&');
    expect(log).toEqual(['listed']);
  });

  test('checks the version again on a new connection if the idle one is silent', async () => {
    const { client } = await serve((response, count) => {
      if (count === 2) response.destroy();
      else if (count !== 3) response.end(`{"metadata":{"resourceVersion":"${count === 1 ? 9 : 5}"},"items":[]}`);
    });
    const log = [];
    const handler = { listStarted() {}, listed: () => log.push('listed'), failed: () => log.push('failed') };
    listAndWatch(client, pods, { signal: new AbortController().signal, timeoutMs: 1000 }, handler);
    await expect.poll(() => log.slice(0, 2), patience).toEqual(['listed', 'listed']);
  });

  test('that the server keeps ending at once is a failure', async () => {
    const { log } = await watch((response) => response.end());
    await expect.poll(() => log[1], patience).toBe('the server keeps ending the watch of pods');
  });

  test('reports what its handler throws, and lists again', async () => {
    const upsert = () => {
      throw new Error('bad object');
    };
    const { log } = await watch((response) => response.write(event('ADDED', '10')), { upsert });
    await expect.poll(() => log.slice(0, 3), patience).toEqual(['listed', 'bad object', 'listed']);
  });

  test('of a kind that has none lists again and again', async () => {
    const { log, watches } = await watch(ok, { resource: { ...pods, verbs: ['list'] }, silenceMs: 10 });
    await expect.poll(() => log.slice(0, 3), patience).toEqual(['listed', 'listed', 'listed']);
    expect(watches()).toEqual([]);
  });
});

describe('a TLS session', () => {
  const hangUp = (response) => ok(response.setHeader('connection', 'close'));

  test('is resumed by later connections', async () => {
    const resumed = [];
    const { client } = await serve((response, _, { socket }) => {
      resumed.push(socket.isSessionReused());
      hangUp(response);
    });
    for (let i = 0; i < 3; i++) await client.request({ path });
    expect(resumed).toEqual([false, true, true]);
  });

  test('is never a way past the check of the name', async () => {
    const { client, requests } = await serve(hangUp, { cluster: { 'tls-server-name': 'another.example.com' } });
    for (let i = 0; i < 3; i++) await expect(client.request({ path })).rejects.toMatchObject({ fault: 'unusable' });
    expect(requests).toEqual([]);
  });
});

test('a write that is answered during a list updates a listed object, and brings back no deleted one', async () => {
  const pod = (name, resourceVersion) => ({ metadata: { namespace: 'a', name, resourceVersion } });
  const responses = [];
  const { client } = await serve((response) => responses.push(response));
  const read = ({ metadata }) => `${metadata.name} ${metadata.resourceVersion}`;
  const cache = new WatchCache(client, pods, { signal: client.closed, read, onChange() {}, onError() {} });
  await expect.poll(() => responses.length, patience).toBe(1);
  cache.accept(pod('deleted', '4'));
  cache.accept(pod('patched', '6'));
  responses[0].end(JSON.stringify({ metadata: { resourceVersion: '5' }, items: [pod('patched', '3')] }));
  await expect.poll(() => cache.synced, patience).toBe(true);
  expect(cache.values()).toEqual(['patched 6']);
});
