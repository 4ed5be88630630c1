# Written by "npm run chart" from src/install. Edit that, not this.
groups:
  - name: heirloom
    rules:
      - alert: HeirloomHasNoLeader
        expr: absent(heirloom_leader{heirloom_dev_shard=""} == 1) or max by (heirloom_dev_shard)
          (heirloom_leader{heirloom_dev_shard!=""}) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: No replica of Heirloom is writing{{ with $labels.heirloom_dev_shard }} for the shard {{ . }}{{ end }}.
          description: Check the pods, and look for "cannot take or renew the Lease" in their logs. If one leads, check that
            Prometheus scrapes it.
      - alert: HeirloomWebhookUnreachable
        expr: max(heirloom_webhook_reachable) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: The API server cannot call Heirloom's webhooks, so new objects are labelled late and locked keys cannot be
            changed.
          description: '"kubectl describe cmp" has the error. For a timeout, open webhook.port in the firewall and in
            networkPolicy.webhookFrom, or set hostNetwork. For a certificate error, read the logs of the pods.'
      - alert: HeirloomPolicyNotReady
        expr: max(heirloom_policies{ready="false"}) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: A policy is not applied.
          description: '"kubectl get heirloom -A -o wide" gives the reason, and "kubectl describe" on the policy gives the remedy.'
      - alert: HeirloomAwaitingApproval
        expr: max(heirloom_objects_waiting) > 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: A change is past a policy's safety limit, and waits for somebody to approve it.
          description: '"heirloom approve POLICY" shows the change, and asks. If it was a mistake, undo its cause, and the wait
            ends with no write.'
      - alert: HeirloomValuesHeld
        expr: max(heirloom_objects_held) > 0
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Some objects keep their last values, and no longer follow their source.
          description: '"heirloom audit" lists them, and "heirloom explain" says why. Bring the parent or table back, or remove
            the reference to it.'
      - alert: HeirloomKeysContested
        expr: max(heirloom_problems{reason="Contested"}) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Another writer keeps reverting keys that Heirloom hands down.
          description: The policy's status names the writer. Leave admission on, set the key in that writer's own source, or
            exclude the object.
      - alert: HeirloomIsBehind
        expr: (min_over_time(heirloom_queue_depth[10m]) > 0 and heirloom_leader == 1) unless histogram_quantile(0.9,
          rate(heirloom_write_lag_seconds_bucket[10m])) < 30
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: Objects wait long for their labels, or are not written at all.
          description: If heirloom_api_requests_total shows 429 or 5xx, look at the API server. Otherwise raise --concurrency,
            --qps or the pod's CPU.
      - alert: HeirloomWritesFail
        expr: sum(increase(heirloom_writes_total{result="failed"}[15m])) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: The API server keeps refusing some of Heirloom's writes.
          description: '"kubectl describe cmp" names the object, and who refused. Allow the write, or exclude the object.'
      - alert: HeirloomCannotSee
        expr: max(heirloom_kinds{state="failed"}) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Heirloom cannot list {{ $value }} of the kinds that it needs.
          description: The log line "cannot list" names each. Grant the right, mend the API or its conversion webhook, or narrow
            the rule with "to".
      - alert: HeirloomMemberDown
        expr: max by (member) (heirloom_member_up) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: The member cluster {{ $labels.member }} is out of reach.
          description: Check the member, the kubeconfig in its Secret, and the pods of its shard. Delete the Secret if the member
            has gone for good.
      - alert: HeirloomAdmissionIsSlow
        expr: histogram_quantile(0.99, sum by (le) (rate(heirloom_admission_duration_seconds_bucket[5m]))) > 0.25
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Heirloom's webhooks are slowing the cluster's writes.
          description: 'Give the pods more CPU, or set "admission: false" on the broadest policies.'
