// The webhooks as they are registered. Every default is spelled out, so that they equal what the API server stores.
import { apiGroup, approveAnnotation } from '../api/names.ts';
import { clusterPolicies, namespacedPolicies } from '../cluster/resources.ts';
import { probeLabel, serviceName, servicePort } from '../cluster/webhook-names.ts';
import { namespaces } from '../kube/core.ts';
import type { ResourceAddress } from '../kube/objects.ts';
import { append } from '../util/collections.ts';
import { digest } from '../util/digest.ts';
import { dropsDisplacedLabel, getsNewParent, hasApplier, mayNotUpdate, notOwnWrite } from './conditions.ts';
import type { Needs, RequestFilter } from './needs.ts';

export type Side = 'mutating' | 'validating';

export interface Webhook {
  readonly name: string;
  readonly failurePolicy: 'Ignore' | 'Fail';
  readonly clientConfig: { readonly caBundle?: string };
}

/** How the API server reaches the webhooks, and whom they leave alone. */
export interface Endpoint {
  /** Undefined to go through the Service. */
  readonly url: string | undefined;
  readonly namespace: string;
  /** In base64. */
  readonly caBundle: string | undefined;
  /** The controller's own user. */
  readonly user: string;
}

export interface Registration {
  /** Differs whenever the webhooks do. */
  readonly revision: string;
  readonly webhooks: Readonly<Record<Side, readonly Webhook[]>>;
}

export const timeoutSeconds = 2;
export const probeName = `probe.${apiGroup}`;

interface Draft {
  readonly name: string;
  readonly path: string;
  readonly rules: readonly object[];
  readonly condition: string;
  readonly failurePolicy: Webhook['failurePolicy'];
  readonly exceptNamespaces?: readonly string[];
  readonly objectSelector?: object;
}

function rulesFor(
  resources: readonly ResourceAddress[],
  operations: readonly string[],
  { suffixes = [''], anyVersion = false } = {},
): object[] {
  const groups = new Map<string, ResourceAddress[]>();
  for (const resource of resources)
    append(groups, `${resource.group}/${anyVersion ? '*' : resource.version}`, resource);
  return [...groups].map(([name, members]) => ({
    operations,
    apiGroups: name.split('/').slice(0, 1),
    apiVersions: name.split('/').slice(1),
    resources: members.flatMap(({ plural }) => suffixes.map((suffix) => plural + suffix)),
    scope: '*',
  }));
}

/** Matches every version, since converting a custom resource to another version and back can lose fields. */
function mutation({ mutation: { resources, updates, exceptNamespaces }, identified }: Needs, user: string): Draft {
  // A custom resource's status cannot change its labels. That of a built-in kind can, and so could drop an ID.
  const builtIn = identified.filter(({ group }) => !group.includes('.') || group.endsWith('.k8s.io'));
  return {
    name: `hand-down.${apiGroup}`,
    path: '/mutate',
    rules: [
      ...rulesFor(resources, ['CREATE', 'UPDATE'], { anyVersion: true }),
      ...rulesFor(builtIn, ['UPDATE'], { suffixes: ['/status', '/finalize'], anyVersion: true }),
    ],
    condition: `(${notOwnWrite(user)} || ${hasApplier}) && (request.operation == 'CREATE' || ${updates})`,
    failurePolicy: 'Ignore',
    exceptNamespaces,
  };
}

/**
 * Creates fail open: otherwise no ReplicaSet could make a pod while the webhook is down. So does dropping a displaced
 * label, which may be that of any key, and which only gives up a value of the object's own.
 */
function lock(policy: string, { resources, updates, exceptNamespaces }: RequestFilter, user: string): Draft[] {
  const short = policy.length <= 200 ? policy : digest(policy);
  const common = { path: `/lock/${policy}`, exceptNamespaces };
  const updated = rulesFor(resources, ['UPDATE'], { suffixes: ['', '/*'] });
  const applies = `${notOwnWrite(user)} && ${mayNotUpdate(policy)}`;
  return [
    {
      ...common,
      name: `${short}.locked.${apiGroup}`,
      rules: updated,
      condition: `${updates} && ${applies}`,
      failurePolicy: 'Fail',
    },
    {
      ...common,
      name: `${short}.locked-at-birth.${apiGroup}`,
      rules: [...rulesFor(resources, ['CREATE']), ...updated],
      condition: `(request.operation == 'CREATE' || ${dropsDisplacedLabel}) && ${applies}`,
      failurePolicy: 'Ignore',
    },
  ];
}

