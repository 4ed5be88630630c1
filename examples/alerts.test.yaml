# promtool test rules examples/alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - name: a busy leader, and a standby with a long queue, raise nothing
    interval: 1m
    input_series:
      - {series: 'heirloom_leader{pod="a"}', values: 1+0x60}
      - {series: 'heirloom_leader{pod="b"}', values: 0+0x60}
      - {series: 'heirloom_queue_depth{pod="a"}', values: 3+0x60}
      - {series: 'heirloom_queue_depth{pod="b"}', values: 90+0x60}
      - {series: 'heirloom_write_lag_seconds_bucket{pod="a",le="1"}', values: 0+10x60}
      - {series: 'heirloom_write_lag_seconds_bucket{pod="a",le="+Inf"}', values: 0+10x60}
      - {series: 'heirloom_writes_total{result="failed"}', values: 4+0x60}
      - {series: 'heirloom_kinds{state="failed"}', values: 0+0x60}
      - {series: 'heirloom_policies{ready="false"}', values: 0+0x60}
      - {series: 'heirloom_objects_waiting', values: 0+0x60}
      # A hold that ends within the hour.
      - {series: 'heirloom_objects_held', values: 2+0x50 0+0x9}
      - {series: 'heirloom_webhook_reachable{pod="a"}', values: 1+0x60}
      - {series: 'heirloom_problems{reason="Conflict"}', values: 7+0x60}
      - {series: 'heirloom_member_up{member="edge"}', values: 1+0x60}
      - {series: 'heirloom_admission_duration_seconds_bucket{le="0.1"}', values: 0+10x60}
      - {series: 'heirloom_admission_duration_seconds_bucket{le="+Inf"}', values: 0+10x60}
    promql_expr_test:
      - {expr: &firing 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 55m, exp_samples: []}

  - name: standbys alone
    interval: 1m
    input_series:
      - {series: 'heirloom_leader{pod="b"}', values: 0+0x60}
    promql_expr_test:
      - {expr: *firing, eval_time: 55m, exp_samples: [{labels: '{alertname="HeirloomHasNoLeader"}', value: 1}]}

  - name: no pod at all
    interval: 1m
    alert_rule_test:
      - {alertname: HeirloomHasNoLeader, eval_time: 4m, exp_alerts: []}
      - alertname: HeirloomHasNoLeader
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of Heirloom is writing.
              description: &noLeader >-
                Check the pods, and look for "cannot take or renew the Lease" in their logs.
                If one leads, check that Prometheus scrapes it.

  - name: the leader of a shard does not stand in for the main process, or for another shard
    interval: 1m
    input_series:
      - {series: 'heirloom_leader{pod="a"}', values: 0+0x60}
      - {series: 'heirloom_leader{pod="b",heirloom_dev_shard="eu"}', values: 1+0x60}
      - {series: 'heirloom_leader{pod="c",heirloom_dev_shard="eu"}', values: 0+0x60}
      - {series: 'heirloom_leader{pod="d",heirloom_dev_shard="us"}', values: 0+0x60}
    alert_rule_test:
      - alertname: HeirloomHasNoLeader
        eval_time: 6m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: No replica of Heirloom is writing.
              description: *noLeader
          - exp_labels: {severity: critical, heirloom_dev_shard: us}
            exp_annotations:
              summary: No replica of Heirloom is writing for the shard us.
              description: *noLeader

  - name: a change of leader, with the webhook out of reach for two minutes, raises nothing
    interval: 1m
    input_series:
      - {series: 'heirloom_leader{pod="a"}', values: 1+0x10 stale}
      - {series: 'heirloom_leader{pod="b"}', values: 0+0x12 1+0x10}
      - {series: 'heirloom_webhook_reachable{pod="a"}', values: 1+0x10 stale}
      - {series: 'heirloom_webhook_reachable{pod="b"}', values: _x13 0 0 1+0x8}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[20m])', eval_time: 20m, exp_samples: []}

  - name: a leader with every other trouble
    interval: 1m
    input_series:
      - {series: 'heirloom_leader{pod="a"}', values: 1+0x70}
      - {series: 'heirloom_queue_depth{pod="a"}', values: 3+0x70}
      - {series: 'heirloom_write_lag_seconds_bucket{pod="a",le="1"}', values: 0+0x70}
      - {series: 'heirloom_write_lag_seconds_bucket{pod="a",le="+Inf"}', values: 0+0x70}
      - {series: 'heirloom_writes_total{result="failed"}', values: 0+1x70}
      - {series: 'heirloom_kinds{state="failed"}', values: 1+0x70}
      - {series: 'heirloom_policies{ready="false"}', values: 1+0x70}
      - {series: 'heirloom_objects_waiting', values: 80+0x70}
      - {series: 'heirloom_objects_held', values: 2+0x70}
      - {series: 'heirloom_webhook_reachable{pod="a"}', values: 0+0x70}
      - {series: 'heirloom_problems{reason="Contested"}', values: 1+0x70}
      - {series: 'heirloom_member_up{member="edge"}', values: 0+0x70}
      - {series: 'heirloom_admission_duration_seconds_bucket{le="1"}', values: 0+10x70}
      - {series: 'heirloom_admission_duration_seconds_bucket{le="+Inf"}', values: 0+10x70}
    promql_expr_test:
      - expr: *firing
        eval_time: 65m
        exp_samples:
          - {labels: '{alertname="HeirloomIsBehind"}', value: 1}
          - {labels: '{alertname="HeirloomWritesFail"}', value: 1}
          - {labels: '{alertname="HeirloomCannotSee"}', value: 1}
          - {labels: '{alertname="HeirloomPolicyNotReady"}', value: 1}
          - {labels: '{alertname="HeirloomKeysContested"}', value: 1}
          - {labels: '{alertname="HeirloomMemberDown"}', value: 1}
          - {labels: '{alertname="HeirloomAdmissionIsSlow"}', value: 1}
          - {labels: '{alertname="HeirloomAwaitingApproval"}', value: 1}
          - {labels: '{alertname="HeirloomValuesHeld"}', value: 1}
          - {labels: '{alertname="HeirloomWebhookUnreachable"}', value: 1}
