apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: team
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [team]
      to: [{builtIn: true}]
