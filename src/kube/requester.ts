import { gunzipSync } from 'node:zlib';
import { backOff, jitter } from '../util/retry.ts';
import { abortable, pause, RateLimit } from '../util/waiting.ts';
import { version } from '../version.ts';
import type { Connection, Impersonation } from './connection.ts';
import type { Credential } from './credentials.ts';
import { ApiError, ConnectionError, hasStatus, type Status } from './errors.ts';
import { decodeObject, protobufType } from './protobuf.ts';
import { type Answer, Transport } from './transport.ts';

export interface ClientOptions {
  /** Requests a second. Omitted or 0: no limit. */
  readonly qps?: number | undefined;
  /** Told of every attempt, for metrics. The status is 0 if no answer came. */
  readonly onAttempt?: ((method: string, status: number) => void) | undefined;
}

export interface CallOptions {
  readonly signal?: AbortSignal | undefined;
  /** For each attempt. Default: `--request-timeout`, else a minute. */
  readonly timeoutMs?: number | undefined;
  /** False: report the first failure. A rejected credential is still renewed, once. */
  readonly retry?: boolean | undefined;
  /** Not held back by the qps limit. */
  readonly unthrottled?: boolean | undefined;
}

export interface Request extends CallOptions {
  /** Default GET. */
  readonly method?: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly path: string;
  /** Undefined and empty values are left out. */
  readonly query?: Readonly<Record<string, string | number | boolean | undefined>>;
  /** A string is sent as it is, anything else as JSON. */
  readonly body?: unknown;
  readonly contentType?: string | undefined;
  readonly accept?: string | undefined;
  /** The answer is 304 if this is still the ETag. */
  readonly ifNoneMatch?: string | undefined;
  /** Takes the body as it comes; `timeoutMs` then bounds each silence. Not retried once data has come. */
  readonly onData?: (chunk: Buffer, contentType: string) => void;
}

const maxAttempts = 5;
/** As client-go: a server that says when to come back is given longer. */
const maxAttemptsWhenAsked = 10;
const maxRetryAfterMs = 60_000;

/** Adds credentials, the rate limit and retries to the transport. One serves a Client and its impersonations. */
export class Requester {
  readonly #connection: Connection;
  readonly #transport: Transport;
  readonly #limit: RateLimit | undefined;
  readonly #onAttempt: ClientOptions['onAttempt'];

  constructor(connection: Connection, options: ClientOptions) {
    this.#connection = connection;
    this.#transport = new Transport(connection);
    this.#limit = options.qps ? new RateLimit(options.qps) : undefined;
    this.#onAttempt = options.onAttempt;
  }

  get closed(): AbortSignal {
    return this.#transport.closed;
  }

  close(): Promise<void> {
    return this.#transport.close();
  }

