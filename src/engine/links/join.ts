import type { MatcherSpec } from '../../api/matcher.ts';
import type { Path } from '../../api/path.ts';
import type { ObjectType, TypePattern } from '../../model/type.ts';
import type { NamespaceLabels } from '../match/matcher.ts';
import type { Subject } from '../match/read.ts';

/**
 * Who says that a child belongs to a parent. That decides when the child's entries are held.
 * - `named`: the child names its parent. They are held while that parent does not exist.
 * - `implied`: the two names merely match. They are held once a parent that the ledger remembers has gone.
 * - `listed`: the parent lists its children. They are held only while the parent's kind cannot be listed.
 */
export type Naming = 'named' | 'implied' | 'listed';

/** One way of matching parents and children. It is a hash join: each side gives keys, and equal keys are linked. */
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
  /** Whether a named parent that was not found counts as missing. By default it does, unless there is a bystander. */
  isMissing?(child: Subject, bystanders: Iterable<Subject>): boolean;
  /** Whether a parent goes before the others of its link. */
  leads?(parent: Subject, child: Subject): boolean;
  /** Scores a child's keys. Of those that have a parent, only the ones with the highest score count. */
  closeness?(key: string): number;
  /** The paths that the keys and tests read on a type. */
  reads?(type: ObjectType): readonly Path[];

  /** Set if a parent could list any unmarked object. Nothing is then held just because its kind is not installed. */
  readonly listsAnything?: boolean;
  /** Set if `accepts` reads what the parent's keys are made of. A change to any of them then concerns all its children. */
  readonly retests?: boolean;
  /** Set if a child's parents by this link are equals. A key on which they differ is reported, and comes from none. */
  readonly needsAgreement?: boolean;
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

/** The last of the values that a key was made of. */
export function lastIn(key: string): string {
  return key.slice(key.lastIndexOf('\0') + 1);
}
