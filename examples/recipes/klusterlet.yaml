apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: klusterlet
spec:
  from: [{group: operator.open-cluster-management.io, kind: Klusterlet}]
  # Namespaces, CRDs, RBAC objects, accounts and Deployments, then ReplicaSets and pods.
  through: [klusterlet, owner]
  safety: {maxChanges: 50}
  rules:
    # No podTemplates: the operator would revert them. The running pods are labelled instead.
    - inherit:
        labels: [team, example.com/cost-center]
