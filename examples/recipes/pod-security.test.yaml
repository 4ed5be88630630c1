policies: [pod-security.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: org, labels: {pod-security.kubernetes.io/enforce: restricted}}}
  - apiVersion: v1
    kind: Namespace
    metadata: {name: dev, labels: {heirloom.dev/parent: org, pod-security.kubernetes.io/enforce: privileged}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab}}
expect:
  Namespace dev: {labels: {pod-security.kubernetes.io/enforce: restricted}}
  Namespace lab: {labels: {pod-security.kubernetes.io/enforce: baseline}}
