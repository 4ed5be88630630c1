apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: app-version
spec:
  # With no "through", no running pod is written. Each has the version of the template that it was born from.
  from: [{group: apps, kind: Deployment}]
  # With safety.maxChanges, the webhook would leave the template to the controller, which comes a rollout too late.
  rules:
    - derive:
        labels:
          app: labels[?'app.kubernetes.io/name']
          version: labels[?'app.kubernetes.io/version']
      podTemplates: true
