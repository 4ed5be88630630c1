policies: [sidecar.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: org, labels: {istio-injection: enabled}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: dev, labels: {heirloom.dev/parent: org}}}
expect:
  Namespace dev: {labels: {istio-injection: enabled}}
