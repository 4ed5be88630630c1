import { and, isOneOf, or, refuse, when } from './template.ts';
import { setting, value } from './values.ts';

const port = (name: 'webhook' | 'metrics' | 'health') => ({ name, containerPort: setting(name, 'port') });

export const ports = { metrics: port('metrics'), health: port('health'), webhook: port('webhook') };

const [webhook, metrics, health] = [ports.webhook, ports.metrics, ports.health].map((each) => each.containerPort);
const kubeletPort = 10250;

/** Ports that could never be listened on. */
export const portChecks = [
  when(
    or(isOneOf(webhook, metrics, health), isOneOf(metrics, health)),
    refuse('webhook.port, metrics.port and health.port must differ'),
  ),
  when(
    and(value('hostNetwork'), isOneOf(kubeletPort, webhook, metrics, health)),
    refuse(`with hostNetwork, port ${kubeletPort} is the kubelet's: choose another, such as 10260`),
  ),
];
