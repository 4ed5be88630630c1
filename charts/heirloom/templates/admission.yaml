{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: heirloom-parent-guard
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups:
          - ""
        apiVersions:
          - v1
        operations:
          - CREATE
          - UPDATE
        resources:
          - namespaces
          - namespaces/status
          - namespaces/finalize
  matchConditions:
    - name: parent-changes
      expression: "(oldObject != null && has(oldObject.metadata.labels) && 'heirloom.dev/parent' in oldObject.metadata.labels ? oldObject.metadata.labels['heirloom.dev/parent'] : '') != (object != null && has(object.metadata.labels) && 'heirloom.dev/parent' in object.metadata.labels ? object.metadata.labels['heirloom.dev/parent'] : '')"
  variables:
    - name: before
      expression: "oldObject != null && has(oldObject.metadata.labels) && 'heirloom.dev/parent' in oldObject.metadata.labels ? oldObject.metadata.labels['heirloom.dev/parent'] : ''"
    - name: after
      expression: "object != null && has(object.metadata.labels) && 'heirloom.dev/parent' in object.metadata.labels ? object.metadata.labels['heirloom.dev/parent'] : ''"
  validations:
    - expression: variables.after == '' || authorizer.group('').resource('namespaces').namespace(variables.after).name(variables.after).check('attach').allowed()
      messageExpression: "'putting a namespace under ' + variables.after + ' needs the verb \"attach\" on that namespace: ask one of its admins to do it, or to bind you to the role heirloom-attach there'"
      reason: Forbidden
    - expression: variables.before == '' || variables.after == '' || authorizer.group('').resource('namespaces').namespace(variables.before).name(variables.before).check('attach').allowed()
      messageExpression: "'moving a namespace away from ' + variables.before + ' needs the verb \"attach\" on that namespace: ask one of its admins to do it, or to bind you to the role heirloom-attach there'"
      reason: Forbidden
    - expression: variables.after != '' || authorizer.group('').resource('namespaces').check('attach').allowed()
      message: 'removing heirloom.dev/parent needs the verb "attach" on all namespaces: keep the label, or ask a cluster administrator'
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: heirloom-parent-guard
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  policyName: heirloom-parent-guard
  validationActions:
    - Deny
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom-attach
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "rbac.authorization.k8s.io/aggregate-to-admin" "true") (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - ""
    resources:
      - namespaces
    verbs:
      - attach
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom-edit
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "rbac.authorization.k8s.io/aggregate-to-edit" "true") (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - heirloom.dev
    resources:
      - metadatapolicies
    verbs:
      - get
      - list
      - watch
      - create
      - update
      - patch
      - delete
      - deletecollection
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom-view
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "rbac.authorization.k8s.io/aggregate-to-view" "true") (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - heirloom.dev
    resources:
      - metadatapolicies
    verbs:
      - get
      - list
      - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: heirloom-policy-reader
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
rules:
  - apiGroups:
      - heirloom.dev
    resources:
      - clustermetadatapolicies
      - metadatalinks
    verbs:
      - get
      - list
      - watch
---
apiVersion: v1
kind: Service
metadata:
  name: heirloom-webhook
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  selector:
    app.kubernetes.io/name: heirloom
  ports:
    - name: https
      port: 443
      targetPort: webhook
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: heirloom
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    admissions.enforcer/disabled: "true"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: heirloom
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    admissions.enforcer/disabled: "true"
{{- if ($.Values.certManager).enabled }}
{{- if ($.Values.certManager).issuerRef }}
{{- if not (($.Values.certManager).issuerRef).name }}
---
{{ toJson (fail "certManager.issuerRef has no name: give the issuer's, or leave issuerRef out") }}
{{- end }}
{{- else }}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: heirloom-self-signed
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: heirloom-webhook-ca
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  secretName: heirloom-webhook-ca
  secretTemplate:
    labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Never
  isCA: true
  commonName: heirloom-webhook-ca
  duration: 87600h0m0s
  issuerRef:
    name: heirloom-self-signed
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: heirloom-webhook-ca
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  ca:
    secretName: heirloom-webhook-ca
{{- end }}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: heirloom-webhook-tls
  namespace: {{ toJson $.Release.Namespace }}
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
spec:
  secretName: heirloom-webhook-tls
  secretTemplate:
    labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  privateKey:
    algorithm: ECDSA
    size: 256
    rotationPolicy: Always
  dnsNames:
    - {{ toJson (printf "%v.%v.svc" "heirloom-webhook" $.Release.Namespace) }}
  usages:
    - digital signature
    - server auth
  issuerRef: {{ toJson (or ($.Values.certManager).issuerRef (dict "name" "heirloom-webhook-ca")) }}
{{- end }}
