policies: [app-version.yaml]
objects:
  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: press, namespace: shop, labels: {app.kubernetes.io/name: press, app.kubernetes.io/version: 3.0.0}}
  - apiVersion: v1
    kind: Pod
    metadata:
      name: press-old
      namespace: shop
      ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: press}]
expect:
  Deployment shop/press: {labels: {app: press, version: 3.0.0}}
  Pod shop/press-old: {labels: {version: null}}
