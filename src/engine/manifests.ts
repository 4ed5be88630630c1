import type { Issue, LinkResource, PolicyResource } from '../api/parse.ts';
import type { StatusProblem } from '../api/status.ts';
import { type Field, splitKey } from '../model/key.ts';
import type { Location } from '../util/json.ts';
import { findConfigMap, type Supplied, type TableSource, withTables } from './computed/tables.ts';
import { Engine } from './engine.ts';
import { inputsFrom } from './inputs.ts';
import { linkIssues } from './links/catalogue.ts';
import type { RawObject } from './objects/project.ts';
import { describeProblem } from './plan/problems.ts';
import type { Plan } from './plan/result.ts';
import { valueIn } from './values/placeholder.ts';
import { winnerOf } from './values/ranking.ts';

export interface ManifestInput {
  readonly objects: readonly RawObject[];
  /** Objects to read but not plan. One that is also in `objects` is ignored. */
  readonly context?: readonly RawObject[];
  readonly policies: readonly PolicyResource[];
  readonly links?: readonly LinkResource[];
  readonly reservedKeys?: readonly string[];
  /** The namespace for a MetadataPolicy that names none. */
  readonly namespace?: string | undefined;
}

export interface GivenKey {
  readonly field: Field;
  readonly key: string;
  readonly value: string;
  /** The id of the policy that gives it. */
  readonly policy: string;
}

export interface ManifestPlan {
  /** `path` is the map that holds `labels` and `annotations`. A null value removes the key. */
  readonly changes: readonly (Omit<GivenKey, 'value'> & { readonly path: Location; readonly value: string | null })[];
  /** The top-level keys whose value is the one that a rule offers, whether or not that is a change. */
  readonly given: readonly GivenKey[];
}

export interface ManifestPlans {
  /** Parallel to `objects`. */
  readonly plans: readonly ManifestPlan[];
  /** `index` is the object's place in `objects`. */
  readonly problems: readonly (StatusProblem & { readonly index: number; readonly policy: string })[];
  /** For each policy's id, how many of `objects` it reaches. */
  readonly reached: ReadonlyMap<string, number>;
  /** Policies and links that cannot be used, such as for a reserved key or an unknown link. They change nothing. */
  readonly invalid: readonly { readonly resource: PolicyResource | LinkResource; readonly issues: readonly Issue[] }[];
}

/** Plans plain objects, as in files. There is no ledger, and no kind or namespace is left alone. */
export function planManifests({
  objects,
  context = [],
  policies,
  links = [],
  reservedKeys = [],
  namespace,
}: ManifestInput): ManifestPlans {
  const engine = new Engine({ files: true, reservedKeys });
  const inputs = inputsFrom([...policies, ...links], namespace);
  const configMap = (source: TableSource): Supplied =>
    findConfigMap([...objects, ...context], source) ?? 'it is not among the manifests: give it with --with';
  engine.configure({ ...inputs, policies: inputs.policies.map((policy) => withTables(policy, configMap)) });

  // Files may repeat a name, as overlays do, or have only generateName. Each still counts as a separate object.
  const nodes = objects.map((raw, index) => {
    const object = engine.project(raw);
    return engine.upsert(engine.get(object.id) ? { ...object, id: `${object.id}#${index}` } : object);
  });
  for (const object of context.map((raw) => engine.project(raw))) if (!engine.get(object.id)) engine.upsert(object);

  const reached = new Map(engine.config.policies.map(({ id }) => [id, 0]));
  const problems: ManifestPlans['problems'][number][] = [];
  const plans = nodes.map((node, index) => {
    const plan = engine.plan(node);
    for (const { policy } of plan.decision.matches) reached.set(policy.id, (reached.get(policy.id) ?? 0) + 1);
    for (const problem of plan.problems)
      problems.push({ ...describeProblem(node.object, problem), index, policy: problem.policy });
    const changes = plan.changes
      .filter(({ from, to }) => from !== to)
      .map(({ place, key, to, policy }) => ({ path: place.location, ...splitKey(key), value: to ?? null, policy }));
    return { changes, given: givenBy(plan) };
  });

  const invalid = [
    ...links.map((resource) => ({ resource, issues: linkIssues(resource.metadata.name, resource.spec) })),
    ...policies.map((resource) => {
      const policy = engine.config.policies.find(({ input }) => input.spec === resource.spec);
      const message = policy && engine.config.tableProblem(policy);
      return { resource, issues: message ? [{ path: ['spec', 'tables'], message }] : (policy?.issues ?? []) };
    }),
  ].filter(({ issues }) => issues.length > 0);
  return { plans, problems, reached, invalid };
}

function givenBy({ decision }: Plan): GivenKey[] {
  return [...decision.rankings].flatMap(([key, ranking]) => {
    const winner = winnerOf(ranking);
    const value = valueIn(winner?.maybe)?.value;
    const offer =
      winner?.kind === 'offer'
        ? winner
        : ranking.barred.find(({ why, offer }) => why === 'own' && valueIn(offer.maybe)?.value === value)?.offer;
    return offer && value !== undefined ? [{ ...splitKey(key), value, policy: offer.rule.policy.id }] : [];
  });
}
