# The pods of a tree run on the nodes that its top namespace names. It needs the PodNodeSelector admission plugin.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: node-selector
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        annotations: [scheduler.alpha.kubernetes.io/node-selector]
      onConflict: Exclusive
      locked: true
