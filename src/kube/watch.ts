import { setImmediate as nextTurn } from 'node:timers/promises';
import { backOff, jitter } from '../util/retry.ts';
import { onAbort, pause } from '../util/waiting.ts';
import { acceptMetadata, type Client, type ListSelection } from './client.ts';
import { ApiError, asError, ConnectionError, hasStatus } from './errors.ts';
import { type EventReader, eventReader, type WatchEvent } from './events.ts';
import {
  apiVersionOf,
  collectionPath,
  type KubeObject,
  qualifiedName,
  type ResourceAddress,
  withKind,
} from './objects.ts';
import { isOlder } from './versions.ts';

export interface WatchOptions extends ListSelection {
  readonly signal: AbortSignal;
  /** A watch that says nothing for this long is replaced. A kind with no watch is listed this often. Default 90 s. */
  readonly silenceMs?: number | undefined;
  /** For each page of a list. Default: the client's. */
  readonly timeoutMs?: number | undefined;
  /** The longest wait between attempts after a failure. Default 30 s. */
  readonly maxBackOffMs?: number | undefined;
}

/** Called one at a time, and never after the signal has aborted. What the first four throw is passed to `failed`. */
export interface WatchHandler {
  /** A full list begins. It may begin again before it ends. */
  listStarted(): void;
  upsert(object: KubeObject): void;
  /** Deleted, or no longer selected. */
  remove(object: KubeObject): void;
  /** The list has ended: whatever was not seen since the last `listStarted` is gone. */
  listed(): void;
  /** Called for each failed attempt. The objects may be out of date until the next `listed`. It must not throw. */
  failed(error: Error): void;
}

export interface Watch {
  /**
   * Resolves once a list that started after this call has been delivered, and rejects if that list fails or the
   * watch stops. No older event follows it. Calls made before a list starts share it.
   */
  relist(): Promise<void>;
  /** Resolves when the signal has aborted, or the client has closed, and all has stopped. */
  readonly done: Promise<void>;
}

type Watched = ResourceAddress & { readonly verbs?: readonly string[] };

/** Reports a kind's objects and their changes until the signal aborts. Keeps none of them. */
export function listAndWatch(client: Client, resource: Watched, options: WatchOptions, handler: WatchHandler): Watch {
  return new ListWatch(client, resource, options, handler);
}

const maxExpiredLists = 3;
/** A watch that ends sooner than this, with nothing delivered, did not work. */
const workingWatchMs = 1000;
const maxEmptyWatches = 5;

class ListWatch implements Watch {
  readonly done: Promise<void>;
  readonly #client: Client;
  readonly #resource: Watched;
  readonly #options: WatchOptions;
  readonly #handler: WatchHandler;
  readonly #silenceMs: number;
  readonly #stopped = new AbortController();
  /** Ends the watching or waiting that follows a list, for a relist or a stop. A list itself is left to finish. */
  #interrupt = new AbortController();
  #waiting: { resolve(): void; reject(error: unknown): void }[] = [];
  #version = '';
  /** Rounds in a row in which no watch worked. A list alone does not reset it: the watch may be what is forbidden. */
  #failedRounds = 0;

  constructor(client: Client, resource: Watched, options: WatchOptions, handler: WatchHandler) {
    this.#client = client;
    this.#resource = resource;
    this.#options = options;
    this.#handler = handler;
    this.#silenceMs = options.silenceMs ?? 90_000;
    this.done = this.#run();
  }

