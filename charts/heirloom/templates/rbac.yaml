{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: heirloom
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  {{- if ($.Values.serviceAccount).annotations }}
  annotations: {{ toJson ($.Values.serviceAccount).annotations }}
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  {{- if $.Values.kinds }}
  {{- range $kind := include "heirloom.kinds" $ | fromJsonArray }}
  - apiGroups:
      - {{ toJson $kind.group }}
    resources:
      - {{ toJson $kind.plural }}
    verbs:
      - get
      - list
      - watch
      - patch
  {{- end }}
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - services
      - replicationcontrollers
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps
    resources:
      - deployments
      - replicasets
      - statefulsets
      - daemonsets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - batch
    resources:
      - jobs
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - policy
    resources:
      - poddisruptionbudgets
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - argoproj.io
    resources:
      - rollouts
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - apps.kruise.io
    resources:
      - clonesets
      - statefulsets
      - daemonsets
    verbs:
      - get
      - list
      - watch
  {{- if or (has (dict "group" "rbac.authorization.k8s.io" "plural" "roles") (include "heirloom.kinds" $ | fromJsonArray)) (has (dict "group" "rbac.authorization.k8s.io" "plural" "*") (include "heirloom.kinds" $ | fromJsonArray)) }}
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
    verbs:
      - escalate
  {{- end }}
  {{- if or (has (dict "group" "rbac.authorization.k8s.io" "plural" "clusterroles") (include "heirloom.kinds" $ | fromJsonArray)) (has (dict "group" "rbac.authorization.k8s.io" "plural" "*") (include "heirloom.kinds" $ | fromJsonArray)) }}
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    verbs:
      - escalate
  {{- end }}
  {{- if or (has (dict "group" "rbac.authorization.k8s.io" "plural" "rolebindings") (include "heirloom.kinds" $ | fromJsonArray)) (has (dict "group" "rbac.authorization.k8s.io" "plural" "*") (include "heirloom.kinds" $ | fromJsonArray)) }}
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - roles
    verbs:
      - bind
  {{- end }}
  {{- if or (or (has (dict "group" "rbac.authorization.k8s.io" "plural" "rolebindings") (include "heirloom.kinds" $ | fromJsonArray)) (has (dict "group" "rbac.authorization.k8s.io" "plural" "*") (include "heirloom.kinds" $ | fromJsonArray))) (or (has (dict "group" "rbac.authorization.k8s.io" "plural" "clusterrolebindings") (include "heirloom.kinds" $ | fromJsonArray)) (has (dict "group" "rbac.authorization.k8s.io" "plural" "*") (include "heirloom.kinds" $ | fromJsonArray))) }}
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
    verbs:
      - bind
  {{- end }}
  {{- else }}
  - apiGroups:
      - "*"
    resources:
      - "*"
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - ""
    resources:
      - serviceaccounts
    verbs:
      - get
      - impersonate
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterroles
      - roles
    verbs:
      - escalate
      - bind
  {{- end }}
  - apiGroups:
      - heirloom.dev
    resources:
      - clustermetadatapolicies
      - metadatapolicies
      - metadatalinks
    verbs:
      - get
      - list
      - watch
      - patch
  - apiGroups:
      - heirloom.dev
    resources:
      - clustermetadatapolicies/status
      - metadatapolicies/status
      - metadatalinks/status
    verbs:
      - patch
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    verbs:
      - get
      - list
      - watch
  - apiGroups:
      - ""
    resources:
      - events
    verbs:
      - create
  - apiGroups:
      - openreports.io
    resources:
      - reports
      - clusterreports
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
      - validatingwebhookconfigurations
    resourceNames:
      - heirloom
    verbs:
      - get
      - list
      - watch
      - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heirloom
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heirloom
subjects:
  - kind: ServiceAccount
    name: heirloom
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: heirloom
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    verbs:
      - get
      - list
      - watch
      - create
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - heirloom
    verbs:
      - update
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - get
      - list
      - watch
  {{- if not ($.Values.certManager).enabled }}
  - apiGroups:
      - ""
    resources:
      - secrets
    verbs:
      - create
  - apiGroups:
      - ""
    resources:
      - secrets
    resourceNames:
      - heirloom-webhook-certificates
    verbs:
      - patch
  {{- end }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: heirloom
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: heirloom
subjects:
  - kind: ServiceAccount
    name: heirloom
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom-impersonate
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - ""
    resources:
      - serviceaccounts
    verbs:
      - get
      - impersonate