  /** Resolves with a 2xx or 304 answer. */
  async send(request: Request, identity: readonly string[]): Promise<Answer> {
    const { credentials } = this.#connection;
    const { method = 'GET', signal, onData } = request;
    const path = request.path + queryString(request.query);
    const body = typeof request.body === 'string' ? request.body : JSON.stringify(request.body);
    const timeoutMs = request.timeoutMs ?? this.#connection.requestTimeoutMs ?? 60_000;
    let streamed = false;
    const forward =
      onData &&
      ((chunk: Buffer, contentType: string) => {
        streamed = true;
        onData(chunk, contentType);
      });
    let rejected: { credential: Credential; error: ApiError } | undefined;

    for (let attempt = 1; ; attempt++) {
      const waitMs = request.unthrottled ? 0 : this.#limit?.reserve(performance.now());
      if (waitMs) await pause(waitMs, signal, this.closed);
      signal?.throwIfAborted();
      this.closed.throwIfAborted();
      const pending = credentials.current(this.closed);
      const credential = pending instanceof Promise ? await abortable(pending, signal) : pending;
      if (rejected && sameCredential(rejected.credential, credential)) throw rejected.error;

      let status = 0;
      let delayMs: number | undefined;
      try {
        const headers = this.#headers(request, identity, credential);
        const exchange = { method, path, headers, body, credential, signal, timeoutMs, onData: forward };
        const answer = await this.#transport.send(exchange);
        status = answer.status;
        if (status < 300 || status === 304) return answer;
        throw refusal(answer, this.#connection.server);
      } catch (error) {
        if (streamed) throw error;
        if (hasStatus(error, 401) && !rejected) {
          rejected = { credential, error };
          credentials.reject(credential);
          continue;
        }
        delayMs = request.retry === false ? undefined : retryDelay(error, method, attempt);
        if (delayMs === undefined) throw error;
      } finally {
        this.#onAttempt?.(method, streamed ? 200 : status);
      }
      await pause(delayMs, signal, this.closed);
    }
  }

  #headers(request: Request, identity: readonly string[], credential: Credential): string[] {
    const headers = ['user-agent', `heirloom/${version}`, 'accept', request.accept ?? 'application/json', ...identity];
    if (credential.authorization) headers.push('authorization', credential.authorization);
    if (request.body !== undefined) headers.push('content-type', request.contentType ?? 'application/json');
    if (request.ifNoneMatch) headers.push('if-none-match', request.ifNoneMatch);
    if (this.#connection.compress && !request.onData) headers.push('accept-encoding', 'gzip');
    return headers;
  }
}

export function impersonationHeaders(impersonation: Impersonation | undefined): string[] {
  if (!impersonation) return [];
  const { user, uid, groups = [], extra = new Map<string, string[]>() } = impersonation;
  // The server ignores an empty header, and the request would run with our own rights.
  if (!user.trim()) throw new Error('cannot impersonate a user with no name');
  const headers: [string, string][] = [['impersonate-user', user]];
  if (uid) headers.push(['impersonate-uid', uid]);
  for (const group of groups) headers.push(['impersonate-group', group]);
  for (const [key, values] of extra) {
    for (const value of values) headers.push([`impersonate-extra-${encodeURIComponent(key)}`, value]);
  }
  // Headers are written byte for byte, and the server reads them as UTF-8.
  return headers.flatMap(([name, value]) => [name, Buffer.from(value).toString('latin1')]);
}

/** The body, from JSON or protobuf. Undefined if it cannot be read. */
export function parseBody({ headers, body }: Answer): unknown {
  try {
    const plain = headers['content-encoding'] === 'gzip' ? gunzipSync(body) : body;
    return headers['content-type'] === protobufType ? decodeObject(plain) : JSON.parse(plain.toString());
  } catch {
    return undefined;
  }
}

function sameCredential(a: Credential, b: Credential): boolean {
  return a.authorization === b.authorization && a.cert === b.cert;
}

function queryString(query: Request['query']): string {
  let text = '';
  for (const name in query) {
    const value = query[name];
    if (value !== undefined && value !== '') text += `${text ? '&' : '?'}${name}=${encodeURIComponent(value)}`;
  }
  return text;
}

function refusal(answer: Answer, server: string): ApiError {
  const { status } = answer;
  if (status === 401) {
    const message = `the cluster at ${server} did not accept the credentials; log in again, or check the kubeconfig`;
    return new ApiError(status, { reason: 'Unauthorized', message });
  }
  const header = String(answer.headers['retry-after'] ?? '');
  const afterMs = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  const retryAfterMs = Number.isNaN(afterMs) ? undefined : Math.max(0, afterMs);
  const body = parseBody(answer) as Status | null | undefined;
  if (typeof body?.message === 'string') return new ApiError(status, body, retryAfterMs);
  const plain = String(answer.headers['content-type']).startsWith('text/plain') && !answer.headers['content-encoding'];
  const text = plain ? answer.body.toString('utf8', 0, 200).trim() : '';
  const message = `the server at ${server} answered ${status}${text && `: ${text}`}`;
  return new ApiError(status, { message }, retryAfterMs);
}

/** How long to wait before another attempt, if there is to be one. A POST is repeated only if it was turned away. */
function retryDelay(error: unknown, method: string, attempt: number): number | undefined {
  const delayMs = jitter(backOff(attempt, 100, 5000));
  if (error instanceof ApiError) {
    const { status, retryAfterMs } = error;
    if (status !== 429 && (status < 500 || status === 501)) return undefined;
    if (method === 'POST' && status !== 429 && status !== 503) return undefined;
    if (status !== 429 && retryAfterMs === undefined) return attempt < maxAttempts ? delayMs : undefined;
    if (attempt >= maxAttemptsWhenAsked || (retryAfterMs ?? 0) > maxRetryAfterMs) return undefined;
    return Math.max(delayMs, (retryAfterMs ?? 0) * (1 + Math.random() / 4));
  }
  if (!(error instanceof ConnectionError) || attempt >= maxAttempts) return undefined;
  return error.fault === 'refused' || (error.fault === 'dropped' && method !== 'POST') ? delayMs : undefined;
}
