// What the page is given, and what `map -o json` prints. The page imports this file, so it imports nothing.
// Siblings mostly have the same things said of them, so those are kept once and referred to by index.

/** An index in `MapData.objects`. */
export type ObjectIndex = number;
/** An index in `MapData.values`. */
export type ValueIndex = number;

export interface MapKind {
  /** Absent on the hub. */
  readonly cluster?: string | undefined;
  readonly group: string;
  readonly kind: string;
  /** Its plural and short names, as kubectl takes them. */
  readonly names: readonly string[];
}

export interface MapKey {
  readonly field: 'labels' | 'annotations';
  readonly key: string;
}

export interface Edge {
  readonly object: ObjectIndex;
  readonly link: string;
}

export interface MapObject {
  /** An index in `kinds`. */
  readonly kind: number;
  readonly namespace: string;
  readonly name: string;
  /** Indexes in `notes`. */
  readonly notes: readonly number[];
  /** An index in `standings`. */
  readonly standing: number;
  /** Indexes in `findings`. */
  readonly findings: readonly number[];
  /** Whether it counts towards coverage, as it does in `audit` and `survey`. */
  readonly counted: boolean;
  /** Set if it was not asked for, and is here only because values come from it or through it. */
  readonly context?: boolean | undefined;
}

/** What `audit` finds on an object. A failed `require` rule is `Missing` or `NotAllowed`. */
export interface MapFinding extends MapProblem {
  /** An index in `keys`, if the finding is about one key. */
  readonly key?: number | undefined;
  readonly template?: string | undefined;
}

export interface MapProblem {
  readonly reason: string;
  readonly message: string;
  readonly remedy?: string | undefined;
}

/** An object's place in the graph. */
export interface MapStanding {
  /** Best first. */
  readonly parents: readonly Edge[];
  readonly missingParents: readonly string[];
  /** The objects that would be parents, if links read handed-down values. */
  readonly unlinked?: readonly (Edge & { readonly message: string })[] | undefined;
  readonly policies: readonly { readonly policy: string; readonly source: boolean }[];
  /** The problems that are not about a single key. */
  readonly problems: readonly MapProblem[];
  readonly deleting: boolean;
  /** Set if the object's controller reacts to a write. It is `leftAlone` if a rule would write it otherwise. */
  readonly sensitive?:
    | { readonly effect: string; readonly setting?: string | undefined; readonly leftAlone: boolean }
    | undefined;
}

export interface Offer {
  readonly value: ValueIndex;
  readonly policy: string;
  /** The index in the policy's `rules`. */
  readonly rule: number;
  /** A `set` value has none. */
  readonly source?: ObjectIndex | undefined;
  /** The key that it has on the source, if that is another one. */
  readonly sourceKey?: string | undefined;
}

/**
 * Whose the value is, as in `explain`, or why there is none.
 * - `gap`: a rule would write the key here, but has no value for it.
 * - `unreached`: no policy with a rule for the key reaches the object.
 * - `absent`: no rule is meant to write the key here.
 */
export type NoteState =
  'handed-down' | 'fallback' | 'held' | 'own' | 'identity' | 'orphan' | 'foreign' | 'gap' | 'unreached' | 'absent';

export interface Derivation {
  readonly expression: string;
  readonly tag?: string | undefined;
  /** The rows that it found. */
  readonly rows: readonly { readonly table: string; readonly line: number }[];
}

/** The explanation of one key on one object. */
export interface Note {
  /** An index in `keys`. */
  readonly key: number;
  /** The path of the pod template, if it is not the object's top level. */
  readonly template?: string | undefined;
  readonly state: NoteState;
  /** The effective value. To count what objects have, use `present` or `after`. */
  readonly value?: ValueIndex | undefined;
  /** What the object has now. */
  readonly present?: ValueIndex | undefined;
  /** What a sync would leave on it. */
  readonly after?: ValueIndex | undefined;
  /** Set if a sync would not write the effective value: a safety rule stops it, or it waits for approval. */
  readonly withheld?: boolean | undefined;
  /** The `derive` and `tags` expressions behind the value. What they read is left out, since it may be any field. */
  readonly derived?: readonly Derivation[] | undefined;
  /** Set if the object does not have the effective value yet. */
  readonly pending?: { readonly present?: ValueIndex | undefined } | undefined;
  /** The offer that won. Each edge of its path is an object above this one, and the link that leads on from it. */
  readonly from?: (Offer & { readonly path: readonly Edge[] }) | undefined;
  readonly writtenBy?: string | undefined;
  readonly displaced?: ValueIndex | undefined;
  readonly held?: string | undefined;
  readonly lockedBy?: string | undefined;
  readonly handedOnBy: readonly string[];
  readonly lost: readonly (Offer & { readonly message: string })[];
  readonly notOffered: readonly {
    readonly policy?: string | undefined;
    readonly rule?: number | undefined;
    /** As in `explain -o json`. */
    readonly reason: string;
    readonly message: string;
  }[];
  readonly problems: readonly MapProblem[];
}

/** A policy's changes that are past its `safety.maxChanges`. */
export interface MapWait {
  readonly policy: string;
  readonly objects: number;
  readonly maxChanges: number;
}

/** One key with all its spellings, as `survey` finds it. */
export interface MapTopic {
  /** `key` is an index in `keys`. */
  readonly spellings: readonly { readonly key: number; readonly objects: number }[];
  /** Groups of values that differ only in letter case or separators. */
  readonly sameValues: readonly (readonly string[])[];
}

export interface MapGraph {
  readonly policies: readonly string[];
  readonly kinds: readonly MapKind[];
  readonly keys: readonly MapKey[];
  /** The indexes of the keys that every object has a note on. The page can be coloured by these. */
  readonly colouring: readonly number[];
  readonly values: readonly string[];
  readonly notes: readonly Note[];
  readonly standings: readonly MapStanding[];
  readonly findings: readonly MapFinding[];
  readonly objects: readonly MapObject[];
  /** The number of objects that a sync would write. */
  readonly written: number;
  /** In `ifEnforced`, if some of those would wait: how many are written now, and how many once approved. */
  readonly timing?: { readonly now: number; readonly onceApproved: number } | undefined;
  readonly waiting: readonly MapWait[];
  /** Set if there is no policy. The keys are then those that are in use. */
  readonly survey?: readonly MapTopic[] | undefined;
}

export interface MapData extends MapGraph {
  /** The kubeconfig context. */
  readonly title: string;
  /** When the cluster was read, in ISO 8601. */
  readonly time: string;
  /** What could not be seen, and which policies cannot work. */
  readonly cautions: readonly string[];
  /** Set if this is a preview, to the files of `--policy` and `--with`. The page then counts the `after` values. */
  readonly preview?: { readonly policy: readonly string[]; readonly with: readonly string[] } | undefined;
  /** The flags that say what was read and counted. `from` is empty for a cluster. */
  readonly scope: {
    readonly from: readonly string[];
    readonly namespace?: string | undefined;
    readonly kinds: readonly string[];
    readonly exempt: readonly string[];
  };
  /** The same map, if the policies that are in DryRun were enforced. Its indexes refer to its own tables. */
  readonly ifEnforced?: (MapGraph & { readonly dryRuns: readonly string[] }) | undefined;
  /** The tab on which the page opens. */
  readonly opensOn: 'graph' | 'summary';
}
