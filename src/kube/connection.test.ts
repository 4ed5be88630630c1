import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { parse, stringify } from 'yaml';
import { connectionFromText, loadConnection } from './connection.ts';
import { proxyFromEnvironment } from './proxy.ts';
import { startIssuer } from './testing/issuer.ts';

const folder = mkdtempSync(join(tmpdir(), 'heirloom-kubeconfig-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => vi.useRealTimers());

function file(name, content, mode = 0o600) {
  const path = join(folder, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content), { mode });
  return path;
}

const config = (user = {}, cluster = {}, name = 'a') => ({
  'current-context': name,
  contexts: [{ name, context: { cluster: name, user: name, namespace: `of-${name}` } }],
  clusters: [{ name, cluster: { server: `https://${name}.example:6443`, ...cluster } }],
  users: [{ name, user }],
});
const load = (content, flags = {}, env = {}) => loadConnection({ kubeconfig: file('config', content), ...flags }, env);
const open = new AbortController().signal;
const authorization = async (connection) => (await connection.credentials.current(open)).authorization;

/** The message, which must be one line with no credential in it. */
async function refusal(action) {
  const error = await (async () => action())().then(
    () => expect.unreachable('it was accepted'),
    (thrown) => thrown,
  );
  expect(error.message).not.toMatch(/SECRET|\n|it was accepted/);
  return error.message;
}

describe('finding the cluster', () => {
  test('merges a KUBECONFIG list: the first file wins, missing ones are skipped, paths stay relative', async () => {
    file('second/token', 'from-file\n');
    const first = file('first/config', config({ token: 'first' }));
    const again = file('again', config({ token: 'again' }, { server: 'https://loses.example' }));
    const second = file('second/config', config({ tokenFile: 'token' }, {}, 'b'));
    const env = { KUBECONFIG: [join(folder, 'missing'), first, '', again, second].join(delimiter) };

    const current = await loadConnection({}, env);
    expect(current).toMatchObject({ server: 'https://a.example:6443', namespace: 'of-a', context: 'a' });
    expect(await authorization(current)).toBe('Bearer first');
    const other = await loadConnection({ context: 'b' }, env);
    expect([other.namespace, await authorization(other)]).toEqual(['of-b', 'Bearer from-file']);
    const mixed = await loadConnection({ cluster: 'b', token: 'flag' }, env);
    expect([mixed.server, await authorization(mixed)]).toEqual(['https://b.example:6443', 'Bearer flag']);
  });

  test('reads ~/.kube/config, even in a pod', async () => {
    file('home/.kube/config', config());
    const env = { HOME: join(folder, 'home'), KUBERNETES_SERVICE_HOST: '127.0.0.1', KUBERNETES_SERVICE_PORT: '1' };
    expect((await loadConnection({}, env)).context).toBe('a');
  });

  test('needs no kubeconfig with --server, and assumes no server without', async () => {
    const connection = await loadConnection({ server: 'me:SECRET@a.example/k8s/c-1/', requestTimeout: '1m30s' }, {});
    expect(connection).toMatchObject({ server: 'https://a.example/k8s/c-1', requestTimeoutMs: 90_000 });
    expect(await refusal(() => loadConnection({}, { HOME: folder }))).toMatch(/^no cluster is configured.*KUBECONFIG/);
    expect(await refusal(() => loadConnection({ kubeconfig: join(folder, 'none') }, {}))).toContain('ENOENT');
  });

  test('keeps credentials off plain HTTP to another machine', async () => {
    expect(await authorization(await load(config({ token: 't' }, { server: 'http://a.example' })))).toBeUndefined();
  });

  test('reads a token file again after a minute, and outlives its replacement', async () => {
    vi.useFakeTimers();
    const connection = await load(config({ tokenFile: file('rotating', 'old') }));
    file('rotating', '');
    vi.advanceTimersByTime(60_000);
    expect(await authorization(connection)).toBe('Bearer old');
    file('rotating', 'new');
    vi.advanceTimersByTime(1000);
    expect(await authorization(connection)).toBe('Bearer new');
  });

  test.each([
    ['users:\n- user: {token: SECRET\n  x: [', {}, /line \d+: not valid YAML/],
    ['users: *SECRET', {}, 'not valid YAML'],
    ['SECRET', {}, 'expected a mapping'],
    ['', {}, 'no current-context'],
    ['clusters: SECRET', {}, 'clusters must be a list'],
    ['users: [{name: a}, {name: a}]', {}, 'two users are named "a"'],
    [config(), { context: 'b' }, 'no context "b"; choose from: a'],
    [config(), { user: 'b' }, 'no user "b"'],
    [config({}, { server: '' }), {}, 'cluster "a": there is no server'],
    [config({}, { server: 'ftp://me:SECRET@a' }), {}, 'must be a URL'],
    [config({}, { 'proxy-url': 'ftp://me:SECRET@a' }), {}, 'proxy-url must be'],
    [config({}, { 'certificate-authority-data': btoa('SECRET') }), {}, 'no certificate in PEM'],
    [config({}, { 'certificate-authority': 'none' }), {}, 'cannot read certificate-authority'],
    [config({ token: 'SECRET\nmore' }), {}, 'not one line'],
    [config({ token: { SECRET: 1 } }), {}, 'token must be a string'],
    [config({ 'client-key': 'BEGIN\nSECRET' }), {}, 'cannot read client-key'],
    [config({ 'client-key-data': btoa('SECRET') }), {}, 'must be given together'],
    [config({ 'client-key-data': btoa('SECRET'), 'client-certificate-data': btoa('SECRET') }), {}, 'matching pair'],
    [config({ 'auth-provider': { name: 'gcp', config: { token: 'SECRET' } } }), {}, 'credential plugin'],
    [config(), { asGroup: ['g'] }, 'pass --as'],
    [config(), { requestTimeout: 'soon' }, 'not a duration'],
  ])('refuses bad input in one line, without credentials: %#', async (content, flags, expected) => {
    expect(await refusal(() => load(content, flags))).toMatch(expected);
  });
});

describe("a member's kubeconfig", () => {
  test('may hold inline credentials, and needs no current-context for a single context', async () => {
    const text = JSON.stringify({ ...config({ token: 'inline' }), 'current-context': '' });
    expect(await authorization(connectionFromText(text))).toBe('Bearer inline');
  });

  test.each([
    [config({ exec: { command: 'SECRET' } }), 'exec is not allowed'],
    [config({ 'auth-provider': { name: 'oidc', config: { 'id-token': 'SECRET' } } }), 'auth-provider is not allowed'],
    [config({ tokenFile: 'SECRET' }), 'tokenFile names a file'],
    [config({ 'client-key': 'SECRET' }), 'use client-key-data'],
    [config({ 'client-certificate': 'SECRET' }), 'use client-certificate-data'],
    [config({}, { 'certificate-authority': 'SECRET' }), 'use certificate-authority-data'],
    [config({ token: 'SECRET'.repeat(200_000) }), 'larger than 1 MiB'],
    [{}, 'no current-context'],
  ])('may not name a command or a file: %#', async (content, expected) => {
    expect(await refusal(() => connectionFromText(JSON.stringify(content)))).toContain(expected);
  });
});

describe('an oidc auth provider', async () => {
  const issuer = await startIssuer('form');
  afterAll(issuer.close);
  const path = join(folder, 'config');
  const stored = () => parse(readFileSync(path, 'utf8')).users[0].user['auth-provider'].config;

  test('uses its token until that expires, then refreshes it once for all, and changes nothing else in the file', async () => {
    const user = issuer.login(60);
    const before = user['auth-provider'].config;
    const text = `# Ask the platform team for a new one.\n${stringify(config(user), { indentSeq: false, lineWidth: 0 })}`;
    const connections = [await load(text), await load(text)];
    expect(await authorization(connections[0])).toBe(`Bearer ${before['id-token']}`);
    expect(issuer.refreshes).toBe(0);

    vi.setSystemTime(Date.now() + 60_000);
    const given = await Promise.all(connections.map(authorization));
    const after = stored();
    expect(issuer.refreshes).toBe(1);
    expect(given).toEqual(Array(2).fill(`Bearer ${after['id-token']}`));
    expect(after['refresh-token']).not.toBe(before['refresh-token']);
    expect(readFileSync(path, 'utf8')).toBe(
      ['id-token', 'refresh-token'].reduce((all, key) => all.replace(before[key], after[key]), text),
    );
    expect([statSync(path).mode & 0o777, existsSync(`${path}.lock`)]).toEqual([0o600, false]);
  });

  test('needs no id-token to begin with, and keeps a JSON file JSON', async () => {
    const given = await authorization(await load(config(issuer.login(0, { 'id-token': undefined }))));
    expect(given).toBe(
      `Bearer ${JSON.parse(readFileSync(path, 'utf8')).users[0].user['auth-provider'].config['id-token']}`,
    );
  });

  test('sends a token that it cannot refresh as it is, and gives way to a plain token', async () => {
    const provider = { 'auth-provider': { name: 'oidc', config: { 'id-token': 'opaque' } } };
    expect(await authorization(await load(config(provider)))).toBe('Bearer opaque');
    expect(await authorization(await load(config({ ...issuer.login(0), token: 'plain' })))).toBe('Bearer plain');
  });

  test('does not spend a refresh token whose successor it could not save', async () => {
    const connection = await load(config(issuer.login(0)));
    const lock = file('config.lock', '');
    expect(await refusal(() => authorization(connection))).toContain(`delete ${lock} if no kubectl is running`);
    rmSync(lock);
    expect(await authorization(connection)).toBe(`Bearer ${stored()['id-token']}`);
  });

  test.each([
    [{ 'client-secret': 'SECRET' }, 'answered 401 (invalid_client); log in again'],
    [{ 'refresh-token': 'SECRET' }, 'answered 400 (invalid_grant); log in again'],
    [{ 'idp-certificate-authority-data': '' }, /cannot reach https:.*certificate.*idp-certificate-authority$/],
    [{ 'idp-issuer-url': `${issuer.url}/other` }, 'answered 404 with no token endpoint'],
    [{ 'idp-issuer-url': 'SECRET' }, 'must be https URLs'],
    [{ 'client-id': '' }, 'there is no client-id'],
    [{ 'id-token': '', 'refresh-token': '' }, 'no id-token and no refresh-token'],
  ])('that fails is reported in one line, and the file stays: %j', async (fields, expected) => {
    const text = JSON.stringify(config(issuer.login(0, fields)));
    expect(await refusal(async () => authorization(await load(text)))).toMatch(expected);
    expect(readFileSync(path, 'utf8')).toBe(text);
  });
});

describe('a credential plugin', () => {
  const apiVersion = 'client.authentication.k8s.io/v1';
  const plugin = (script, fields = {}) => {
    file('plugin', `#!/bin/sh\n${script}\n`, 0o700);
    return load(config({ exec: { apiVersion, command: './plugin', ...fields } }), {}, { INHERITED: 'yes' });
  };
  const answer = (status) => `echo '${JSON.stringify({ apiVersion, kind: 'ExecCredential', status })}'`;

  test('runs once for all callers, and again after a rejection or its expiry', async () => {
    const runs = () => readFileSync(join(folder, 'runs'), 'utf8').trim().split('\n');
    const expirationTimestamp = new Date(Date.now() + 3_600_000);
    const connection = await plugin(
      `echo "$INHERITED $ADDED $KUBERNETES_EXEC_INFO" >> "$1"; ${answer({ token: 't', expirationTimestamp })}`,
      { args: [join(folder, 'runs')], env: [{ name: 'ADDED', value: 'too' }], provideClusterInfo: true },
    );
    expect(await Promise.all([authorization(connection), authorization(connection)])).toEqual(['Bearer t', 'Bearer t']);
    const spec = { interactive: false, cluster: { server: 'https://a.example:6443' } };
    expect(runs()).toEqual([`yes too ${JSON.stringify({ apiVersion, kind: 'ExecCredential', spec })}`]);

    const first = await connection.credentials.current(open);
    for (let rejections = 0; rejections < 2; rejections++) {
      connection.credentials.reject(first);
      await authorization(connection);
    }
    expect(runs()).toHaveLength(2);
    vi.setSystemTime(expirationTimestamp);
    await authorization(connection);
    expect(runs()).toHaveLength(3);
  });

  test.each([
    ['echo SECRET; exit 3', {}, 'failed (status 3)'],
    ['echo SECRET', {}, 'expected an ExecCredential'],
    [answer({}), {}, 'no token and no client certificate'],
    [answer({ clientKeyData: 'SECRET' }), {}, 'must be given together'],
    ['', { command: './absent', installHint: 'Get it\nfrom us' }, 'could not be run (ENOENT); Get it from us'],
    ['', { interactiveMode: 'Always' }, 'needs a terminal'],
    ['', { apiVersion: 'v0' }, 'apiVersion must be'],
  ])('that fails is reported in one line: %#', async (script, fields, expected) => {
    expect(await refusal(async () => authorization(await plugin(script, fields)))).toContain(expected);
  });
});

test.each([
  ['https://api.example.com', '', true],
  ['https://127.0.0.1:6443', '', false],
  ['http://api.example.com', '', false],
  ['https://api.example.com', '*', false],
  ['https://api.example.com', 'other.example, EXAMPLE.com', false],
  ['https://badexample.com', 'example.com', true],
  ['https://example.com', '.example.com', true],
  ['https://api.example.com', '*.example.com', false],
  ['https://api.example.com', 'example.com:443', false],
  ['https://api.example.com', 'example.com:6443', true],
  ['https://192.0.2.7', '192.0.2.0/24', false],
  ['https://192.0.2.7', '192.0.2.0/30,2.7,192.0.2.0/99', true],
  ['https://[2001:db8::1]:6443', '2001:db8::/32', false],
  ['https://[2001:db8::1]:6443', '[2001:db8:0::1]:6443', false],
])('HTTPS_PROXY for %s with NO_PROXY=%s: %s', (server, no_proxy, proxied) => {
  const proxy = proxyFromEnvironment(new URL(server), { HTTPS_PROXY: 'proxy.example:3128', no_proxy });
  expect(proxy?.href).toBe(proxied ? 'http://proxy.example:3128/' : undefined);
});
