# Written by "npm run chart" from src/install. Edit that, not this. docs/install.md describes each value.

# No image is published: build one from the Dockerfile, push it, and name it here.
image: heirloom:0.1.0
# The only kinds that Heirloom may write, as in [namespaces, deployments.apps]. Empty for all.
kinds: []
# What "helm uninstall" does with the values handed down: Withdraw, Retain, or Leave them and the policies as they are.
onUninstall: Withdraw
# A further Deployment for each name, which serves the members whose Secret has that heirloom.dev/shard label.
shards: []
# More flags for "heirloom run".
args: []
replicas: 2
resources:
  requests:
    cpu: 100m
    memory: 256Mi
  limits:
    memory: 1Gi
imagePullSecrets: []
nodeSelector: {}
tolerations: []
