{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: clustermetadatapolicies.heirloom.dev
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: heirloom.dev
  names:
    kind: ClusterMetadataPolicy
    plural: clustermetadatapolicies
    shortNames:
      - cmp
    singular: clustermetadatapolicy
    categories:
      - heirloom
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Mode
          type: string
          jsonPath: .spec.mode
        - name: Sources
          type: integer
          jsonPath: .status.counts.sources
        - name: Reached
          type: integer
          jsonPath: .status.counts.reached
        - name: Written
          type: integer
          jsonPath: .status.counts.written
        - name: Problems
          type: integer
          jsonPath: .status.counts.problems
        - name: Waiting
          type: integer
          jsonPath: .status.pending.objects
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Hands labels and annotations down from sources to all that hangs below them, and takes them back.
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                from:
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: API group glob. "" is the core group; omitted matches any.
                        type: string
                        maxLength: 253
                      kind:
                        description: Kind glob, such as Deployment.
                        type: string
                        minLength: 1
                        maxLength: 253
                      builtIn:
                        description: True for the kinds that Kubernetes itself serves, false for custom resources.
                        type: boolean
                      name:
                        description: Name glob.
                        type: string
                        minLength: 1
                        maxLength: 253
                      namespace:
                        description: Namespace glob. A Namespace object is tested by its own name.
                        type: string
                        minLength: 1
                        maxLength: 253
                      cluster:
                        description: Cluster name glob. The hub is "local", which is the default in "from".
                        type: string
                        minLength: 1
                        maxLength: 253
                      selector:
                        description: Label selector over the object's own labels.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      namespaceSelector:
                        description: Label selector over the labels of the object's namespace.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      fields:
                        description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 1024
                        maxProperties: 16
                        minProperties: 1
                    minProperties: 1
                  description: 'Matchers for the sources. {kind: "*"} is everything.'
                through:
                  description: The links to follow from the sources, best first.
                  minItems: 1
                  maxItems: 16
                  type: array
                  items:
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                priority:
                  default: 0
                  description: Of two policies that offer one key, the higher wins.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
                mode:
                  default: Enforce
                  description: DryRun reports in status what would change, and holds what was written before.
                  type: string
                  enum:
                    - Enforce
                    - DryRun
                onDelete:
                  default: Withdraw
                  description: Whether deleting the policy takes its values back, or leaves them as the objects' own.
                  type: string
                  enum:
                    - Withdraw
                    - Retain
                admission:
                  default: true
                  description: Also apply the policy at admission, if the webhook is on.
                  type: boolean
                safety:
                  description: Makes a mass change wait for approval.
                  type: object
                  properties:
                    maxChanges:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: The most objects on which values are changed or removed in a minute without approval.
                      format: int32
                  required:
                    - maxChanges
                tables:
                  description: Look-up tables, for expressions and requirements.
                  minItems: 1
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                        description: Expressions read it as tables.NAME.
                      configMap:
                        description: The ConfigMap that holds the CSV.
                        type: object
                        properties:
                          namespace:
                            description: Required in a cluster policy. A MetadataPolicy's is its own.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of the ConfigMap.
                          key:
                            description: The entry that holds the table, if there are several.
                            type: string
                            minLength: 1
                            maxLength: 253
                        required:
                          - name
                      csv:
                        description: The CSV itself.
                        type: string
                        maxLength: 1048576
                      keyColumn:
                        description: "The column by which rows are found. Default: the first."
                        type: string
                        minLength: 1
                        maxLength: 253
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: has(self.configMap) != has(self.csv)
                        message: a table has exactly one of configMap and csv
                templatePaths:
                  description: Where more kinds keep pod metadata.
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: API group glob; omitted matches any.
                        type: string
                        maxLength: 253
                      kind:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: Kind glob.
                      path:
                        type: string
                        maxLength: 512
                        pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                        description: The map that holds the pods' labels and annotations, such as spec.template.metadata.
                    required:
                      - kind
                      - path
                rules:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      inherit:
                        description: Hand down the sources' values.
                        type: object
                        properties:
                          labels:
                            description: Globs for the label keys to hand down.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          annotations:
                            description: Globs for the annotation keys to hand down.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          exceptKeys:
                            description: Globs for source keys to leave out.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          at:
                            description: "The path on the source that holds labels and annotations. Default: metadata."
                            type: string
                            maxLength: 512
                            pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                          rename:
                            description: A map from source key to written key.
                            type: object
                            additionalProperties:
                              type: string
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              maxLength: 317
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          into:
                            description: "Where the values are written. Default: as read."
                            type: string
                            enum:
                              - Labels
                              - Annotations
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      set:
                        description: Give literal values to every object reached, sources included.
                        type: object
                        properties:
                          labels:
                            description: Labels to set.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          annotations:
                            description: Annotations to set.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 262144
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      derive:
                        description: Like set, but each value is computed by an expression.
                        type: object
                        properties:
                          labels:
                            description: For each label, the CEL expression that gives its value.
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 1024
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          annotations:
                            description: The same for annotations.
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 1024
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      tags:
                        description: Keep computed entries inside one annotation, beside those that it has.
                        type: object
                        properties:
                          annotation:
                            type: string
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                            maxLength: 317
                            description: The annotation that holds the tags.
                          format:
                            default: KeyValue
                            description: KeyValue is k=v,k=v. JSON is one object.
                            type: string
                            enum:
                              - KeyValue
                              - JSON
                          values:
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 1024
                            maxProperties: 50
                            minProperties: 1
                            description: For each tag, the CEL expression for its value.
                        required:
                          - annotation
                          - values
                      identify:
                        description: Give each source a permanent ID, and hand it down with its name.
                        type: object
                        properties:
                          prefix:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The prefix of the ID label and of the name, namespace and kind annotations.
                          label:
                            description: "The ID label. Default: <prefix>/id."
                            type: string
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                            maxLength: 317
                        required:
                          - prefix
                      remove:
                        description: Remove keys from every object reached. They come back when the rule goes.
                        type: object
                        properties:
                          labels:
                            description: Globs for the label keys to remove.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          annotations:
                            description: Globs for the annotation keys to remove.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          exceptKeys:
                            description: Globs for keys that stay.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      require:
                        description: Report, warn of or refuse the objects reached that lack a key.
                        type: object
                        properties:
                          labels:
                            description: The labels that must be there. {} allows any but an empty value.
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                oneOf:
                                  description: The values that are allowed.
                                  minItems: 1
                                  maxItems: 256
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 1024
                                pattern:
                                  description: An RE2 expression that the whole value must match.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                table:
                                  description: A table of the policy, which must have a row for the value.
                                  type: string
                                  maxLength: 63
                                  pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          annotations:
                            description: The annotations that must be there, in the same form.
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                oneOf:
                                  description: The values that are allowed.
                                  minItems: 1
                                  maxItems: 256
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 1024
                                pattern:
                                  description: An RE2 expression that the whole value must match.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                table:
                                  description: A table of the policy, which must have a row for the value.
                                  type: string
                                  maxLength: 63
                                  pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          expression:
                            description: A CEL expression that must be true.
                            type: string
                            minLength: 1
                            maxLength: 1024
                          message:
                            description: What to tell whoever fails the expression.
                            type: string
                            minLength: 1
                            maxLength: 512
                          action:
                            default: Report
                            description: Every failure is reported. Warn and Deny also act on a request that adds one.
                            type: string
                            enum:
                              - Report
                              - Warn
                              - Deny
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations) || has(self.expression)
                            message: give labels, annotations or an expression
                          - rule: "!has(self.message) || has(self.expression)"
                            message: message goes with expression
                      to:
                        description: "The reached objects that are written. Default: all. Values pass through the rest."
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              description: API group glob. "" is the core group; omitted matches any.
                              type: string
                              maxLength: 253
                            kind:
                              description: Kind glob, such as Deployment.
                              type: string
                              minLength: 1
                              maxLength: 253
                            builtIn:
                              description: True for the kinds that Kubernetes itself serves, false for custom resources.
                              type: boolean
                            name:
                              description: Name glob.
                              type: string
                              minLength: 1
                              maxLength: 253
                            namespace:
                              description: Namespace glob. A Namespace object is tested by its own name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            cluster:
                              description: Cluster name glob. The hub is "local", which is the default in "from".
                              type: string
                              minLength: 1
                              maxLength: 253
                            selector:
                              description: Label selector over the object's own labels.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            namespaceSelector:
                              description: Label selector over the labels of the object's namespace.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            fields:
                              description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 1024
                              maxProperties: 16
                              minProperties: 1
                          minProperties: 1
                      exclude:
                        description: Reached objects that are not written.
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              description: API group glob. "" is the core group; omitted matches any.
                              type: string
                              maxLength: 253
                            kind:
                              description: Kind glob, such as Deployment.
                              type: string
                              minLength: 1
                              maxLength: 253
                            builtIn:
                              description: True for the kinds that Kubernetes itself serves, false for custom resources.
                              type: boolean
                            name:
                              description: Name glob.
                              type: string
                              minLength: 1
                              maxLength: 253
                            namespace:
                              description: Namespace glob. A Namespace object is tested by its own name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            cluster:
                              description: Cluster name glob. The hub is "local", which is the default in "from".
                              type: string
                              minLength: 1
                              maxLength: 253
                            selector:
                              description: Label selector over the object's own labels.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            namespaceSelector:
                              description: Label selector over the labels of the object's namespace.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            fields:
                              description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 1024
                              maxProperties: 16
                              minProperties: 1
                          minProperties: 1
                      onConflict:
                        default: Keep
                        description: "What becomes of an object's own value. Keep: it stays. KeepSources: it stays on sources only. Overwrite: an offer displaces it. Exclusive: only topmost sources may have one."
                        type: string
                        enum:
                          - Keep
                          - KeepSources
                          - Overwrite
                          - Exclusive
                      fallback:
                        default: false
                        description: Rank below every other offer and the own value; never handed on.
                        type: boolean
                      podTemplates:
                        default: false
                        description: Also write workloads' pod templates, which starts a rollout.
                        type: boolean
                      allowDisruption:
                        description: "Also write sensitive objects, whose controllers may then restart pods or replace a secret. Default: false."
                        type: boolean
                      locked:
                        default: false
                        description: Refuse changes to these keys from those who may not update the policy.
                        type: boolean
                    x-kubernetes-validations:
                      - rule: "(has(self.inherit) ? 1 : 0) + (has(self.set) ? 1 : 0) + (has(self.derive) ? 1 : 0) + (has(self.tags) ? 1 : 0) + (has(self.identify) ? 1 : 0) + (has(self.remove) ? 1 : 0) + (has(self.require) ? 1 : 0) == 1"
                        message: a rule has exactly one of inherit, set, derive, tags, identify, remove, require
                      - rule: "!(has(self.derive) || has(self.tags)) || !self.locked"
                        message: derive and tags cannot be locked
                      - rule: "!(has(self.remove) || has(self.require)) || !(self.locked || self.fallback)"
                        message: remove and require cannot be locked or a fallback
                      - rule: "!has(self.require) || !self.podTemplates"
                        message: 'require judges pod templates by itself: leave podTemplates out, and name Pod in "to"'
                      - rule: "!self.locked || self.fallback || self.onConflict in ['Overwrite', 'Exclusive']"
                        message: locked needs onConflict Overwrite or Exclusive, or fallback
                  description: What to hand down. Of two rules that offer one key, the later wins.
              required:
                - from
                - rules
              x-kubernetes-validations:
                - rule: has(self.through) || !self.rules.exists(r, has(r.inherit))
                  message: "inherit needs through: name the links to follow, such as [namespace-tree, namespace, owner]"
                - rule: '!self.rules.exists(r, r.locked) || !has(self.through) || self.through.all(l, l in ["namespace","namespace-tree","hnc","accurate"])'
                  message: "locked allows only the links namespace, namespace-tree, hnc, accurate: by any other an object can choose its parent"
              description: What is asked for.
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int32
                conditions:
                  description: Ready is true once this generation is applied. Problems with single objects do not make it false.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                        format: int32
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                problems:
                  description: The first few problems.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object or kind concerned.
                        type: string
                      key:
                        description: The label or annotation concerned.
                        type: string
                      reason:
                        type: string
                        description: The sort of problem, in one word.
                      message:
                        type: string
                        description: The cause.
                      remedy:
                        type: string
                        description: What to do about it.
                    required:
                      - reason
                      - message
                      - remedy
                counts:
                  description: Numbers of objects and problems.
                  type: object
                  properties:
                    sources:
                      description: Objects that "from" matches.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    reached:
                      description: Sources, and all that hangs below them.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    written:
                      description: Objects that carry an entry of this policy.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    held:
                      description: Objects on which an entry is held.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    wouldChange:
                      description: "In DryRun: objects that enforcing the policy would change."
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    problems:
                      description: All problems, listed or not.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                changes:
                  description: "In DryRun: the first few changes that enforcing would make. Annotations' values are not shown."
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        type: string
                      key:
                        type: string
                      action:
                        type: string
                      value:
                        type: string
                    required:
                      - object
                      - key
                      - action
                pending:
                  description: The changes that wait for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: Names what waits. It changes whenever a new sort of change joins.
                    objects:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: The objects that wait.
                      format: int32
                    changes:
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The label or annotation.
                          from:
                            description: A label's old value. Omitted if it had none, and for an annotation.
                            type: string
                          to:
                            description: A label's new value. Omitted if it is removed, and for an annotation.
                            type: string
                          source:
                            description: The object on which the new value is read.
                            type: string
                          objects:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: The number of objects.
                            format: int32
                        required:
                          - key
                          - objects
                      description: The largest groups of changes.
                    omitted:
                      description: The number of groups that are not listed.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                  required:
                    - id
                    - objects
                    - changes
                brake:
                  description: What the brake must remember across a restart.
                  type: object
                  properties:
                    wait:
                      description: "The present wait: all its groups, and those that stay stopped until they are approved or undone."
                      type: object
                      properties:
                        id:
                          type: string
                        since:
                          type: string
                          format: date-time
                        maxChanges:
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        groups:
                          type: string
                          description: Digests of groups of changes.
                        stopped:
                          type: string
                          description: Digests of groups of changes.
                      required:
                        - id
                        - since
                        - maxChanges
                        - groups
                        - stopped
                    approvals:
                      description: The approvals whose changes have not all been written yet.
                      type: array
                      items:
                        type: object
                        properties:
                          groups:
                            type: string
                            description: Digests of groups of changes.
                          namespaces:
                            type: array
                            items:
                              type: string
                        required:
                          - groups
                history:
                  description: The last 50 waves of changes, oldest first.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The label or annotation.
                      from:
                        description: A label's old value. Omitted if it had none, and for an annotation.
                        type: string
                      to:
                        description: A label's new value. Omitted if it is removed, and for an annotation.
                        type: string
                      source:
                        description: The object whose change was the cause.
                        type: string
                      objects:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The number of objects.
                        format: int32
                      time:
                        type: string
                        format: date-time
                        description: When the last object was written.
                      action:
                        type: string
                        enum:
                          - add
                          - change
                          - remove
                        description: What happened to the key.
                      manager:
                        description: The field manager that changed the source.
                        type: string
                      generation:
                        description: The policy's generation, if its edit or deletion was the cause.
                        type: integer
                        format: int32
                      groups:
                        description: Set if the entry sums up this many groups, with other values or sources.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      approved:
                        description: Whether the changes were approved.
                        type: boolean
                      undo:
                        description: The command that undoes the source's change.
                        type: string
                    required:
                      - key
                      - objects
                      - time
                      - action
                members:
                  description: The state of each member cluster that the policy involves.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      state:
                        type: string
                      message:
                        type: string
                      shard:
                        type: string
                    required:
                      - name
                      - state
                kinds:
                  description: The kinds written, each recorded before its first write. Without this list, all kinds are swept.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster:
                        description: The member cluster; omitted for the hub.
                        type: string
                      group:
                        type: string
                      kind:
                        type: string
                      templates:
                        description: The paths of the pod templates written.
                        type: array
                        items:
                          type: string
                    required:
                      - group
                      - kind
                disruptive:
                  description: The kinds whose controller has reacted to a write. The policy now leaves them alone in that namespace.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster:
                        description: The member cluster; omitted for the hub.
                        type: string
                      group:
                        type: string
                      kind:
                        type: string
                      namespace:
                        description: Omitted for a cluster-scoped kind.
                        type: string
                      evidence:
                        type: string
                        description: What happened after a write.
                    required:
                      - group
                      - kind
                      - evidence
                unswept:
                  description: What the sweep has not been able to read yet. Until it has, "kinds" may be incomplete.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster:
                        description: 'The cluster: "local" for the hub, "*" for any member, omitted for all.'
                        type: string
                      group:
                        description: Omitted for the whole cluster.
                        type: string
                      kind:
                        description: Omitted for the whole group.
                        type: string
                lastFrom:
                  description: The "from" that was last in force. It tells a mistyped source from one that has been deleted.
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: API group glob. "" is the core group; omitted matches any.
                        type: string
                        maxLength: 253
                      kind:
                        description: Kind glob, such as Deployment.
                        type: string
                        minLength: 1
                        maxLength: 253
                      builtIn:
                        description: True for the kinds that Kubernetes itself serves, false for custom resources.
                        type: boolean
                      name:
                        description: Name glob.
                        type: string
                        minLength: 1
                        maxLength: 253
                      namespace:
                        description: Namespace glob. A Namespace object is tested by its own name.
                        type: string
                        minLength: 1
                        maxLength: 253
                      cluster:
                        description: Cluster name glob. The hub is "local", which is the default in "from".
                        type: string
                        minLength: 1
                        maxLength: 253
                      selector:
                        description: Label selector over the object's own labels.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      namespaceSelector:
                        description: Label selector over the labels of the object's namespace.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      fields:
                        description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 1024
                        maxProperties: 16
                        minProperties: 1
                    minProperties: 1
                shards:
                  description: The report of each shard involved, and as "local" that of the main process. The other fields cover all.
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      observedGeneration:
                        description: The generation that this status describes.
                        type: integer
                        format: int32
                      conditions:
                        description: Ready is true once this generation is applied. Problems with single objects do not make it false.
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                            status:
                              type: string
                              enum:
                                - "True"
                                - "False"
                            reason:
                              type: string
                            message:
                              type: string
                            observedGeneration:
                              type: integer
                              format: int32
                            lastTransitionTime:
                              type: string
                              format: date-time
                          required:
                            - type
                            - status
                            - reason
                            - message
                            - lastTransitionTime
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - type
                      problems:
                        description: The first few problems.
                        type: array
                        items:
                          type: object
                          properties:
                            object:
                              description: The object or kind concerned.
                              type: string
                            key:
                              description: The label or annotation concerned.
                              type: string
                            reason:
                              type: string
                              description: The sort of problem, in one word.
                            message:
                              type: string
                              description: The cause.
                            remedy:
                              type: string
                              description: What to do about it.
                          required:
                            - reason
                            - message
                            - remedy
                      counts:
                        description: Numbers of objects and problems.
                        type: object
                        properties:
                          sources:
                            description: Objects that "from" matches.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          reached:
                            description: Sources, and all that hangs below them.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          written:
                            description: Objects that carry an entry of this policy.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          held:
                            description: Objects on which an entry is held.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          wouldChange:
                            description: "In DryRun: objects that enforcing the policy would change."
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          problems:
                            description: All problems, listed or not.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                      changes:
                        description: "In DryRun: the first few changes that enforcing would make. Annotations' values are not shown."
                        type: array
                        items:
                          type: object
                          properties:
                            object:
                              type: string
                            key:
                              type: string
                            action:
                              type: string
                            value:
                              type: string
                          required:
                            - object
                            - key
                            - action
                      pending:
                        description: The changes that wait for approval.
                        type: object
                        properties:
                          id:
                            type: string
                            description: Names what waits. It changes whenever a new sort of change joins.
                          objects:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: The objects that wait.
                            format: int32
                          changes:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label or annotation.
                                from:
                                  description: A label's old value. Omitted if it had none, and for an annotation.
                                  type: string
                                to:
                                  description: A label's new value. Omitted if it is removed, and for an annotation.
                                  type: string
                                source:
                                  description: The object on which the new value is read.
                                  type: string
                                objects:
                                  type: integer
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  description: The number of objects.
                                  format: int32
                              required:
                                - key
                                - objects
                            description: The largest groups of changes.
                          omitted:
                            description: The number of groups that are not listed.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                        required:
                          - id
                          - objects
                          - changes
                      brake:
                        description: What the brake must remember across a restart.
                        type: object
                        properties:
                          wait:
                            description: "The present wait: all its groups, and those that stay stopped until they are approved or undone."
                            type: object
                            properties:
                              id:
                                type: string
                              since:
                                type: string
                                format: date-time
                              maxChanges:
                                type: integer
                                minimum: -2147483648
                                maximum: 2147483647
                                format: int32
                              groups:
                                type: string
                                description: Digests of groups of changes.
                              stopped:
                                type: string
                                description: Digests of groups of changes.
                            required:
                              - id
                              - since
                              - maxChanges
                              - groups
                              - stopped
                          approvals:
                            description: The approvals whose changes have not all been written yet.
                            type: array
                            items:
                              type: object
                              properties:
                                groups:
                                  type: string
                                  description: Digests of groups of changes.
                                namespaces:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - groups
                      history:
                        description: The last 50 waves of changes, oldest first.
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              type: string
                              description: The label or annotation.
                            from:
                              description: A label's old value. Omitted if it had none, and for an annotation.
                              type: string
                            to:
                              description: A label's new value. Omitted if it is removed, and for an annotation.
                              type: string
                            source:
                              description: The object whose change was the cause.
                              type: string
                            objects:
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              description: The number of objects.
                              format: int32
                            time:
                              type: string
                              format: date-time
                              description: When the last object was written.
                            action:
                              type: string
                              enum:
                                - add
                                - change
                                - remove
                              description: What happened to the key.
                            manager:
                              description: The field manager that changed the source.
                              type: string
                            generation:
                              description: The policy's generation, if its edit or deletion was the cause.
                              type: integer
                              format: int32
                            groups:
                              description: Set if the entry sums up this many groups, with other values or sources.
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              format: int32
                            approved:
                              description: Whether the changes were approved.
                              type: boolean
                            undo:
                              description: The command that undoes the source's change.
                              type: string
                          required:
                            - key
                            - objects
                            - time
                            - action
                      members:
                        description: The state of each member cluster that the policy involves.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            state:
                              type: string
                            message:
                              type: string
                            shard:
                              type: string
                          required:
                            - name
                            - state
                      withdrawn:
                        description: The members from which the shard has taken back a deleted policy.
                        type: object
                        properties:
                          members:
                            type: array
                            items:
                              type: string
                          sensitive:
                            description: Sensitive objects that keep its entries.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                        required:
                          - members
                      served:
                        description: The kinds that the policy names, that the hub lacks, and that the shard's members have.
                        type: array
                        items:
                          type: object
                          properties:
                            cluster:
                              type: string
                            group:
                              type: string
                            kind:
                              type: string
                          required:
                            - cluster
                            - group
                            - kind
              description: What the controller last saw.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: metadatapolicies.heirloom.dev
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: heirloom.dev
  names:
    kind: MetadataPolicy
    plural: metadatapolicies
    shortNames:
      - mp
    singular: metadatapolicy
    categories:
      - heirloom
  scope: Namespaced
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Mode
          type: string
          jsonPath: .spec.mode
        - name: Sources
          type: integer
          jsonPath: .status.counts.sources
        - name: Reached
          type: integer
          jsonPath: .status.counts.reached
        - name: Written
          type: integer
          jsonPath: .status.counts.written
        - name: Problems
          type: integer
          jsonPath: .status.counts.problems
        - name: Waiting
          type: integer
          jsonPath: .status.pending.objects
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Hands labels and annotations down within one namespace, with the rights of a service account.
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                from:
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: API group glob. "" is the core group; omitted matches any.
                        type: string
                        maxLength: 253
                      kind:
                        description: Kind glob, such as Deployment.
                        type: string
                        minLength: 1
                        maxLength: 253
                      builtIn:
                        description: True for the kinds that Kubernetes itself serves, false for custom resources.
                        type: boolean
                      name:
                        description: Name glob.
                        type: string
                        minLength: 1
                        maxLength: 253
                      namespace:
                        description: Namespace glob. A Namespace object is tested by its own name.
                        type: string
                        minLength: 1
                        maxLength: 253
                      cluster:
                        description: Cluster name glob. The hub is "local", which is the default in "from".
                        type: string
                        minLength: 1
                        maxLength: 253
                      selector:
                        description: Label selector over the object's own labels.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      namespaceSelector:
                        description: Label selector over the labels of the object's namespace.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      fields:
                        description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 1024
                        maxProperties: 16
                        minProperties: 1
                    minProperties: 1
                  description: 'Matchers for the sources. {kind: "*"} is everything.'
                through:
                  description: The links to follow from the sources, best first.
                  minItems: 1
                  maxItems: 16
                  type: array
                  items:
                    type: string
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                priority:
                  default: 0
                  description: Of two policies that offer one key, the higher wins.
                  type: integer
                  minimum: -2147483648
                  maximum: 2147483647
                  format: int32
                mode:
                  default: Enforce
                  description: DryRun reports in status what would change, and holds what was written before.
                  type: string
                  enum:
                    - Enforce
                    - DryRun
                onDelete:
                  default: Withdraw
                  description: Whether deleting the policy takes its values back, or leaves them as the objects' own.
                  type: string
                  enum:
                    - Withdraw
                    - Retain
                admission:
                  default: true
                  description: Also apply the policy at admission, if the webhook is on.
                  type: boolean
                safety:
                  description: Makes a mass change wait for approval.
                  type: object
                  properties:
                    maxChanges:
                      type: integer
                      minimum: 0
                      maximum: 2147483647
                      description: The most objects on which values are changed or removed in a minute without approval.
                      format: int32
                  required:
                    - maxChanges
                tables:
                  description: Look-up tables, for expressions and requirements.
                  minItems: 1
                  maxItems: 8
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                        maxLength: 63
                        pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                        description: Expressions read it as tables.NAME.
                      configMap:
                        description: The ConfigMap that holds the CSV.
                        type: object
                        properties:
                          namespace:
                            description: Required in a cluster policy. A MetadataPolicy's is its own.
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                          name:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The name of the ConfigMap.
                          key:
                            description: The entry that holds the table, if there are several.
                            type: string
                            minLength: 1
                            maxLength: 253
                        required:
                          - name
                      csv:
                        description: The CSV itself.
                        type: string
                        maxLength: 1048576
                      keyColumn:
                        description: "The column by which rows are found. Default: the first."
                        type: string
                        minLength: 1
                        maxLength: 253
                    required:
                      - name
                    x-kubernetes-validations:
                      - rule: has(self.configMap) != has(self.csv)
                        message: a table has exactly one of configMap and csv
                templatePaths:
                  description: Where more kinds keep pod metadata.
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: API group glob; omitted matches any.
                        type: string
                        maxLength: 253
                      kind:
                        type: string
                        minLength: 1
                        maxLength: 253
                        description: Kind glob.
                      path:
                        type: string
                        maxLength: 512
                        pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                        description: The map that holds the pods' labels and annotations, such as spec.template.metadata.
                    required:
                      - kind
                      - path
                rules:
                  minItems: 1
                  maxItems: 64
                  type: array
                  items:
                    type: object
                    properties:
                      inherit:
                        description: Hand down the sources' values.
                        type: object
                        properties:
                          labels:
                            description: Globs for the label keys to hand down.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          annotations:
                            description: Globs for the annotation keys to hand down.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          exceptKeys:
                            description: Globs for source keys to leave out.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          at:
                            description: "The path on the source that holds labels and annotations. Default: metadata."
                            type: string
                            maxLength: 512
                            pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                          rename:
                            description: A map from source key to written key.
                            type: object
                            additionalProperties:
                              type: string
                              pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                              maxLength: 317
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          into:
                            description: "Where the values are written. Default: as read."
                            type: string
                            enum:
                              - Labels
                              - Annotations
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      set:
                        description: Give literal values to every object reached, sources included.
                        type: object
                        properties:
                          labels:
                            description: Labels to set.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          annotations:
                            description: Annotations to set.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 262144
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      derive:
                        description: Like set, but each value is computed by an expression.
                        type: object
                        properties:
                          labels:
                            description: For each label, the CEL expression that gives its value.
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 1024
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          annotations:
                            description: The same for annotations.
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 1024
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      tags:
                        description: Keep computed entries inside one annotation, beside those that it has.
                        type: object
                        properties:
                          annotation:
                            type: string
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                            maxLength: 317
                            description: The annotation that holds the tags.
                          format:
                            default: KeyValue
                            description: KeyValue is k=v,k=v. JSON is one object.
                            type: string
                            enum:
                              - KeyValue
                              - JSON
                          values:
                            type: object
                            additionalProperties:
                              type: string
                              minLength: 1
                              maxLength: 1024
                            maxProperties: 50
                            minProperties: 1
                            description: For each tag, the CEL expression for its value.
                        required:
                          - annotation
                          - values
                      identify:
                        description: Give each source a permanent ID, and hand it down with its name.
                        type: object
                        properties:
                          prefix:
                            type: string
                            maxLength: 253
                            pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
                            description: The prefix of the ID label and of the name, namespace and kind annotations.
                          label:
                            description: "The ID label. Default: <prefix>/id."
                            type: string
                            pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                            maxLength: 317
                        required:
                          - prefix
                      remove:
                        description: Remove keys from every object reached. They come back when the rule goes.
                        type: object
                        properties:
                          labels:
                            description: Globs for the label keys to remove.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          annotations:
                            description: Globs for the annotation keys to remove.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                          exceptKeys:
                            description: Globs for keys that stay.
                            minItems: 1
                            maxItems: 64
                            type: array
                            items:
                              type: string
                              maxLength: 317
                              pattern: ^([-a-z0-9.*]+\/)?[-A-Za-z0-9_.*]+$
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations)
                            message: give labels, annotations or both
                      require:
                        description: Report, warn of or refuse the objects reached that lack a key.
                        type: object
                        properties:
                          labels:
                            description: The labels that must be there. {} allows any but an empty value.
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                oneOf:
                                  description: The values that are allowed.
                                  minItems: 1
                                  maxItems: 256
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 1024
                                pattern:
                                  description: An RE2 expression that the whole value must match.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                table:
                                  description: A table of the policy, which must have a row for the value.
                                  type: string
                                  maxLength: 63
                                  pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          annotations:
                            description: The annotations that must be there, in the same form.
                            type: object
                            additionalProperties:
                              type: object
                              properties:
                                oneOf:
                                  description: The values that are allowed.
                                  minItems: 1
                                  maxItems: 256
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 1024
                                pattern:
                                  description: An RE2 expression that the whole value must match.
                                  type: string
                                  minLength: 1
                                  maxLength: 1024
                                table:
                                  description: A table of the policy, which must have a row for the value.
                                  type: string
                                  maxLength: 63
                                  pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          expression:
                            description: A CEL expression that must be true.
                            type: string
                            minLength: 1
                            maxLength: 1024
                          message:
                            description: What to tell whoever fails the expression.
                            type: string
                            minLength: 1
                            maxLength: 512
                          action:
                            default: Report
                            description: Every failure is reported. Warn and Deny also act on a request that adds one.
                            type: string
                            enum:
                              - Report
                              - Warn
                              - Deny
                        x-kubernetes-validations:
                          - rule: has(self.labels) || has(self.annotations) || has(self.expression)
                            message: give labels, annotations or an expression
                          - rule: "!has(self.message) || has(self.expression)"
                            message: message goes with expression
                      to:
                        description: "The reached objects that are written. Default: all. Values pass through the rest."
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              description: API group glob. "" is the core group; omitted matches any.
                              type: string
                              maxLength: 253
                            kind:
                              description: Kind glob, such as Deployment.
                              type: string
                              minLength: 1
                              maxLength: 253
                            builtIn:
                              description: True for the kinds that Kubernetes itself serves, false for custom resources.
                              type: boolean
                            name:
                              description: Name glob.
                              type: string
                              minLength: 1
                              maxLength: 253
                            namespace:
                              description: Namespace glob. A Namespace object is tested by its own name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            cluster:
                              description: Cluster name glob. The hub is "local", which is the default in "from".
                              type: string
                              minLength: 1
                              maxLength: 253
                            selector:
                              description: Label selector over the object's own labels.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            namespaceSelector:
                              description: Label selector over the labels of the object's namespace.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            fields:
                              description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 1024
                              maxProperties: 16
                              minProperties: 1
                          minProperties: 1
                      exclude:
                        description: Reached objects that are not written.
                        minItems: 1
                        maxItems: 32
                        type: array
                        items:
                          type: object
                          properties:
                            group:
                              description: API group glob. "" is the core group; omitted matches any.
                              type: string
                              maxLength: 253
                            kind:
                              description: Kind glob, such as Deployment.
                              type: string
                              minLength: 1
                              maxLength: 253
                            builtIn:
                              description: True for the kinds that Kubernetes itself serves, false for custom resources.
                              type: boolean
                            name:
                              description: Name glob.
                              type: string
                              minLength: 1
                              maxLength: 253
                            namespace:
                              description: Namespace glob. A Namespace object is tested by its own name.
                              type: string
                              minLength: 1
                              maxLength: 253
                            cluster:
                              description: Cluster name glob. The hub is "local", which is the default in "from".
                              type: string
                              minLength: 1
                              maxLength: 253
                            selector:
                              description: Label selector over the object's own labels.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            namespaceSelector:
                              description: Label selector over the labels of the object's namespace.
                              type: object
                              properties:
                                matchLabels:
                                  description: Labels that must have these values.
                                  type: object
                                  additionalProperties:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  maxProperties: 64
                                  minProperties: 1
                                  x-kubernetes-validations:
                                    - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                      message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                                matchExpressions:
                                  description: Requirements that must all hold.
                                  minItems: 1
                                  maxItems: 16
                                  type: array
                                  items:
                                    type: object
                                    properties:
                                      key:
                                        type: string
                                        pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                        maxLength: 317
                                        description: The label key.
                                      operator:
                                        type: string
                                        enum:
                                          - In
                                          - NotIn
                                          - Exists
                                          - DoesNotExist
                                        description: How the label is tested.
                                      values:
                                        description: The values for In and NotIn.
                                        maxItems: 64
                                        type: array
                                        items:
                                          type: string
                                          maxLength: 63
                                          pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                    required:
                                      - key
                                      - operator
                                    x-kubernetes-validations:
                                      - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                        message: In and NotIn need values; Exists and DoesNotExist take none
                              minProperties: 1
                            fields:
                              description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                              type: object
                              additionalProperties:
                                type: string
                                maxLength: 1024
                              maxProperties: 16
                              minProperties: 1
                          minProperties: 1
                      onConflict:
                        default: Keep
                        description: "What becomes of an object's own value. Keep: it stays. KeepSources: it stays on sources only. Overwrite: an offer displaces it. Exclusive: only topmost sources may have one."
                        type: string
                        enum:
                          - Keep
                          - KeepSources
                          - Overwrite
                          - Exclusive
                      fallback:
                        default: false
                        description: Rank below every other offer and the own value; never handed on.
                        type: boolean
                      podTemplates:
                        default: false
                        description: Also write workloads' pod templates, which starts a rollout.
                        type: boolean
                      allowDisruption:
                        description: "Also write sensitive objects, whose controllers may then restart pods or replace a secret. Default: false."
                        type: boolean
                      locked:
                        default: false
                        description: Refuse changes to these keys from those who may not update the policy.
                        type: boolean
                    x-kubernetes-validations:
                      - rule: "(has(self.inherit) ? 1 : 0) + (has(self.set) ? 1 : 0) + (has(self.derive) ? 1 : 0) + (has(self.tags) ? 1 : 0) + (has(self.identify) ? 1 : 0) + (has(self.remove) ? 1 : 0) + (has(self.require) ? 1 : 0) == 1"
                        message: a rule has exactly one of inherit, set, derive, tags, identify, remove, require
                      - rule: "!(has(self.derive) || has(self.tags)) || !self.locked"
                        message: derive and tags cannot be locked
                      - rule: "!(has(self.remove) || has(self.require)) || !(self.locked || self.fallback)"
                        message: remove and require cannot be locked or a fallback
                      - rule: "!has(self.require) || !self.podTemplates"
                        message: 'require judges pod templates by itself: leave podTemplates out, and name Pod in "to"'
                      - rule: "!self.locked || self.fallback || self.onConflict in ['Overwrite', 'Exclusive']"
                        message: locked needs onConflict Overwrite or Exclusive, or fallback
                  description: What to hand down. Of two rules that offer one key, the later wins.
                serviceAccountName:
                  default: default
                  description: The account in this namespace that reads and writes.
                  type: string
                  maxLength: 253
                  pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$
              required:
                - from
                - rules
              x-kubernetes-validations:
                - rule: has(self.through) || !self.rules.exists(r, has(r.inherit))
                  message: "inherit needs through: name the links to follow, such as [namespace-tree, namespace, owner]"
                - rule: "!self.rules.exists(r, r.locked)"
                  message: locked needs a ClusterMetadataPolicy
                - rule: self.rules.all(r, !has(r.require) || r.require.action == 'Report')
                  message: the actions Warn and Deny need a ClusterMetadataPolicy
              description: What is asked for.
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int32
                conditions:
                  description: Ready is true once this generation is applied. Problems with single objects do not make it false.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                        format: int32
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                problems:
                  description: The first few problems.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object or kind concerned.
                        type: string
                      key:
                        description: The label or annotation concerned.
                        type: string
                      reason:
                        type: string
                        description: The sort of problem, in one word.
                      message:
                        type: string
                        description: The cause.
                      remedy:
                        type: string
                        description: What to do about it.
                    required:
                      - reason
                      - message
                      - remedy
                counts:
                  description: Numbers of objects and problems.
                  type: object
                  properties:
                    sources:
                      description: Objects that "from" matches.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    reached:
                      description: Sources, and all that hangs below them.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    written:
                      description: Objects that carry an entry of this policy.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    held:
                      description: Objects on which an entry is held.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    wouldChange:
                      description: "In DryRun: objects that enforcing the policy would change."
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                    problems:
                      description: All problems, listed or not.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                changes:
                  description: "In DryRun: the first few changes that enforcing would make. Annotations' values are not shown."
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        type: string
                      key:
                        type: string
                      action:
                        type: string
                      value:
                        type: string
                    required:
                      - object
                      - key
                      - action
                pending:
                  description: The changes that wait for approval.
                  type: object
                  properties:
                    id:
                      type: string
                      description: Names what waits. It changes whenever a new sort of change joins.
                    objects:
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      description: The objects that wait.
                      format: int32
                    changes:
                      type: array
                      items:
                        type: object
                        properties:
                          key:
                            type: string
                            description: The label or annotation.
                          from:
                            description: A label's old value. Omitted if it had none, and for an annotation.
                            type: string
                          to:
                            description: A label's new value. Omitted if it is removed, and for an annotation.
                            type: string
                          source:
                            description: The object on which the new value is read.
                            type: string
                          objects:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: The number of objects.
                            format: int32
                        required:
                          - key
                          - objects
                      description: The largest groups of changes.
                    omitted:
                      description: The number of groups that are not listed.
                      type: integer
                      minimum: -2147483648
                      maximum: 2147483647
                      format: int32
                  required:
                    - id
                    - objects
                    - changes
                brake:
                  description: What the brake must remember across a restart.
                  type: object
                  properties:
                    wait:
                      description: "The present wait: all its groups, and those that stay stopped until they are approved or undone."
                      type: object
                      properties:
                        id:
                          type: string
                        since:
                          type: string
                          format: date-time
                        maxChanges:
                          type: integer
                          minimum: -2147483648
                          maximum: 2147483647
                          format: int32
                        groups:
                          type: string
                          description: Digests of groups of changes.
                        stopped:
                          type: string
                          description: Digests of groups of changes.
                      required:
                        - id
                        - since
                        - maxChanges
                        - groups
                        - stopped
                    approvals:
                      description: The approvals whose changes have not all been written yet.
                      type: array
                      items:
                        type: object
                        properties:
                          groups:
                            type: string
                            description: Digests of groups of changes.
                          namespaces:
                            type: array
                            items:
                              type: string
                        required:
                          - groups
                history:
                  description: The last 50 waves of changes, oldest first.
                  type: array
                  items:
                    type: object
                    properties:
                      key:
                        type: string
                        description: The label or annotation.
                      from:
                        description: A label's old value. Omitted if it had none, and for an annotation.
                        type: string
                      to:
                        description: A label's new value. Omitted if it is removed, and for an annotation.
                        type: string
                      source:
                        description: The object whose change was the cause.
                        type: string
                      objects:
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        description: The number of objects.
                        format: int32
                      time:
                        type: string
                        format: date-time
                        description: When the last object was written.
                      action:
                        type: string
                        enum:
                          - add
                          - change
                          - remove
                        description: What happened to the key.
                      manager:
                        description: The field manager that changed the source.
                        type: string
                      generation:
                        description: The policy's generation, if its edit or deletion was the cause.
                        type: integer
                        format: int32
                      groups:
                        description: Set if the entry sums up this many groups, with other values or sources.
                        type: integer
                        minimum: -2147483648
                        maximum: 2147483647
                        format: int32
                      approved:
                        description: Whether the changes were approved.
                        type: boolean
                      undo:
                        description: The command that undoes the source's change.
                        type: string
                    required:
                      - key
                      - objects
                      - time
                      - action
                members:
                  description: The state of each member cluster that the policy involves.
                  type: array
                  items:
                    type: object
                    properties:
                      name:
                        type: string
                      state:
                        type: string
                      message:
                        type: string
                      shard:
                        type: string
                    required:
                      - name
                      - state
                kinds:
                  description: The kinds written, each recorded before its first write. Without this list, all kinds are swept.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster:
                        description: The member cluster; omitted for the hub.
                        type: string
                      group:
                        type: string
                      kind:
                        type: string
                      templates:
                        description: The paths of the pod templates written.
                        type: array
                        items:
                          type: string
                    required:
                      - group
                      - kind
                disruptive:
                  description: The kinds whose controller has reacted to a write. The policy now leaves them alone in that namespace.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster:
                        description: The member cluster; omitted for the hub.
                        type: string
                      group:
                        type: string
                      kind:
                        type: string
                      namespace:
                        description: Omitted for a cluster-scoped kind.
                        type: string
                      evidence:
                        type: string
                        description: What happened after a write.
                    required:
                      - group
                      - kind
                      - evidence
                unswept:
                  description: What the sweep has not been able to read yet. Until it has, "kinds" may be incomplete.
                  type: array
                  items:
                    type: object
                    properties:
                      cluster:
                        description: 'The cluster: "local" for the hub, "*" for any member, omitted for all.'
                        type: string
                      group:
                        description: Omitted for the whole cluster.
                        type: string
                      kind:
                        description: Omitted for the whole group.
                        type: string
                lastFrom:
                  description: The "from" that was last in force. It tells a mistyped source from one that has been deleted.
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      group:
                        description: API group glob. "" is the core group; omitted matches any.
                        type: string
                        maxLength: 253
                      kind:
                        description: Kind glob, such as Deployment.
                        type: string
                        minLength: 1
                        maxLength: 253
                      builtIn:
                        description: True for the kinds that Kubernetes itself serves, false for custom resources.
                        type: boolean
                      name:
                        description: Name glob.
                        type: string
                        minLength: 1
                        maxLength: 253
                      namespace:
                        description: Namespace glob. A Namespace object is tested by its own name.
                        type: string
                        minLength: 1
                        maxLength: 253
                      cluster:
                        description: Cluster name glob. The hub is "local", which is the default in "from".
                        type: string
                        minLength: 1
                        maxLength: 253
                      selector:
                        description: Label selector over the object's own labels.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      namespaceSelector:
                        description: Label selector over the labels of the object's namespace.
                        type: object
                        properties:
                          matchLabels:
                            description: Labels that must have these values.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 63
                              pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                            maxProperties: 64
                            minProperties: 1
                            x-kubernetes-validations:
                              - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                          matchExpressions:
                            description: Requirements that must all hold.
                            minItems: 1
                            maxItems: 16
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                  maxLength: 317
                                  description: The label key.
                                operator:
                                  type: string
                                  enum:
                                    - In
                                    - NotIn
                                    - Exists
                                    - DoesNotExist
                                  description: How the label is tested.
                                values:
                                  description: The values for In and NotIn.
                                  maxItems: 64
                                  type: array
                                  items:
                                    type: string
                                    maxLength: 63
                                    pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                              required:
                                - key
                                - operator
                              x-kubernetes-validations:
                                - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                  message: In and NotIn need values; Exists and DoesNotExist take none
                        minProperties: 1
                      fields:
                        description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                        type: object
                        additionalProperties:
                          type: string
                          maxLength: 1024
                        maxProperties: 16
                        minProperties: 1
                    minProperties: 1
                shards:
                  description: The report of each shard involved, and as "local" that of the main process. The other fields cover all.
                  type: object
                  additionalProperties:
                    type: object
                    properties:
                      observedGeneration:
                        description: The generation that this status describes.
                        type: integer
                        format: int32
                      conditions:
                        description: Ready is true once this generation is applied. Problems with single objects do not make it false.
                        type: array
                        items:
                          type: object
                          properties:
                            type:
                              type: string
                            status:
                              type: string
                              enum:
                                - "True"
                                - "False"
                            reason:
                              type: string
                            message:
                              type: string
                            observedGeneration:
                              type: integer
                              format: int32
                            lastTransitionTime:
                              type: string
                              format: date-time
                          required:
                            - type
                            - status
                            - reason
                            - message
                            - lastTransitionTime
                        x-kubernetes-list-type: map
                        x-kubernetes-list-map-keys:
                          - type
                      problems:
                        description: The first few problems.
                        type: array
                        items:
                          type: object
                          properties:
                            object:
                              description: The object or kind concerned.
                              type: string
                            key:
                              description: The label or annotation concerned.
                              type: string
                            reason:
                              type: string
                              description: The sort of problem, in one word.
                            message:
                              type: string
                              description: The cause.
                            remedy:
                              type: string
                              description: What to do about it.
                          required:
                            - reason
                            - message
                            - remedy
                      counts:
                        description: Numbers of objects and problems.
                        type: object
                        properties:
                          sources:
                            description: Objects that "from" matches.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          reached:
                            description: Sources, and all that hangs below them.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          written:
                            description: Objects that carry an entry of this policy.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          held:
                            description: Objects on which an entry is held.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          wouldChange:
                            description: "In DryRun: objects that enforcing the policy would change."
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                          problems:
                            description: All problems, listed or not.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                      changes:
                        description: "In DryRun: the first few changes that enforcing would make. Annotations' values are not shown."
                        type: array
                        items:
                          type: object
                          properties:
                            object:
                              type: string
                            key:
                              type: string
                            action:
                              type: string
                            value:
                              type: string
                          required:
                            - object
                            - key
                            - action
                      pending:
                        description: The changes that wait for approval.
                        type: object
                        properties:
                          id:
                            type: string
                            description: Names what waits. It changes whenever a new sort of change joins.
                          objects:
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            description: The objects that wait.
                            format: int32
                          changes:
                            type: array
                            items:
                              type: object
                              properties:
                                key:
                                  type: string
                                  description: The label or annotation.
                                from:
                                  description: A label's old value. Omitted if it had none, and for an annotation.
                                  type: string
                                to:
                                  description: A label's new value. Omitted if it is removed, and for an annotation.
                                  type: string
                                source:
                                  description: The object on which the new value is read.
                                  type: string
                                objects:
                                  type: integer
                                  minimum: -2147483648
                                  maximum: 2147483647
                                  description: The number of objects.
                                  format: int32
                              required:
                                - key
                                - objects
                            description: The largest groups of changes.
                          omitted:
                            description: The number of groups that are not listed.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                        required:
                          - id
                          - objects
                          - changes
                      brake:
                        description: What the brake must remember across a restart.
                        type: object
                        properties:
                          wait:
                            description: "The present wait: all its groups, and those that stay stopped until they are approved or undone."
                            type: object
                            properties:
                              id:
                                type: string
                              since:
                                type: string
                                format: date-time
                              maxChanges:
                                type: integer
                                minimum: -2147483648
                                maximum: 2147483647
                                format: int32
                              groups:
                                type: string
                                description: Digests of groups of changes.
                              stopped:
                                type: string
                                description: Digests of groups of changes.
                            required:
                              - id
                              - since
                              - maxChanges
                              - groups
                              - stopped
                          approvals:
                            description: The approvals whose changes have not all been written yet.
                            type: array
                            items:
                              type: object
                              properties:
                                groups:
                                  type: string
                                  description: Digests of groups of changes.
                                namespaces:
                                  type: array
                                  items:
                                    type: string
                              required:
                                - groups
                      history:
                        description: The last 50 waves of changes, oldest first.
                        type: array
                        items:
                          type: object
                          properties:
                            key:
                              type: string
                              description: The label or annotation.
                            from:
                              description: A label's old value. Omitted if it had none, and for an annotation.
                              type: string
                            to:
                              description: A label's new value. Omitted if it is removed, and for an annotation.
                              type: string
                            source:
                              description: The object whose change was the cause.
                              type: string
                            objects:
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              description: The number of objects.
                              format: int32
                            time:
                              type: string
                              format: date-time
                              description: When the last object was written.
                            action:
                              type: string
                              enum:
                                - add
                                - change
                                - remove
                              description: What happened to the key.
                            manager:
                              description: The field manager that changed the source.
                              type: string
                            generation:
                              description: The policy's generation, if its edit or deletion was the cause.
                              type: integer
                              format: int32
                            groups:
                              description: Set if the entry sums up this many groups, with other values or sources.
                              type: integer
                              minimum: -2147483648
                              maximum: 2147483647
                              format: int32
                            approved:
                              description: Whether the changes were approved.
                              type: boolean
                            undo:
                              description: The command that undoes the source's change.
                              type: string
                          required:
                            - key
                            - objects
                            - time
                            - action
                      members:
                        description: The state of each member cluster that the policy involves.
                        type: array
                        items:
                          type: object
                          properties:
                            name:
                              type: string
                            state:
                              type: string
                            message:
                              type: string
                            shard:
                              type: string
                          required:
                            - name
                            - state
                      withdrawn:
                        description: The members from which the shard has taken back a deleted policy.
                        type: object
                        properties:
                          members:
                            type: array
                            items:
                              type: string
                          sensitive:
                            description: Sensitive objects that keep its entries.
                            type: integer
                            minimum: -2147483648
                            maximum: 2147483647
                            format: int32
                        required:
                          - members
                      served:
                        description: The kinds that the policy names, that the hub lacks, and that the shard's members have.
                        type: array
                        items:
                          type: object
                          properties:
                            cluster:
                              type: string
                            group:
                              type: string
                            kind:
                              type: string
                          required:
                            - cluster
                            - group
                            - kind
              description: What the controller last saw.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: metadatalinks.heirloom.dev
  labels: {{ toJson (mergeOverwrite (dict) (or $.Values.commonLabels (dict)) (dict "app.kubernetes.io/name" "heirloom")) }}
  annotations:
    helm.sh/resource-policy: keep
