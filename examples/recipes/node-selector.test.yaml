policies: [node-selector.yaml]
objects:
  - apiVersion: v1
    kind: Namespace
    metadata: {name: org, annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=shared}}
  - apiVersion: v1
    kind: Namespace
    metadata: {name: dev, labels: {heirloom.dev/parent: org}, annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=gpu}}
expect:
  Namespace dev: {annotations: {scheduler.alpha.kubernetes.io/node-selector: pool=shared}}
