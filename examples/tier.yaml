apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: tier
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree, namespace, owner]
  safety: {maxChanges: 5}
  rules:
    - inherit:
        labels: [tier]
      to: [{builtIn: true}]
