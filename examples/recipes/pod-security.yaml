# Every namespace has the Pod Security levels of the top of its tree, and tenants cannot change them.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: pod-security
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: ["pod-security.kubernetes.io/*"]
      onConflict: Overwrite
      locked: true
    # The floor, for a namespace that has no level above it and none from an administrator.
    - set:
        labels: {pod-security.kubernetes.io/enforce: baseline}
      fallback: true
      locked: true
