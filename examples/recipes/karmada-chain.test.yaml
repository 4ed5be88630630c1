policies: [karmada-chain.yaml]
objects:
  - apiVersion: work.karmada.io/v1alpha1
    kind: Work
    metadata:
      name: web-1
      namespace: karmada-es-edge-1
      labels: {work.karmada.io/permanent-id: 5d1c9a52-7b0e-4c55-9d0a-3f6f1f0f7a11}
members:
  edge-1:
    # An older Karmada marks a member's object with the Work's name only.
    - apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: web
        namespace: shop
        labels: {work.karmada.io/name: web-1, work.karmada.io/namespace: karmada-es-edge-1}
expect:
  Deployment shop/web in edge-1:
    labels: {work.karmada.io/permanent-id: 5d1c9a52-7b0e-4c55-9d0a-3f6f1f0f7a11}
    annotations: {work.karmada.io/name: web-1}
