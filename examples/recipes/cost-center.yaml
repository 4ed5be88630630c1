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
  # Another policy that hands down the team, such as cost.yaml, wins over the first rule.
  priority: -1
  safety: {maxChanges: 50}
  rules:
    - inherit: {labels: [team]}
      to: [{builtIn: true}]
    - derive:
        labels:
          example.com/cost-center: tables.teams[labels.team].cost_center
        annotations:
          example.com/owner: tables.teams[labels.team].owner
      to: [{kind: Pod}, {kind: PersistentVolumeClaim}]
