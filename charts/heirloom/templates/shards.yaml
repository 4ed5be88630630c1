{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
{{- range $shard := $.Values.shards }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ toJson (printf "%v%v" "heirloom-shard-" $shard) }}
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - {{ toJson (printf "%v%v" "heirloom-shard-" $shard) }}
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ toJson (printf "%v%v" "heirloom-shard-" $shard) }}
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ toJson (printf "%v%v" "heirloom-shard-" $shard) }}
subjects:
  - kind: ServiceAccount
    name: heirloom
    namespace: {{ toJson $.Release.Namespace }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ toJson (printf "%v%v" "heirloom-shard-" $shard) }}
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  replicas: {{ toJson (ternary 2 $.Values.replicas (kindIs "invalid" $.Values.replicas)) }}
  selector:
    matchLabels:
      app.kubernetes.io/name: heirloom-shard
      heirloom.dev/shard: {{ toJson $shard }}
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (or $.Values.podLabels (dict)) (dict "app.kubernetes.io/name" "heirloom-shard" "heirloom.dev/shard" $shard)) }}
      {{- if ($.Values.serviceMonitor).enabled }}
      {{- if $.Values.podAnnotations }}
      annotations: {{ toJson $.Values.podAnnotations }}
      {{- end }}
      {{- else }}
      annotations: {{ toJson (mergeOverwrite (dict) (dict "prometheus.io/scrape" "true" "prometheus.io/port" (printf "%v" (dig "port" 8080 (or $.Values.metrics (dict))))) (or $.Values.podAnnotations (dict))) }}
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
            - run
            - {{ toJson (printf "--namespace=%v" $.Release.Namespace) }}
            - --leader-elect
            - {{ toJson (printf "--health-address=:%v" (dig "port" 8081 (or $.Values.health (dict)))) }}
            - {{ toJson (printf "--metrics-address=:%v" (dig "port" 8080 (or $.Values.metrics (dict)))) }}
            - {{ toJson (printf "--shard=%v" $shard) }}
            {{- range $arg := $.Values.args }}
            - {{ toJson $arg }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ toJson (dig "port" 8080 (or $.Values.metrics (dict))) }}
            - name: health
              containerPort: {{ toJson (dig "port" 8081 (or $.Values.health (dict))) }}
          livenessProbe:
            httpGet:
              path: /healthz
              port: health
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: health
            timeoutSeconds: 5
            periodSeconds: 5
          lifecycle:
            preStop:
              sleep:
                seconds: 3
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
      {{- if $.Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        {{- range $constraint := $.Values.topologySpreadConstraints }}
        {{- if $constraint.labelSelector }}
        - {{ toJson $constraint }}
        {{- else }}
        - {{ toJson (mergeOverwrite (dict) (or $constraint (dict)) (dict "labelSelector" (dict "matchLabels" (dict "app.kubernetes.io/name" "heirloom-shard" "heirloom.dev/shard" $shard)))) }}
        {{- end }}
        {{- end }}
      {{- else }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heirloom-shard
              heirloom.dev/shard: {{ toJson $shard }}
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heirloom-shard
              heirloom.dev/shard: {{ toJson $shard }}
      {{- end }}
{{- end }}
