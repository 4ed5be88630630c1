import type { JoinSpec } from '../../api/link.ts';
import { clusterPath, everyItem, type Path, parsePath } from '../../api/path.ts';
import { select } from '../../model/paths.ts';
import { Matcher, usesNamespaceSelector } from '../match/matcher.ts';
import { readsIdentity, type Subject, scalars, valuesAt } from '../match/read.ts';
import { type Join, keyFrom, type Naming } from './join.ts';
import { keysOfLabels, keysOfSelectors, selectsAt } from './selection.ts';

/** Limits the keys of one object in one join, since several list paths multiply. */
const mostKeys = 10_000;

interface Pair {
  readonly parent: Path;
  readonly child: Path;
  readonly separator: string | undefined;
  readonly selector: 'Parent' | 'Child' | undefined;
  /** Cluster-scoped objects share the empty namespace. No other empty value matches. */
  readonly mayBeEmpty: boolean;
}

/** Compiles a join of a MetadataLink, or of a bundled link written in the same form. */
export function declaredJoin(spec: JoinSpec): Join {
  const parent = new Matcher(spec.parent);
  const child = new Matcher(spec.child);
  const each = spec.each === undefined ? undefined : itemsOf(parsePath(spec.each));
  const crosses = spec.child.cluster !== undefined;
  const pairs: Pair[] = spec.match.map((match) => ({
    parent: parsePath(match.parent),
    child: parsePath(match.child),
    separator: match.separator,
    selector: match.selector,
    mayBeEmpty: match.child === 'metadata.namespace' && (match.parent === match.child || each !== undefined),
  }));
  const onItem = (path: Path): boolean => each !== undefined && path[0] !== clusterPath;

  const keys = ({ object }: Subject, read: (pair: Pair) => string[]): string[] => {
    let found = [crosses ? '' : object.type.cluster];
    for (const pair of pairs) {
      const values = read(pair).filter((value) => value !== '');
      if (values.length === 0 && pair.mayBeEmpty) values.push('');
      const room = Math.ceil(mostKeys / Math.max(1, values.length));
      found = found.slice(0, room).flatMap((key) => values.map((value) => keyFrom(key, value)));
    }
    return found;
  };

  return {
    naming: namingOf(pairs, each),
    crosses,
    readsNamespace: usesNamespaceSelector([parent, child]),
    parent: spec.parent,
    child: spec.child,
    parentType: (type) => parent.matchesType(type),
    childType: (type) => child.matchesType(type),
    isParent: (subject, namespaceLabels) => parent.matches(subject, namespaceLabels),
    parentKeys: (subject) =>
      (each ? select(subject.object.body, each) : [undefined]).flatMap((item) =>
        keys(subject, (pair) =>
          onItem(pair.parent) ? scalars(select(item, pair.parent)) : valuesOn('Parent', subject, pair),
        ),
      ),
    childKeys: (subject, namespaceLabels) =>
      child.matches(subject, namespaceLabels)
        ? keys(subject, (pair) => valuesOn('Child', subject, pair).flatMap((value) => prefixes(value, pair.separator)))
        : [],
    ...(pairs.some((pair) => pair.separator) && { closeness: (key: string) => key.length }),
    ...(pairs.some((pair) => pair.selector) && {
      retests: true,
      accepts: (above, below) => pairs.every((pair) => isSelected(pair, above, below)),
    }),
    reads: (type) => [
      ...(parent.matchesType(type)
        ? [
            ...parent.paths,
            ...pairs.map((pair) => (onItem(pair.parent) ? [...(each ?? []), ...pair.parent] : pair.parent)),
          ]
        : []),
      ...(child.matchesType(type) ? [...child.paths, ...pairs.map((pair) => pair.child)] : []),
    ],
  };
}

function valuesOn(side: 'Parent' | 'Child', subject: Subject, pair: Pair): string[] {
  const path = side === 'Parent' ? pair.parent : pair.child;
  if (!pair.selector) return valuesAt(subject, path);
  return pair.selector === side ? keysOfSelectors(subject, path) : keysOfLabels(subject, path);
}

function isSelected(pair: Pair, parent: Subject, child: Subject): boolean {
  if (pair.selector === 'Parent') return selectsAt(parent, pair.parent, child, pair.child);
  return !pair.selector || selectsAt(child, pair.child, parent, pair.parent);
}

function itemsOf(list: Path): Path {
  return list.at(-1) === everyItem ? list : [...list, everyItem];
}

function namingOf(pairs: readonly Pair[], each: Path | undefined): Naming {
  if (pairs.some((pair) => pair.selector)) return 'listed';
  if (!pairs.every((pair) => readsIdentity(pair.child))) return 'named';
  return !each && pairs.every((pair) => readsIdentity(pair.parent)) ? 'implied' : 'listed';
}

/** A value and each of its prefixes that ends before a separator: `a-b-c` gives `a-b-c`, `a` and `a-b`. */
function prefixes(value: string, separator: string | undefined): string[] {
  const found = [value];
  if (separator === undefined) return found;
  for (let at = value.indexOf(separator, 1); at > 0 && found.length < 256; at = value.indexOf(separator, at + 1)) {
    found.push(value.slice(0, at));
  }
  return found;
}
