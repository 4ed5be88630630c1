import type { Dispatcher } from 'undici';
import Pool from 'undici/lib/dispatcher/pool.js';
import { onAbort } from '../util/waiting.ts';
import type { Connection } from './connection.ts';
import type { Credential } from './credentials.ts';
import { dialer } from './dial.ts';
import { asError, ConnectionError, explainFailure } from './errors.ts';

export interface Exchange {
  readonly method: string;
  /** With the query, and without the server's path prefix. */
  readonly path: string;
  /** Names and values in turn. */
  readonly headers: string[];
  readonly body: string | undefined;
  readonly credential: Credential;
  readonly signal: AbortSignal | undefined;
  /** For the whole answer; with `onData`, for each silence. 0 for none. */
  readonly timeoutMs: number;
  /** Takes the body of a successful answer as it comes. What it throws ends the exchange. */
  readonly onData?: ((chunk: Buffer, contentType: string) => void) | undefined;
}

export interface Answer {
  readonly status: number;
  readonly headers: Readonly<Record<string, string | string[] | undefined>>;
  readonly body: Buffer;
}

type Lane = 'requests' | 'streams';

/**
 * One attempt at one request, over HTTP/1.1 keep-alive. Connections are not capped, so nothing ever queues behind a
 * watch; watches also have a pool of their own, so that a write does not search past them for a free connection.
 */
export class Transport {
  readonly #connection: Connection;
  readonly #origin: string;
  readonly #prefix: string;
  readonly #closed = new AbortController();
  readonly #lanes = new Map<Lane, { pool: Pool; cert: string | undefined }>();
  /** Includes retired pools that are still finishing their requests. */
  readonly #pools = new Set<Pool>();

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#origin = new URL(connection.server).origin;
    this.#prefix = connection.server.slice(this.#origin.length);
  }

  get closed(): AbortSignal {
    return this.#closed.signal;
  }

  /** Resolves with any HTTP answer. Rejects with a ConnectionError, the signal's reason, or what `onData` threw. */
  send(exchange: Exchange): Promise<Answer> {
    return new Promise((resolve, reject) => {
      const { signal, timeoutMs, onData } = exchange;
      signal?.throwIfAborted();
      this.closed.throwIfAborted();
      const { server } = this.#connection;
      const lane = onData ? 'streams' : 'requests';
      const pool = this.#pool(lane, exchange.credential);
      const chunks: Buffer[] = [];
      let status = 0;
      let headers: Answer['headers'] = {};
      let running: Dispatcher.DispatchController | undefined;
      let failure: Error | undefined;

      const finish = () => {
        clearTimeout(timer);
        forget();
      };
      const fail = (error: Error) => {
        if (failure) return;
        failure = error;
        finish();
        reject(error);
        running?.abort(error);
      };
      const timedOut = () => {
        const remedy = 'check its health and the network, or raise --request-timeout';
        fail(new ConnectionError(server, 'timeout', `no answer in ${timeoutMs / 1000} s`, remedy));
        // Whatever silenced this connection has likely silenced the idle ones too.
        if (this.#lanes.get(lane)?.pool === pool) for (const each of this.#lanes.keys()) this.#retire(each);
      };
      const timer = timeoutMs > 0 ? setTimeout(timedOut, timeoutMs) : undefined;
      const forget = onAbort(signal, () => fail(asError(signal?.reason)));

      const { method, body } = exchange;
      pool.dispatch(
        { method, path: this.#prefix + exchange.path, headers: exchange.headers, body },
        {
          onRequestStart(controller) {
            running = controller;
            if (failure) controller.abort(failure);
          },
          onResponseStart(_controller, statusCode, received) {
            status = statusCode;
            headers = received;
          },
          onResponseData(_controller, chunk) {
            if (failure) return;
            if (!onData || status >= 300) return void chunks.push(chunk);
            timer?.refresh();
            try {
              onData(chunk, String(headers['content-type']));
            } catch (error) {
              fail(asError(error));
            }
          },
          onResponseEnd() {
            finish();
            resolve({ status, headers, body: chunks.length === 1 ? (chunks[0] as Buffer) : Buffer.concat(chunks) });
          },
          onResponseError: (_controller, error) => {
            running = undefined;
            fail(this.closed.aborted ? this.closed.reason : explainFailure(server, error));
          },
        },
      );
    });
  }

  async close(): Promise<void> {
    this.#closed.abort(new Error(`the connection to ${this.#connection.server} is closed`));
    await Promise.all([...this.#pools].map((pool) => pool.destroy()));
  }

  #pool(lane: Lane, credential: Credential): Pool {
    const current = this.#lanes.get(lane);
    if (current && current.cert === credential.cert) return current.pool;
    // A connection keeps the certificate it was opened with.
    this.#retire(lane);
    const dial = dialer(this.#connection, credential, this.closed);
    const pool = new Pool(this.#origin, {
      connect: (_options, done) =>
        void dial().then(
          (socket) => done(null, socket),
          (error) => done(error, null),
        ),
      keepAliveTimeout: 30_000,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    this.#lanes.set(lane, { pool, cert: credential.cert });
    this.#pools.add(pool);
    return pool;
  }

  /** Later requests get new connections. Those in flight finish. */
  #retire(lane: Lane): void {
    const pool = this.#lanes.get(lane)?.pool;
    if (!pool) return;
    this.#lanes.delete(lane);
    pool.close(() => this.#pools.delete(pool));
  }
}
