// What the policies need of the webhooks: which kinds, and which requests for them.

import { localCluster } from '../api/names.ts';
import { parsePath } from '../api/path.ts';
import type { WrittenKind } from '../api/status.ts';
import type { AdmissionHost } from '../cluster/admission-host.ts';
import { type ServedKind, servedKinds } from '../cluster/served.ts';
import { writtenKind } from '../cluster/written-kinds.ts';
import {
  Configuration,
  identityLink,
  lockedRules,
  lockInputsOf,
  type Policy,
  pathsRead,
  Scope,
  templatePathsOf,
} from '../engine/index.ts';
import type { Resource } from '../kube/objects.ts';
import { fields } from '../model/key.ts';
import { systemNamespaces } from '../model/left-alone.ts';
import { isKind, kinds, type ObjectType } from '../model/type.ts';
import { compareText } from '../util/collections.ts';
import { anyOf, byKind, lockInputsChange, metadataChanges, pathChanges } from './conditions.ts';

export interface RequestFilter {
  readonly resources: readonly Resource[];
  /** A CEL expression that is true for the updates that the webhook must see. */
  readonly updates: string;
  readonly exceptNamespaces: readonly string[];
}

export interface Needs {
  readonly mutation: RequestFilter;
  /** For the requirements that warn or deny. */
  readonly requirements: RequestFilter;
  /** The kinds that are given IDs. */
  readonly identified: readonly Resource[];
  /** By policy. */
  readonly locks: ReadonlyMap<string, RequestFilter>;
  /** By policy: all that the mutating webhook may write in its name. */
  readonly writes: ReadonlyMap<string, readonly WrittenKind[]>;
}

export function isAdmitted({ state, input }: Policy): boolean {
  return state === 'enforce' && !input.namespace && input.spec?.admission === true;
}

export function needsOf({ engine, store, hub }: AdmissionHost): Needs {
  // The controller cleans up the kinds that a policy wrote earlier, so they are no reason to call a webhook.
  const config = new Configuration(
    {
      links: store.links.map(({ input }) => input),
      policies: engine.config.enforced.flatMap(({ input }) =>
        input.namespace ? [] : { ...input, written: undefined, tables: undefined },
      ),
    },
    engine.config.settings,
  );
  const scope = new Scope(config, new Set());
  const served = servedKinds(localCluster, hub.discovery)
    .filter(({ resource }) => resource.verbs.includes('patch'))
    .sort((a, b) => compareText(a.type.id, b.type.id));
  const system = [...systemNamespaces, config.settings.namespace];

  const admitted = config.enforced.filter(isAdmitted);
  const rules = admitted.flatMap((policy) => policy.rules);
  const writtenBy = (policy: Policy): ServedKind[] =>
    inReach(policy, served, config).filter(({ type }) => scope.mayWrite(policy, type));
  const writtenByAny = new Set(admitted.flatMap(writtenBy));
  const written = served.filter((kind) => writtenByAny.has(kind));
  const otherChanges = (type: ObjectType): string => {
    const templates = admitted.flatMap((policy) => templatesOf(policy, type));
    const inTemplates = templates.flatMap((path) => fields.map((field) => [...parsePath(path), field]));
    return anyOf([...pathsRead(rules, type), ...inTemplates].map(pathChanges));
  };
  const identifies = (type: ObjectType): boolean =>
    rules.some(({ idLabel, policy }) => idLabel && policy.from.some((matcher) => matcher.matchesType(type)));

  const requiring = admitted
    .flatMap((policy) => policy.requiring)
    .filter(({ spec }) => spec.require?.action !== 'Report');
  const judged = admitted.flatMap((policy) => {
    const own = requiring.filter((rule) => rule.policy === policy);
    return own.length > 0 ? inReach(policy, served, config).filter(({ type }) => scope.judges(policy, type, own)) : [];
  });
  const required = served.filter((kind) => judged.includes(kind));
  const judgedChanges = (type: ObjectType): string =>
    anyOf([...pathsRead(requiring, type), ...requiring.flatMap((rule) => rule.expressionPaths(type))].map(pathChanges));

  const lockOf = (policy: Policy): RequestFilter => {
    const tests = inReach(policy, served, config).flatMap(({ type, resource }) => {
      const inputs = scope.involves(policy, type) ? lockInputsOf(config, policy, type) : undefined;
      return inputs ? [[resource, lockInputsChange(inputs)] as const] : [];
    });
    return {
      resources: tests.map(([resource]) => resource),
      updates: byKind(tests),
      exceptNamespaces: system.filter((name) => !policy.namesNamespace(name)),
    };
  };

  return {
    mutation: {
      resources: written.map(({ resource }) => resource),
      updates: anyOf([metadataChanges, byKind(written.map(({ type }) => [type, otherChanges(type)]))]),
      exceptNamespaces: system,
    },
    requirements: {
      resources: required.map(({ resource }) => resource),
      updates: anyOf([metadataChanges, byKind(required.map(({ type }) => [type, judgedChanges(type)]))]),
      exceptNamespaces: system,
    },
    identified: written.filter(({ type }) => identifies(type)).map(({ resource }) => resource),
    locks: new Map(
      config.enforced.filter((each) => lockedRules(each).length > 0).map((each) => [each.id, lockOf(each)]),
    ),
    writes: new Map(
      admitted.map((policy) => [
        policy.id,
        writtenBy(policy).flatMap(({ type }) =>
          [undefined, ...templatesOf(policy, type)].map((template) => writtenKind(type, template)),
        ),
      ]),
    ),
  };
}

/**
 * Leaves out the kinds with no namespace, such as Node, that a policy has no way to. The link `namespace` never leads
 * to one, and `owner` does so only from another. Since a Namespace hardly ever owns one, that is left to the controller
 * unless a rule names the kind.
 */
function inReach(policy: Policy, served: readonly ServedKind[], { links }: Configuration): ServedKind[] {
  const others = policy.through.filter((link) => link !== 'namespace' && link !== 'owner');
  const isLinked = (type: ObjectType): boolean =>
    policy.mayBeSource(type) ||
    others.some((link) => link === identityLink || links.joins(link).some((join) => join.childType(type)));
  const optional = served.filter(({ resource, type }) => !resource.namespaced && !isKind(type, kinds.namespace));
  const hasOwners = optional.some(({ type }) => isLinked(type));
  const isOwned = ({ kind }: ObjectType): boolean =>
    policy.through.includes('owner') && (hasOwners || policy.rules.some((rule) => policy.namesKind(kind, rule)));
  const unreached = new Set(optional.filter(({ type }) => !isLinked(type) && !isOwned(type)));
  return served.filter((kind) => !unreached.has(kind));
}

function templatesOf(policy: Policy, type: ObjectType): string[] {
  return policy.rules.some((rule) => rule.spec.podTemplates) ? templatePathsOf(policy, type) : [];
}
