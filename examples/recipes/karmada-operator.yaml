apiVersion: heirloom.dev/v1alpha1
kind: ClusterMetadataPolicy
metadata:
  name: karmada-operator
spec:
  from: [{group: operator.karmada.io, kind: Karmada}]
  # What the operator made, then ReplicaSets and pods, then etcd's claims and volumes.
  through: [karmada-operator, owner, volume]
  safety: {maxChanges: 50}
  rules:
    # The Karmada's labels. Kubernetes copies a Service's to its Endpoints.
    - inherit:
        labels: [team, "example.com/*"]
    # Its annotations. Kubernetes does not copy these, and Endpoints are written only when named.
    - inherit:
        annotations: ["example.com/*"]
      to: [{kind: "*"}, {kind: Endpoints}, {kind: EndpointSlice}]

    # One component's values, from the spec. The operator gives them only to the workload and its pods.
    - inherit:
        at: spec.components.karmadaAPIServer
        labels: ["*"]
        annotations: ["*"]
      to:
        - selector: {matchLabels: {app.kubernetes.io/name: karmada-apiserver}}
    - inherit:
        at: spec.components.etcd.local
        labels: ["*"]
        annotations: ["*"]
      to:
        - selector: {matchLabels: {app.kubernetes.io/name: etcd}}
        - {kind: Secret, name: "*-etcd-cert"}
        - {kind: PersistentVolume}

    # Settings for the API server's load balancer, and for no other Service.
    - set:
        annotations: {service.beta.kubernetes.io/aws-load-balancer-attributes: load_balancing.cross_zone.enabled=true}
      to:
        - kind: Service
          selector: {matchLabels: {app.kubernetes.io/name: karmada-apiserver}}
          fields: {spec.type: LoadBalancer}

    # Show the objects in the Argo CD application that holds the Karmada; what they own shows below them.
    # Heirloom adds the options that stop Argo CD from pruning or deleting them.
    - inherit:
        labels: [argocd.argoproj.io/instance]
        annotations: [argocd.argoproj.io/tracking-id]
      to: [{kind: Deployment}, {kind: StatefulSet}, {kind: Service}, {kind: Secret}]
