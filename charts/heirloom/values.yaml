# Written by "npm run chart" from src/install. Edit that, not this. docs/reference/installation.md describes each value.

# No image is published: build one from the Dockerfile, push it, and name it here.
image: heirloom:0.1.0

# As in a pod: [{name: registry}].
imagePullSecrets: []

# One leads, and all serve the webhooks.
replicas: 2

# As in a container.
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi

# More flags for "heirloom run", as in [--qps=50].
args: []

# The only kinds that Heirloom may write, as in [namespaces, deployments.apps]. Empty for all.
kinds: []

# A further Deployment for each name, for the members whose Secret has that heirloom.dev/shard label.
shards: []

# What "helm uninstall" does with the values handed down: Withdraw, Retain or Leave.
onUninstall: Withdraw

# More labels for every object and pod. No selector uses them.
commonLabels: {}

# For a cloud's workload identity, for example.
serviceAccount:
  annotations: {}

# More labels for the pods.
podLabels: {}

# More annotations for the pods.
podAnnotations: {}

# These four are as in a pod.
priorityClassName: ""
nodeSelector: {}
tolerations: []
affinity: {}

# If empty, the pods prefer different nodes and zones. labelSelector may be left out.
topologySpreadConstraints: []

# These three are added to the pod's env, volumes and volumeMounts.
extraEnv: []
extraVolumes: []
extraVolumeMounts: []

# Leaves the user and group IDs for OpenShift to choose.
openshift: false

# For an API server that cannot reach pods. The three ports must be free on the nodes.
hostNetwork: false

# A private GKE control plane reaches port 10250.
webhook:
  port: 9443
metrics:
  port: 8080
health:
  port: 8081

# Who may call the two ports (empty for anyone), and where the pods may connect: to DNS and API servers.
networkPolicy:
  enabled: false
  webhookFrom: []
  metricsFrom: []
  egress:
    - ports:
        - protocol: UDP
          port: 53
        - protocol: UDP
          port: 5353
        - protocol: TCP
          port: 53
        - protocol: TCP
          port: 5353
        - protocol: TCP
          port: 443
        - protocol: TCP
          port: 6443
        - protocol: TCP
          port: 8443

# Has cert-manager issue the webhooks' certificate: by issuerRef, or else from an authority of Heirloom's own.
certManager:
  enabled: false
  issuerRef: {}

# For the Prometheus operator, whose selectors may ask for labels.
serviceMonitor:
  enabled: false
  labels: {}
  interval: ""

# The alerts, for the Prometheus operator.
prometheusRule:
  enabled: false
  labels: {}

# The dashboard, in a ConfigMap for Grafana's sidecar.
dashboard:
  enabled: false
  labels:
    grafana_dashboard: "1"
