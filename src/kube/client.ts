import type { Connection, Impersonation } from './connection.ts';
import { ConnectionError } from './errors.ts';
import {
  apiVersionOf,
  collectionPath,
  type KubeObject,
  type ObjectName,
  objectPath,
  type ResourceAddress,
  withKind,
} from './objects.ts';
import { protobufType } from './protobuf.ts';
import {
  type CallOptions,
  type ClientOptions,
  impersonationHeaders,
  parseBody,
  type Request,
  Requester,
} from './requester.ts';
import type { Answer } from './transport.ts';

export { ApiError, ConnectionError, hasStatus } from './errors.ts';
export type { KubeObject, ObjectName, Resource, ResourceAddress } from './objects.ts';
export type { CallOptions, ClientOptions, Request } from './requester.ts';

export interface GetOptions extends CallOptions {
  /** Answer with `metadata` only. The object still carries its real apiVersion and kind. */
  readonly metadataOnly?: boolean | undefined;
  readonly subresource?: string | undefined;
}

export interface WriteOptions extends GetOptions {
  readonly fieldManager?: string | undefined;
  /** `Ignore` spares the server its search for unknown and repeated fields. */
  readonly fieldValidation?: 'Ignore' | undefined;
  readonly dryRun?: boolean | undefined;
}

export interface ApplyOptions extends WriteOptions {
  readonly fieldManager: string;
  readonly force?: boolean | undefined;
}

export interface DeleteOptions extends CallOptions {
  readonly dryRun?: boolean | undefined;
}

/** What a list or a watch asks for. */
export interface ListSelection {
  readonly metadataOnly?: boolean | undefined;
  /** Omitted: all namespaces. */
  readonly namespace?: string | undefined;
  readonly labelSelector?: string | undefined;
  readonly fieldSelector?: string | undefined;
  /** Default 500. */
  readonly pageSize?: number | undefined;
}

export interface ListOptions extends ListSelection, CallOptions {
  /** Has the server prepare each page while the caller works on the one before. */
  readonly readAhead?: boolean | undefined;
}

export interface Page {
  readonly items: KubeObject[];
  /** The same on every page of one list. */
  readonly resourceVersion: string;
}

interface ListBody {
  kind?: string;
  items?: KubeObject[] | null;
  metadata?: { resourceVersion?: string; continue?: string };
}

/** An object to write. The server may choose its name. */
export interface Manifest {
  readonly metadata: { readonly name?: string | undefined; readonly namespace?: string | undefined };
}

/** The plain type at the end serves aggregated APIs that cannot answer with metadata only. */
function acceptAs(kind: string): string {
  const as = `as=${kind};g=meta.k8s.io;v=v1`;
  return `${protobufType};${as},application/json;${as},application/json`;
}

export const acceptMetadata = acceptAs('PartialObjectMetadata');
const acceptMetadataList = acceptAs('PartialObjectMetadataList');

/**
 * Talks to one API server. A refusal is an ApiError, and no answer a ConnectionError. 429, 5xx and dropped
 * connections are retried a few times, so a conditional write whose answer was lost may come back as a 409.
 */
export class Client {
  readonly connection: Connection;
  readonly #requester: Requester;
  readonly #identity: readonly string[];

  constructor(connection: Connection, options: ClientOptions | Requester = {}) {
    this.connection = connection;
    this.#requester = options instanceof Requester ? options : new Requester(connection, options);
    this.#identity = impersonationHeaders(connection.impersonation);
  }

  /** Aborts when the client is closed. */
  get closed(): AbortSignal {
    return this.#requester.closed;
  }

