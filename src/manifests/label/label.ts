import { keyProblem, labelValueProblem } from '../../api/keys.ts';
import type { Field } from '../../model/key.ts';
import { kinds } from '../../model/type.ts';
import type { Report } from '../yaml/source.ts';
import { checkDraft } from './checks.ts';
import { Draft, type Pairs } from './draft.ts';
import { writeFieldSpecs } from './field-specs.ts';
import { describe, isHook, isLocalConfig, type Manifest, positionOf } from './objects.ts';
import { PlaceTable } from './places.ts';
import type { PolicySet } from './policies.ts';
import { placerFor } from './scope.ts';
import { LabelIndex, selectablesOf } from './selectable.ts';
import { checkSelections } from './selections.ts';

/** The places, beside top-level metadata, that get every key that is written. */
export interface Includes {
  /** Pod templates, and a CronJob's job template. */
  readonly includeTemplates?: boolean | undefined;
  readonly includeClaimTemplates?: boolean | undefined;
  /** A workload's and a Service's own selector, and so the templates too. */
  readonly includeSelectors?: boolean | undefined;
}

/** Copies keys that an object's top-level metadata has been given to the places that were asked for. */
export type Include = (draft: Draft, field: Field, pairs: Pairs) => void;

export type HandDown = (
  drafts: readonly Draft[],
  context: readonly Draft[],
  labelling: Labelling,
  include: Include,
) => void;

export interface Labelling extends Includes {
  /** Keys that the user named. They outrank every policy. */
  readonly named: Readonly<Record<Field, Pairs>>;
  readonly policies?: PolicySet | undefined;
  /** Runs the engine. It is passed in, so that a run with no policies need not load the engine. */
  readonly handDown?: HandDown | undefined;
  /** Objects that are read and never written. */
  readonly context: readonly Manifest[];
  /** Where the objects and MetadataPolicies that name no namespace are taken to be. */
  readonly namespace?: string | undefined;
  readonly report: Report;
}

/** Checks the keys that a user names, to be set or removed. */
export function namedPairs(field: Field, set: Iterable<readonly [string, string]>, remove: Iterable<string>): Pairs {
  const pairs = new Map<string, string | null>(set);
  const noun = field.slice(0, -1);
  for (const key of remove) {
    if (typeof pairs.get(key) === 'string')
      throw new Error(`the ${noun} ${JSON.stringify(key)} is both set and removed; choose one`);
    pairs.set(key, null);
  }
  for (const [key, value] of pairs) {
    const keyFault = keyProblem(key);
    if (keyFault) throw new Error(`invalid ${noun} key ${JSON.stringify(key)}: ${keyFault}`);
    const valueFault = field === 'labels' && value !== null && labelValueProblem(value);
    if (valueFault) throw new Error(`invalid value ${JSON.stringify(value)} for the label ${key}: ${valueFault}`);
  }
  return pairs;
}

/**
 * What each manifest is to become. Imported and named values are literal, so they are written first,
 * and the engine then reads them as the objects' own. Throws if a result would be broken.
 */
export function labelManifests(given: readonly Manifest[], labelling: Labelling): Draft[] {
  const { named, policies, namespace, report } = labelling;
  const placed = placerFor(namespace, [...given, ...labelling.context]);
  const manifests = given.filter((manifest) => !isLocalConfig(manifest)).map(placed);
  // A policy may still read these, as it would those of `--with`.
  const local = given.filter(isLocalConfig);
  for (const manifest of local) {
    const message = `left as it is: ${describe(manifest)} is marked local-config`;
    report({ severity: 'notice', message, position: positionOf(manifest) });
  }
  const table = new PlaceTable(policies?.policies.flatMap(({ spec }) => spec.templatePaths ?? []) ?? []);
  const drafts = manifests.map((manifest) => new Draft(manifest));
  const context = without([...local, ...labelling.context].map(placed), manifests).map(
    (manifest) => new Draft(manifest),
  );

  const write = (draft: Draft, field: Field, pairs: Pairs) => {
    if (pairs.size === 0) return;
    draft.write(['metadata', field], pairs);
    include(draft, field, pairs);
  };
  const include: Include = (draft, field, pairs) => {
    const { includeTemplates, includeClaimTemplates, includeSelectors } = labelling;
    const places = table.of(draft.manifest);
    if (includeTemplates || (includeSelectors && field === 'labels')) {
      for (const place of [...places.otherTemplates, ...places.podTemplates]) draft.write([...place, field], pairs);
    }
    if (includeClaimTemplates) for (const place of places.claimTemplates) draft.write([...place, field], pairs);
    if (includeSelectors && field === 'labels') for (const place of places.selectors) draft.write(place, pairs);
  };

  let index: LabelIndex | undefined;
  const pods = () => {
    index ??= new LabelIndex(selectablesOf(kinds.pod, drafts, table), 'before');
    return index;
  };
  for (const draft of drafts) {
    for (const { field, pairs, specs, sparesHooks } of policies?.imports ?? []) {
      if (sparesHooks && isHook(draft.manifest)) continue;
      if (writeFieldSpecs(draft, specs, pairs, pods, report)) include(draft, field, pairs);
    }
    write(draft, 'labels', named.labels);
    write(draft, 'annotations', named.annotations);
  }
  if (policies?.policies.length) labelling.handDown?.(drafts, context, labelling, include);

  for (const draft of drafts) checkDraft(draft, table, report);
  checkSelections([...drafts, ...context], table, report);
  return drafts;
}

/** Drops the context objects that are in the input, since `--with` may name a folder that also holds the input. */
function without(context: readonly Manifest[], input: readonly Manifest[]): Manifest[] {
  if (context.length === 0) return [];
  const identity = ({ group, kind, namespace, name }: Manifest) => JSON.stringify([group, kind, namespace, name]);
  const given = new Set(input.map(identity));
  return context.filter((manifest) => !given.has(identity(manifest)));
}
