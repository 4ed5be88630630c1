import type { ResourceAddress } from '../kube/objects.ts';

/** The name of both webhook configurations. */
export const configurationName = 'heirloom';
/** Asks AKS to leave the webhooks' selectors alone. Otherwise a tenant could escape a lock by setting a label. */
export const configurationAnnotations = { 'admissions.enforcer/disabled': 'true' };
export const serviceName = 'heirloom-webhook';
export const servicePort = 443;
/** Holds the certificates that the replicas share. */
export const secretName = 'heirloom-webhook-certificates';

function configurations(kind: string): ResourceAddress {
  const plural = `${kind.toLowerCase()}s`;
  return { group: 'admissionregistration.k8s.io', version: 'v1', kind, plural, namespaced: false };
}

export const mutatingConfigurations = configurations('MutatingWebhookConfiguration');
export const validatingConfigurations = configurations('ValidatingWebhookConfiguration');

/** The field manager for the configurations and the Secret. Fields that `heirloom` manages count as handed down. */
export const admissionManager = 'heirloom-admission';
/** Set only in a dry run, on a policy. */
export const probeLabel = 'heirloom.dev/probe';
