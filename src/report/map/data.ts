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
  readonly policies: readonly { readonly policy: string; readonly source: boolean }[];
  /** The problems that are not about a single key. */
  readonly problems: readonly MapProblem[];
  readonly deleting: boolean;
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

/** The explanation of one key on one object. */
export interface Note {
  /** An index in `keys`. */
  readonly key: number;
  /** The path of the pod template, if it is not the object's top level. */
  readonly template?: string | undefined;
  readonly state: NoteState;
  /** The effective value. */
  readonly value?: ValueIndex | undefined;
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
    readonly message: string;
  }[];
  readonly problems: readonly MapProblem[];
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
  readonly objects: readonly MapObject[];
}

export interface MapData extends MapGraph {
  /** The kubeconfig context. */
  readonly title: string;
  /** When the cluster was read, in ISO 8601. */
  readonly time: string;
  /** What could not be seen, and which policies cannot work. */
  readonly cautions: readonly string[];
}
