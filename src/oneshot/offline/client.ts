import { memberLabel } from '../../api/names.ts';
import { ApiError, Client, type ListOptions, type Page, type Request } from '../../kube/client.ts';
import type { Connection } from '../../kube/connection.ts';
import { Credentials } from '../../kube/credentials.ts';
import type { KubeObject, ObjectName, Resource, ResourceAddress } from '../../kube/objects.ts';
import type { Answer } from '../../kube/transport.ts';
import { append } from '../../util/collections.ts';
import { child } from '../../util/json.ts';
import type { Store } from './store.ts';

/** Answers reads from manifests, so that a command needs no cluster. It opens no connection, and refuses to write. */
export class OfflineClient extends Client {
  readonly #store: Store;

  /** `name` stands where the name of a kubeconfig's context would. */
  constructor(store: Store, name: string, namespace = 'default') {
    super(connectionTo(name, namespace));
    this.#store = store;
  }

  override impersonate(): Client {
    return this;
  }

  override async send({ method = 'GET', path }: Request): Promise<Answer> {
    if (path !== '/api' && path !== '/apis') throw new Error(`${method} ${path} needs a cluster, and there is none`);
    const resources = this.#store.resources.filter(({ group }) => (group === '') === (path === '/api'));
    return { status: 200, headers: {}, body: Buffer.from(JSON.stringify(discoveryDocument(resources))) };
  }

  override async get(resource: ResourceAddress, { namespace, name }: ObjectName): Promise<KubeObject> {
    const object = this.#store.get(resource, namespace, name);
    if (!object) throw notFound(`${resource.kind} ${name}`);
    return object;
  }

  override async *list(resource: ResourceAddress, options: ListOptions = {}): AsyncGenerator<Page, void> {
    const { namespace, labelSelector, fieldSelector } = options;
    const all = this.#store.list(resource);
    if (!all) throw notFound(`the kind ${resource.kind}`);
    // A member's Secret would lead to a real cluster.
    const items = (labelSelector === memberLabel ? [] : all).filter(
      (object) =>
        (!namespace || !resource.namespaced || object.metadata.namespace === namespace) &&
        holds(labelSelector, (key) => child(object.metadata.labels, key)) &&
        holds(fieldSelector, (path) => path.split('.').reduce<unknown>(child, object)),
    );
    yield { items, resourceVersion: '' };
  }
}

/** Reads the two forms that Heirloom sends: `key` and `key=value`. */
function holds(selector: string | undefined, read: (key: string) => unknown): boolean {
  return (selector?.split(',') ?? []).every((term) => {
    const [key = '', value] = term.split('=');
    return value === undefined ? read(key) !== undefined : read(key) === value;
  });
}

function notFound(what: string): ApiError {
  return new ApiError(404, { reason: 'NotFound', message: `${what} is not in the files` });
}

function connectionTo(context: string, namespace: string): Connection {
  return {
    server: 'file:',
    namespace,
    context,
    certificateAuthority: undefined,
    insecure: false,
    tlsServerName: undefined,
    proxy: undefined,
    compress: false,
    credentials: new Credentials(() => ({})),
    impersonation: undefined,
    requestTimeoutMs: undefined,
  };
}

function discoveryDocument(resources: readonly Resource[]): object {
  const groups = new Map<string, object[]>();
  for (const { group, kind, plural, namespaced, shortNames, verbs } of resources) {
    const scope = namespaced ? 'Namespaced' : 'Cluster';
    append(groups, group, { resource: plural, responseKind: { kind }, scope, shortNames, verbs });
  }
  const items = [...groups].map(([name, resources]) => ({
    metadata: { name },
    versions: [{ version: 'v1', resources }],
  }));
  return { kind: 'APIGroupDiscoveryList', items };
}