function requirements({ requirements: { resources, updates, exceptNamespaces } }: Needs, user: string): Draft {
  return {
    name: `required.${apiGroup}`,
    path: '/require',
    rules: rulesFor(resources, ['CREATE', 'UPDATE'], { anyVersion: true }),
    condition: `${notOwnWrite(user)} && (request.operation == 'CREATE' || ${updates})`,
    failurePolicy: 'Ignore',
    exceptNamespaces,
  };
}

const approvalOn = (object: string): string => `${object}.metadata.?annotations[?'${approveAnnotation}'].orValue('')`;

const policyEdits: Draft = {
  name: `policy-edits.${apiGroup}`,
  path: '/policy',
  rules: rulesFor([clusterPolicies, namespacedPolicies], ['CREATE', 'UPDATE']),
  condition: `request.operation == 'CREATE' || object.spec != oldObject.spec || ${approvalOn('object')} != ${approvalOn('oldObject')}`,
  failurePolicy: 'Ignore',
};

const tree: Draft = {
  name: `namespace-tree.${apiGroup}`,
  path: '/tree',
  rules: [...rulesFor([namespaces], ['CREATE', 'UPDATE']), ...rulesFor([namespaces], ['UPDATE'], { suffixes: ['/*'] })],
  condition: getsNewParent,
  failurePolicy: 'Ignore',
};

/** Matches only the controller's own dry run, whose refusal shows which revision the API server is using. */
function probe(side: Side, revision: string): Draft {
  return {
    name: probeName,
    path: `/probe/${revision}`,
    rules: rulesFor([clusterPolicies], ['UPDATE']),
    condition: 'request.dryRun == true',
    failurePolicy: 'Fail',
    objectSelector: { matchLabels: { [probeLabel]: side } },
  };
}

function complete(side: Side, draft: Draft, { url, namespace, caBundle }: Endpoint): Webhook {
  const { name, path, rules, condition, failurePolicy, exceptNamespaces = [], objectSelector = {} } = draft;
  const address = url ? { url: url + path } : { service: { namespace, name: serviceName, path, port: servicePort } };
  const excepted = { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: exceptNamespaces };
  const webhook = {
    name,
    clientConfig: { ...address, ...(caBundle && { caBundle }) },
    rules,
    failurePolicy,
    matchPolicy: 'Equivalent',
    namespaceSelector: exceptNamespaces.length > 0 ? { matchExpressions: [excepted] } : {},
    objectSelector,
    sideEffects: 'None',
    timeoutSeconds,
    admissionReviewVersions: ['v1'],
    matchConditions: [{ name: 'matters', expression: condition }],
    ...(side === 'mutating' && { reinvocationPolicy: 'Never' }),
  };
  return webhook;
}

/**
 * While the API server cannot reach them, the webhooks that fail open are left out: each would only make a request wait
 * for its timeout. Locks stay, and so does the probe.
 */
export function registrationFor(needs: Needs, endpoint: Endpoint, reachable: boolean): Registration {
  const { user } = endpoint;
  const drafts = {
    mutating: [mutation(needs, user)],
    validating: [
      tree,
      policyEdits,
      requirements(needs, user),
      ...[...needs.locks].flatMap(([policy, interest]) => lock(policy, interest, user)),
    ],
  };
  const revision = digest(JSON.stringify([drafts, endpoint, reachable]));
  const probed = needs.writes.size + needs.locks.size > 0;
  const webhooksOf = (side: Side): Webhook[] =>
    [...drafts[side], ...(probed ? [probe(side, revision)] : [])]
      .filter(({ rules, failurePolicy }) => rules.length > 0 && (reachable || failurePolicy === 'Fail'))
      .map((draft) => complete(side, draft, endpoint));
  return { revision, webhooks: { mutating: webhooksOf('mutating'), validating: webhooksOf('validating') } };
}
