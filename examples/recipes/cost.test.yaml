policies: [cost.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: web}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: lab}}
  - {apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, namespace: shop, labels: {team: data}}}
  - apiVersion: v1
    kind: Pod
    metadata: {name: db-0, namespace: shop, ownerReferences: [{apiVersion: apps/v1, kind: StatefulSet, name: db}]}
  - {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: shop}}
  - {apiVersion: v1, kind: Pod, metadata: {name: job, namespace: lab}}
expect:
  Pod shop/db-0: {labels: {team: data}}
  Pod shop/web: {labels: {team: web}}
  Pod lab/job: {labels: {team: unallocated}}
