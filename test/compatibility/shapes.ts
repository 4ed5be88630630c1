// The shapes of the JSON documents and of the library's types, as the compiler sees them: one string for each field.
import type { AdmissionResult, WriteResult } from '../../src/cluster/metrics.ts';
import type { Explanation } from '../../src/engine/explain/explanation.ts';
import type { Reason } from '../../src/engine/plan/problems.ts';
import type * as Library from '../../src/index.ts';
import type { Migration } from '../../src/migrate/labels.ts';
import type { ObjectRef } from '../../src/model/object-ref.ts';
import type { Gap } from '../../src/oneshot/gaps.ts';
import type { Audit } from '../../src/report/audit/audit.ts';
import type { PlanBody, ResultBody } from '../../src/report/changes/print.ts';
import type { ChangeSummary } from '../../src/report/changes/summary.ts';
import type { MapData } from '../../src/report/map/data.ts';
import type { Tree } from '../../src/report/tree/tree.ts';

/** These recur, so their fields are listed once, under these names. */
interface Recurring {
  ObjectRef: ObjectRef;
  Matcher: Library.Matcher;
  LabelSelector: Library.LabelSelector;
  Rule: Library.Rule;
  LinkSpec: Library.LinkSpec;
  ClusterMetadataPolicy: Library.ClusterMetadataPolicy;
  MetadataPolicy: Library.MetadataPolicy;
  MetadataLink: Library.MetadataLink;
  KubernetesObject: Library.KubernetesObject;
  Change: Library.Change;
  Problem: Library.Problem;
}

type Same<A, B> = [A, keyof A, B, keyof B] extends [B, keyof B, A, keyof A] ? true : false;
type NameOf<T> = { [Name in keyof Recurring]: Same<T, Recurring[Name]> extends true ? Name : never }[keyof Recurring];

/** An optional field ends in `?`. */
type Fields<T, Path extends string> = string extends keyof T
  ? Lines<T[keyof T], `${Path}.*`>
  : {
      [Key in keyof T & string]-?: Lines<T[Key], `${Path}.${Key}${undefined extends T[Key] ? '?' : ''}`>;
    }[keyof T & string];

type Lines<T, Path extends string> = T extends undefined
  ? never
  : T extends readonly (infer Item)[]
    ? Lines<Item, `${Path}[]`>
    : T extends object
      ? [NameOf<T>] extends [never]
        ? Fields<T, Path>
        : `${Path} ${NameOf<T>}`
      : Scalar<T, Path>;

type Scalar<T, Path extends string> = string extends T
  ? `${Path} string`
  : T extends string
    ? `${Path}=${T}`
    : `${Path} ${T extends number ? 'number' : T extends boolean ? 'boolean' : 'null'}`;

/** A body that has all of a summary, and more. */
type Beyond<T> = T extends ChangeSummary ? Omit<T, keyof ChangeSummary> : never;

export type Line =
  | { [Name in keyof Recurring]: Fields<Recurring[Name], Name> }[keyof Recurring]
  | Lines<readonly Gap[], 'unseen'>
  | Lines<ChangeSummary, 'Summary'>
  | Lines<{ ifEnforced?: Beyond<Beyond<PlanBody>['ifEnforced']> }, 'Plan'>
  | Lines<Beyond<ResultBody>, 'Result'>
  | Lines<Explanation, 'Explanation'>
  | Lines<Tree, 'Tree'>
  | Lines<Audit, 'Audit'>
  | Lines<MapData, 'Map'>
  | Lines<Migration, 'LabelMigration'>
  | Lines<Reason, 'reason'>
  | Lines<WriteResult, 'heirloom_writes_total result'>
  | Lines<AdmissionResult, 'heirloom_admission_duration_seconds result'>
  | Lines<Library.PolicySpec, 'PolicySpec'>
  | Lines<Library.HandDownOptions, 'HandDownOptions'>
  | Lines<Library.HandedDown<Library.KubernetesObject>, 'HandedDown'>
  | Lines<Library.RenderOptions, 'RenderOptions'>
  | Lines<Library.Rendered, 'Rendered'>;
