// The library's types. They import nothing, so that a consumer needs no other package's types to use them.

export interface KubernetesObject {
  apiVersion?: string;
  kind?: string;
  metadata?: {
    name?: string;
    namespace?: string;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
}

export interface LabelSelector {
  matchLabels?: Record<string, string>;
  matchExpressions?: { key: string; operator: 'In' | 'NotIn' | 'Exists' | 'DoesNotExist'; values?: string[] }[];
}

/** All the given parts must hold. The strings are globs. */
export interface Matcher {
  group?: string;
  kind?: string;
  builtIn?: boolean;
  name?: string;
  namespace?: string;
  cluster?: string;
  selector?: LabelSelector;
  namespaceSelector?: LabelSelector;
  fields?: Record<string, string>;
}

/** An empty object allows any value but the empty one. */
export interface AllowedValues {
  oneOf?: string[];
  pattern?: string;
  table?: string;
}

/** Has exactly one of the fields before `to`. */
export interface Rule {
  inherit?: {
    labels?: string[];
    annotations?: string[];
    exceptKeys?: string[];
    at?: string;
    rename?: Record<string, string>;
    into?: 'Labels' | 'Annotations';
  };
  set?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  derive?: { labels?: Record<string, string>; annotations?: Record<string, string> };
  tags?: { annotation: string; format?: 'KeyValue' | 'JSON'; values: Record<string, string> };
  identify?: { prefix: string; label?: string };
  remove?: { labels?: string[]; annotations?: string[]; exceptKeys?: string[] };
  require?: {
    labels?: Record<string, AllowedValues>;
    annotations?: Record<string, AllowedValues>;
    expression?: string;
    message?: string;
    action?: 'Report' | 'Warn' | 'Deny';
  };
  to?: Matcher[];
  exclude?: Matcher[];
  onConflict?: 'Keep' | 'KeepSources' | 'Overwrite' | 'Exclusive';
  fallback?: boolean;
  podTemplates?: boolean;
  allowDisruption?: boolean;
  locked?: boolean;
}

/** Has exactly one of `configMap` and `csv`. The ConfigMap must be among the objects that are given. */
export interface Table {
  name: string;
  configMap?: { namespace?: string; name: string; key?: string };
  csv?: string;
  keyColumn?: string;
}

export interface PolicySpec {
  from: Matcher[];
  through?: string[];
  priority?: number;
  mode?: 'Enforce' | 'DryRun';
  onDelete?: 'Withdraw' | 'Retain';
  admission?: boolean;
  safety?: { maxChanges: number };
  tables?: Table[];
  templatePaths?: { group?: string; kind: string; path: string }[];
  rules: Rule[];
}

export interface LinkSpec {
  joins: {
    parent: Matcher;
    child: Matcher;
    each?: string;
    match: { parent: string; child: string; separator?: string; selector?: 'Parent' | 'Child' }[];
  }[];
}

interface Resource<Kind, Spec> {
  apiVersion: 'heirloom.dev/v1alpha1';
  kind: Kind;
  metadata: { name: string; namespace?: string };
  spec: Spec;
}

export type ClusterMetadataPolicy = Resource<'ClusterMetadataPolicy', PolicySpec>;
export type MetadataPolicy = Resource<'MetadataPolicy', PolicySpec & { serviceAccountName?: string }>;
export type MetadataLink = Resource<'MetadataLink', LinkSpec>;

export interface HandDownOptions {
  readonly policies: readonly (ClusterMetadataPolicy | MetadataPolicy | MetadataLink)[];
  /** Objects to read but not change, such as the resource that an operator is reconciling. */
  readonly with?: readonly KubernetesObject[];
}

export interface Change {
  /** The object's place in the list that was given. */
  readonly index: number;
  /** From the object to the key, as in `['metadata', 'labels', 'team']`. */
  readonly path: readonly (string | number)[];
  /** Null if the key is removed. */
  readonly value: string | null;
  readonly policy: string;
}

/** Something that was not written, or that differs from what is handed down. */
export interface Problem {
  readonly index: number;
  readonly key?: string | undefined;
  readonly policy: string;
  readonly reason: string;
  readonly message: string;
  readonly remedy: string;
}

export interface HandedDown<T> {
  /** In the order given. An object that changes is a copy. */
  readonly objects: T[];
  readonly changes: Change[];
  readonly problems: Problem[];
}

/** The flags of `heirloom render`. */
export interface RenderOptions {
  /** Set on every object, whatever it or a policy has. */
  readonly labels?: Readonly<Record<string, string>>;
  readonly annotations?: Readonly<Record<string, string>>;
  readonly removeLabels?: readonly string[];
  readonly removeAnnotations?: readonly string[];
  /** Texts in any of the forms that `--policy` takes. */
  readonly policies?: readonly string[];
  /** Texts of objects to read but not print. */
  readonly with?: readonly string[];
  /** Where objects that name no namespace are taken to be. */
  readonly namespace?: string;
  readonly includeTemplates?: boolean;
  readonly includeClaimTemplates?: boolean;
  readonly includeSelectors?: boolean;
  /** What messages call the text. */
  readonly name?: string;
}

export interface Rendered {
  readonly text: string;
  readonly changed: boolean;
  /** Each is `name:line: message`, or for an unknown option, `options: message`. */
  readonly warnings: string[];
  /** Documents that were left as they are, and why. */
  readonly notices: string[];
}
