// Prometheus rules for one cluster. Each description gives the remedy, as docs/reference/operations.md does.
import { shardLabel } from '../api/shards.ts';

/** The shard's label on a pod, as Prometheus spells it on that pod's series. The main process has none. */
export const shard = shardLabel.replace(/\W/g, '_');

/** A series for the main process if none of its replicas leads, and for each such shard. */
export const leaderless = `absent(heirloom_leader{${shard}=""} == 1) or max by (${shard}) (heirloom_leader{${shard}!=""}) == 0`;

function alert(
  name: string,
  severity: 'critical' | 'warning',
  wait: string,
  expr: string,
  summary: string,
  description: string,
) {
  return { alert: `Heirloom${name}`, expr, for: wait, labels: { severity }, annotations: { summary, description } };
}

const rules = [
  alert(
    'HasNoLeader',
    'critical',
    '5m',
    leaderless,
    `No replica of Heirloom is writing{{ with $labels.${shard} }} for the shard {{ . }}{{ end }}.`,
    'Check the pods, and look for "cannot take or renew the Lease" in their logs. If one leads, check that Prometheus scrapes it.',
  ),
  alert(
    'WebhookUnreachable',
    'critical',
    '5m',
    'max(heirloom_webhook_reachable) == 0',
    "The API server cannot call Heirloom's webhooks, so new objects are labelled late and locked keys cannot be changed.",
    '"kubectl describe cmp" has the error. For a timeout, open webhook.port in the firewall and in networkPolicy.webhookFrom, or set hostNetwork. For a certificate error, read the logs of the pods.',
  ),
  alert(
    'PolicyNotReady',
    'warning',
    '15m',
    'max(heirloom_policies{ready="false"}) > 0',
    'A policy is not applied.',
    '"kubectl get heirloom -A -o wide" gives the reason, and "kubectl describe" on the policy gives the remedy.',
  ),
  alert(
    'AwaitingApproval',
    'warning',
    '5m',
    'max(heirloom_objects_waiting) > 0',
    "A change is past a policy's safety limit, and waits for somebody to approve it.",
    '"heirloom approve POLICY" shows the change, and asks. If it was a mistake, undo its cause, and the wait ends with no write.',
  ),
  alert(
    'ValuesHeld',
    'warning',
    '1h',
    'max(heirloom_objects_held) > 0',
    'Some objects keep their last values, and no longer follow their source.',
    '"heirloom audit" lists them, and "heirloom explain" says why. Bring the parent or table back, or remove the reference to it.',
  ),
  alert(
    'KeysContested',
    'warning',
    '30m',
    'max(heirloom_problems{reason="Contested"}) > 0',
    'Another writer keeps reverting keys that Heirloom hands down.',
    "The policy's status names the writer. Leave admission on, set the key in that writer's own source, or exclude the object.",
  ),
  alert(
    'IsBehind',
    'warning',
    '5m',
    // Standbys queue too, and write nothing.
    '(min_over_time(heirloom_queue_depth[10m]) > 0 and heirloom_leader == 1) ' +
      'unless histogram_quantile(0.9, rate(heirloom_write_lag_seconds_bucket[10m])) < 30',
    'Objects wait long for their labels, or are not written at all.',
    "If heirloom_api_requests_total shows 429 or 5xx, look at the API server. Otherwise raise --concurrency, --qps or the pod's CPU.",
  ),
  alert(
    'WritesFail',
    'warning',
    '30m',
    'sum(increase(heirloom_writes_total{result="failed"}[15m])) > 0',
    "The API server keeps refusing some of Heirloom's writes.",
    '"kubectl describe cmp" names the object, and who refused. Allow the write, or exclude the object.',
  ),
  alert(
    'CannotSee',
    'warning',
    '10m',
    'max(heirloom_kinds{state="failed"}) > 0',
    'Heirloom cannot list {{ $value }} of the kinds that it needs.',
    'The log line "cannot list" names each. Grant the right, mend the API or its conversion webhook, or narrow the rule with "to".',
  ),
  alert(
    'MemberDown',
    'warning',
    '10m',
    'max by (member) (heirloom_member_up) == 0',
    'The member cluster {{ $labels.member }} is out of reach.',
    'Check the member, the kubeconfig in its Secret, and the pods of its shard. Delete the Secret if the member has gone for good.',
  ),
  alert(
    'AdmissionIsSlow',
    'warning',
    '10m',
    'histogram_quantile(0.99, sum by (le) (rate(heirloom_admission_duration_seconds_bucket[5m]))) > 0.25',
    "Heirloom's webhooks are slowing the cluster's writes.",
    'Give the pods more CPU, or set "admission: false" on the broadest policies.',
  ),
];

export const alertGroups = [{ name: 'heirloom', rules }];