spec:
  group: heirloom.dev
  names:
    kind: MetadataLink
    plural: metadatalinks
    shortNames:
      - mlink
    singular: metadatalink
    categories:
      - heirloom
  scope: Cluster
  versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
      additionalPrinterColumns:
        - name: Ready
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].status
        - name: Reason
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].reason
        - name: Age
          type: date
          jsonPath: .metadata.creationTimestamp
        - name: Message
          type: string
          jsonPath: .status.conditions[?(@.type=="Ready")].message
          priority: 1
      schema:
        openAPIV3Schema:
          type: object
          description: Says which objects hang below which. Policies follow a link by naming it in "through".
          required:
            - spec
          properties:
            spec:
              type: object
              properties:
                joins:
                  minItems: 1
                  maxItems: 32
                  type: array
                  items:
                    type: object
                    properties:
                      parent:
                        type: object
                        properties:
                          group:
                            description: API group glob. "" is the core group; omitted matches any.
                            type: string
                            maxLength: 253
                          kind:
                            description: Kind glob, such as Deployment.
                            type: string
                            minLength: 1
                            maxLength: 253
                          builtIn:
                            description: True for the kinds that Kubernetes itself serves, false for custom resources.
                            type: boolean
                          name:
                            description: Name glob.
                            type: string
                            minLength: 1
                            maxLength: 253
                          namespace:
                            description: Namespace glob. A Namespace object is tested by its own name.
                            type: string
                            minLength: 1
                            maxLength: 253
                          cluster:
                            description: Cluster name glob. The hub is "local", which is the default in "from".
                            type: string
                            minLength: 1
                            maxLength: 253
                          selector:
                            description: Label selector over the object's own labels.
                            type: object
                            properties:
                              matchLabels:
                                description: Labels that must have these values.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                maxProperties: 64
                                minProperties: 1
                                x-kubernetes-validations:
                                  - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                    message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                              matchExpressions:
                                description: Requirements that must all hold.
                                minItems: 1
                                maxItems: 16
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                      maxLength: 317
                                      description: The label key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      description: How the label is tested.
                                    values:
                                      description: The values for In and NotIn.
                                      maxItems: 64
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  x-kubernetes-validations:
                                    - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                            minProperties: 1
                          namespaceSelector:
                            description: Label selector over the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                description: Labels that must have these values.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                maxProperties: 64
                                minProperties: 1
                                x-kubernetes-validations:
                                  - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                    message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                              matchExpressions:
                                description: Requirements that must all hold.
                                minItems: 1
                                maxItems: 16
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                      maxLength: 317
                                      description: The label key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      description: How the label is tested.
                                    values:
                                      description: The values for In and NotIn.
                                      maxItems: 64
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  x-kubernetes-validations:
                                    - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                            minProperties: 1
                          fields:
                            description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 1024
                            maxProperties: 16
                            minProperties: 1
                        minProperties: 1
                        description: The objects that can be parents.
                      child:
                        type: object
                        properties:
                          group:
                            description: API group glob. "" is the core group; omitted matches any.
                            type: string
                            maxLength: 253
                          kind:
                            description: Kind glob, such as Deployment.
                            type: string
                            minLength: 1
                            maxLength: 253
                          builtIn:
                            description: True for the kinds that Kubernetes itself serves, false for custom resources.
                            type: boolean
                          name:
                            description: Name glob.
                            type: string
                            minLength: 1
                            maxLength: 253
                          namespace:
                            description: Namespace glob. A Namespace object is tested by its own name.
                            type: string
                            minLength: 1
                            maxLength: 253
                          cluster:
                            description: Cluster name glob. The hub is "local", which is the default in "from".
                            type: string
                            minLength: 1
                            maxLength: 253
                          selector:
                            description: Label selector over the object's own labels.
                            type: object
                            properties:
                              matchLabels:
                                description: Labels that must have these values.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                maxProperties: 64
                                minProperties: 1
                                x-kubernetes-validations:
                                  - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                    message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                              matchExpressions:
                                description: Requirements that must all hold.
                                minItems: 1
                                maxItems: 16
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                      maxLength: 317
                                      description: The label key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      description: How the label is tested.
                                    values:
                                      description: The values for In and NotIn.
                                      maxItems: 64
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  x-kubernetes-validations:
                                    - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                            minProperties: 1
                          namespaceSelector:
                            description: Label selector over the labels of the object's namespace.
                            type: object
                            properties:
                              matchLabels:
                                description: Labels that must have these values.
                                type: object
                                additionalProperties:
                                  type: string
                                  maxLength: 63
                                  pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                maxProperties: 64
                                minProperties: 1
                                x-kubernetes-validations:
                                  - rule: self.all(k, k.matches('^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$'))
                                    message: a key is an optional DNS prefix and "/", then up to 63 letters, digits, "-", "_" or ".", with a letter or digit at each end
                              matchExpressions:
                                description: Requirements that must all hold.
                                minItems: 1
                                maxItems: 16
                                type: array
                                items:
                                  type: object
                                  properties:
                                    key:
                                      type: string
                                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$
                                      maxLength: 317
                                      description: The label key.
                                    operator:
                                      type: string
                                      enum:
                                        - In
                                        - NotIn
                                        - Exists
                                        - DoesNotExist
                                      description: How the label is tested.
                                    values:
                                      description: The values for In and NotIn.
                                      maxItems: 64
                                      type: array
                                      items:
                                        type: string
                                        maxLength: 63
                                        pattern: ^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$
                                  required:
                                    - key
                                    - operator
                                  x-kubernetes-validations:
                                    - rule: (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) > 0)
                                      message: In and NotIn need values; Exists and DoesNotExist take none
                            minProperties: 1
                          fields:
                            description: A map from path to glob; all must match. "**" matches whatever is there, a map or a list too.
                            type: object
                            additionalProperties:
                              type: string
                              maxLength: 1024
                            maxProperties: 16
                            minProperties: 1
                        minProperties: 1
                        description: The objects that can be children. They are in the parent's cluster unless cluster is given.
                      each:
                        description: A list on the parent. The parent's paths are then read from each item.
                        type: string
                        maxLength: 512
                        pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                      match:
                        minItems: 1
                        maxItems: 8
                        type: array
                        items:
                          type: object
                          properties:
                            parent:
                              type: string
                              maxLength: 512
                              pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                              description: A path on the parent, or on the item of "each".
                            child:
                              type: string
                              maxLength: 512
                              pattern: ^([$]cluster|([-A-Za-z0-9_]+|\['[^']+'\])([.][-A-Za-z0-9_]+|[.]?\['[^']+'\]|\[[*]\])*)$
                              description: A path on the child.
                            separator:
                              description: The child's value may also be the parent's, then this, then anything. The longest parent value wins.
                              type: string
                              minLength: 1
                              maxLength: 16
                            selector:
                              description: The side whose path leads to a label selector. The other path leads to the labels that it must select.
                              type: string
                              enum:
                                - Parent
                                - Child
                          required:
                            - parent
                            - child
                          x-kubernetes-validations:
                            - rule: "!has(self.separator) || !has(self.selector)"
                              message: give separator or selector, not both
                        description: Pairs of values that must all be equal.
                    required:
                      - parent
                      - child
                      - match
                    x-kubernetes-validations:
                      - rule: "!has(self.each) || self.match.all(m, !has(m.selector))"
                        message: 'a selector cannot be used with "each": put [*] in its path instead'
                  description: The ways in which a parent and a child are matched; any one links them.
              required:
                - joins
              description: What is asked for.
            status:
              type: object
              properties:
                observedGeneration:
                  description: The generation that this status describes.
                  type: integer
                  format: int32
                conditions:
                  description: Ready is true once this generation is applied. Problems with single objects do not make it false.
                  type: array
                  items:
                    type: object
                    properties:
                      type:
                        type: string
                      status:
                        type: string
                        enum:
                          - "True"
                          - "False"
                      reason:
                        type: string
                      message:
                        type: string
                      observedGeneration:
                        type: integer
                        format: int32
                      lastTransitionTime:
                        type: string
                        format: date-time
                    required:
                      - type
                      - status
                      - reason
                      - message
                      - lastTransitionTime
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys:
                    - type
                problems:
                  description: The first few problems.
                  type: array
                  items:
                    type: object
                    properties:
                      object:
                        description: The object or kind concerned.
                        type: string
                      key:
                        description: The label or annotation concerned.
                        type: string
                      reason:
                        type: string
                        description: The sort of problem, in one word.
                      message:
                        type: string
                        description: The cause.
                      remedy:
                        type: string
                        description: What to do about it.
                    required:
                      - reason
                      - message
                      - remedy
                policies:
                  description: The cluster policies that follow this link.
                  type: array
                  items:
                    type: string
              description: What the controller last saw.
