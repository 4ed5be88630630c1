policies: [karmada-operator.yaml]
objects:
  - apiVersion: operator.karmada.io/v1alpha1
    kind: Karmada
    metadata: {name: demo, namespace: hub, labels: {team: fleet}}
  - apiVersion: v1
    kind: Secret
    metadata: {name: demo-karmada-etcd-cert, namespace: hub, labels: {app.kubernetes.io/managed-by: karmada-operator}}
expect:
  Secret hub/demo-karmada-etcd-cert: {labels: {team: fleet}}
