import { createPrivateKey, X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';

/** A certificate and its key, in PEM. Times are in milliseconds since 1970. */
export interface KeyPair {
  readonly cert: string;
  readonly key: string;
  readonly notBefore: number;
  readonly notAfter: number;
  readonly hosts: readonly string[];
  covers(host: string): boolean;
}

/** The pair, or why it is not one. */
export function readKeyPair(cert: string, key: string): KeyPair | string {
  let parsed: X509Certificate;
  try {
    parsed = new X509Certificate(cert);
  } catch {
    return 'tls.crt is not a certificate in PEM';
  }
  try {
    if (!parsed.checkPrivateKey(createPrivateKey(key))) return 'tls.key is not the key of tls.crt';
  } catch {
    return 'tls.key is not an unencrypted private key in PEM';
  }
  return {
    cert,
    key,
    notBefore: Date.parse(parsed.validFrom),
    notAfter: Date.parse(parsed.validTo),
    hosts: (parsed.subjectAltName?.split(', ') ?? []).map((name) => name.slice(name.indexOf(':') + 1)),
    covers: (host) => (isIP(host) ? parsed.checkIP(host) : parsed.checkHost(host, { subject: 'never' })) !== undefined,
  };
}

/** Where the serving certificate comes from. */
export interface Certificates {
  /** What to serve; undefined until there is one. */
  readonly pair: KeyPair | undefined;
  /** What the API server must trust, in PEM; undefined to keep what someone else has put in the configurations. */
  readonly bundle: string | undefined;
  /** Reloads or renews the certificate if that is due. It is called every second, and after each `onChange`. */
  advance(): Promise<void>;
}

export interface CertificateOptions {
  /** The name or address by which the API server reaches this replica. */
  readonly host: string;
  /** The time of day, in milliseconds since 1970. */
  now(): number;
  /** Whether the registered webhooks have had these authorities long enough for every API server to know. */
  isTrusted(authorities: string): boolean;
}
