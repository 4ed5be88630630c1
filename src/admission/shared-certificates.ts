import { admissionManager, secretName } from '../cluster/webhook-names.ts';
import { certificatesIn } from '../kube/authorities.ts';
import type { Client } from '../kube/client.ts';
import { namespaces, secrets } from '../kube/core.ts';
import { hasStatus } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { child } from '../util/json.ts';
import { type CertificateOptions, type Certificates, type KeyPair, readKeyPair } from './key-pair.ts';
import { type Mirror, type MirrorOptions, mirror } from './mirror.ts';

const hourMs = 3_600_000;
const lifeMs = 365 * 24 * hourMs;

/** What the Secret holds. The API server trusts all three. */
interface CertificateSet {
  readonly current: KeyPair | undefined;
  readonly next: KeyPair | undefined;
  /** A replica that has not seen the last rotation yet still serves it. */
  readonly previous: string | undefined;
}

function certificateSetIn(secret: KubeObject | undefined): CertificateSet {
  const text = (key: string): string => Buffer.from(String(child(secret?.data, key) ?? ''), 'base64').toString();
  const pair = (name: string): KeyPair | undefined => {
    const read = readKeyPair(text(`${name}.crt`), text(`${name}.key`));
    return typeof read === 'string' ? undefined : read;
  };
  return { current: pair('tls'), next: pair('next'), previous: certificatesIn(text('previous.crt'))[0] };
}

function bundleOf({ previous, current, next }: CertificateSet): string {
  return certificatesIn(previous, current?.cert, next?.cert).join('');
}

/**
 * Certificates that Heirloom issues, kept in a Secret that all replicas watch. After two thirds of its life, a
 * certificate gets a successor, which is served only once the API server trusts it. Every write is conditional, so any
 * replica may renew it.
 */
export class SharedCertificates implements Certificates {
  readonly #options: CertificateOptions & MirrorOptions & { namespace: string };
  readonly #client: Client;
  readonly #mirror: Mirror;
  #read: KubeObject | undefined;
  /** The last certificates that could be served. A deleted or damaged Secret is restored from them. */
  #usable: CertificateSet | undefined;
  #stored: CertificateSet = certificateSetIn(undefined);

  constructor(options: CertificateOptions & MirrorOptions & { namespace: string }) {
    this.#options = options;
    this.#client = options.client;
    this.#mirror = mirror(secrets, { namespace: options.namespace, name: secretName }, options);
  }

  get pair(): KeyPair | undefined {
    return this.#usable?.current;
  }

  get bundle(): string | undefined {
    return this.#usable && bundleOf(this.#usable);
  }

  async advance(): Promise<void> {
    if (!this.#mirror.synced) {
      if (this.#mirror.error) throw this.#mirror.error;
      return;
    }
    const secret = this.#refresh();
    const wanted = await this.#successor(this.#stored);
    if (!wanted) return;
    this.#mirror.accept(await this.#store(wanted, secret));
    this.#refresh();
  }

  #refresh(): KubeObject | undefined {
    const [secret] = this.#mirror.values();
    if (this.#read !== secret) this.#stored = certificateSetIn(secret);
    this.#read = secret;
    if (this.#fits(this.#stored.current)) this.#usable = this.#stored;
    return this.#read;
  }

  #fits(pair: KeyPair | undefined): pair is KeyPair {
    const { host, now } = this.#options;
    return pair?.covers(host) === true && now() < pair.notAfter;
  }

  /** What the Secret should hold instead, if anything. */
  async #successor({ current, next, previous }: CertificateSet): Promise<CertificateSet | undefined> {
    const { host, now, isTrusted } = this.#options;
    // Keep the host names that other replicas use. Backdate the certificate, as an API server's clock may be behind.
    const hosts = [host, ...(current?.hosts ?? []).filter((other) => other !== host)].slice(0, 16);
    const fresh = async (): Promise<KeyPair> =>
      (await import('./issue.ts')).issue(hosts, now() - hourMs, now() + lifeMs);
    const old = current?.cert;
    if (!current && this.#fits(this.#usable?.current)) return this.#usable;
    if (!this.#fits(current)) return { current: await fresh(), next: undefined, previous: old };
    if (this.#fits(next)) return isTrusted(next.cert) ? { current: next, next: undefined, previous: old } : undefined;
    const due = current.notAfter - (current.notAfter - current.notBefore) / 3;
    return now() < due ? undefined : { current, next: await fresh(), previous };
  }

  async #store(set: CertificateSet, secret: KubeObject | undefined): Promise<KubeObject> {
    const { namespace, signal } = this.#options;
    const texts = {
      'tls.crt': set.current?.cert,
      'tls.key': set.current?.key,
      'next.crt': set.next?.cert,
      'next.key': set.next?.key,
      'previous.crt': set.previous,
    };
    const encoded = Object.entries(texts).map(([key, text]) => [
      key,
      text ? Buffer.from(text).toString('base64') : null,
    ]);
    const options = { fieldManager: admissionManager, signal, unthrottled: true };
    const name = { namespace, name: secretName };
    if (secret) {
      const patch = {
        metadata: { resourceVersion: secret.metadata.resourceVersion },
        data: Object.fromEntries(encoded),
      };
      return this.#client.mergePatch(secrets, name, patch, options);
    }
    const created = { metadata: name, data: Object.fromEntries(encoded.filter(([, value]) => value)) };
    try {
      return await this.#client.create(secrets, created, options);
    } catch (error) {
      // `install --crds-only` makes no namespace.
      if (!hasStatus(error, 404)) throw error;
      await this.#client.create(namespaces, { metadata: { name: namespace } }, options);
      return this.#client.create(secrets, created, options);
    }
  }
}
