apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: workload
spec:
  from: [{kind: Deployment}]
  through: [owner]
  safety: {maxChanges: 50}
  rules:
    - derive:
        labels: {workload: slug(object.metadata.name)}
      to: [{kind: Deployment}]
    - inherit: {labels: [workload]}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: env
spec:
  from: [{kind: Namespace}]
  through: [namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - derive:
        labels:
          env: "['dev', 'staging', 'prod'].filter(env, object.metadata.name.endsWith('-' + env))[?0]"
      to: [{kind: Namespace}]
    - inherit: {labels: [env]}
      to: [{builtIn: true}]
