// Prometheus rules for one cluster. docs/operations.md says what to do about each.
import { shardLabel } from '../api/shards.ts';

/** The shard's label on a pod, as Prometheus spells it on that pod's series. The main process has none. */
export const shard = shardLabel.replace(/\W/g, '_');

/** A series for the main process if none of its replicas leads, and for each such shard. */
export const leaderless = `absent(heirloom_leader{${shard}=""} == 1) or max by (${shard}) (heirloom_leader{${shard}!=""}) == 0`;

function alert(name: string, severity: 'critical' | 'warning', wait: string, expr: string, summary: string) {
  return { alert: `Heirloom${name}`, expr, for: wait, labels: { severity }, annotations: { summary } };
}

const rules = [
  alert(
    'HasNoLeader',
    'critical',
    '5m',
    leaderless,
    `No replica of Heirloom is writing{{ with $labels.${shard} }} for the shard {{ . }}{{ end }}.`,
  ),
  alert(
    'WebhookUnreachable',
    'critical',
    '5m',
    'max(heirloom_webhook_reachable) == 0',
    "The API server cannot call Heirloom's webhooks, so new objects are labelled late and locked keys cannot be changed.",
  ),
  alert('PolicyNotReady', 'warning', '15m', 'max(heirloom_policies{ready="false"}) > 0', 'A policy is not applied.'),
  alert(
    'AwaitingApproval',
    'warning',
    '5m',
    'max(heirloom_objects_waiting) > 0',
    "A change is past a policy's safety limit, and waits for somebody to approve it.",
  ),
  alert(
    'ValuesHeld',
    'warning',
    '1h',
    'max(heirloom_objects_held) > 0',
    'Some objects keep their last values, and no longer follow their source.',
  ),
  alert(
    'KeysContested',
    'warning',
    '30m',
    'max(heirloom_problems{reason="Contested"}) > 0',
    'Another writer keeps reverting keys that Heirloom hands down.',
  ),
  alert(
    'IsBehind',
    'warning',
    '5m',
    // Standbys queue too, and write nothing.
    '(min_over_time(heirloom_queue_depth[10m]) > 0 and heirloom_leader == 1) ' +
      'unless histogram_quantile(0.9, rate(heirloom_write_lag_seconds_bucket[10m])) < 30',
    'Objects wait long for their labels, or are not written at all.',
  ),
  alert(
    'WritesFail',
    'warning',
    '30m',
    'sum(increase(heirloom_writes_total{result="failed"}[15m])) > 0',
    "The API server keeps refusing some of Heirloom's writes.",
  ),
  alert(
    'CannotSee',
    'warning',
    '10m',
    'max(heirloom_kinds{state="failed"}) > 0',
    'Heirloom cannot list {{ $value }} of the kinds that it needs.',
  ),
  alert(
    'MemberDown',
    'warning',
    '10m',
    'max by (member) (heirloom_member_up) == 0',
    'The member cluster {{ $labels.member }} is out of reach.',
  ),
  alert(
    'AdmissionIsSlow',
    'warning',
    '10m',
    'histogram_quantile(0.99, sum by (le) (rate(heirloom_admission_duration_seconds_bucket[5m]))) > 0.25',
    "Heirloom's webhooks are slowing the cluster's writes.",
  ),
];

export const alertGroups = [{ name: 'heirloom', rules }];
