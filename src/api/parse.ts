import * as z from 'zod';
import { keyRule } from './keys.ts';
import { type LinkSpec, linkSpecSchema } from './link.ts';
import { apiVersion } from './names.ts';
import { clusterPolicySpecSchema, namespacedPolicySpecSchema, type PolicySpec } from './policy.ts';

export interface PolicyResource {
  readonly kind: 'ClusterMetadataPolicy' | 'MetadataPolicy';
  readonly metadata: { readonly name: string; readonly namespace?: string };
  readonly spec: PolicySpec;
}

export interface LinkResource {
  readonly kind: 'MetadataLink';
  readonly metadata: { readonly name: string };
  readonly spec: LinkSpec;
}

/** What is wrong, at a place in a document. */
export interface Issue {
  readonly path: readonly (string | number)[];
  readonly message: string;
}

export type Parsed =
  | { readonly ok: true; readonly resource: PolicyResource | LinkResource }
  | { readonly ok: false; readonly issues: readonly Issue[] };

const name = z.string().min(1).max(253);

function document<K extends string, S extends z.ZodType>(kind: K, spec: S) {
  return z.strictObject({
    apiVersion: z.literal(apiVersion),
    kind: z.literal(kind),
    metadata: z.object({ name, namespace: name.optional() }),
    spec,
    status: z.unknown().optional(),
  });
}

export const resourceSchema = z.discriminatedUnion('kind', [
  document('ClusterMetadataPolicy', clusterPolicySpecSchema),
  document('MetadataPolicy', namespacedPolicySpecSchema),
  document('MetadataLink', linkSpecSchema),
]);

/** Checks a policy or link and fills in its defaults. Unknown fields are refused. */
export function parseResource(raw: unknown): Parsed {
  const result = resourceSchema.safeParse(raw, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'is required' : undefined),
  });
  if (!result.success) return { ok: false, issues: result.error.issues.flatMap(issuesOf) };
  const issues = prototypeKeys((raw as { spec: unknown }).spec, ['spec']);
  return issues.length === 0 ? { ok: true, resource: result.data } : { ok: false, issues };
}

/** Zod silently drops `__proto__` from a map, which would make a matcher wider than it was written. */
function prototypeKeys(value: unknown, path: Issue['path']): Issue[] {
  if (typeof value !== 'object' || value === null) return [];
  return Object.entries(value).flatMap(([key, inner]) =>
    key === '__proto__'
      ? [{ path: [...path, key], message: keyRule }]
      : prototypeKeys(inner, [...path, Array.isArray(value) ? Number(key) : key]),
  );
}

/** One of zod's issues, in Heirloom's words. */
export function issuesOf(issue: z.core.$ZodIssue): Issue[] {
  const path = issue.path.filter((step) => typeof step !== 'symbol');
  if (issue.code === 'unrecognized_keys')
    return issue.keys.map((key) => ({ path: [...path, key], message: 'unknown field' }));
  if (issue.code === 'invalid_key') return issue.issues.map(({ message }) => ({ path, message }));
  if (issue.code === 'invalid_value' && issue.message.startsWith('Invalid ')) {
    const choices = new Intl.ListFormat('en-GB', { type: 'disjunction' }).format(issue.values.map(String));
    return [{ path, message: `must be ${choices}` }];
  }
  return [{ path, message: issue.message }];
}
