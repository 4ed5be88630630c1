# Heirloom's way to do what Kyverno's sample policies of these names do. Copy the ones that you need: they are not
# meant to be applied together. docs/guides/kyverno.md says what differs, and which samples are missing.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-labels}
spec:
  from: [{kind: Pod}, {kind: Service}, {kind: ConfigMap}, {kind: Secret}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {foo: bar}}
      onConflict: Overwrite
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: label-existing-namespaces}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {mykey: myvalue}}
      onConflict: Overwrite
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-ambient-mode-namespace}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {istio.io/dataplane-mode: ambient}}
      onConflict: Overwrite
      exclude: [{name: istio-system}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-sidecar-injection-namespace}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {istio-injection: enabled}}
      onConflict: Overwrite
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-linkerd-mesh-injection}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {annotations: {linkerd.io/inject: enabled, config.linkerd.io/proxy-await: enabled}}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-linkerd-policy-annotation}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {annotations: {config.linkerd.io/default-inbound-policy: deny}}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-psa-labels}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {pod-security.kubernetes.io/enforce: baseline, pod-security.kubernetes.io/warn: restricted}}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-privileged-existing-namespaces}
spec:
  from: [{kind: Namespace}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {pod-security.kubernetes.io/enforce: privileged}}
      onConflict: Overwrite
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: enable-kubecost-continuous-rightsizing}
spec:
  from: [{kind: Deployment, selector: {matchLabels: {env: test}}}]
  safety: {maxChanges: 50}
  rules:
    - set: {annotations: {request.autoscaling.kubecost.com/enabled: "true"}}
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-safe-to-evict}
spec:
  from:
    - {kind: Pod, fields: {"spec.volumes[*].emptyDir": "**"}}
    - {kind: Pod, fields: {"spec.volumes[*].hostPath": "**"}}
  safety: {maxChanges: 50}
  rules:
    - set: {annotations: {cluster-autoscaler.kubernetes.io/safe-to-evict: "true"}}
---
# The pods get the key directly, since a Job's template cannot be changed.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-castai-removal-disabled}
spec:
  from: [{kind: Job}, {kind: CronJob}]
  through: [owner]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {autoscaling.cast.ai/removal-disabled: "true"}}
      onConflict: Overwrite
      to: [{kind: Pod}]
---
# The pods get the key directly, since a Job's template cannot be changed.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-karpenter-donot-evict}
spec:
  from: [{kind: Job}, {kind: CronJob}]
  through: [owner]
  safety: {maxChanges: 50}
  rules:
    - set: {annotations: {karpenter.sh/do-not-evict: "true"}}
      onConflict: Overwrite
      to: [{kind: Pod}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: label-nodes-cri}
spec:
  from: [{kind: Node}]
  safety: {maxChanges: 50}
  rules:
    - set: {labels: {runtime: containerd}}
      onConflict: Overwrite
      to: [{fields: {status.nodeInfo.containerRuntimeVersion: "containerd*"}}]
    - set: {labels: {runtime: docker}}
      onConflict: Overwrite
      to: [{fields: {status.nodeInfo.containerRuntimeVersion: "docker*"}}]
---
# A glob leaves out the keys of Kubernetes and of tools such as Argo CD. Name those that you want.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: copy-namespace-labels}
spec:
  from: [{kind: Namespace}]
  through: [namespace]
  safety: {maxChanges: 50}
  rules:
    - inherit: {labels: ["*"]}
      onConflict: Overwrite
      to: [{kind: Deployment}]
    - set: {labels: {owner: empty}}
      fallback: true
      to: [{kind: Deployment}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-node-labels-pod}
spec:
  from: [{kind: Node}]
  through: [node]
  safety: {maxChanges: 50}
  rules:
    - inherit: {labels: [foo]}
      onConflict: Overwrite
      to: [{kind: Pod}]
    - set: {labels: {foo: empty}}
      fallback: true
      to: [{kind: Pod}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: backup-all-volumes}
spec:
  from:
    - kind: Pod
      namespaceSelector: {matchLabels: {velero-backup-pvc: "true"}}
      fields: {"spec.volumes[*].persistentVolumeClaim": "**"}
  safety: {maxChanges: 50}
  rules:
    - derive:
        annotations:
          backup.velero.io/backup-volumes: >-
            object.spec.volumes.filter(v, has(v.persistentVolumeClaim)).map(v, v.name).join(',')
      onConflict: Overwrite
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: require-labels}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        labels: {app.kubernetes.io/name: {}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: require-annotations}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        annotations: {corp.org/department: {}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: require-kubecost-labels}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        labels: {owner: {}, team: {}, department: {}, app: {}, env: {}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: metadata-match-regex}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        labels: {corp.org/version: {pattern: 'v\d\.\d\.\d'}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: enforce-ambient-mode-namespace}
spec:
  from: [{kind: Namespace}]
  rules:
    - require:
        labels: {istio.io/dataplane-mode: {oneOf: [ambient]}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: enforce-sidecar-injection-namespace}
spec:
  from: [{kind: Namespace}]
  rules:
    - require:
        labels: {istio-injection: {oneOf: [enabled]}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: require-linkerd-mesh-injection}
