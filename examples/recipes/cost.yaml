apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: workload-cost
spec:
  # The nearest source wins: a team overrides its namespace's value by labelling a workload or a claim.
  from:
    - {kind: Namespace}
    - {group: apps, kind: Deployment}
    - {group: apps, kind: StatefulSet}
    - {group: apps, kind: DaemonSet}
    - {group: batch, kind: CronJob}
    - {group: batch, kind: Job}
    - {kind: PersistentVolumeClaim}
    # So that a volume with no claim is reached too.
    - {kind: PersistentVolume}
  through: [owner, volume, namespace-tree, namespace]
  # Another policy may hand down the same keys from namespaces alone.
  priority: 10
  safety: {maxChanges: 50}
  rules:
    - inherit:
        labels: [team, example.com/cost-center]
      to: &billed
        - {kind: Pod}
        - {kind: PersistentVolumeClaim}
        - {kind: PersistentVolume}
    # What no team has claimed still shows up in the bill.
    - set:
        labels: {team: unallocated}
      fallback: true
      to: *billed
