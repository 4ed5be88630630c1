// An explanation is plain data, so that it can be printed as JSON or put in a page as it is.
import type { StatusProblem } from '../../api/status.ts';
import type { Field } from '../../model/key.ts';
import type { ObjectRef } from '../../model/object-ref.ts';
import type { Action } from '../plan/change.ts';
import type { Bar, HoldCause } from '../values/ranking.ts';
import type { Unwritten } from '../values/targets.ts';
import type { Value } from '../values/value.ts';

/** One object on a path, with the link that led to it. The first has none. */
export interface Step {
  readonly object: ObjectRef;
  readonly link?: string | undefined;
}

/** One evaluation of a `derive` or `tags` expression. */
export interface Calculation {
  readonly policy: string;
  readonly rule: number;
  /** The object on which it was evaluated. */
  readonly on: ObjectRef;
  readonly tag?: string | undefined;
  readonly expression: string;
  /** What it read, under the names that it uses. What the object lacks has no value. */
  readonly read: readonly { readonly name: string; readonly value?: string | undefined }[];
  /** The rows that it looked up. One that is not in its table has no line. */
  readonly rows: readonly {
    readonly table: string;
    readonly key: string;
    readonly line?: number | undefined;
    readonly cells?: Readonly<Record<string, string>> | undefined;
  }[];
  readonly value?: string | undefined;
  /** Why it gave no value, if it gave none. */
  readonly message?: string | undefined;
}

/** Where a value comes from. */
export interface Provenance {
  readonly value: string;
  readonly policy: string;
  /** The index in the policy's `rules`. */
  readonly rule: number;
  readonly origin: Value['origin'];
  /** The object on which it was read. A `set` value has none. */
  readonly source?: ObjectRef | undefined;
  /** The key that it has there, if that is another one. */
  readonly sourceKey?: { readonly field: Field; readonly key: string } | undefined;
}

/** Why a value lost: it was barred, or a better offer, a better parent or a nearer source won. */
export type LossReason = Bar | 'outranked' | 'fallback' | 'parent' | 'nearer' | 'renamed';

export interface Loss extends Provenance {
  readonly reason: LossReason;
  readonly message: string;
}

export type AbsenceReason =
  | Unwritten
  | 'no-rule'
  | 'dry-run'
  | 'invalid-policy'
  | 'ending'
  | 'excepted'
  | 'reserved'
  | 'not-reached'
  | 'skipped'
  | 'no-value';

/** Why a policy, or any policy, offers an object no value for a key. */
export interface Absence {
  readonly policy?: string | undefined;
  readonly rule?: number | undefined;
  readonly reason: AbsenceReason;
  readonly message: string;
}

/**
 * Whose the effective value is.
 * - `identity`: the object is a source, and this is its ID.
 * - `orphan`: it was written by a policy that is gone.
 * - `foreign`: it was written by another Heirloom, or by a policy that was not loaded.
 * - `absent`: there is no effective value.
 */
export type KeyState = 'handed-down' | 'fallback' | 'held' | 'own' | 'identity' | 'orphan' | 'foreign' | 'absent';

export interface KeyExplanation {
  readonly field: Field;
  readonly key: string;
  /** The path of the pod template, if it is not the object's top level. */
  readonly template?: string | undefined;
  readonly state: KeyState;
  /** The effective value. */
  readonly value?: string | undefined;
  /** What the object has now. */
  readonly present?: string | undefined;
  /** The change that is still to be made, or that a safety rule withholds. */
  readonly change?: { readonly action: Action; readonly withheld: boolean } | undefined;
  /** The offer that won. Its path runs from the source to the object. */
  readonly from?: (Provenance & { readonly path: readonly Step[] }) | undefined;
  /** The policy that the ledger names for the present value. */
  readonly writtenBy?: { readonly policy: string; readonly hub?: string | undefined } | undefined;
  /** The own value that is, or will be, displaced. */
  readonly displaced?: string | undefined;
  readonly held?: { readonly policy: string; readonly cause: HoldCause; readonly message: string } | undefined;
  /** Set if the value is handed down from one that is held on this object above. */
  readonly heldAbove?: (NonNullable<KeyExplanation['held']> & { readonly object: ObjectRef }) | undefined;
  readonly lockedBy?: string | undefined;
  /** The policies by which the object, as a source, hands this value on. */
  readonly handedOnBy: readonly string[];
  readonly lost: readonly Loss[];
  /** The expressions for this key: those on the object, and those on the source whose result it is handed. */
  readonly computed?: readonly Calculation[] | undefined;
  /** The other keys under which it is handed on. `rename` and `into` do not write those on the source itself. */
  readonly handedOnAs?: readonly { readonly field: Field; readonly key: string }[] | undefined;
  /** Filled in for the keys that were asked for. */
  readonly notOffered: readonly Absence[];
  readonly problems: readonly StatusProblem[];
}

/** An object that would be a parent, if links read handed-down values. */
export interface Unlinked {
  readonly object: ObjectRef;
  readonly link: string;
  readonly message: string;
}

export interface Explanation {
  readonly object: ObjectRef;
  /** An object that is being deleted is never written. */
  readonly deleting: boolean;
  readonly parents: readonly { readonly object: ObjectRef; readonly link: string }[];
  /** The links by which it has a parent that does not exist or cannot be seen. */
  readonly missingParents: readonly string[];
  /** Those of the missing parents whose names are known. An owner is taken to be in the object's namespace. */
  readonly namedMissingParents?: Explanation['parents'] | undefined;
  /** Set if a link fails only because a value that it matches on is handed down. */
  readonly unlinked?: readonly Unlinked[] | undefined;
  /** The policies that reach it. */
  readonly policies: readonly { readonly policy: string; readonly source: boolean }[];
  /** Set if the object's controller reacts to a write. It is `leftAlone` if a rule would write it otherwise. */
  readonly sensitive?:
    | { readonly effect: string; readonly setting?: string | undefined; readonly leftAlone: boolean }
    | undefined;
  readonly keys: readonly KeyExplanation[];
  /** The problems that are not about a particular key. */
  readonly problems: readonly StatusProblem[];
}
