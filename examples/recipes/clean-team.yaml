apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: clean-team
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit: {labels: [team]}
      to: [{builtIn: true}]
    - derive:
        labels:
          team: "slug(first(object.metadata.labels, ['team', 'Team', 'acme.io/team']))"
      to: [{kind: Namespace}]
      onConflict: Overwrite
