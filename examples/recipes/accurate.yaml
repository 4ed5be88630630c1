# Beside a running Accurate: carry keys from roots and templates down to the workloads, and take them back.
# Leave these keys out of Accurate's labelKeys and subNamespaceLabelKeys, so that each has one writer.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: accurate-tree
spec:
  from: [{kind: Namespace}]
  through: [accurate, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [team, example.com/cost-center]
      to: [{builtIn: true}]
      onConflict: Overwrite
---
# What a tenant may set by a SubNamespace's spec.labels. Heirloom reads no other key there.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: accurate-subnamespaces
spec:
  from: [{group: accurate.cybozu.com, kind: SubNamespace}]
  through: [accurate, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        at: spec
        labels: [example.com/environment]
      to: [{builtIn: true}]
      onConflict: KeepSources
