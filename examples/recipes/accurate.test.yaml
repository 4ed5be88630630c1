policies: [accurate.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: org, labels: {team: web, accurate.cybozu.com/type: root}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {team: own, accurate.cybozu.com/parent: org}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: app, namespace: dev}}
expect:
  Namespace dev: {labels: {team: web}}
  Pod dev/app: {labels: {team: web}}
