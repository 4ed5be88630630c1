policies: [names.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop-prod}}
  - {apiVersion: apps/v1, kind: Deployment, metadata: {name: web, namespace: shop-prod}}
  - apiVersion: apps/v1
    kind: ReplicaSet
    metadata: {name: web-1, namespace: shop-prod, ownerReferences: [{apiVersion: apps/v1, kind: Deployment, name: web}]}
  - apiVersion: v1
    kind: Pod
    metadata: {name: web-1-a, namespace: shop-prod, ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web-1}]}
expect:
  Pod shop-prod/web-1-a: {labels: {workload: web, env: prod}}
