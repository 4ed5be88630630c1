// Turns manifests into what a cluster would hold once they were applied, before any controller had acted.
import { namespaceNameLabel } from '../../api/names.ts';
import type { KubeObject, OwnerReference, Resource } from '../../kube/objects.ts';
import { builtInKinds, type KnownKind, pluralOf } from '../../model/built-in-kinds.ts';
import { fields } from '../../model/key.ts';
import { type GroupKind, groupOf, isKind, kinds } from '../../model/type.ts';
import { child, isRecord, textOf } from '../../util/json.ts';

interface StoredKind {
  readonly resource: Resource;
  /** By namespace and name. */
  readonly objects: Map<string, KubeObject>;
}

const definitions = { group: 'apiextensions.k8s.io', kind: 'CustomResourceDefinition' };
const verbs = ['get', 'list', 'watch'];
const kindKey = ({ group, kind }: GroupKind): string => `${kind}.${group}`;
const nameKey = (namespace: string | undefined, name: string): string => `${namespace ?? ''}/${name}`;
const kindOf = ({ apiVersion, kind }: Pick<KubeObject, 'apiVersion' | 'kind'>): GroupKind => ({
  group: groupOf(String(apiVersion)),
  kind,
});
const madeUpUid = 'file:';

export class Store {
  /** The manifests that have the name of an earlier one, which they replace. */
  readonly repeated: KubeObject[] = [];
  /** The namespaces that objects are in but that no manifest declares. They are made, with no labels. */
  readonly undeclared: string[] = [];
  readonly #kinds = new Map<string, StoredKind>();

  /**
   * An object that names no namespace goes into `namespace`, or else into `default`. A custom kind with no CRD among
   * the manifests is in no namespace, unless one of its objects names one or `namespace` is given.
   */
  constructor(manifests: readonly KubeObject[], namespace?: string) {
    for (const known of builtInKinds) this.#serve(known);
    for (const manifest of manifests) if (isKind(kindOf(manifest), definitions)) this.#define(manifest);
    const placed = new Set(manifests.filter(({ metadata }) => metadata.namespace).map((each) => kindKey(kindOf(each))));
    for (const [index, manifest] of manifests.entries()) {
      const type = kindOf(manifest);
      const namespaced = namespace !== undefined || placed.has(kindKey(type));
      this.#add(this.#serve({ ...type, namespaced, shortNames: [] }), manifest, namespace ?? 'default', index);
    }
    const objects = [...this.#kinds.values()].flatMap((stored) => [...stored.objects.values()]);
    for (const object of objects) {
      this.#declare(object.metadata.namespace);
      this.#findOwners(object);
    }
  }

  get resources(): Resource[] {
    return [...this.#kinds.values()].map(({ resource }) => resource);
  }

  /** Undefined if the kind is not served. */
  list(type: GroupKind): KubeObject[] | undefined {
    const stored = this.#kinds.get(kindKey(type));
    return stored && [...stored.objects.values()];
  }

  get(type: GroupKind, namespace: string | undefined, name: string): KubeObject | undefined {
    const stored = this.#kinds.get(kindKey(type));
    return stored?.objects.get(nameKey(stored.resource.namespaced ? namespace : undefined, name));
  }

  /** The first description of a kind counts. */
  #serve(known: KnownKind, plural = pluralOf(known.kind).toLowerCase()): StoredKind {
    const resource = { ...known, version: 'v1', plural, singular: known.kind.toLowerCase(), verbs };
    const stored = this.#kinds.get(kindKey(known)) ?? { resource, objects: new Map() };
    this.#kinds.set(kindKey(known), stored);
    return stored;
  }

  #define({ spec }: KubeObject): void {
    const names = child(spec, 'names');
    const [group, kind] = [textOf(child(spec, 'group')), textOf(child(names, 'kind'))];
    if (!group || !kind) return;
    const shortNames = [child(names, 'shortNames') ?? []].flat().map(String);
    const namespaced = child(spec, 'scope') !== 'Cluster';
    this.#serve({ group, kind, namespaced, shortNames }, textOf(child(names, 'plural')));
  }

  #add({ resource, objects }: StoredKind, manifest: KubeObject, fallback: string, index: number): void {
    const given = manifest.metadata;
    const name = String(given.name ?? `${child(given, 'generateName')}${index}`);
    const namespace = resource.namespaced ? String(given.namespace || fallback) : undefined;
    const key = nameKey(namespace, name);
    const metadata = { ...given, name, namespace, uid: given.uid ?? `${madeUpUid}${kindKey(resource)}/${key}` };
    // As in `kubectl apply`, a key whose value is null is not there.
    for (const field of fields) {
      const pairs = given[field];
      if (isRecord(pairs)) metadata[field] = Object.fromEntries(Object.entries(pairs).filter(([, v]) => v !== null));
    }
    if (isKind(resource, kinds.namespace)) metadata.labels = { ...metadata.labels, [namespaceNameLabel]: name };
    if (objects.has(key)) this.repeated.push(manifest);
    objects.set(key, { ...manifest, metadata });
  }

  #declare(name: string | undefined): void {
    const namespaces = this.#kinds.get(kindKey(kinds.namespace));
    if (!name || !namespaces || this.get(kinds.namespace, undefined, name)) return;
    this.undeclared.push(name);
    this.#add(namespaces, { apiVersion: 'v1', kind: kinds.namespace.kind, metadata: { name } }, name, 0);
  }

  /** A file seldom has UIDs. Where the owner or the reference lacks one, the name decides. */
  #findOwners({ metadata }: KubeObject): void {
    if (!Array.isArray(metadata.ownerReferences)) return;
    metadata.ownerReferences = metadata.ownerReferences.filter(isRecord).map((reference: OwnerReference) => {
      const uid = this.get(kindOf(reference), metadata.namespace, reference.name)?.metadata.uid;
      return uid && (!reference.uid || uid.startsWith(madeUpUid)) ? { ...reference, uid } : reference;
    });
  }
}
