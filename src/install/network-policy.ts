import { inNamespace } from './metadata.ts';
import { hookName, installName, nameLabel, shardName } from './names.ts';
import { ports } from './ports.ts';
import { optional, when } from './template.ts';
import { setting } from './values.ts';

const allow = (port: 'webhook' | 'metrics') => ({
  ports: [{ protocol: 'TCP', port: ports[port].containerPort }],
  from: optional(setting('networkPolicy', `${port}From`)),
});

/** The probes need no rule, since a pod's own node may always reach it. */
export const networkPolicy = when(setting('networkPolicy', 'enabled'), {
  apiVersion: 'networking.k8s.io/v1',
  kind: 'NetworkPolicy',
  metadata: inNamespace(installName),
  spec: {
    podSelector: { matchExpressions: [{ key: nameLabel, operator: 'In', values: [installName, shardName, hookName] }] },
    policyTypes: ['Ingress', 'Egress'],
    ingress: [allow('webhook'), allow('metrics')],
    egress: setting('networkPolicy', 'egress'),
  },
});
