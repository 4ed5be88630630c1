apiVersion: heirloom.dev/v1alpha1
kind: MetadataLink
metadata:
  name: acme-db
spec:
  joins:
    # By a label that holds the Database's name.
    - parent: &database {group: acme.example.com, kind: Database}
      child: {group: apps, kind: Deployment}
      match:
        - {parent: metadata.namespace, child: metadata.namespace}
        - {parent: metadata.name, child: "metadata.labels['acme.example.com/database']"}
    # By name: orders-password belongs to orders, and orders-eu-password to orders-eu.
    - parent: *database
      child: {group: "", kind: Secret}
      match:
        - {parent: metadata.namespace, child: metadata.namespace}
        - {parent: metadata.name, child: metadata.name, separator: "-"}
    # By the list in its status, which reaches other namespaces and cluster-scoped objects.
    - parent: *database
      child: {kind: "*"}
      each: status.resources
      match:
        - {parent: kind, child: kind}
        - {parent: namespace, child: metadata.namespace}
        - {parent: name, child: metadata.name}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: acme-db
spec:
  from: [{group: acme.example.com, kind: Database}]
  through: [acme-db, owner]
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [team]
