import { shardLabel } from '../api/shards.ts';
import { alertGroups } from './alerts.ts';
import { dashboardFile, dashboardJson } from './dashboard.ts';
import { inNamespace, ownLabels } from './metadata.ts';
import { installName, nameLabel, shardName } from './names.ts';
import { ports } from './ports.ts';
import { Expression, optional, when } from './template.ts';
import { setting, value } from './values.ts';

const apiVersion = 'monitoring.coreos.com/v1';
const component = { 'app.kubernetes.io/component': 'metrics' };
const { name: portName, containerPort } = ports.metrics;

function metricsService(pods: string): object {
  return {
    apiVersion: 'v1',
    kind: 'Service',
    metadata: inNamespace(`${pods}-metrics`, component),
    spec: { selector: { [nameLabel]: pods }, ports: [{ name: portName, port: containerPort, targetPort: portName }] },
  };
}

const serviceMonitor = {
  apiVersion,
  kind: 'ServiceMonitor',
  metadata: inNamespace(installName, setting('serviceMonitor', 'labels')),
  spec: {
    selector: { matchLabels: { ...ownLabels, ...component } },
    podTargetLabels: [shardLabel],
    endpoints: [{ port: portName, interval: optional(setting('serviceMonitor', 'interval')) }],
  },
};

const prometheusRule = {
  apiVersion,
  kind: 'PrometheusRule',
  metadata: inNamespace(installName, setting('prometheusRule', 'labels')),
  spec: { groups: alertGroups },
};

const dashboard = {
  apiVersion: 'v1',
  kind: 'ConfigMap',
  metadata: inNamespace(`${installName}-dashboard`, setting('dashboard', 'labels')),
  data: { 'heirloom.json': new Expression(`($.Files.Get "${dashboardFile}")`, () => dashboardJson) },
};

export const monitoring = [
  metricsService(installName),
  when(value('shards'), metricsService(shardName)),
  when(setting('serviceMonitor', 'enabled'), serviceMonitor),
  when(setting('prometheusRule', 'enabled'), prometheusRule),
  when(setting('dashboard', 'enabled'), dashboard),
];
