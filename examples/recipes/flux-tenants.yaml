apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: flux-tenants
spec:
  from: [{group: kustomize.toolkit.fluxcd.io, kind: Kustomization}]
  # What a Kustomization applied, what a HelmRelease among those installed, and what all of them own.
  through: [flux, owner]
  safety: {maxChanges: 50}
  rules:
    # The nearest Kustomization that has a key gives it, so a tenant's value beats the platform's.
    - inherit:
        at: spec.commonMetadata
        labels: ["*"]
        annotations: ["*"]
