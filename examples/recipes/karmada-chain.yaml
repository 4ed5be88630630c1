# Gives each step of Karmada's chain a permanent ID, and hands it down with the names in annotations:
#   PropagationPolicy → template → ResourceBinding → Work → member object
# IDs that Karmada has assigned are adopted. Objects that have only the older name labels get new ones.
#
# Apply it to the Karmada API server, with karmada-chain-override.yaml, and add the members: see docs/guides/permanent-ids.md.
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-propagationpolicy
spec:
  from: [{group: policy.karmada.io, kind: PropagationPolicy}]
  through: [karmada]
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: propagationpolicy.karmada.io
        label: propagationpolicy.karmada.io/permanent-id
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-clusterpropagationpolicy
spec:
  from: [{group: policy.karmada.io, kind: ClusterPropagationPolicy}]
  through: [karmada]
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: clusterpropagationpolicy.karmada.io
        label: clusterpropagationpolicy.karmada.io/permanent-id
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-resourcetemplate
spec:
  # The kinds whose templates get an ID of their own. Any other kind still gets its policy's.
  from:
    - {group: apps, kind: Deployment}
    - {group: apps, kind: StatefulSet}
    - {group: apps, kind: DaemonSet}
    - {group: batch, kind: CronJob}
    - {group: "", kind: Service}
  through: [karmada]
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: resourcetemplate.karmada.io
        label: resourcetemplate.karmada.io/permanent-id
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-resourcebinding
spec:
  from: [{group: work.karmada.io, kind: ResourceBinding}]
  through: [karmada]
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: resourcebinding.karmada.io
        label: resourcebinding.karmada.io/permanent-id
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-clusterresourcebinding
spec:
  from: [{group: work.karmada.io, kind: ClusterResourceBinding}]
  through: [karmada]
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: clusterresourcebinding.karmada.io
        label: clusterresourcebinding.karmada.io/permanent-id
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-work
spec:
  from: [{group: work.karmada.io, kind: Work}]
  through: [karmada]
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: work.karmada.io
        label: work.karmada.io/permanent-id
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-memberobject
spec:
  from:
    - {cluster: "*", fields: {"metadata.annotations['work.karmada.io/name']": "*"}}
    - {cluster: "*", fields: {"metadata.labels['work.karmada.io/name']": "*"}}
  safety: {maxChanges: 50}
  rules:
    - identify:
        prefix: memberobject.karmada.io
        label: memberobject.karmada.io/permanent-id
      # A ReplicaSet has a copy of its Deployment's annotations.
      exclude: [{group: apps, kind: ReplicaSet}]
