{{- /* Written by "npm run chart" from src/install. Edit that, not this. */}}
{{- define "heirloom.kinds" }}
{{- $groups := (dict "*" "" "configmaps" "" "endpoints" "" "events" "" "limitranges" "" "namespaces" "" "nodes" "" "persistentvolumeclaims" "" "persistentvolumes" "" "pods" "" "podtemplates" "" "replicationcontrollers" "" "resourcequotas" "" "secrets" "" "serviceaccounts" "" "services" "" "controllerrevisions" "apps" "daemonsets" "apps" "deployments" "apps" "replicasets" "apps" "statefulsets" "apps" "horizontalpodautoscalers" "autoscaling" "cronjobs" "batch" "jobs" "batch" "poddisruptionbudgets" "policy" "leases" "coordination.k8s.io" "endpointslices" "discovery.k8s.io" "ingressclasses" "networking.k8s.io" "ingresses" "networking.k8s.io" "networkpolicies" "networking.k8s.io" "priorityclasses" "scheduling.k8s.io" "storageclasses" "storage.k8s.io" "clusterrolebindings" "rbac.authorization.k8s.io" "clusterroles" "rbac.authorization.k8s.io" "rolebindings" "rbac.authorization.k8s.io" "roles" "rbac.authorization.k8s.io") }}
{{- $kinds := list }}
{{- range $given := .Values.kinds }}
  {{- $plural := splitList "." $given | first }}
  {{- $group := ternary (splitList "." $given | rest | join ".") (get $groups $plural) (contains "." $given) }}
  {{- if and (get $groups $plural) (eq (regexReplaceAll "^([a-z*]+[.])v[0-9]+((alpha|beta)[0-9]+)?[.]" $given "") (get $groups $plural)) }}
    {{- $group = get $groups $plural }}
  {{- end }}
  {{- $known := and (hasKey $groups $plural) (eq (get $groups $plural) $group) (not (hasSuffix "." $given)) }}
  {{- if not (or $known (regexMatch "^([a-z][-a-z0-9]*|[*])([.][a-z0-9][-a-z0-9]*){2,}$|^[*][.](apps|autoscaling|batch|policy)$" $given)) }}
    {{- fail (printf "the kind %s is unknown: give the plural and the API group in lower case, such as deployments.apps or pods" $given) }}
  {{- end }}
  {{- $kinds = append $kinds (dict "group" $group "plural" $plural) }}
{{- end }}
{{- if has (dict "group" "apps" "plural" "deployments") $kinds }}
  {{- $kinds = append $kinds (dict "group" "apps" "plural" "replicasets") }}
{{- end }}
{{- uniq $kinds | toJson }}
{{- end }}
