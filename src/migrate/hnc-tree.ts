// Works out the namespace tree and the managed keys from HNC's objects. It does no I/O.
import { parentLabel } from '../api/names.ts';
import { hncParents, isExternalToHnc, isNeverWritten } from '../engine/index.ts';
import type { KubeObject } from '../kube/objects.ts';
import { describeKey, fields, keyIn, type MetadataKey } from '../model/key.ts';
import { select } from '../model/paths.ts';
import { hnc } from '../model/tenancy.ts';
import { child, textOf } from '../util/json.ts';

interface HncObjects {
  readonly namespaces: readonly KubeObject[];
  readonly hierarchies: readonly KubeObject[];
  readonly anchors: readonly KubeObject[];
}

export interface HncTree {
  /** The namespaces that have a parent in HNC, each after its ancestors. */
  readonly children: readonly { readonly namespace: KubeObject; readonly parent: string }[];
  /** The keys that HNC is seen to manage. */
  readonly managed: readonly MetadataKey[];
  /** What is not carried over, and the key that it concerns. */
  readonly remarks: readonly { readonly key?: MetadataKey; readonly message: string }[];
}

type Remark = HncTree['remarks'][number];
/** An object's labels and annotations. */
type Marks = Map<MetadataKey, string>;

/** A namespace in the tree. */
interface Branch {
  readonly namespace: KubeObject;
  readonly marks: Marks;
  /** What its HierarchyConfiguration and its anchor ask for. */
  readonly declared: Marks;
  parent?: Branch | undefined;
}

const nameOf = ({ namespace }: Branch): string => namespace.metadata.name;

/** Throws if the tree has a cycle or contradicts a parent label. */
export function readHncTree({ namespaces, hierarchies, anchors }: HncObjects): HncTree {
  const configurations = new Map(
    hierarchies.filter(({ metadata }) => metadata.name === 'hierarchy').map((each) => [each.metadata.namespace, each]),
  );
  const anchorsByName = new Map(anchors.map((each) => [`${each.metadata.namespace}/${each.metadata.name}`, each]));
  const branches = new Map<string, Branch>();
  for (const namespace of namespaces) {
    const { name, deletionTimestamp } = namespace.metadata;
    if (deletionTimestamp) continue;
    const marks = marksOn(namespace);
    const anchor = anchorsByName.get(`${anchoredIn(marks)}/${name}`);
    const declared = new Map([...declaredBy(configurations.get(name)), ...declaredBy(anchor)]);
    branches.set(name, { namespace, marks, declared });
  }

  const remarks: Remark[] = [];
  for (const [name, branch] of branches) {
    const parent = parentInHnc(name, branch.marks, configurations.get(name));
    if (parent === undefined) continue;
    const labelled = branch.marks.get(parentLabel);
    if (labelled !== undefined && labelled !== parent)
      throw new Error(
        `Namespace ${name} has the label ${parentLabel}=${labelled}, but its parent in HNC is ${parent}; ` +
          'remove the label or move the namespace in HNC',
      );
    branch.parent = branches.get(parent);
    if (!branch.parent)
      remarks.push({ message: `Namespace ${name} stays a root: its parent ${parent} is missing or being deleted` });
  }

  const depths = new Map([...branches.values()].map((branch) => [branch, depthOf(branch, branches)]));
  const ordered = [...branches.values()].sort((a, b) => (depths.get(a) ?? 0) - (depths.get(b) ?? 0));
  const keys = managedKeys(ordered);
  return {
    children: ordered.flatMap(({ namespace, parent }) => (parent ? { namespace, parent: nameOf(parent) } : [])),
    managed: keys.managed,
    remarks: [...remarks, ...keys.remarks],
  };
}

function marksOn({ metadata }: KubeObject): Marks {
  return new Map(
    fields.flatMap((field) => Object.entries(metadata[field] ?? {}).map(([key, value]) => [keyIn(field, key), value])),
  );
}

function anchoredIn(marks: Marks): string | undefined {
  return marks.get(keyIn('annotations', hnc.subnamespaceOf)) || undefined;
}

function declaredBy(object: KubeObject | undefined): [MetadataKey, string][] {
  return fields.flatMap((field) =>
    select(object?.spec, [field])
      .flat()
      .flatMap((pair): [MetadataKey, string][] => {
        const key = textOf(child(pair, 'key'));
        return key && key[0] !== '@' ? [[keyIn(field, key), textOf(child(pair, 'value')) ?? '']] : [];
      }),
  );
}

/** HNC's tree labels are a copy that may lag, so they count only if the HierarchyConfiguration does not decide. */
function parentInHnc(name: string, marks: Marks, configuration: KubeObject | undefined): string | undefined {
  if (configuration && !anchoredIn(marks) && !isExternalToHnc(marks))
    return textOf(child(configuration.spec, 'parent')) || undefined;
  const parents = hncParents(marks);
  if (parents.length > 1)
    throw new Error(
      `the tree labels of Namespace ${name} name ${parents.join(' and ')} as its parent; remove the wrong ones`,
    );
  return parents[0];
}

/** The depth in the tree after the migration, which includes the parent labels that are already set. */
function depthOf(branch: Branch, branches: ReadonlyMap<string, Branch>): number {
  const line = new Set<Branch>();
  let at: Branch | undefined = branch;
  for (; at && !line.has(at); at = at.parent ?? branches.get(at.marks.get(parentLabel) ?? '')) line.add(at);
  if (!at) return line.size;
  const cycle = [...line].slice([...line].indexOf(at));
  throw new Error(`these namespaces form a cycle: ${[...cycle, at].map(nameOf).join(' → ')}; take a parent from one`);
}

/**
 * HNC's flags say which keys it manages, but a tenant can write any key in a spec. So a key counts as managed only if
 * every namespace has what HNC would have given it: the topmost value, or none.
 */
function managedKeys(ordered: readonly Branch[]): Pick<HncTree, 'managed' | 'remarks'> {
  const keys = new Set(ordered.flatMap(({ declared }) => [...declared.keys()]));
  const managed: MetadataKey[] = [];
  const remarks: Remark[] = [];
  for (const key of [...keys].sort()) {
    const values = new Map<Branch | undefined, string | undefined>();
    for (const branch of ordered) {
      const external = isExternalToHnc(branch.marks) ? branch.marks.get(key) : undefined;
      values.set(branch, values.get(branch.parent) ?? external ?? branch.declared.get(key));
    }
    const described = describeKey(key);
    const odd = ordered.find(
      (branch) => (values.get(branch) !== undefined || branch.parent) && branch.marks.get(key) !== values.get(branch),
    );
    if (isNeverWritten(key)) remarks.push({ key, message: `the ${described} is not imported: it is reserved` });
    else if (odd)
      remarks.push({
        key,
        message:
          `the ${described} is not imported: Namespace ${nameOf(odd)} does not have what HNC's objects say, so HNC ` +
          'does not seem to manage it. To choose the keys yourself, use --label and --annotation',
      });
    else {
      managed.push(key);
      for (const branch of ordered) {
        if ((branch.declared.get(key) ?? values.get(branch)) === values.get(branch)) continue;
        const message = `Namespace ${nameOf(branch)} asks for a value of the ${described} that an ancestor overrides; only the ancestor's is carried over`;
        remarks.push({ message });
      }
    }
  }
  return { managed, remarks };
}
