policies: [cluster-labels.yaml]
objects:
  - {apiVersion: cluster.karmada.io/v1alpha1, kind: Cluster, metadata: {name: edge-1, labels: {region: eu}}}
members:
  edge-1:
    - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
    - {apiVersion: v1, kind: Namespace, metadata: {name: kube-system}}
  edge-2:
    - {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
expect:
  Namespace shop in edge-1: {labels: {region: eu}}
  Namespace kube-system in edge-1: {labels: {region: null}}
  Namespace shop in edge-2: {labels: {region: null}}
