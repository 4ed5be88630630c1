policies: [cost-center.yaml]
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: teams, namespace: finance}
    data:
      teams.csv: |
        team,cost_center,owner
        payments,4711,payments@example.com
  - {apiVersion: v1, kind: Namespace, metadata: {name: pay, labels: {team: payments}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab, labels: {team: research}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: pay}}
  - {apiVersion: v1, kind: Pod, metadata: {name: job, namespace: lab}}
expect:
  Pod pay/web:
    labels: {team: payments, example.com/cost-center: "4711"}
    annotations: {example.com/owner: payments@example.com}
  Pod lab/job:
    labels: {example.com/cost-center: null}
    findings: [NotInTable label example.com/cost-center, NotInTable annotation example.com/owner]
