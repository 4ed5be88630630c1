policies: [clean-team.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: one, labels: {Team: Payments}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: two, labels: {acme.io/team: payments}}}
  - {apiVersion: v1, kind: Pod, metadata: {name: web, namespace: one}}
expect:
  Namespace two: {labels: {team: payments}}
  Pod one/web: {labels: {team: payments}}
