import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import tls from 'node:tls';

/** Where Go, and so kubectl, finds the system's authorities on Linux. */
const bundles = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/pki/tls/cacert.pem',
  '/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const folders = ['/etc/ssl/certs', '/etc/pki/tls/certs'];

/** The certificates in PEM texts, each once. */
export function certificatesIn(...texts: readonly (string | undefined)[]): string[] {
  const found = texts.join('\n').match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g);
  return [...new Set(found)].map((certificate) => `${certificate}\n`);
}

/** As in kubectl, a file or folder that cannot be read adds nothing. */
function readable<T>(read: () => T): T[] {
  try {
    return [read()];
  } catch {
    return [];
  }
}

/**
 * What a server may be signed by if the kubeconfig names no authority: all that kubectl trusts, and all that Node does.
 * Node 20 has no call that reads the system's store, so the files are read here. The keychains of macOS and Windows
 * need Node 22.15.
 */
export function systemAuthorities(env: Readonly<Record<string, string | undefined>>): string[] {
  const inFolders = (env.SSL_CERT_DIR ? env.SSL_CERT_DIR.split(delimiter) : folders).flatMap((folder) =>
    readable(() => readdirSync(folder).map((name) => join(folder, name))).flat(),
  );
  const files = [...(env.SSL_CERT_FILE ? [env.SSL_CERT_FILE] : bundles), ...inFolders, env.NODE_EXTRA_CA_CERTS ?? ''];
  const { getCACertificates } = tls as { getCACertificates?(store: 'system'): string[] };
  return certificatesIn(
    ...files.flatMap((file) => readable(() => readFileSync(file, 'utf8'))),
    ...(getCACertificates?.('system') ?? []),
    ...tls.rootCertificates,
  );
}
