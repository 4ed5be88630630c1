apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: env
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit: {labels: [env]}
      to: [{builtIn: true}]
    - require:
        labels:
          env: {oneOf: [dev, prod]}
        action: Deny
      to: [{kind: Deployment}]
