apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: cost
spec:
  # The sources: the divisions, and every namespace that has a parent.
  from:
    - kind: Namespace
      selector:
        matchExpressions: [{key: example.com/cost-center, operator: Exists}]
    - kind: Namespace
      selector:
        matchExpressions: [{key: heirloom.dev/parent, operator: Exists}]
  # To child namespaces, to the objects in each, and to what those objects own.
  through: [namespace-tree, namespace, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [team, example.com/cost-center]
      # Not custom resources, whose operators may react to a new label.
      to: [{builtIn: true}]
    # Whoever is paged for a pod is written on the pod.
    - inherit:
        annotations: [example.com/on-call]
      to: [{kind: Pod}]
    # What no team has claimed shows up in the bill as unallocated.
    - set:
        labels: {team: unallocated}
      fallback: true
      to: [{builtIn: true}]
      exclude: [{kind: Namespace}]
