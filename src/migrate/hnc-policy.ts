import { keyProblem } from '../api/keys.ts';
import { apiVersion } from '../api/names.ts';
import { parseResource } from '../api/parse.ts';
import type { PolicySpec } from '../api/policy.ts';
import { createEngine, isNeverWritten } from '../engine/index.ts';
import type { KubeObject } from '../kube/objects.ts';
import { type Field, fieldOf, fields, keyIn, type MetadataKey, nameOfKey } from '../model/key.ts';
import { select } from '../model/paths.ts';

export const policyName = 'from-hnc';
export const policyKind = 'ClusterMetadataPolicy';

/** The most keys that the schema allows in one rule's list. */
const keysInARule = 64;

export interface ImportedPolicy {
  readonly object: KubeObject;
  readonly spec: PolicySpec;
  /** The keys that the installed policy lacked. */
  readonly added: readonly MetadataKey[];
}

function specOf(object: KubeObject): PolicySpec {
  const parsed = parseResource(object);
  if (parsed.ok && parsed.resource.kind === policyKind) return parsed.resource.spec;
  const cause = parsed.ok ? '' : `: ${parsed.issues[0]?.message}`;
  throw new Error(`the policy ${policyName} is not valid${cause}; correct it, or name fewer keys`);
}

export function handsDown(spec: PolicySpec | undefined, key: MetadataKey): boolean {
  const engine = createEngine();
  engine.configure({ policies: [{ name: policyName, spec }], links: [] });
  return engine.config.policies.some(({ rules }) =>
    rules.some((rule) => rule.content.kind === 'inherit' && rule.writes(key)),
  );
}

/** `Overwrite` is HNC's rule: the topmost value wins. */
function rulesFor(keys: readonly MetadataKey[]): object[] {
  return fields.flatMap((field) => {
    const names = keys.filter((key) => fieldOf(key) === field).map(nameOfKey);
    return Array.from({ length: Math.ceil(names.length / keysInARule) }, (_, index) => ({
      inherit: { [field]: names.slice(index * keysInARule, (index + 1) * keysInARule) },
      onConflict: 'Overwrite',
    }));
  });
}

/** The policy that hands these keys down. If it is installed, rules are only added, so an admin's edits are kept. */
export function importedPolicy(
  keys: readonly MetadataKey[],
  installed: KubeObject | undefined,
): ImportedPolicy | undefined {
  if (!installed) {
    if (keys.length === 0) return undefined;
    const spec = { from: [{ kind: 'Namespace' }], through: ['namespace-tree'], rules: rulesFor(keys) };
    const object = { apiVersion, kind: policyKind, metadata: { name: policyName }, spec };
    return { object, spec: specOf(object), added: keys };
  }
  if (installed.metadata.deletionTimestamp)
    throw new Error(`the policy ${policyName} is being deleted; run this again when it has gone`);
  const before = specOf(installed);
  const added = keys.filter((key) => !handsDown(before, key));
  const rules = [...select(installed.spec, ['rules']).flat(), ...rulesFor(added)];
  const object = { ...installed, spec: { ...before, rules } };
  return { object, spec: specOf(object), added };
}

/** The keys given by `--label` and `--annotation`. */
export function chosenKeys(given: Readonly<Record<Field, readonly string[] | undefined>>): MetadataKey[] {
  return fields.flatMap((field) =>
    [...new Set(given[field])].map((text) => {
      const flag = `--${field.slice(0, -1)} ${text}`;
      if (keyProblem(text)) throw new Error(`${flag}: give one whole key, such as example.com/team`);
      if (isNeverWritten(text)) throw new Error(`${flag}: the key is reserved, and no policy may write it`);
      return keyIn(field, text);
    }),
  );
}
