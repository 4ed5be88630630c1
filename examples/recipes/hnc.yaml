# Beside a running HNC: carry keys down its tree, and on to the workloads.
# Name here only keys that are not in HNC's --managed-namespace-label: it allows no other writer of those.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: hnc-tree
spec:
  from: [{kind: Namespace}]
  through: [hnc, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    # The topmost value wins, as in HNC.
    - inherit:
        labels: [team, example.com/cost-center]
      to: [{builtIn: true}]
      onConflict: Overwrite
---
# What a tenant may set by an anchor's spec.labels. Heirloom reads no other key there.
# HNC's webhook admits only managed keys to an anchor, and gives the namespace the same value.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: hnc-anchors
spec:
  from: [{group: hnc.x-k8s.io, kind: SubnamespaceAnchor}]
  through: [hnc, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        at: spec
        labels: [example.com/environment]
      to: [{builtIn: true}]
      onConflict: Overwrite
