{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
{{- if ($.Values.networkPolicy).enabled }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: heirloom
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  podSelector:
    matchExpressions:
      - key: app.kubernetes.io/name
        operator: In
        values:
          - heirloom
          - heirloom-shard
          - heirloom-uninstall
  policyTypes:
    - Ingress
    - Egress
  ingress:
    - ports:
        - protocol: TCP
          port: {{ toJson (dig "port" 9443 (or $.Values.webhook (dict))) }}
      {{- if ($.Values.networkPolicy).webhookFrom }}
      from: {{ toJson ($.Values.networkPolicy).webhookFrom }}
      {{- end }}
    - ports:
        - protocol: TCP
          port: {{ toJson (dig "port" 8080 (or $.Values.metrics (dict))) }}
      {{- if ($.Values.networkPolicy).metricsFrom }}
      from: {{ toJson ($.Values.networkPolicy).metricsFrom }}
      {{- end }}
  egress: {{ toJson (dig "egress" (list (dict "ports" (list (dict "protocol" "UDP" "port" 53) (dict "protocol" "UDP" "port" 5353) (dict "protocol" "TCP" "port" 53) (dict "protocol" "TCP" "port" 5353) (dict "protocol" "TCP" "port" 443) (dict "protocol" "TCP" "port" 6443) (dict "protocol" "TCP" "port" 8443)))) (or $.Values.networkPolicy (dict))) }}
{{- end }}
{{- if or (eq (printf "%v" (dig "port" 9443 (or $.Values.webhook (dict)))) (printf "%v" (dig "port" 8080 (or $.Values.metrics (dict)))) (printf "%v" (dig "port" 8081 (or $.Values.health (dict))))) (eq (printf "%v" (dig "port" 8080 (or $.Values.metrics (dict)))) (printf "%v" (dig "port" 8081 (or $.Values.health (dict))))) }}
---
{{ toJson (fail "webhook.port, metrics.port and health.port must differ") }}
{{- end }}
{{- if and $.Values.hostNetwork (eq (printf "%v" 10250) (printf "%v" (dig "port" 9443 (or $.Values.webhook (dict)))) (printf "%v" (dig "port" 8080 (or $.Values.metrics (dict)))) (printf "%v" (dig "port" 8081 (or $.Values.health (dict))))) }}
---
{{ toJson (fail "with hostNetwork, port 10250 is the kubelet's: choose another, such as 10260") }}
{{- end }}
{{- if and (dig "cpu" "" (or ($.Values.resources).requests (dict))) (dig "cpu" "" (or ($.Values.resources).limits (dict))) (gt (mulf (regexFind "[0-9.]+([eE][-+]?[0-9]+)?" (printf "%v" (dig "cpu" "" (or ($.Values.resources).requests (dict))))) (get (dict "n" 1e-9 "u" 0.000001 "m" 0.001 "" 1 "k" 1000 "M" 1000000 "G" 1000000000 "T" 1000000000000 "P" 1000000000000000 "E" 1000000000000000000 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 "Ei" 1152921504606847000) (regexFind "[A-Za-z]*$" (printf "%v" (dig "cpu" "" (or ($.Values.resources).requests (dict))))))) (mulf (regexFind "[0-9.]+([eE][-+]?[0-9]+)?" (printf "%v" (dig "cpu" "" (or ($.Values.resources).limits (dict))))) (get (dict "n" 1e-9 "u" 0.000001 "m" 0.001 "" 1 "k" 1000 "M" 1000000 "G" 1000000000 "T" 1000000000000 "P" 1000000000000000 "E" 1000000000000000000 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 "Ei" 1152921504606847000) (regexFind "[A-Za-z]*$" (printf "%v" (dig "cpu" "" (or ($.Values.resources).limits (dict)))))))) }}
---
{{ toJson (fail (printf "resources.requests.%v is %v, above the limit of %v: raise resources.limits.%v" "cpu" (dig "cpu" "" (or ($.Values.resources).requests (dict))) (dig "cpu" "" (or ($.Values.resources).limits (dict))) "cpu")) }}
{{- end }}
{{- if and (dig "memory" "" (or ($.Values.resources).requests (dict))) (dig "memory" "" (or ($.Values.resources).limits (dict))) (gt (mulf (regexFind "[0-9.]+([eE][-+]?[0-9]+)?" (printf "%v" (dig "memory" "" (or ($.Values.resources).requests (dict))))) (get (dict "n" 1e-9 "u" 0.000001 "m" 0.001 "" 1 "k" 1000 "M" 1000000 "G" 1000000000 "T" 1000000000000 "P" 1000000000000000 "E" 1000000000000000000 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 "Ei" 1152921504606847000) (regexFind "[A-Za-z]*$" (printf "%v" (dig "memory" "" (or ($.Values.resources).requests (dict))))))) (mulf (regexFind "[0-9.]+([eE][-+]?[0-9]+)?" (printf "%v" (dig "memory" "" (or ($.Values.resources).limits (dict))))) (get (dict "n" 1e-9 "u" 0.000001 "m" 0.001 "" 1 "k" 1000 "M" 1000000 "G" 1000000000 "T" 1000000000000 "P" 1000000000000000 "E" 1000000000000000000 "Ki" 1024 "Mi" 1048576 "Gi" 1073741824 "Ti" 1099511627776 "Pi" 1125899906842624 "Ei" 1152921504606847000) (regexFind "[A-Za-z]*$" (printf "%v" (dig "memory" "" (or ($.Values.resources).limits (dict)))))))) }}
---
{{ toJson (fail (printf "resources.requests.%v is %v, above the limit of %v: raise resources.limits.%v" "memory" (dig "memory" "" (or ($.Values.resources).requests (dict))) (dig "memory" "" (or ($.Values.resources).limits (dict))) "memory")) }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: heirloom
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  replicas: {{ toJson (ternary 2 $.Values.replicas (kindIs "invalid" $.Values.replicas)) }}
  selector:
    matchLabels:
      app.kubernetes.io/name: heirloom
  strategy:
    type: RollingUpdate
    {{- if $.Values.hostNetwork }}
    rollingUpdate:
      maxUnavailable: 1
      maxSurge: 0
    {{- else }}
    rollingUpdate:
      maxUnavailable: 0
      maxSurge: 1
    {{- end }}
  template:
    metadata:
      labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (or $.Values.podLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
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
          {{- if ($.Values.certManager).enabled }}
          volumeMounts:
            - name: webhook-certificates
              mountPath: /var/run/heirloom/certificates
              readOnly: true
            {{- range $extra := $.Values.extraVolumeMounts }}
            - {{ toJson $extra }}
            {{- end }}
          {{- else }}
          {{- if $.Values.extraVolumeMounts }}
          volumeMounts: {{ toJson $.Values.extraVolumeMounts }}
          {{- end }}
          {{- end }}
          args:
            - run
            - {{ toJson (printf "--namespace=%v" $.Release.Namespace) }}
            - --leader-elect
            - {{ toJson (printf "--health-address=:%v" (dig "port" 8081 (or $.Values.health (dict)))) }}
            - {{ toJson (printf "--metrics-address=:%v" (dig "port" 8080 (or $.Values.metrics (dict)))) }}
            - {{ toJson (printf "--webhook-address=:%v" (dig "port" 9443 (or $.Values.webhook (dict)))) }}
            {{- if ($.Values.certManager).enabled }}
            - --webhook-cert-dir=/var/run/heirloom/certificates
            {{- end }}
            {{- range $arg := $.Values.args }}
            - {{ toJson $arg }}
            {{- end }}
          ports:
            - name: metrics
              containerPort: {{ toJson (dig "port" 8080 (or $.Values.metrics (dict))) }}
            - name: health
              containerPort: {{ toJson (dig "port" 8081 (or $.Values.health (dict))) }}
            - name: webhook
              containerPort: {{ toJson (dig "port" 9443 (or $.Values.webhook (dict))) }}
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
      {{- if ($.Values.certManager).enabled }}
      volumes:
        - name: webhook-certificates
          secret:
            secretName: heirloom-webhook-tls
        {{- range $extra := $.Values.extraVolumes }}
        - {{ toJson $extra }}
        {{- end }}
      {{- else }}
      {{- if $.Values.extraVolumes }}
      volumes: {{ toJson $.Values.extraVolumes }}
      {{- end }}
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
        - {{ toJson (mergeOverwrite (dict) (or $constraint (dict)) (dict "labelSelector" (dict "matchLabels" (dict "app.kubernetes.io/name" "heirloom")))) }}
        {{- end }}
        {{- end }}
      {{- else }}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heirloom
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: heirloom
      {{- end }}
      {{- if $.Values.hostNetwork }}
      hostNetwork: {{ toJson $.Values.hostNetwork }}
      {{- end }}
      {{- if $.Values.hostNetwork }}
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: heirloom
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: heirloom
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
