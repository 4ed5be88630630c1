# A namespace joins the mesh with its parent, from its first pod. One with istio-injection=disabled stays out.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: sidecar
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [istio-injection, istio.io/rev]
