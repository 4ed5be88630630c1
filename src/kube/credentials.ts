import { readFileSync } from 'node:fs';
import { createSecureContext } from 'node:tls';
import { errorCode } from './errors.ts';
import type { Section } from './kubeconfig.ts';

export interface Credential {
  /** The value of the Authorization header. */
  readonly authorization?: string | undefined;
  /** A client certificate and its key, in PEM. */
  readonly cert?: string | undefined;
  readonly key?: string | undefined;
  /** When to get another, in milliseconds since the epoch. */
  readonly expiresAt?: number | undefined;
}

/** Keeps a credential until it expires or the server rejects it. Callers share one renewal. */
export class Credentials {
  readonly #obtain: (signal: AbortSignal) => Credential | Promise<Credential>;
  #held: Credential | undefined;
  #renewal: Promise<Credential> | undefined;

  constructor(obtain: (signal: AbortSignal) => Credential | Promise<Credential>, first?: Credential) {
    this.#obtain = obtain;
    this.#held = first;
  }

  /** `closed` ends a credential plugin that is still running. */
  current(closed: AbortSignal): Credential | Promise<Credential> {
    const held = this.#held;
    if (held && (held.expiresAt === undefined || Date.now() < held.expiresAt)) return held;
    this.#renewal ??= this.#renew(closed).finally(() => {
      this.#renewal = undefined;
    });
    return this.#renewal;
  }

  /** The server answered 401 to this credential. A newer one is kept. */
  reject(credential: Credential): void {
    if (this.#held === credential) this.#held = undefined;
  }

  async #renew(closed: AbortSignal): Promise<Credential> {
    this.#held = await this.#obtain(closed);
    return this.#held;
  }
}

/** The kubelet replaces a token at least two minutes before it expires. */
const rereadMs = 60_000;

/** A user's token, password and client certificate. Files are read now, each minute, and after a 401. */
export function storedCredentials(user: Section, token: string | undefined): Credentials {
  const read = (): Credential => {
    const cert = user.data('client-certificate-data') ?? readNamedFile(user, 'client-certificate');
    const key = user.data('client-key-data') ?? readNamedFile(user, 'client-key');
    checkKeyPair(user, cert, key);
    return { authorization: authorizationOf(user, token), cert, key, expiresAt: Date.now() + rereadMs };
  };
  let last = read();
  return new Credentials(() => {
    try {
      last = read();
    } catch {
      // A file is being replaced. The last credential may still be good, and a 401 brings us back here.
      last = { ...last, expiresAt: Date.now() + 1000 };
    }
    return last;
  }, last);
}

function authorizationOf(user: Section, override: string | undefined): string | undefined {
  const token = override ?? readNamedFile(user, 'tokenFile') ?? user.text('token');
  if (token !== undefined) return bearer(user, token);
  const username = user.text('username');
  return username && `Basic ${Buffer.from(`${username}:${user.text('password') ?? ''}`).toString('base64')}`;
}

export function bearer(source: Section, token: string): string {
  const trimmed = token.trim();
  if (!/^[ -~]+$/.test(trimmed)) throw source.error('the token is empty, or is not one line of ASCII; get a new one');
  return `Bearer ${trimmed}`;
}

export function checkKeyPair(source: Section, cert: string | undefined, key: string | undefined): void {
  if (cert === undefined && key === undefined) return;
  if (!cert || !key) throw source.error('a client certificate and its key must be given together');
  try {
    createSecureContext({ cert, key });
  } catch {
    throw source.error('the client certificate and key are not a matching pair in PEM; get new ones');
  }
}

/** The content of the file that a field names, if it names one. */
export function readNamedFile(section: Section, key: string): string | undefined {
  const path = section.path(key);
  try {
    return path && readFileSync(path, 'utf8');
  } catch (error) {
    // A long or many-lined "path" is likely the credential itself, in the wrong field.
    const shown = path && path.length < 200 && !path.includes('\n') ? ` ${path}` : '';
    throw section.error(`cannot read ${key}${shown} (${errorCode(error)}); check the path and its permissions`);
  }
}
