import { apiGroup, apiVersion, apiVersionName, finalizer } from '../api/names.ts';
import { type Issue, parseResource } from '../api/parse.ts';
import { formatPath } from '../api/path.ts';
import { type Condition, type LinkStatus, type PolicyStatus, policyStatusSchema } from '../api/status.ts';
import { type LinkInput, linkIssues, type PolicyInput, policyId } from '../engine/index.ts';
import type { KubeObject, ResourceAddress } from '../kube/objects.ts';
import { child } from '../util/json.ts';

function ours(kind: string, plural: string, namespaced: boolean): ResourceAddress {
  return { group: apiGroup, version: apiVersionName, kind, plural, namespaced };
}

export const clusterPolicies = ours('ClusterMetadataPolicy', 'clustermetadatapolicies', false);
export const namespacedPolicies = ours('MetadataPolicy', 'metadatapolicies', true);
export const metadataLinks = ours('MetadataLink', 'metadatalinks', false);

interface Stored {
  readonly object: KubeObject;
  readonly resource: ResourceAddress;
  /** The errors from the schema, and for a link also those from the engine. A policy has more in `Policy.issues`. */
  readonly issues: readonly Issue[];
}

export interface InstalledPolicy extends Stored {
  readonly kind: 'policy';
  readonly id: string;
  readonly input: PolicyInput;
  readonly status: PolicyStatus;
}

export interface InstalledLink extends Stored {
  readonly kind: 'link';
  readonly input: LinkInput;
  readonly status: LinkStatus;
}

export type Installed = InstalledPolicy | InstalledLink;

/** Reads a policy or link as the API server has it. */
export function readResource(object: KubeObject): Installed {
  const { name, namespace, deletionTimestamp } = object.metadata;
  const parsed = parseResource({ apiVersion, kind: object.kind, metadata: { name }, spec: object.spec });
  const resource = parsed.ok ? parsed.resource : undefined;
  const issues = parsed.ok ? [] : parsed.issues;
  const status: PolicyStatus & LinkStatus = object.status ?? {};

  if (object.kind === metadataLinks.kind) {
    const spec = resource?.kind === 'MetadataLink' ? resource.spec : undefined;
    const all = spec ? linkIssues(name, spec) : issues;
    return { kind: 'link', object, resource: metadataLinks, issues: all, input: { name, spec }, status };
  }
  const onDelete = child(object.spec, 'onDelete') === 'Retain' ? 'Retain' : 'Withdraw';
  const spec = resource?.kind === 'MetadataLink' ? undefined : resource?.spec;
  const input: PolicyInput = {
    name,
    namespace,
    spec,
    lastFrom: lastFromOf(object, status, spec),
    deleting: deletionTimestamp ? onDelete : undefined,
    written: status.unswept?.length ? undefined : status.kinds,
    disruptive: status.disruptive,
  };
  const address = namespace ? namespacedPolicies : clusterPolicies;
  return { kind: 'policy', id: policyId(input), object, resource: address, issues, input, status };
}

/** Earlier versions stored no `lastFrom`, but if they reported a generation as applied, its `from` was in force. */
function lastFromOf(
  { metadata }: KubeObject,
  status: PolicyStatus,
  spec: PolicyInput['spec'],
): PolicyInput['lastFrom'] {
  const applied = status.conditions?.some(
    ({ reason, observedGeneration }) => reason === 'Applied' && observedGeneration === metadata.generation,
  );
  const recorded = policyStatusSchema.shape.lastFrom.safeParse(status.lastFrom).data;
  return recorded ?? (applied ? spec?.from : undefined) ?? 'unknown';
}

export function hasFinalizer({ object }: Installed): boolean {
  return object.metadata.finalizers?.includes(finalizer) ?? false;
}

/** Changes whenever the spec does, or the policy is replaced or deleted. */
export function revisionOf({ object: { metadata } }: Installed): string {
  return `${metadata.uid}/${metadata.generation}/${metadata.deletionTimestamp ?? ''}`;
}

/** The user that a MetadataPolicy reads and writes as. */
export function accountOf({ object }: InstalledPolicy): { namespace: string; name: string; user: string } {
  const namespace = object.metadata.namespace ?? '';
  const name = String(child(object.spec, 'serviceAccountName') ?? 'default');
  return { namespace, name, user: `system:serviceaccount:${namespace}:${name}` };
}

export function describeIssue({ path, message }: Issue): string {
  return `${formatPath(path)}: ${message}`;
}

export function readyCondition({ status }: Installed): Condition | undefined {
  return status.conditions?.find(({ type }) => type === 'Ready');
}

/** Whether a policy or link is Ready at its present generation. */
export function isReady(item: Installed | undefined): boolean {
  const ready = item && readyCondition(item);
  return ready?.status === 'True' && ready.observedGeneration === item?.object.metadata.generation;
}
