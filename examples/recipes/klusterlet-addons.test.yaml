policies: [klusterlet-addons.yaml]
objects:
  - {apiVersion: operator.open-cluster-management.io/v1, kind: Klusterlet, metadata: {name: klusterlet, labels: {team: fleet}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: addon, labels: {addon.open-cluster-management.io/namespace: "true"}}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: other}}
  - {apiVersion: v1, kind: Secret, metadata: {name: open-cluster-management-image-pull-credentials, namespace: addon}}
  - {apiVersion: v1, kind: Secret, metadata: {name: open-cluster-management-image-pull-credentials, namespace: other}}
  - {apiVersion: v1, kind: Secret, metadata: {name: token, namespace: addon}}
expect:
  Secret addon/open-cluster-management-image-pull-credentials: {labels: {team: fleet}}
  Secret other/open-cluster-management-image-pull-credentials: {labels: {team: null}}
  Secret addon/token: {labels: {team: null}}
