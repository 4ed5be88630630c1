import type { MatcherSpec } from '../../api/matcher.ts';
import type { Path } from '../../api/path.ts';
import type { ObjectType, TypePattern } from '../../model/type.ts';
import type { NamespaceLabels } from '../match/matcher.ts';
import type { Subject } from '../match/read.ts';

/**
 * Who says that a child belongs to a parent, which decides when a missing parent holds the child's entries.
 * - `named`: the child names its parent. Held while that parent does not exist.
 * - `implied`: the two names merely fit. Held once a parent that the ledger remembers has gone.
 * - `listed`: the parent lists its children. Held only while the parent's kind is out of sight.
 */
export type Naming = 'named' | 'implied' | 'listed';

/** One way of matching parents and children. Each side gives keys, and equal keys are linked: a hash lookup. */
export interface Join {
  readonly naming: Naming;
  /** `child`, when given, is the type of the child in question. */
  parentType(type: TypePattern, child?: ObjectType): boolean;
  childType(type: ObjectType): boolean;
  parentKeys(subject: Subject, namespaceLabels: NamespaceLabels): readonly string[];
  childKeys(subject: Subject, namespaceLabels: NamespaceLabels): readonly string[];

  /** A parent that fails this is a bystander: not linked, but not missing either. */
  isParent?(subject: Subject, namespaceLabels: NamespaceLabels): boolean;
  /** A last test of one pair. `rivals` are all the parents with that key. */
  accepts?(parent: Subject, child: Subject, rivals: Iterable<Subject>): boolean;
  /** For a named parent that was not found: whether it is missing. By default, unless there is a bystander. */
  isMissing?(child: Subject, bystanders: Iterable<Subject>): boolean;
  /** Whether a parent goes before the others of its link. */
  leads?(parent: Subject, child: Subject): boolean;
  /** Set if only a child's best keys with a parent count; higher is better. */
  closeness?(key: string): number;
  /** The paths that the keys and tests read on a type. */
  reads?(type: ObjectType): readonly Path[];

  /** Set if any unmarked object could be listed. That the parent's kind is not installed then holds nothing. */
  readonly listsAnything?: boolean;
  /** Whether a child may be in another cluster than its parent. */
  readonly crosses?: boolean;
  /** Whether its keys depend on the labels of an object's namespace. */
  readonly readsNamespace?: boolean;
  /** The kinds on each side, as far as they can be named. */
  readonly parent?: MatcherSpec;
  readonly child?: MatcherSpec;
}

/** Makes one key of several values. */
export function keyFrom(...parts: readonly string[]): string {
  return parts.join('\0');
}
