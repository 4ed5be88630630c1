import type { ResourceAddress } from '../kube/objects.ts';

/** The name of both webhook configurations. */
export const configurationName = 'heirloom';
/** Asks AKS not to add its terms to the webhooks' selectors: a tenant could leave a lock by taking one of their labels. */
export const configurationAnnotations = { 'admissions.enforcer/disabled': 'true' };
export const serviceName = 'heirloom-webhook';
export const servicePort = 443;
/** Holds the certificates that the replicas share. */
export const secretName = 'heirloom-webhook-certificates';

const registration = { group: 'admissionregistration.k8s.io', version: 'v1', namespaced: false };

export const mutatingConfigurations: ResourceAddress = {
  ...registration,
  kind: 'MutatingWebhookConfiguration',
  plural: 'mutatingwebhookconfigurations',
};
export const validatingConfigurations: ResourceAddress = {
  ...registration,
  kind: 'ValidatingWebhookConfiguration',
  plural: 'validatingwebhookconfigurations',
};

/** Writes the configurations and the Secret. Not `heirloom`, whose fields pass for handed down. */
export const admissionManager = 'heirloom-admission';
/** Set only in a dry run, on a policy. */
export const probeLabel = 'heirloom.dev/probe';
