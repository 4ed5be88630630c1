import '../engine/eager.ts';
import type * as z from 'zod';
import type { linkSpecSchema } from '../api/link.ts';
import { type Issue, parseResource } from '../api/parse.ts';
import { formatPath } from '../api/path.ts';
import type { clusterPolicySpecSchema } from '../api/policy.ts';
import { planManifests } from '../engine/index.ts';
import { fieldsAt, withValue } from '../manifests/yaml/values.ts';
import type { Change, HandDownOptions, HandedDown, KubernetesObject, LinkSpec, PolicySpec } from './types.ts';

type DeepRequired<T> = T extends object ? { [Key in keyof T]-?: DeepRequired<Exclude<T[Key], undefined>> } : T;
type Same<A, B> = [DeepRequired<A>, DeepRequired<B>] extends [DeepRequired<B>, DeepRequired<A>] ? true : false;
/** Does not compile if the library's types and the schemas differ in any field. */
true satisfies Same<[PolicySpec, LinkSpec], [z.input<typeof clusterPolicySpecSchema>, z.input<typeof linkSpecSchema>]>;

function refusal(index: number, issues: readonly Issue[]): Error {
  return new Error(
    issues.map(({ path, message }) => `${formatPath(['policies', index, ...path])}: ${message}`).join('\n'),
  );
}

function check(objects: readonly KubernetesObject[], name: string): void {
  if (!Array.isArray(objects)) throw new Error(`${name}: give a list of objects, even for one`);
  for (const [index, object] of objects.entries()) {
    if (typeof object?.apiVersion !== 'string' || typeof object.kind !== 'string')
      throw new Error(`${name}[${index}]: give its apiVersion and kind, which some clients leave out`);
  }
}

/** Copies only the maps on the way to the key, so that a map shared with a selector stays as it was. */
function withChange<T>(object: T, { path, value }: Change): T {
  if (value !== null) return withValue(object, path, value) as T;
  const { [String(path.at(-1))]: _, ...others } = fieldsAt(object, path.slice(0, -1));
  return withValue(object, path.slice(0, -1), others) as T;
}

export function handDownTo<T extends KubernetesObject>(objects: readonly T[], options: HandDownOptions): HandedDown<T> {
  check(objects, 'objects');
  if (!Array.isArray(options?.policies))
    throw new Error('policies: give a list, as in handDown(objects, { policies: [policy] })');
  check(options.with ?? [], 'with');
  const resources = options.policies.map((raw, index) => {
    const parsed = parseResource(raw);
    if (!parsed.ok) throw refusal(index, parsed.issues);
    return parsed.resource;
  });
  const { plans, problems, invalid } = planManifests({
    objects,
    context: options.with ?? [],
    policies: resources.filter((resource) => resource.kind !== 'MetadataLink'),
    links: resources.filter((resource) => resource.kind === 'MetadataLink'),
  });
  for (const { resource, issues } of invalid) throw refusal(resources.indexOf(resource), issues);

  const changes = plans.map((plan, index) =>
    plan.changes.map(({ path, field, key, value, policy }) => ({ index, path: [...path, field, key], value, policy })),
  );
  return {
    objects: objects.map((object, index) => (changes[index] ?? []).reduce(withChange, object)),
    changes: changes.flat(),
    problems: problems.map(({ object: _, ...problem }) => problem),
  };
}
