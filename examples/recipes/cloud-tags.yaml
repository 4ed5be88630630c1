apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: cloud-tags
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    # An expression reads the object's labels, so they must get there first.
    - inherit: {labels: [team, project]}
      to: [{kind: Service}, {kind: Ingress}, {kind: Pod}, {kind: PersistentVolumeClaim}]
    - tags:
        annotation: service.beta.kubernetes.io/aws-load-balancer-additional-resource-tags
        values: &values {team: labels.team, project: labels.project}
      to: &balancers [{kind: Service, fields: {spec.type: LoadBalancer}}]
    - tags: {annotation: alb.ingress.kubernetes.io/tags, values: *values}
      to: [{kind: Ingress}]
    - tags: {annotation: service.beta.kubernetes.io/azure-pip-tags, values: *values}
      to: *balancers
    - tags: {annotation: ad.datadoghq.com/tags, format: JSON, values: *values}
      to: [{kind: Pod}]
    - tags: {annotation: k8s-pvc-tagger/tags, format: JSON, values: *values}
      to: [{kind: PersistentVolumeClaim}]
