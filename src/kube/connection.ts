import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { printable } from '../util/printable.ts';
import { systemAuthorities } from './authorities.ts';
import { pluginCredentials } from './credential-plugin.ts';
import { type Credentials, readNamedFile, storedCredentials } from './credentials.ts';
import { errorCode } from './errors.ts';
import { type Kubeconfig, mergeKubeconfigs, parseKubeconfig, Section } from './kubeconfig.ts';
import { oidcCredentials } from './oidc.ts';
import { isLoopback, parseProxy, proxyFromEnvironment } from './proxy.ts';

type Environment = Readonly<Record<string, string | undefined>>;

/** kubectl's connection flags, as commander names them. */
export interface ConnectionFlags {
  readonly kubeconfig?: string | undefined;
  readonly context?: string | undefined;
  readonly cluster?: string | undefined;
  readonly user?: string | undefined;
  readonly server?: string | undefined;
  readonly token?: string | undefined;
  readonly certificateAuthority?: string | undefined;
  readonly insecureSkipTlsVerify?: boolean | undefined;
  readonly as?: string | undefined;
  readonly asGroup?: readonly string[] | undefined;
  /** Seconds, or a duration such as `1m30s`; 0 for none. */
  readonly requestTimeout?: string | undefined;
}

export interface Impersonation {
  readonly user: string;
  readonly groups?: readonly string[];
  readonly uid?: string | undefined;
  readonly extra?: ReadonlyMap<string, readonly string[]>;
}

/** How to reach a server, and how to know that it is the right one. */
export interface Route {
  /** The URL with any path prefix and no trailing slash. Safe to print. */
  readonly server: string;
  /** In PEM. Without it, the system's authorities are trusted. */
  readonly certificateAuthority: string | undefined;
  /** Called only if they are needed, since there are hundreds. */
  systemAuthorities?(): string[];
  readonly insecure?: boolean;
  readonly tlsServerName?: string | undefined;
  readonly proxy: URL | undefined;
}

/** Where a cluster is, and who we are to it. */
export interface Connection extends Route {
  /** The context's default namespace, or the pod's own. */
  readonly namespace: string;
  /** The kubeconfig context, if one is in use. */
  readonly context: string | undefined;
  /** Whether to ask for compressed answers. */
  readonly compress: boolean;
  readonly credentials: Credentials;
  readonly impersonation: Impersonation | undefined;
  readonly requestTimeoutMs: number | undefined;
}

export interface LoadOptions {
  /** Whether a credential plugin may use standard input. */
  readonly interactive?: boolean;
  /** Where a pod's service account is mounted. */
  readonly serviceAccountFolder?: string;
}

interface Selection {
  readonly name?: string | undefined;
  readonly namespace: string | undefined;
  readonly cluster: Section;
  readonly user: Section;
  readonly userName?: string | undefined;
}

/** Finds the cluster as kubectl does, but never assumes localhost:8080. Sends nothing. */
export async function loadConnection(
  flags: ConnectionFlags,
  env: Environment,
  options: LoadOptions = {},
): Promise<Connection> {
  const files = kubeconfigFiles(flags, env);
  const present = files.filter((file) => flags.kubeconfig || existsSync(file));
  const config = mergeKubeconfigs(present.map(readKubeconfig));
  const chosen = flags.kubeconfig || flags.context || flags.cluster || flags.user || flags.server;
  if (!chosen && !config.currentContext) {
    const pod = inCluster(env, options.serviceAccountFolder ?? '/var/run/secrets/kubernetes.io/serviceaccount');
    if (pod) return build(pod, flags, env, options);
  }
  if (present.length === 0 && !flags.server) {
    const where = files.length > 0 ? ` at ${files.join(' or ')}` : '';
    const remedy = 'set KUBECONFIG or --kubeconfig, or start one with "heirloom sandbox"';
    throw new Error(printable(`no cluster is configured: there is no kubeconfig${where}; ${remedy}`));
  }
  return build(select(config, flags), flags, env, options);
}

const maxKubeconfigLength = 1 << 20;

/**
 * For a kubeconfig that someone else wrote, such as a member's Secret: it may not run a command or read a file.
 * `env` supplies only the proxies and the system's authorities.
 */
