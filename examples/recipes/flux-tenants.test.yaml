policies: [flux-tenants.yaml]
objects:
  - apiVersion: kustomize.toolkit.fluxcd.io/v1
    kind: Kustomization
    metadata: {name: shop, namespace: flux-system}
    spec: {commonMetadata: {labels: {team: shop}}}
  - apiVersion: apps/v1
    kind: StatefulSet
    metadata: {name: db, namespace: shop, labels: {kustomize.toolkit.fluxcd.io/name: shop, kustomize.toolkit.fluxcd.io/namespace: flux-system}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: db-0, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]}
expect:
  Pod shop/db-0: {labels: {team: shop}}
