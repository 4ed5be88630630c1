// The command lines of the three servers, and the files in the control plane's folder that they name.
import { generateKeyPairSync } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';

export interface User {
  readonly name: string;
  readonly groups?: readonly string[];
}

export interface ServerOptions {
  /** Default true. Without it nothing makes pods or collects garbage, and a deleted namespace stays Terminating. */
  readonly controllerManager?: boolean;
  /** These come last, so they override the usual flags. */
  readonly apiServerFlags?: readonly string[];
  /** Enabled beside the default plugins. */
  readonly admissionPlugins?: readonly string[];
  /** A PEM certificate: client certificates that it signed are accepted. */
  readonly clientCa?: string;
  /** Log every request that is not the control plane's own, with the bodies of patches. */
  readonly audit?: boolean;
}

export const controllerManagerUser = 'system:kube-controller-manager';
export const auditLogIn = (folder: string) => join(folder, 'audit.log');
/** The API server makes this itself: its certificate, followed by that of the authority that signed it. */
export const servingCertificateIn = (folder: string) => join(folder, 'apiserver.crt');

const auditPolicy = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', users: ['system:apiserver', controllerManagerUser] },
    { level: 'Request', verbs: ['patch'] },
    { level: 'Metadata' },
  ],
};

export function etcdFlags(folder: string, name: string, clientUrl: string, peerUrl: string): string[] {
  return [
    `--name=${name}`,
    `--data-dir=${join(folder, name)}`,
    `--listen-client-urls=${clientUrl}`,
    `--advertise-client-urls=${clientUrl}`,
    `--listen-peer-urls=${peerUrl}`,
    `--initial-advertise-peer-urls=${peerUrl}`,
    `--initial-cluster=${name}=${peerUrl}`,
    '--unsafe-no-fsync',
    // Even a single etcd member waits for an election before it serves, so the election is made short.
    '--heartbeat-interval=20',
    '--election-timeout=100',
  ];
}

/** Writes the files that the API server reads, and returns all its flags but the port. */
export async function prepareApiServer(
  folder: string,
  etcdUrl: string,
  users: readonly (User & { readonly token: string })[],
  options: ServerOptions,
): Promise<string[]> {
  const file = async (name: string, content: string | Buffer) => {
    await writeFile(join(folder, name), content, { mode: 0o600 });
    return join(folder, name);
  };
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const signingKey = await file('service-account.key', privateKey.export({ type: 'sec1', format: 'pem' }));
  const tokens = users.map(({ token, name, groups = [] }) =>
    [token, name, name, ...(groups.length > 0 ? [groups.join(',')] : [])]
      .map((field) => `"${field.replaceAll('"', '""')}"`)
      .join(','),
  );

  const flags = [
    `--etcd-servers=${etcdUrl}`,
    '--bind-address=127.0.0.1',
    '--advertise-address=127.0.0.1',
    '--endpoint-reconciler-type=none',
    // Without this the server would dial a webhook's cluster IP, which is an address off this machine.
    '--enable-aggregator-routing',
    '--service-cluster-ip-range=10.96.0.0/16',
    `--cert-dir=${folder}`,
    `--token-auth-file=${await file('tokens.csv', `${tokens.join('\n')}\n`)}`,
    '--authorization-mode=RBAC',
    `--service-account-key-file=${signingKey}`,
    `--service-account-signing-key-file=${signingKey}`,
    '--service-account-issuer=https://kubernetes.default.svc',
    '--allow-privileged',
    '--profiling=false',
  ];
  // That plugin refuses pods until the controller manager has made their service account.
  if (options.controllerManager === false) flags.push('--disable-admission-plugins=ServiceAccount');
  if (options.admissionPlugins?.length) flags.push(`--enable-admission-plugins=${options.admissionPlugins.join(',')}`);
  if (options.clientCa) flags.push(`--client-ca-file=${await file('client-ca.crt', options.clientCa)}`);
  if (options.audit) {
    flags.push(
      `--audit-policy-file=${await file('audit-policy.json', JSON.stringify(auditPolicy))}`,
      `--audit-log-path=${auditLogIn(folder)}`,
      '--audit-log-maxsize=10000',
    );
  }
  return [...flags, ...(options.apiServerFlags ?? [])];
}

export function controllerManagerFlags(folder: string, kubeconfig: string): string[] {
  return [
    `--kubeconfig=${kubeconfig}`,
    '--leader-elect=false',
    '--secure-port=0',
    '--kube-api-qps=1000',
    '--kube-api-burst=2000',
    // No kubelet reports in, so this controller would find every Node dead and evict its pods.
    '--controllers=*,-node-lifecycle-controller',
    `--service-account-private-key-file=${join(folder, 'service-account.key')}`,
    `--root-ca-file=${servingCertificateIn(folder)}`,
    // It creates this folder, by default under /usr/libexec.
    `--flex-volume-plugin-dir=${join(folder, 'volume-plugins')}`,
  ];
}
