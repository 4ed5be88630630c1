# Puts the labels of a hub's cluster object on the namespaces of that member.
# The member must have the same name in Heirloom as the cluster object has.
#
# This is for Karmada. For another hub, change the group and kind in both places:
#   Open Cluster Management   {group: cluster.open-cluster-management.io, kind: ManagedCluster}
#   Cluster API               {group: cluster.x-k8s.io, kind: Cluster}
apiVersion: heirloom.dev/v1alpha1
kind: MetadataLink
metadata:
  name: cluster-namespaces
spec:
  joins:
    - parent: {cluster: local, group: cluster.karmada.io, kind: Cluster}
      child: {cluster: "*", group: "", kind: Namespace}
      match:
        - {parent: metadata.name, child: $cluster}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: cluster-labels
spec:
  from: [{group: cluster.karmada.io, kind: Cluster}]
  through: [cluster-namespaces]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [environment, region, "billing.example.com/*"]
      # A link that leads in from outside opens the system namespaces too.
      exclude: [{namespace: "kube-*"}, {namespace: heirloom-system}]
