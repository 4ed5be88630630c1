policies: [cloud-tags.yaml]
objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {team: web, project: cider}}}
  - apiVersion: networking.k8s.io/v1
    kind: Ingress
    metadata: {name: front, namespace: shop, annotations: {alb.ingress.kubernetes.io/tags: tier=edge}}
expect:
  Ingress shop/front: {annotations: {alb.ingress.kubernetes.io/tags: "tier=edge,project=cider,team=web"}}