  relist(): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#stopped.signal.throwIfAborted();
      this.#waiting.push({ resolve, reject });
      this.#interrupt.abort();
    });
  }

  async #run(): Promise<void> {
    const stop = () => {
      this.#stopped.abort(new Error(`the watch of ${qualifiedName(this.#resource)} has stopped`));
      this.#interrupt.abort();
    };
    const signals = [this.#options.signal, this.#client.closed];
    const listeners = signals.map((signal) => onAbort(signal, stop));
    if (signals.some((signal) => signal.aborted)) stop();
    // The caller gets its handle before the handler hears anything.
    await Promise.resolve();
    while (!this.#stopped.signal.aborted) await this.#round();
    for (const forget of listeners) forget();
    for (const waiter of this.#waiting.splice(0)) waiter.reject(this.#stopped.signal.reason);
  }

  /** One list, and watches from it for as long as they can be resumed. */
  async #round(): Promise<void> {
    this.#interrupt = new AbortController();
    const { signal } = this.#interrupt;
    const waiting = this.#waiting.splice(0);
    try {
      await this.#list();
      for (const waiter of waiting.splice(0)) waiter.resolve();
      if (this.#resource.verbs?.includes('watch') === false) return await pause(this.#silenceMs, signal);
      await this.#follow(signal);
    } catch (error) {
      if (!this.#stopped.signal.aborted) this.#handler.failed(asError(error));
      for (const waiter of waiting) waiter.reject(error);
    }
    if (!signal.aborted)
      await pause(jitter(backOff(++this.#failedRounds, 200, this.#options.maxBackOffMs ?? 30_000)), signal);
  }

  async #list(): Promise<void> {
    const { signal } = this.#stopped;
    for (let attempt = 1; ; attempt++) {
      try {
        this.#handler.listStarted();
        for await (const page of this.#client.list(this.#resource, { ...this.#options, readAhead: true, signal })) {
          for (const object of page.items) {
            signal.throwIfAborted();
            this.#handler.upsert(object);
          }
          // The page stays referenced while the next is fetched, long enough for all of it to reach the old heap.
          page.items.length = 0;
          this.#version = page.resourceVersion;
          await nextTurn();
        }
        signal.throwIfAborted();
        this.#handler.listed();
        return;
      } catch (error) {
        if (!hasStatus(error, 410) || attempt === maxExpiredLists || signal.aborted) throw error;
      }
    }
  }

  /** Returns when a fresh list is needed, and throws when the kind can no longer be watched. */
  async #follow(signal: AbortSignal): Promise<void> {
    let emptyWatches = 0;
    try {
      while (!signal.aborted) {
        // A quiet kind may get no bookmarks, so the server's ending of the watch is its heartbeat.
        const seconds = Math.max(1, Math.floor((this.#silenceMs / 1000) * (0.6 + Math.random() * 0.2)));
        const from = this.#version;
        const startedAt = performance.now();
        let broken: Error | undefined;
        try {
          await this.#watch(seconds, signal);
        } catch (error) {
          if (!isTransient(error)) throw error;
          broken = error;
        }
        const lastedMs = performance.now() - startedAt;
        const stayedUp = lastedMs >= workingWatchMs && !isSilence(broken) && !(broken instanceof ApiError);
        if (this.#version !== from || stayedUp) {
          emptyWatches = 0;
          this.#failedRounds = 0;
        } else if (++emptyWatches === maxEmptyWatches) {
          throw broken ?? new Error(`the server keeps ending the watch of ${qualifiedName(this.#resource)}`);
        }
        // Only a watch that ran its course and delivered something proves that our version is still good.
        if (!broken && this.#version !== from && lastedMs >= seconds * 1000) continue;

        const askedMs = broken instanceof ApiError ? Math.min(broken.retryAfterMs ?? 0, this.#silenceMs) : 0;
        await pause(Math.max(askedMs, jitter(backOff(emptyWatches + 1, 50, 2000))), signal);
        if (await this.#wentBackwards(signal)) return;
      }
    } catch (error) {
      const tooNew = error instanceof ApiError && error.causes.some(isTooNew);
      if (!signal.aborted && !hasStatus(error, 410) && !tooNew) throw error;
    }
  }

  /**
   * After a restore of etcd, our resourceVersion lies in the future, and a watch from there stays silent. Asking for
   * the present version also shows whether the kind can still be listed.
   */
  async #wentBackwards(signal: AbortSignal): Promise<boolean> {
    const timeoutMs = this.#options.timeoutMs ?? Math.min(this.#silenceMs, 30_000);
    const options = { ...this.#options, labelSelector: undefined, metadataOnly: true, pageSize: 1, timeoutMs, signal };
    const probe = () => this.#client.list(this.#resource, options).next();
    // An idle connection may have gone silent too. After a timeout the client opens a new one.
    const { value: page } = await probe().catch((error) => (isSilence(error) ? probe() : Promise.reject(error)));

    // With no version to resume from, a watch would not report what was deleted meanwhile.
    return !this.#version || isOlder(page?.resourceVersion, this.#version);
  }

  async #watch(timeoutSeconds: number, signal: AbortSignal): Promise<void> {
    const { namespace, labelSelector, fieldSelector, metadataOnly } = this.#options;
    const resourceVersion = this.#version;
    const apiVersion = apiVersionOf(this.#resource);
    let read: EventReader | undefined;
    await this.#client.send({
      path: collectionPath(this.#resource, namespace),
      query: { watch: true, allowWatchBookmarks: true, resourceVersion, timeoutSeconds, labelSelector, fieldSelector },
      accept: metadataOnly ? acceptMetadata : undefined,
      signal,
      timeoutMs: this.#silenceMs,
      // A repeat must first check that the server's version has not gone backwards.
      retry: false,
      unthrottled: true,
      onData: (chunk, contentType) => {
        read ??= eventReader(contentType);
        for (const event of read(chunk)) if (!signal.aborted) this.#deliver(event, apiVersion);
      },
    });
  }

  #deliver(event: WatchEvent | undefined, apiVersion: string): void {
    if (!event) throw this.#client.notKubernetes();
    if (event.type === 'ERROR') throw new ApiError(event.object.code ?? 500, event.object);
    if (!event.object?.metadata) throw this.#client.notKubernetes();
    this.#version = event.object.metadata.resourceVersion ?? this.#version;
    if (event.type === 'BOOKMARK') return;
    const object = withKind(event.object, apiVersion, this.#resource.kind);
    if (event.type === 'DELETED') this.#handler.remove(object);
    else this.#handler.upsert(object);
  }
}

/** Whether the watch may simply be resumed. */
function isTransient(error: unknown): error is Error {
  if (error instanceof ConnectionError) return error.fault !== 'unusable';
  if (!(error instanceof ApiError)) return false;
  return (error.status === 429 || error.status >= 500) && !error.causes.some(isTooNew);
}

function isSilence(error: unknown): boolean {
  return error instanceof ConnectionError && error.fault === 'timeout';
}

function isTooNew(cause: { reason?: string }): boolean {
  return cause.reason === 'ResourceVersionTooLarge';
}
