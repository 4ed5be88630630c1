policies: [own-operator.yaml]
objects:
  - apiVersion: acme.example.com/v1
    kind: Database
    metadata: {name: orders, namespace: shop, labels: {team: orders}}
  - {apiVersion: v1, kind: Secret, metadata: {name: orders-password, namespace: shop}}
  - {apiVersion: v1, kind: Secret, metadata: {name: other, namespace: shop}}
expect:
  Secret shop/orders-password: {labels: {team: orders}}
  Secret shop/other: {labels: {team: null}}
