import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer, type Server } from 'node:https';
import { type Address, listen } from '../cluster/endpoints.ts';
import type { AdmissionResult, Metrics } from '../cluster/metrics.ts';
import type { Clock } from '../util/clock.ts';
import type { Logger } from '../util/log.ts';
import { messageOf } from '../util/message.ts';
import type { KeyPair } from './key-pair.ts';
import { type Answer, formatAnswer, parseReview, type Review } from './review.ts';
import { timeoutSeconds } from './webhooks.ts';

/** More than the JSON of the largest object that etcd stores by default, even if all of it needs escapes. */
export const maxRequestBytes = 10 * 1024 * 1024;
/** The limit for all the requests that are being read at one time. */
const maxBufferedBytes = 64 * 1024 * 1024;
/** Leaves time to plan and to answer before the API server gives up. */
const deadlineMs = timeoutSeconds * 1000 - 500;

/** `argument` is the path's second segment. `deadline` aborts when waiting must end. */
export type Handler = (review: Review, deadline: AbortSignal, argument: string) => Promise<Answer>;

interface Host {
  readonly clock: Clock;
  readonly log: Logger;
  readonly metrics: Metrics;
}

class BadRequest extends Error {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

interface Reply {
  readonly status: number;
  readonly type: string;
  readonly body: string;
  readonly result: AdmissionResult;
}

function answered(review: Review, answer: Answer): Reply {
  const allowed = answer.patch?.length ? 'patched' : 'allowed';
  const result = answer.refusal ? 'refused' : allowed;
  return { status: 200, type: 'application/json', body: formatAnswer(review, answer), result };
}

function failed(error: unknown): Reply {
  const { status, message } =
    error instanceof BadRequest
      ? error
      : { status: 500, message: "Heirloom could not answer: see the controller's log" };
  return { status, type: 'text/plain; charset=utf-8', body: `${message}\n`, result: 'error' };
}

/** Serves the webhooks over HTTPS. Until it has a certificate, handshakes fail. */
export class WebhookServer {
  readonly #server: Server;
  readonly #handlers: ReadonlyMap<string, Handler>;
  readonly #host: Host;
  #buffered = 0;
  #serving: KeyPair | undefined;

  /** `handlers` is by the path's first segment. */
  constructor(handlers: ReadonlyMap<string, Handler>, host: Host) {
    this.#handlers = handlers;
    this.#host = host;
    const limits = { handshakeTimeout: 10_000, requestTimeout: 10_000, connectionsCheckingInterval: 2000 };
    this.#server = createServer({ ...limits, headersTimeout: 10_000 }, (request, response) => {
      void this.#serve(request, response);
    });
    // The API server must be the one to close an idle connection. If we did, a request could be lost in the race.
    this.#server.keepAliveTimeout = 120_000;
  }

  get serving(): KeyPair | undefined {
    return this.#serving;
  }

  listen(address: Address): Promise<void> {
    return listen(this.#server, address, '--webhook-address');
  }

  /** Uses this certificate for new connections. Open connections are not affected. */
  serve(pair: KeyPair): void {
    if (pair.cert === this.#serving?.cert) return;
    this.#server.setSecureContext({ cert: pair.cert, key: pair.key });
    this.#serving = pair;
    this.#host.log.info({ expires: new Date(pair.notAfter).toISOString() }, 'serving a webhook certificate');
  }

  /** Lets the requests in hand finish. */
  async close(): Promise<void> {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    const sweeper = setInterval(() => this.#server.closeIdleConnections(), 20);
    const limit = new Promise((resolve) => setTimeout(resolve, timeoutSeconds * 1000).unref());
    await Promise.race([closed, limit]);
    clearInterval(sweeper);
    this.#server.closeAllConnections();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, name = '', argument = ''] = (request.url?.split('?')[0] ?? '').split('/');
    const handler = this.#handlers.get(name);
    const { clock, log, metrics } = this.#host;
    const startedAt = clock.now();
    const deadline = new AbortController();
    const cancel = clock.after(deadlineMs, () => deadline.abort());
    let reply: Reply;
    try {
      if (!handler) throw new BadRequest(404, 'there is no webhook at this path');
      const review = parseReview(await this.#read(request));
      if (typeof review === 'string') throw new BadRequest(400, review);
      reply = answered(review, await handler(review, deadline.signal, argument));
    } catch (error) {
      if (!(error instanceof BadRequest))
        log.error({ webhook: name, error: messageOf(error) }, 'cannot answer an admission request');
      reply = failed(error);
    }
    cancel();
    if (handler && name !== 'probe')
      metrics.admitted(name === 'mutate' ? name : 'validate', reply.result, (clock.now() - startedAt) / 1000);
    response.statusCode = reply.status;
    response.setHeader('content-type', reply.type).end(reply.body);
  }

  /** The rest of a refused body is read and dropped, so that its sender gets to see the answer. */
  #read(request: IncomingMessage): Promise<string> {
    const tooLarge = (): Error => new BadRequest(413, `a request may have at most ${maxRequestBytes} bytes`);
    if (request.method !== 'POST') throw new BadRequest(405, 'send an AdmissionReview by POST');
    if (Number(request.headers['content-length']) > maxRequestBytes) throw tooLarge();
    return new Promise((resolve, reject) => {
      const chunks: Buffer[] = [];
      let size = 0;
      const end = (error?: Error): void => {
        request.off('data', take);
        if (error) reject(error);
        else resolve(Buffer.concat(chunks).toString());
        this.#buffered -= size;
        size = 0;
        chunks.length = 0;
      };
      const take = (chunk: Buffer): void => {
        chunks.push(chunk);
        size += chunk.length;
        this.#buffered += chunk.length;
        if (size > maxRequestBytes) end(tooLarge());
        // Small requests are served even while large ones fill the buffer.
        else if (this.#buffered > maxBufferedBytes && size > 256 * 1024)
          end(new BadRequest(429, 'too many large requests'));
      };
      request.on('data', take).on('end', end);
      request.on('error', () => end(new BadRequest(400, 'the request was cut short')));
    });
  }
}
