# Hands a Karmada resource's labels to the RBAC objects that its operator made. Those are not on the host
# cluster but in the new Karmada API server, so add that server as a member with the resource's name:
#
#   kubectl -n heirloom-system create secret generic karmada-demo --from-file=kubeconfig=karmada-apiserver.config
#   kubectl -n heirloom-system label secret karmada-demo heirloom.dev/member=karmada-demo
#
# The operator puts no mark on these objects, so the link names them.
apiVersion: heirloom.dev/v1alpha1
kind: MetadataLink
metadata:
  name: karmada-rbac
spec:
  joins:
    - parent: {cluster: local, group: operator.karmada.io, kind: Karmada}
      child: {cluster: "*", group: rbac.authorization.k8s.io, kind: ClusterRole, name: karmada-view}
      match: [{parent: metadata.name, child: $cluster}]
    - parent: {cluster: local, group: operator.karmada.io, kind: Karmada}
      child: {cluster: "*", group: rbac.authorization.k8s.io, kind: ClusterRole, name: karmada-edit}
      match: [{parent: metadata.name, child: $cluster}]
    - parent: {cluster: local, group: operator.karmada.io, kind: Karmada}
      child: {cluster: "*", group: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-proxy-admin}
      match: [{parent: metadata.name, child: $cluster}]
    - parent: {cluster: local, group: operator.karmada.io, kind: Karmada}
      child: {cluster: "*", group: rbac.authorization.k8s.io, kind: ClusterRoleBinding, name: cluster-proxy-admin}
      match: [{parent: metadata.name, child: $cluster}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-rbac
spec:
  from: [{group: operator.karmada.io, kind: Karmada}]
  through: [karmada-rbac]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: ["*"]
