{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
{{- if and (ne (ternary "Withdraw" $.Values.onUninstall (kindIs "invalid" $.Values.onUninstall)) "Leave") (lookup "v1" "Node" "" "").items }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom-uninstall
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "0"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - validatingwebhookconfigurations
    resourceNames:
      - heirloom
    verbs:
      - get
      - delete
  - apiGroups:
      - admissionregistration.k8s.io
    resources:
      - mutatingwebhookconfigurations
    resourceNames:
      - heirloom
    verbs:
      - get
      - delete
  - apiGroups:
      - heirloom.dev
    resources:
      - clustermetadatapolicies
      - metadatapolicies
    verbs:
      - get
      - delete
  - apiGroups:
      - apiextensions.k8s.io
    resources:
      - customresourcedefinitions
    resourceNames:
      - clustermetadatapolicies.heirloom.dev
      - metadatapolicies.heirloom.dev
      - metadatalinks.heirloom.dev
    verbs:
      - get
      - delete
  - apiGroups:
      - rbac.authorization.k8s.io
    resources:
      - clusterrolebindings
    resourceNames:
      - heirloom
    verbs:
      - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: heirloom-uninstall
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: heirloom-uninstall
subjects:
  - kind: ServiceAccount
    name: heirloom
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: heirloom-uninstall
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    helm.sh/hook: pre-delete
    helm.sh/hook-weight: "2"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 2
  template:
    metadata:
      labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (or $.Values.podLabels (dict)) (dict "app.kubernetes.io/name" "heirloom-uninstall")) }}
      {{- if $.Values.podAnnotations }}
      annotations: {{ toJson $.Values.podAnnotations }}
      {{- end }}
    spec:
      serviceAccountName: heirloom
      securityContext:
        runAsNonRoot: true
        {{- if not $.Values.openshift }}
        runAsUser: 65532
        {{- end }}
        {{- if not $.Values.openshift }}
        runAsGroup: 65532
        {{- end }}
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: heirloom
          image: {{ toJson (ternary "heirloom:0.1.0" $.Values.image (kindIs "invalid" $.Values.image)) }}
          {{- if $.Values.extraEnv }}
          env: {{ toJson $.Values.extraEnv }}
          {{- end }}
          {{- if $.Values.extraVolumeMounts }}
          volumeMounts: {{ toJson $.Values.extraVolumeMounts }}
          {{- end }}
          args:
            - uninstall
            {{- if eq (printf "%v" (ternary "Withdraw" $.Values.onUninstall (kindIs "invalid" $.Values.onUninstall))) "Retain" }}
            - --retain
            {{- end }}
          {{- if $.Values.resources }}
          resources: {{ toJson $.Values.resources }}
          {{- end }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          terminationMessagePolicy: FallbackToLogsOnError
      {{- if $.Values.extraVolumes }}
      volumes: {{ toJson $.Values.extraVolumes }}
      {{- end }}
      {{- if $.Values.imagePullSecrets }}
      imagePullSecrets: {{ toJson $.Values.imagePullSecrets }}
      {{- end }}
      {{- if $.Values.priorityClassName }}
      priorityClassName: {{ toJson $.Values.priorityClassName }}
      {{- end }}
      {{- if $.Values.nodeSelector }}
      nodeSelector: {{ toJson $.Values.nodeSelector }}
      {{- end }}
      {{- if $.Values.tolerations }}
      tolerations: {{ toJson $.Values.tolerations }}
      {{- end }}
      {{- if $.Values.affinity }}
      affinity: {{ toJson $.Values.affinity }}
      {{- end }}
      restartPolicy: Never
{{- end }}
