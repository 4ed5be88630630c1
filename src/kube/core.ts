import type { ResourceAddress } from './objects.ts';

function core(kind: string, plural: string, namespaced: boolean): ResourceAddress {
  return { group: '', version: 'v1', kind, plural, namespaced };
}

export const events = core('Event', 'events', true);
export const namespaces = core('Namespace', 'namespaces', false);
export const secrets = core('Secret', 'secrets', true);
export const serviceAccounts = core('ServiceAccount', 'serviceaccounts', true);
export const configMaps = core('ConfigMap', 'configmaps', true);