export function connectionFromText(text: string, env: Environment = {}): Connection {
  if (text.length > maxKubeconfigLength) throw new Error('kubeconfig: larger than 1 MiB; keep only one context in it');
  const config = parseKubeconfig(text);
  for (const section of [...config.clusters.values(), ...config.users.values()]) {
    for (const key of ['exec', 'auth-provider']) {
      if (section.has(key)) throw section.error(`${key} is not allowed here; use token or client-certificate-data`);
    }
    for (const key of ['tokenFile', 'client-certificate', 'client-key', 'certificate-authority']) {
      const inline = key === 'tokenFile' ? 'token' : `${key}-data`;
      if (section.has(key)) throw section.error(`${key} names a file, which is not allowed here; use ${inline}`);
    }
  }
  const [only, ...others] = config.contexts.keys();
  const context = config.currentContext ?? (others.length === 0 ? only : undefined);
  if (!context) throw new Error('kubeconfig: there is no current-context; set it');
  return build(select(config, { context }), {}, env, {});
}

function kubeconfigFiles(flags: ConnectionFlags, env: Environment): string[] {
  if (flags.kubeconfig) return [flags.kubeconfig];
  if (env.KUBECONFIG) return [...new Set(env.KUBECONFIG.split(delimiter).filter(Boolean))];
  const home = env.HOME || env.USERPROFILE;
  return home ? [join(home, '.kube', 'config')] : [];
}

function readKubeconfig(file: string): Kubeconfig {
  let text: string;
  try {
    text = readFileSync(file, 'utf8');
  } catch (error) {
    // `--kubeconfig "$(cat file)"` puts the credentials where the path belongs.
    const shown = file.includes('\n') ? '' : ` ${file}`;
    throw new Error(printable(`cannot read kubeconfig${shown} (${errorCode(error)}); check the path and permissions`));
  }
  return parseKubeconfig(text, file);
}

function select(config: Kubeconfig, flags: ConnectionFlags): Selection {
  const find = (entry: 'context' | 'cluster' | 'user', name: string | undefined) => {
    if (!name) return new Section(config.place, {});
    const entries = config[`${entry}s`];
    const found = entries.get(name);
    if (found) return found;
    const known = [...entries.keys()].sort().slice(0, 10).join(', ');
    const remedy = known ? `choose from: ${known}` : 'add it';
    throw new Error(printable(`${config.place}: there is no ${entry} "${name}"; ${remedy}`));
  };
  const name = flags.context || config.currentContext;
  const context = find('context', name);
  if (!name && !flags.cluster && !flags.server) {
    throw context.error('there is no current-context; pass --context, or run "kubectl config use-context"');
  }
  const userName = flags.user || context.text('user');
  return {
    name,
    userName,
    namespace: context.text('namespace'),
    cluster: find('cluster', flags.cluster || context.text('cluster')),
    user: find('user', userName),
  };
}

function inCluster(env: Environment, folder: string): Selection | undefined {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port } = env;
  if (!host || !port) return undefined;
  const place = "the pod's service account";
  const user = new Section(place, { tokenFile: join(folder, 'token') });
  if (!existsSync(join(folder, 'token'))) {
    throw user.error(`there is no token in ${folder}; set automountServiceAccountToken, or KUBECONFIG`);
  }
  const server = `https://${host.includes(':') ? `[${host}]` : host}:${port}`;
  const namespaceFile = join(folder, 'namespace');
  return {
    namespace: existsSync(namespaceFile) ? readFileSync(namespaceFile, 'utf8').trim() : undefined,
    cluster: new Section(place, { server, 'certificate-authority': join(folder, 'ca.crt') }),
    user,
  };
}

