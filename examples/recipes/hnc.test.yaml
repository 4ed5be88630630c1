policies: [hnc.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: org, labels: {team: web}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: dev, annotations: {hnc.x-k8s.io/subnamespace-of: org}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: app, namespace: dev}}
expect:
  Pod dev/app: {labels: {team: web}}