spec:
  from: [{kind: Namespace}]
  rules:
    - require:
        annotations: {linkerd.io/inject: {oneOf: [enabled]}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: kasten-validate-ns-by-preset-label}
spec:
  from: [{kind: Namespace}]
  rules:
    - require:
        labels: {dataprotection: {oneOf: [gold, silver, bronze, none]}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: kasten-data-protection-by-label}
spec:
  from: [{kind: Deployment}, {kind: StatefulSet}]
  rules:
    - require:
        labels: {dataprotection: {oneOf: [kasten-example, none]}}
        action: Deny
      to: [{selector: {matchLabels: {purpose: production}}}]
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: restrict-ingress-classes}
spec:
  from: [{kind: Ingress}]
  rules:
    - require:
        annotations: {kubernetes.io/ingress.class: {oneOf: [HAProxy, nginx]}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: require-encryption-aws-loadbalancers}
spec:
  from: [{kind: Service, fields: {spec.type: LoadBalancer}}]
  rules:
    - require:
        annotations: {service.beta.kubernetes.io/aws-load-balancer-ssl-cert: {}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: docker-socket-requires-label}
spec:
  from: [{kind: Pod, fields: {"spec.volumes[*].hostPath.path": /var/run/docker.sock}}]
  rules:
    - require:
        labels: {allow-docker: {oneOf: ["true"]}}
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: require-ingress-https}
spec:
  from: [{kind: Ingress}]
  rules:
    - require:
        annotations: {kubernetes.io/ingress.allow-http: {oneOf: ["false"]}}
        action: Deny
    - require:
        expression: >-
          has(object.spec.tls)
        message: Give the Ingress a tls section
        action: Deny
---
# The ConfigMap holds a CSV with a row for each namespace that is exempt.
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: exclude-namespaces-dynamically}
spec:
  from: [{kind: Pod}]
  tables: [{name: exempt, configMap: {namespace: default, name: namespace-filters}}]
  rules:
    - require:
        expression: >-
          'foo' in labels || object.metadata.namespace in tables.exempt
        message: Set the label foo, or have the namespace listed as exempt
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: add-psa-namespace-reporting}
spec:
  from: [{kind: Namespace}]
  rules:
    - require:
        expression: >-
          labels.exists(key, key.startsWith('pod-security.kubernetes.io/'))
        message: Choose a Pod Security level
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: prevent-disabling-injection-pods}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        expression: >-
          annotations[?'sidecar.istio.io/inject'].orValue('') != 'false'
        message: A pod may not turn its sidecar off
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: prevent-linkerd-pod-injection-override}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        expression: >-
          annotations[?'linkerd.io/inject'].orValue('') != 'disabled'
        message: A pod may not turn its proxy off
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: prevent-linkerd-port-skipping}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        expression: >-
          !annotations.exists(key, key.matches('^config[.]linkerd[.]io/skip-(in|out)bound-ports$'))
        message: All ports must go through the proxy
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: allowed-annotations}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        expression: >-
          annotations.all(key, !key.contains('fluxcd.io/') || key in ['fluxcd.io/cow', 'fluxcd.io/dog'])
        message: Of Flux's annotations, only cow and dog are allowed
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: restrict-annotations}
spec:
  from: [{kind: Deployment}, {kind: StatefulSet}, {kind: DaemonSet}, {kind: CronJob}, {kind: Job}, {kind: Pod}]
  rules:
    - require:
        expression: >-
          !annotations.exists(key, key.startsWith('fluxcd.io/'))
        message: Remove the annotations of Flux 1
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: restrict-annotations-nginx}
spec:
  from: [{kind: Ingress}]
  rules:
    - require:
        expression: >-
          !annotations.exists(key, annotations[key].matches(
          '(alias|root).*;|/etc/(passwd|shadow|group|nginx|ingress-controller)|/var/run/secrets|_by_lua'))
        message: An annotation may not make nginx read files or run code
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: enforce-pod-duration}
spec:
  from: [{kind: Pod}]
  rules:
    - require:
        expression: >-
          duration(annotations[?'pod.kubernetes.io/lifetime'].orValue('0s')) <= duration('8h')
        message: A pod may live for 8 hours at most
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: nfs-subdir-external-provisioner-storage-path}
spec:
  from: [{kind: PersistentVolumeClaim, fields: {spec.storageClassName: nfs-client}}]
  rules:
    - require:
        expression: >-
          annotations[?'nfs.io/storage-path'].orValue('-') != ''
        message: An empty storage path would mount the whole share
        action: Deny
---
apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata: {name: disallow-ingress-nginx-custom-snippets}
spec:
  from: [{kind: Ingress}, {kind: ConfigMap}]
  rules:
    - require:
        expression: >-
          !annotations.exists(key, key.endsWith('-snippet'))
        message: Snippets are not allowed
        action: Deny
      to: [{kind: Ingress}]
    - require:
        expression: >-
          object.data['allow-snippet-annotations'] == 'false'
        message: Snippets must stay turned off
        action: Deny
      to: [{kind: ConfigMap, fields: {data.allow-snippet-annotations: "**"}}]
