apiVersion: heirloom.dev/v1alpha1
kind: MetadataLink
metadata:
  name: addon-pull-secret
spec:
  joins:
    # The copies name no Klusterlet, so this joins each to any Klusterlet in its cluster.
    - parent: {group: operator.open-cluster-management.io, kind: Klusterlet}
      child:
        group: ""
        kind: Secret
        name: open-cluster-management-image-pull-credentials
        namespaceSelector: {matchLabels: {addon.open-cluster-management.io/namespace: "true"}}
      match: [{parent: $cluster, child: $cluster}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: klusterlet-addons
spec:
  from: [{group: operator.open-cluster-management.io, kind: Klusterlet}]
  through: [addon-pull-secret]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [team, example.com/cost-center]
