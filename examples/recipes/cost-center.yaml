apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: cost-center
spec:
  from: [{kind: Namespace}]
  through: [namespace-tree, namespace, owner]
  tables:
    - name: teams
      configMap: {namespace: finance, name: teams}
  safety: {maxChanges: 50}
  rules:
    # An expression reads the object's labels, so they must get there first.
    - inherit: {labels: [team]}
      to: [{kind: Pod}, {kind: PersistentVolumeClaim}]
    - derive:
        labels:
          example.com/cost-center: tables.teams[labels.team].cost_center
        annotations:
          example.com/owner: tables.teams[labels.team].owner
      to: [{kind: Pod}, {kind: PersistentVolumeClaim}]
