policies: [klusterlet.yaml]
objects:
  - apiVersion: operator.open-cluster-management.io/v1
    kind: Klusterlet
    metadata: {name: klusterlet, labels: {team: fleet}}
    status: {relatedResources: [{group: apps, version: v1, resource: deployments, namespace: agent, name: work}]}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: work, namespace: agent}}
expect:
  Deployment agent/work: {labels: {team: fleet}}
