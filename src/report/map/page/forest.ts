// The graph as it is drawn: each object once, below its best parent. The explanation lists its other parents.
import { isNamespace, type Thing } from './thing.ts';

/** A card: an object, or like objects folded together. */
export interface Item {
  readonly id: string;
  readonly thing?: Thing;
  readonly kind: string;
  readonly name: string;
  parent: Item | undefined;
  children: Item[];
  /** The link from the parent. It is undefined if the object only lies in that namespace. */
  link?: string | undefined;
}

export interface Forest {
  /** The parent of all roots. It is not drawn. */
  readonly top: Item;
  /** Parents before their children, without `top`. */
  readonly items: readonly Item[];
  /** In the order of the things. */
  readonly ofThings: readonly Item[];
}

/** This many siblings of one kind are folded together. Among more than `crowd` siblings, two are enough. */
const fewestFolded = 5;
const crowd = 12;
const fewestNamespacesFolded = 25;

const collator = new Intl.Collator('en', { numeric: true });

export function growForest(things: readonly Thing[]): Forest {
  const loose = (id: string, kind = '', name = ''): Item => ({ id, kind, name, parent: undefined, children: [] });
  const top = loose('top');
  const ofThings = things.map((thing, index): Item => ({ ...loose(`object-${index}`, thing.kind, thing.name), thing }));
  const namespaces = new Map(
    ofThings.flatMap((item) =>
      item.thing && isNamespace(item.thing) ? [[`${item.thing.cluster}/${item.name}`, item]] : [],
    ),
  );
  // Namespaces choose last, so a cycle is cut above a namespace rather than above what is in it.
  for (const item of [...ofThings].sort((a, b) => Number(holdsNamespaces(a)) - Number(holdsNamespaces(b)))) {
    const { standing, cluster, namespace } = item.thing as Thing;
    const choices = [
      ...standing.parents
        .toSorted((a, b) => Number(a.link === 'namespace') - Number(b.link === 'namespace'))
        .map(({ object, link }) => ({ parent: ofThings[object], link })),
      { parent: namespaces.get(`${cluster}/${namespace}`), link: undefined },
    ];
    const choice = choices.find(({ parent }) => parent && !lineOf(parent).includes(item));
    item.parent = choice?.parent ?? top;
    item.link = choice?.link;
    item.parent.children.push(item);
  }
  for (const item of [top, ...ofThings]) foldByKind(item);
  return { top, items: below(top), ofThings };
}

function holdsNamespaces({ thing, children }: Item): boolean {
  return thing ? isNamespace(thing) : children[0] !== undefined && holdsNamespaces(children[0]);
}

function inOrder(a: Item, b: Item): number {
  return (
    Number(holdsNamespaces(b)) - Number(holdsNamespaces(a)) ||
    Number(isReached(b)) - Number(isReached(a)) ||
    Number(isParent(b)) - Number(isParent(a)) ||
    collator.compare(a.kind, b.kind) ||
    collator.compare(a.name, b.name)
  );
}

function isParent({ thing, children }: Item): boolean {
  return thing ? children.length > 0 : children.some(isParent);
}

function isReached({ thing }: Item): boolean {
  return thing === undefined || thing.standing.policies.length > 0;
}

function foldByKind(parent: Item): void {
  const kinds = new Map<string, Item[]>();
  for (const child of parent.children) {
    const key = `${child.thing?.cluster}/${child.thing?.group}/${child.kind}`;
    if (!kinds.get(key)?.push(child)) kinds.set(key, [child]);
  }
  const fewest = parent.children.length > crowd ? 2 : fewestFolded;
  parent.children = [...kinds.values()]
    .flatMap((alike, index) => {
      const [first] = alike.sort(inOrder);
      if (!first || alike.length < (holdsNamespaces(first) ? fewestNamespacesFolded : fewest)) return alike;
      if (kinds.size === 1 && holdsNamespaces(first)) return alike;
      const cluster = first.thing?.cluster;
      const name = cluster ? `${first.kind} in ${cluster}` : first.kind;
      const { kind, link } = first;
      const group: Item = { id: `${parent.id}-kind-${index}`, kind, name, parent, children: alike, link };
      for (const member of alike) member.parent = group;
      return group;
    })
    .sort(inOrder);
}

/** An item and all above it, nearest first. */
export function lineOf(item: Item): Item[] {
  const line = [];
  for (let each: Item | undefined = item; each; each = each.parent) line.push(each);
  return line;
}

/** All below an item, in the order in which they are drawn. */
export function below(item: Item): Item[] {
  const found: Item[] = [];
  const stack = item.children.toReversed();
  for (let next = stack.pop(); next; next = stack.pop()) {
    found.push(next);
    for (const child of next.children.toReversed()) stack.push(child);
  }
  return found;
}