function build(selection: Selection, flags: ConnectionFlags, env: Environment, options: LoadOptions): Connection {
  const { cluster, user, userName = '' } = selection;
  const url = serverUrl(flags.server ? new Section('--server', { server: flags.server }) : cluster);
  const server = url.origin + url.pathname.replace(/\/+$/, '');
  const { certificateAuthority, insecure } = trustOf(cluster, flags);
  const tlsServerName = cluster.text('tls-server-name');
  const proxyUrl = cluster.text('proxy-url');

  const credentials = () => {
    // As in kubectl, no credential crosses the network in the clear.
    if (url.protocol === 'http:' && !isLoopback(url)) return storedCredentials(new Section(user.place, {}), undefined);
    if (user.has('auth-provider') && !flags.token && !user.has('token') && !user.has('tokenFile'))
      return oidcCredentials({ user, name: userName }, storedCredentials(user, undefined), env);
    const stored = ['token', 'tokenFile', 'username', 'client-certificate', 'client-certificate-data'];
    if (flags.token || !user.has('exec') || stored.some((key) => user.has(key))) {
      return storedCredentials(user, flags.token || undefined);
    }
    const extension = cluster
      .sections('extensions')
      .find((e) => e.text('name') === 'client.authentication.k8s.io/exec');
    return pluginCredentials(user.section('exec'), {
      env,
      interactive: options.interactive ?? false,
      cluster: {
        server,
        'tls-server-name': tlsServerName,
        'insecure-skip-tls-verify': insecure || undefined,
        'certificate-authority-data': certificateAuthority && Buffer.from(certificateAuthority).toString('base64'),
        'proxy-url': proxyUrl,
        config: extension?.raw('extension'),
      },
    });
  };

  return {
    server,
    namespace: selection.namespace || 'default',
    context: selection.name,
    certificateAuthority,
    systemAuthorities: () => systemAuthorities(env),
    insecure,
    tlsServerName,
    proxy: proxyUrl ? parseProxy(proxyUrl, printable(`${cluster.place}: proxy-url`)) : proxyFromEnvironment(url, env),
    compress: !cluster.flag('disable-compression') && !isLoopback(url),
    credentials: credentials(),
    impersonation: impersonationOf(user, flags),
    requestTimeoutMs: flags.requestTimeout === undefined ? undefined : parseTimeout(flags.requestTimeout),
  };
}

function serverUrl(cluster: Section): URL {
  const text = cluster.text('server');
  if (!text) throw cluster.error('there is no server; set it, or pass --server');
  const full = text.includes('://') ? text : `https://${text}`;
  const url = URL.canParse(full) ? new URL(full) : undefined;
  if (url?.protocol === 'https:' || url?.protocol === 'http:') return url;
  throw cluster.error('the server must be a URL such as https://host:6443');
}

/** Either flag replaces both of the kubeconfig's settings. */
function trustOf(cluster: Section, flags: ConnectionFlags): Pick<Connection, 'certificateAuthority' | 'insecure'> {
  const given = {
    'certificate-authority': flags.certificateAuthority,
    'insecure-skip-tls-verify': flags.insecureSkipTlsVerify,
  };
  const source = flags.certificateAuthority || flags.insecureSkipTlsVerify ? new Section('flags', given) : cluster;
  const authority = source.data('certificate-authority-data') ?? readNamedFile(source, 'certificate-authority');
  const insecure = source.flag('insecure-skip-tls-verify');
  if (authority !== undefined && insecure) {
    throw source.error('certificate-authority and insecure-skip-tls-verify exclude each other; remove one');
  }
  if (authority !== undefined && !authority.includes('-----BEGIN CERTIFICATE-----')) {
    throw source.error('the certificate-authority holds no certificate in PEM; get a new copy');
  }
  return { certificateAuthority: authority, insecure };
}

function impersonationOf(section: Section, flags: ConnectionFlags): Impersonation | undefined {
  const user = flags.as || section.text('as');
  const groups = flags.asGroup?.length ? flags.asGroup : section.texts('as-groups');
  if (!user && groups.length > 0) throw new Error('impersonating a group needs a user too; pass --as');
  if (!user) return undefined;
  const extra = section.section('as-user-extra');
  return {
    user,
    groups,
    uid: section.text('as-uid'),
    extra: new Map(extra.keys().map((key) => [key, extra.texts(key)])),
  };
}

const unitMs: Readonly<Record<string, number>> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };
const longestTimerMs = 2 ** 31 - 1;

function parseTimeout(text: string): number {
  const duration = /^\d+$/.test(text) ? `${text}s` : text;
  if (!/^(\d+(\.\d+)?(ms|s|m|h))+$/.test(duration)) {
    throw new Error(printable(`--request-timeout: "${text}" is not a duration; write 30s, 2m, or 0 for none`));
  }
  let total = 0;
  for (const [, amount, unit = ''] of duration.matchAll(/([\d.]+)(ms|s|m|h)/g)) {
    total += Number(amount) * (unitMs[unit] ?? 0);
  }
  return Math.min(total, longestTimerMs);
}
