import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { certificatesIn } from '../kube/authorities.ts';
import { type CertificateOptions, type Certificates, type KeyPair, readKeyPair } from './key-pair.ts';

/**
 * Certificates in a folder, as cert-manager's Secret is mounted. The files are read again every second, since the
 * kubelet replaces them by moving a link. While they are unusable, the last good pair is served.
 */
export class MountedCertificates implements Certificates {
  pair: KeyPair | undefined;
  bundle: string | undefined;
  readonly #folder: string;
  readonly #options: CertificateOptions;
  #authorities = '';

  constructor(folder: string, options: CertificateOptions) {
    this.#folder = folder;
    this.#options = options;
  }

  async advance(): Promise<void> {
    const { host, now, isTrusted } = this.#options;
    const [cert, key, ca] = await Promise.all(['tls.crt', 'tls.key', 'ca.crt'].map((name) => this.#read(name)));
    if (cert === undefined || key === undefined)
      this.#refuse(`there is no ${cert === undefined ? 'tls.crt' : 'tls.key'}: mount a kubernetes.io/tls Secret there`);
    const pair = cert === this.pair?.cert && key === this.pair.key ? this.pair : readKeyPair(cert, key);
    if (typeof pair === 'string') this.#refuse(`${pair}: replace the pair`);
    if (!pair.covers(host)) this.#refuse(`tls.crt is not valid for ${host}: add that name to the certificate`);
    if (now() > pair.notAfter) this.#refuse(`tls.crt expired at ${new Date(pair.notAfter).toISOString()}: renew it`);
    const authorities = certificatesIn(ca).join('');
    if (ca?.trim() && !authorities) this.#refuse('ca.crt is not a certificate in PEM: replace it, or leave it out');

    if (authorities !== this.#authorities) {
      // Each replica's files change at another moment, so the last authorities stay trusted too.
      this.bundle = authorities ? certificatesIn(this.#authorities, authorities).join('') : undefined;
      this.#authorities = authorities;
    }
    if (!this.pair || !authorities || now() > this.pair.notAfter || isTrusted(authorities)) this.pair = pair;
  }

  async #read(name: string): Promise<string | undefined> {
    try {
      return await readFile(join(this.#folder, name), 'utf8');
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      return code === 'ENOENT'
        ? undefined
        : this.#refuse(`cannot read ${name} (${code}): check the mount and its mode`);
    }
  }

  #refuse(problem: string): never {
    throw new Error(`--webhook-cert-dir ${this.#folder}: ${problem}`);
  }
}
