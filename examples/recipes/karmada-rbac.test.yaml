policies: [karmada-rbac.yaml]
objects:
  - {apiVersion: operator.karmada.io/v1alpha1, kind: Karmada, metadata: {name: demo, namespace: fleet, labels: {team: a}}}
members:
  demo:
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: karmada-view}}
    - {apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: view}}
expect:
  ClusterRole karmada-view in demo: {labels: {team: a}}
  ClusterRole view in demo: {labels: {team: null}}
