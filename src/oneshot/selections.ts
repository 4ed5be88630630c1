// The guards keep Services and workloads selecting what they did. A NetworkPolicy or a selector of namespaces is often
// meant to follow handed-down labels, so it is not guarded: a plan says what it would come to match.
import { formatPath, parsePath } from '../api/path.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Labels } from '../model/key.ts';
import { idOfRef, type ObjectRef, refTo } from '../model/object-ref.ts';
import { locate } from '../model/paths.ts';
import { selectorTable } from '../model/selecting.ts';
import { type Selector, selectorFrom, selects } from '../model/selectors.ts';
import { type GroupKind, groupOf, isKind, kinds } from '../model/type.ts';
import { append, compareText } from '../util/collections.ts';
import { child } from '../util/json.ts';
import { inParallel } from '../util/parallel.ts';
import type { Relabelling, Versions } from './relabelling.ts';

/** One selector whose matches change. */
export interface SelectionChange {
  readonly object: ObjectRef;
  /** As in `webhooks[0].namespaceSelector`. In a NetworkPolicy it names the peer, as in `spec.ingress[0].from[1]`. */
  readonly selector: string;
  readonly gained: readonly ObjectRef[];
  readonly lost: readonly ObjectRef[];
}

interface Selection {
  readonly path: string;
  readonly pods?: Selector | undefined;
  /** Undefined for the object's own namespace. */
  readonly namespaces?: Selector | undefined;
}

const networkPolicy = { group: 'networking.k8s.io', kind: 'NetworkPolicy' };
const kindsAtOnce = 6;

/** The selectors of one object. */
type Reader = (object: KubeObject) => Selection[];

function networkPeers(policy: KubeObject): Selection[] {
  const selectorAt = (holder: unknown, key: string) =>
    child(holder, key) ? selectorFrom(child(holder, key)) : undefined;
  const peers = ['spec.ingress[*].from[*]', 'spec.egress[*].to[*]'].flatMap((path) => locate(policy, parsePath(path)));
  return [
    { path: 'spec.podSelector', pods: selectorAt(policy.spec, 'podSelector') },
    ...peers.map(({ value, location }) => ({
      path: formatPath(location),
      pods: selectorAt(value, 'podSelector'),
      namespaces: selectorAt(value, 'namespaceSelector'),
    })),
  ];
}

/** The other kinds that select namespaces. */
function namespaceSelectors(): [GroupKind, Reader][] {
  const rows = selectorTable.filter(
    (row) => !isKind(row, networkPolicy) && row.selects.some((each) => isKind(each, kinds.namespace)),
  );
  const byKind = new Map<string, typeof rows>();
  for (const row of rows) append(byKind, `${row.group}/${row.kind}`, row);
  // A pod's affinity is reported once, on the workload that made it.
  const isCopy = ({ metadata }: KubeObject): boolean =>
    metadata.ownerReferences?.some((owner) => byKind.has(`${groupOf(owner.apiVersion)}/${owner.kind}`)) ?? false;
  return [...byKind.values()].map((alike) => {
    const paths = alike.map(({ path }) => parsePath(path));
    const read: Reader = (object) =>
      (isCopy(object) ? [] : paths)
        .flatMap((path) => locate(object, path))
        .map(({ value, location }) => ({ path: formatPath(location), namespaces: selectorFrom(value) }));
    return [alike[0] as GroupKind, read];
  });
}

export function isNetworkPolicy({ object }: SelectionChange): boolean {
  return isKind(object, networkPolicy);
}

/** Reads only the kinds that could select what is relabelled. */
export async function selectionChanges(relabelling: Relabelling): Promise<SelectionChange[]> {
  const { cluster, namespaces, pods } = relabelling;
  if (namespaces.size + pods.size === 0) return [];
  const readers: [GroupKind, Reader][] = [[networkPolicy, networkPeers]];
  if (namespaces.size > 0) readers.push(...namespaceSelectors());
  const found: SelectionChange[][] = [];
  await inParallel(readers, kindsAtOnce, async ([{ group, kind }, read]) => {
    const changesIn = (object: KubeObject): SelectionChange[] => {
      const { namespace = '', name } = object.metadata;
      const ref = { cluster: cluster.name, group, kind, namespace, name };
      return read(object).flatMap((selection) => effectOn(ref, selection, relabelling) ?? []);
    };
    found.push(await relabelling.read({ group, kind }, changesIn));
  });
  return found.flat().sort((a, b) => compareText(idOfRef(a.object), idOfRef(b.object)));
}

function effectOn(
  object: ObjectRef,
  { path, pods, namespaces }: Selection,
  relabelling: Relabelling,
): SelectionChange | undefined {
  const gained: ObjectRef[] = [];
  const lost: ObjectRef[] = [];
  const compare = ({ before, after }: Versions, matches: (labels: Labels, moment: keyof Versions) => boolean): void => {
    const was = before !== undefined && matches(before.metadata.values, 'before');
    const is = matches(after.metadata.values, 'after');
    if (was !== is) (is ? gained : lost).push(refTo(after));
  };
  if (namespaces?.some(({ key }) => relabelling.namespaceKeys.has(key)))
    for (const each of relabelling.namespaces.values()) compare(each, (labels) => selects(namespaces, labels));
  if (pods?.some(({ key }) => relabelling.podKeys.has(key))) {
    for (const name of namespaces ? relabelling.pods.keys() : [object.namespace]) {
      const admits = (moment: keyof Versions): boolean =>
        !namespaces || selects(namespaces, relabelling.labelsOf(name, moment));
      const admitted = { before: admits('before'), after: admits('after') };
      if (!admitted.before && !admitted.after) continue;
      for (const each of relabelling.pods.get(name) ?? [])
        compare(each, (labels, moment) => admitted[moment] && selects(pods, labels));
    }
  }
  return gained.length + lost.length > 0 ? { object, selector: path, gained, lost } : undefined;
}