  /** Acts as another user, in place of any `--as`. Shares the connections, the qps limit and `close`. */
  impersonate(user: string | Impersonation): Client {
    const impersonation = typeof user === 'string' ? { user } : user;
    return new Client({ ...this.connection, impersonation }, this.#requester);
  }

  /** Ends every request and watch in flight. */
  close(): Promise<void> {
    return this.#requester.close();
  }

  /** The raw 2xx or 304 answer. */
  send(request: Request): Promise<Answer> {
    return this.#requester.send(request, this.#identity);
  }

  /** The answer's JSON, taken on trust to be a `T`. */
  async request<T = unknown>(request: Request): Promise<T> {
    return this.parse<T>(await this.send(request));
  }

  parse<T>(answer: Answer): T {
    const body = parseBody(answer);
    if (typeof body !== 'object' || body === null) throw this.notKubernetes();
    return body as T;
  }

  notKubernetes(): ConnectionError {
    const cause = 'the answer is not that of a Kubernetes API server';
    return new ConnectionError(this.connection.server, 'unusable', cause, "check the server's URL");
  }

  async get(resource: ResourceAddress, name: ObjectName, options: GetOptions = {}): Promise<KubeObject> {
    return this.#object(resource, { ...options, path: objectPath(resource, name, options.subresource) });
  }

  /** One consistent snapshot, a page at a time. If it expires before the last page, this throws a 410. */
  async *list(resource: ResourceAddress, options: ListOptions = {}): AsyncGenerator<Page, void> {
    const { labelSelector, fieldSelector, pageSize = 500 } = options;
    const path = collectionPath(resource, options.namespace);
    const accept = options.metadataOnly ? acceptMetadataList : undefined;
    const apiVersion = apiVersionOf(resource);
    const fetchPage = (next?: string): Promise<ListBody> => {
      const query = { limit: pageSize, continue: next, labelSelector, fieldSelector };
      return this.request<ListBody>({ path, query, accept, ...options });
    };
    for (let coming: Promise<ListBody> | undefined = fetchPage(); coming; ) {
      const body: ListBody = await coming;
      // An answer that is no list must not pass for an empty one. Kubernetes 1.30 leaves `items` out of some that are.
      if (!('items' in body) && !body.kind?.endsWith('List')) throw this.notKubernetes();
      const items = body.items ?? [];
      for (const item of items) withKind(item, apiVersion, resource.kind);
      const next = body.metadata?.continue;
      const ahead = next && options.readAhead ? fetchPage(next) : undefined;
      // A failure is thrown when the page is awaited, and does not matter if the caller stops before that.
      ahead?.catch(() => {});
      yield { items, resourceVersion: body.metadata?.resourceVersion ?? '' };
      coming = next ? (ahead ?? fetchPage(next)) : undefined;
    }
  }

  async create<T extends Manifest>(resource: ResourceAddress, object: T, options: WriteOptions = {}) {
    const path = collectionPath(resource, object.metadata.namespace);
    const body = typed(resource, object);
    return this.#object(resource, { ...options, method: 'POST', path, query: writeQuery(options), body });
  }

  /** Conditional on the object's resourceVersion, if it has one. */
  async update<T extends Manifest>(resource: ResourceAddress, object: T, options: WriteOptions = {}) {
    const path = objectPath(resource, nameOf(object), options.subresource);
    const body = typed(resource, object);
    return this.#object(resource, { ...options, method: 'PUT', path, query: writeQuery(options), body });
  }

  /** Conditional on `metadata.resourceVersion`, if the patch has one. Never creates the object. */
  async mergePatch(resource: ResourceAddress, name: ObjectName, patch: object | string, options: WriteOptions = {}) {
    // Fields that follow a spread make the literal many times slower, and this one is made for every write.
    return this.#object(resource, {
      method: 'PATCH',
      path: objectPath(resource, name, options.subresource),
      query: writeQuery(options),
      contentType: 'application/merge-patch+json',
      body: patch,
      ...options,
    });
  }

  /** Server-side apply, which creates a missing object. */
  async apply<T extends Manifest>(resource: ResourceAddress, object: T, options: ApplyOptions) {
    return this.#object(resource, {
      ...options,
      method: 'PATCH',
      path: objectPath(resource, nameOf(object), options.subresource),
      query: { ...writeQuery(options), force: options.force || undefined },
      contentType: 'application/apply-patch+yaml',
      body: typed(resource, object),
    });
  }

  /** A missing object is a 404. */
  async delete(resource: ResourceAddress, name: ObjectName, options: DeleteOptions = {}): Promise<void> {
    // With a body, the server reads no option from the query.
    const body = { propagationPolicy: 'Background', dryRun: options.dryRun ? ['All'] : undefined };
    await this.send({ ...options, method: 'DELETE', path: objectPath(resource, name), body });
  }

  async #object(resource: ResourceAddress, request: Request & GetOptions): Promise<KubeObject> {
    if (!request.metadataOnly) return this.request<KubeObject>(request);
    const object = await this.request<KubeObject>({ accept: acceptMetadata, ...request });
    return withKind(object, apiVersionOf(resource), resource.kind);
  }
}

function writeQuery({ fieldManager, fieldValidation, dryRun }: WriteOptions) {
  return { fieldManager, fieldValidation, dryRun: dryRun ? 'All' : undefined };
}

function nameOf({ metadata }: Manifest): ObjectName {
  return { namespace: metadata.namespace, name: metadata.name ?? '' };
}

function typed(resource: ResourceAddress, object: Manifest): object {
  return { apiVersion: apiVersionOf(resource), kind: resource.kind, ...object };
}
