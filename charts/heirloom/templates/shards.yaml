{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
{{- range $shard := .Values.shards }}{{ with $ }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: "heirloom-shard-{{ $shard }}"
  namespace: "{{ $.Release.Namespace }}"
  labels:
    app.kubernetes.io/name: heirloom
rules:
  - apiGroups:
      - coordination.k8s.io
    resources:
      - leases
    resourceNames:
      - "heirloom-shard-{{ $shard }}"
    verbs:
      - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: "heirloom-shard-{{ $shard }}"
  namespace: "{{ $.Release.Namespace }}"
  labels:
    app.kubernetes.io/name: heirloom
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: "heirloom-shard-{{ $shard }}"
subjects:
  - kind: ServiceAccount
    name: heirloom
    namespace: "{{ $.Release.Namespace }}"
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: "heirloom-shard-{{ $shard }}"
  namespace: "{{ $.Release.Namespace }}"
  labels:
    app.kubernetes.io/name: heirloom
spec:
  replicas: {{ toJson .Values.replicas }}
  selector:
    matchLabels:
      app.kubernetes.io/name: heirloom-shard
      heirloom.dev/shard: "{{ $shard }}"
  strategy:
    type: RollingUpdate
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
  template:
    metadata:
      labels:
        app.kubernetes.io/name: heirloom-shard
        heirloom.dev/shard: "{{ $shard }}"
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8080"
    spec:
      serviceAccountName: heirloom
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: heirloom
          image: {{ toJson .Values.image }}
          args:
            - run
            - "--namespace={{ $.Release.Namespace }}"
            - --leader-elect
            - --health-address=:8081
            - --metrics-address=:8080
            - "--shard={{ $shard }}"
            {{- range .Values.args }}
            - {{ toJson . }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
            - name: health
              containerPort: 8081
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
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop:
                - ALL
          terminationMessagePolicy: FallbackToLogsOnError
      imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heirloom-shard
              heirloom.dev/shard: "{{ $shard }}"
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heirloom-shard
              heirloom.dev/shard: "{{ $shard }}"
{{- end }}{{ end }}
