# The public surface, as released. Add what a release adds; never change or remove what is here.
heirloom: [
  -V --version,
  ]
heirloom sandbox: [
  --messy,
  ]
heirloom render: [
  takes argument 1..., --label VALUE, --annotation VALUE, --remove-label VALUE, --remove-annotation VALUE,
  --policy VALUE, --with VALUE, -n --namespace VALUE, --include-templates, --include-claim-templates,
  --include-selectors, --in-place, --check, --dry-run,
  ]
heirloom plan: [
  --policy VALUE, --with VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE,
  --hub-name VALUE, --heirloom-namespace VALUE, --all, -o --output VALUE (text), --output=text, --output=json,
  --output=yaml,
  &connection [
    --kubeconfig VALUE, --context VALUE, --cluster VALUE, --user VALUE, --server VALUE, --token VALUE,
    --certificate-authority VALUE, --insecure-skip-tls-verify, --as VALUE, --as-group VALUE, --request-timeout VALUE,
  ],
  --from VALUE,
  ]
heirloom sync: [
  --policy VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE, --hub-name VALUE,
  --heirloom-namespace VALUE, --dry-run, --all, -o --output VALUE (text), --output=text, --output=json, --output=yaml,
  *connection,
  --approve,
  ]
heirloom explain: [
  needs argument 1, takes argument 2, --in VALUE, --policy VALUE, --with VALUE, -n --namespace VALUE,
  --reserved-key VALUE, --member VALUE, --hub-name VALUE, --heirloom-namespace VALUE, --key VALUE,
  -o --output VALUE (text), --output=text, --output=json, --output=yaml,
  *connection,
  --from VALUE,
  ]
heirloom tree: [
  needs argument 1, takes argument 2, --in VALUE, --policy VALUE, --with VALUE, -n --namespace VALUE,
  --reserved-key VALUE, --member VALUE, --hub-name VALUE, --heirloom-namespace VALUE, -L --label-columns VALUE,
  --through VALUE, --all, -o --output VALUE (text), --output=text, --output=json, --output=yaml,
  *connection,
  --from VALUE,
  ]
heirloom audit: [
  --policy VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE, --hub-name VALUE,
  --heirloom-namespace VALUE, --require VALUE, --kind VALUE, --all, -o --output VALUE (text), --output=text,
  --output=json, --output=yaml, --output=csv, --require-label VALUE, --require-annotation VALUE,
  --exempt-namespace VALUE,
  *connection,
  --from VALUE,
  ]
heirloom map: [
  --out VALUE, --key VALUE, -o --output VALUE (html), --output=html, --output=json, --output=yaml, --policy VALUE,
  --with VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE, --hub-name VALUE,
  --heirloom-namespace VALUE,
  *connection,
  --summary, --from VALUE, --kind VALUE, --exempt-namespace VALUE,
  ]
heirloom adopt: [
  needs argument 1, --policy VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE,
  --hub-name VALUE, --heirloom-namespace VALUE, --dry-run, --all, -o --output VALUE (text), --output=text,
  --output=json, --output=yaml,
  *connection,
  ]
heirloom withdraw: [
  needs argument 1, --policy VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE,
  --hub-name VALUE, --heirloom-namespace VALUE, --retain, --dry-run, --all, -o --output VALUE (text), --output=text,
  --output=json, --output=yaml, takes argument 1, --allow-disruption,
  *connection,
  ]
heirloom migrate: []
heirloom migrate labels-to-annotations: [
  needs argument 1..., --keep-labels, --dry-run, -o --output VALUE (text), --output=text, --output=json,
  --output=yaml, -n --namespace VALUE, -A --all-namespaces,
  *connection,
  ]
heirloom migrate hnc: [
  --label VALUE, --annotation VALUE, --dry-run, --reserved-key VALUE, --member VALUE, --hub-name VALUE,
  --heirloom-namespace VALUE,
  *connection,
  ]
heirloom install: [
  -n --namespace VALUE (heirloom-system), --image VALUE, --replicas VALUE (2), --kind VALUE, --arg VALUE, --crds-only,
  --dry-run,
  *connection,
  --stock-image, -f --values VALUE,
  ]
heirloom uninstall: [
  -n --namespace VALUE, --reserved-key VALUE, --member VALUE, --hub-name VALUE, --heirloom-namespace VALUE, --retain,
  --dry-run,
  *connection,
  ]
heirloom run: [
  -n --namespace VALUE (heirloom-system), '--health-address VALUE (127.0.0.1:8081)',
  '--metrics-address VALUE (127.0.0.1:8080)', --concurrency VALUE (16), --qps VALUE (0), --reserved-key VALUE,
  --log-level VALUE (info), --log-level=debug, --log-level=info, --log-level=warn, --log-level=error, --member VALUE,
  --hub-name VALUE, --webhook-address VALUE, --webhook-url VALUE, --webhook-cert-dir VALUE, --leader-elect,
  *connection,
  --shard VALUE,
  ]
heirloom survey: [
  --from VALUE, -n --namespace VALUE, -A --all-namespaces, --reserved-key VALUE, --member VALUE, --hub-name VALUE,
  --heirloom-namespace VALUE, --kind VALUE, --exempt-namespace VALUE, --key VALUE, --suggest VALUE, --all,
  -o --output VALUE (text), --output=text, --output=json, --output=yaml, --output=csv, *connection,
  ]
heirloom approve: [
  needs argument 1, --reserved-key VALUE, --member VALUE, --hub-name VALUE, --heirloom-namespace VALUE,
  -n --namespace VALUE, --namespace-selector VALUE, -y --yes, --dry-run, --all, *connection,
  ]
heirloom history: [
  takes argument 1, -n --namespace VALUE, -o --output VALUE (text), --output=text, --output=json, --output=yaml,
  *connection,
  ]
heirloom test: [
  needs argument 1...,
  ]
heirloom schema: []
heirloom completion: [
  needs argument 1, bash, zsh, fish,
  ]
ClusterMetadataPolicy v1alpha1: [
  clustermetadatapolicies.heirloom.dev, Cluster, kubectl get cmp, kubectl get heirloom, column Ready, column Mode,
  column Sources, column Reached, column Written, column Problems, column Age, column Message,
  &policy [
    'spec.from[] Matcher', 'spec.through?[] string', spec.priority? integer (0), spec.mode? string (Enforce),
    spec.mode?=Enforce, spec.mode?=DryRun, spec.onDelete? string (Withdraw), spec.onDelete?=Withdraw,
    spec.onDelete?=Retain, spec.admission? boolean (true), 'spec.templatePaths?[].group? string',
    'spec.templatePaths?[].kind string', 'spec.templatePaths?[].path string',
    'spec.rules[].inherit?.labels?[] string', 'spec.rules[].inherit?.annotations?[] string',
    'spec.rules[].inherit?.exceptKeys?[] string', 'spec.rules[].inherit?.at? string',
    'spec.rules[].inherit?.rename?.* string', 'spec.rules[].inherit?.into? string',
    'spec.rules[].inherit?.into?=Labels', 'spec.rules[].inherit?.into?=Annotations',
    'spec.rules[].set?.labels?.* string', 'spec.rules[].set?.annotations?.* string',
    'spec.rules[].identify?.prefix string', 'spec.rules[].identify?.label? string', 'spec.rules[].to?[] Matcher',
    'spec.rules[].exclude?[] Matcher', 'spec.rules[].onConflict? string (Keep)', 'spec.rules[].onConflict?=Keep',
    'spec.rules[].onConflict?=KeepSources', 'spec.rules[].onConflict?=Overwrite',
    'spec.rules[].onConflict?=Exclusive', 'spec.rules[].fallback? boolean (false)',
    'spec.rules[].podTemplates? boolean (false)', 'spec.rules[].locked? boolean (false)',
    status?.observedGeneration? integer, 'status?.conditions?[].type string', 'status?.conditions?[].status string',
    'status?.conditions?[].status=True', 'status?.conditions?[].status=False', 'status?.conditions?[].reason string',
    'status?.conditions?[].message string', 'status?.conditions?[].observedGeneration? integer',
    'status?.conditions?[].lastTransitionTime string', 'status?.problems?[].object? string',
    'status?.problems?[].key? string', 'status?.problems?[].reason string', 'status?.problems?[].message string',
    'status?.problems?[].remedy string', status?.counts?.sources? integer, status?.counts?.reached? integer,
    status?.counts?.written? integer, status?.counts?.held? integer, status?.counts?.wouldChange? integer,
    'status?.lastFrom?[] Matcher', 'status?.unswept?[].cluster? string', 'status?.unswept?[].group? string',
    'status?.unswept?[].kind? string', 'spec.rules[].allowDisruption? boolean',
    'status?.disruptive?[].cluster? string', 'status?.disruptive?[].group string', 'status?.disruptive?[].kind string',
    'status?.disruptive?[].namespace? string', 'status?.disruptive?[].evidence string',
    status?.counts?.problems? integer, 'status?.kinds?[].cluster? string', 'status?.kinds?[].group string',
    'status?.kinds?[].kind string', 'status?.kinds?[].templates?[] string', 'status?.changes?[].object string',
    'status?.changes?[].key string', 'status?.changes?[].action string', 'status?.changes?[].value? string',
    'status?.members?[].name string', 'status?.members?[].state string', 'status?.members?[].message? string',
    spec.safety?.maxChanges integer, 'spec.tables?[].name string', 'spec.tables?[].configMap?.namespace? string',
    'spec.tables?[].configMap?.name string', 'spec.tables?[].configMap?.key? string', 'spec.tables?[].csv? string',
    'spec.tables?[].keyColumn? string', 'spec.rules[].derive?.labels?.* string',
    'spec.rules[].derive?.annotations?.* string', 'spec.rules[].tags?.annotation string',
    'spec.rules[].tags?.format? string (KeyValue)', 'spec.rules[].tags?.format?=KeyValue',
    'spec.rules[].tags?.format?=JSON', 'spec.rules[].tags?.values.* string', 'spec.rules[].remove?.labels?[] string',
    'spec.rules[].remove?.annotations?[] string', 'spec.rules[].remove?.exceptKeys?[] string',
    'spec.rules[].require?.labels?.*.oneOf?[] string', 'spec.rules[].require?.labels?.*.pattern? string',
    'spec.rules[].require?.labels?.*.table? string', 'spec.rules[].require?.annotations?.*.oneOf?[] string',
    'spec.rules[].require?.annotations?.*.pattern? string', 'spec.rules[].require?.annotations?.*.table? string',
    'spec.rules[].require?.expression? string', 'spec.rules[].require?.message? string',
    'spec.rules[].require?.action? string (Report)', 'spec.rules[].require?.action?=Report',
    'spec.rules[].require?.action?=Warn', 'spec.rules[].require?.action?=Deny', status?.pending?.id string,
    status?.pending?.objects integer, 'status?.pending?.changes[].key string',
    'status?.pending?.changes[].from? string', 'status?.pending?.changes[].to? string',
    'status?.pending?.changes[].source? string', 'status?.pending?.changes[].objects integer',
    status?.pending?.omitted? integer, status?.brake?.wait?.id string, status?.brake?.wait?.since string,
    status?.brake?.wait?.maxChanges integer, status?.brake?.wait?.groups string, status?.brake?.wait?.stopped string,
    'status?.brake?.approvals?[].groups string', 'status?.brake?.approvals?[].namespaces?[] string',
    'status?.history?[].key string', 'status?.history?[].from? string', 'status?.history?[].to? string',
    'status?.history?[].source? string', 'status?.history?[].objects integer', 'status?.history?[].time string',
    'status?.history?[].action string', 'status?.history?[].action=add', 'status?.history?[].action=change',
    'status?.history?[].action=remove', 'status?.history?[].manager? string',
    'status?.history?[].generation? integer', 'status?.history?[].groups? integer',
    'status?.history?[].approved? boolean', 'status?.history?[].undo? string', 'status?.members?[].shard? string',
    status?.shards?.*.observedGeneration? integer, 'status?.shards?.*.conditions?[].type string',
    'status?.shards?.*.conditions?[].status string', 'status?.shards?.*.conditions?[].status=True',
    'status?.shards?.*.conditions?[].status=False', 'status?.shards?.*.conditions?[].reason string',
    'status?.shards?.*.conditions?[].message string', 'status?.shards?.*.conditions?[].observedGeneration? integer',
    'status?.shards?.*.conditions?[].lastTransitionTime string', 'status?.shards?.*.problems?[].object? string',
    'status?.shards?.*.problems?[].key? string', 'status?.shards?.*.problems?[].reason string',
    'status?.shards?.*.problems?[].message string', 'status?.shards?.*.problems?[].remedy string',
    status?.shards?.*.counts?.sources? integer, status?.shards?.*.counts?.reached? integer,
    status?.shards?.*.counts?.written? integer, status?.shards?.*.counts?.held? integer,
    status?.shards?.*.counts?.wouldChange? integer, status?.shards?.*.counts?.problems? integer,
    'status?.shards?.*.changes?[].object string', 'status?.shards?.*.changes?[].key string',
    'status?.shards?.*.changes?[].action string', 'status?.shards?.*.changes?[].value? string',
    status?.shards?.*.pending?.id string, status?.shards?.*.pending?.objects integer,
    'status?.shards?.*.pending?.changes[].key string', 'status?.shards?.*.pending?.changes[].from? string',
    'status?.shards?.*.pending?.changes[].to? string', 'status?.shards?.*.pending?.changes[].source? string',
    'status?.shards?.*.pending?.changes[].objects integer', status?.shards?.*.pending?.omitted? integer,
    status?.shards?.*.brake?.wait?.id string, status?.shards?.*.brake?.wait?.since string,
    status?.shards?.*.brake?.wait?.maxChanges integer, status?.shards?.*.brake?.wait?.groups string,
    status?.shards?.*.brake?.wait?.stopped string, 'status?.shards?.*.brake?.approvals?[].groups string',
    'status?.shards?.*.brake?.approvals?[].namespaces?[] string', 'status?.shards?.*.history?[].key string',
    'status?.shards?.*.history?[].from? string', 'status?.shards?.*.history?[].to? string',
    'status?.shards?.*.history?[].source? string', 'status?.shards?.*.history?[].objects integer',
    'status?.shards?.*.history?[].time string', 'status?.shards?.*.history?[].action string',
    'status?.shards?.*.history?[].action=add', 'status?.shards?.*.history?[].action=change',
    'status?.shards?.*.history?[].action=remove', 'status?.shards?.*.history?[].manager? string',
    'status?.shards?.*.history?[].generation? integer', 'status?.shards?.*.history?[].groups? integer',
    'status?.shards?.*.history?[].approved? boolean', 'status?.shards?.*.history?[].undo? string',
    'status?.shards?.*.members?[].name string', 'status?.shards?.*.members?[].state string',
    'status?.shards?.*.members?[].message? string', 'status?.shards?.*.members?[].shard? string',
    'status?.shards?.*.withdrawn?.members[] string', status?.shards?.*.withdrawn?.sensitive? integer,
    'status?.shards?.*.served?[].cluster string', 'status?.shards?.*.served?[].group string',
    'status?.shards?.*.served?[].kind string',
  ],
  &matcher [
    Matcher.group? string, Matcher.kind? string, Matcher.name? string, Matcher.namespace? string,
    Matcher.cluster? string, Matcher.selector?.matchLabels?.* string,
    'Matcher.selector?.matchExpressions?[].key string', 'Matcher.selector?.matchExpressions?[].operator string',
    'Matcher.selector?.matchExpressions?[].operator=In', 'Matcher.selector?.matchExpressions?[].operator=NotIn',
    'Matcher.selector?.matchExpressions?[].operator=Exists',
    'Matcher.selector?.matchExpressions?[].operator=DoesNotExist',
    'Matcher.selector?.matchExpressions?[].values?[] string', Matcher.namespaceSelector?.matchLabels?.* string,
    'Matcher.namespaceSelector?.matchExpressions?[].key string',
    'Matcher.namespaceSelector?.matchExpressions?[].operator string',
    'Matcher.namespaceSelector?.matchExpressions?[].operator=In',
    'Matcher.namespaceSelector?.matchExpressions?[].operator=NotIn',
    'Matcher.namespaceSelector?.matchExpressions?[].operator=Exists',
    'Matcher.namespaceSelector?.matchExpressions?[].operator=DoesNotExist',
    'Matcher.namespaceSelector?.matchExpressions?[].values?[] string', Matcher.fields?.* string,
    Matcher.builtIn? boolean,
  ],
  column Waiting,
  ]
MetadataPolicy v1alpha1: [
  metadatapolicies.heirloom.dev, Namespaced, kubectl get mp, kubectl get heirloom, column Ready, column Mode,
  column Sources, column Reached, column Written, column Problems, column Age, column Message,
  spec.serviceAccountName? string (default),
  *policy,
  *matcher,
  column Waiting,
  ]
MetadataLink v1alpha1: [
  metadatalinks.heirloom.dev, Cluster, kubectl get mlink, kubectl get heirloom, column Ready, column Reason,
  column Age, column Message, 'spec.joins[].parent Matcher', 'spec.joins[].child Matcher',
  'spec.joins[].each? string', 'spec.joins[].match[].parent string', 'spec.joins[].match[].child string',
  'spec.joins[].match[].separator? string', status?.observedGeneration? integer, 'status?.conditions?[].type string',
  'status?.conditions?[].status string', 'status?.conditions?[].status=True', 'status?.conditions?[].status=False',
  'status?.conditions?[].reason string', 'status?.conditions?[].message string',
  'status?.conditions?[].observedGeneration? integer', 'status?.conditions?[].lastTransitionTime string',
  'status?.problems?[].object? string', 'status?.problems?[].key? string', 'status?.problems?[].reason string',
  'status?.problems?[].message string', 'status?.problems?[].remedy string', 'status?.policies?[] string',
  *matcher,
  'spec.joins[].match[].selector? string', 'spec.joins[].match[].selector?=Parent',
  'spec.joins[].match[].selector?=Child',
  ]
names on objects: [
  heirloom.dev, heirloom.dev/v1alpha1, v1alpha1, hub, heirloom-system, heirloom, heirloom.dev/withdraw, local,
  heirloom.dev/member, heirloom-migrate, heirloom.dev/parent, heirloom-restore, heirloom.dev/skip,
  heirloom.dev/approve, heirloom-policy-reader,
  ]
bundled links: [
  owner, namespace, namespace-tree, volume, node, karmada-operator, klusterlet, flux, argocd, hnc, accurate,
  same-name, karmada, manifestwork, identity,
  helm, uses, attached, capsule, rancher, cluster-api, crossplane,
  ]
reasons and states in status and Events: [
  Applied, Applying, DryRun, Valid, Withdrawing, Withdrawn, Retained, InvalidPolicy, InvalidLink, NeedsWebhook,
  WebhookNotRegistered, WebhookUnreachable, ServiceAccountMissing, ServiceAccountPowerless, ImpersonationRefused,
  SourceNotFound,
  KindNotInstalled, KindUnreadable, KindForbidden, WriteFailed, WriteRefused, Syncing, Ready, Unreachable, Invalid,
  AwaitingApproval, TableUnreadable, Changed, CrossesShards, ShardNotRunning, JoinOnMap, Passed,
  ]
metrics: [
  heirloom_writes_total counter, heirloom_writes_total by result, heirloom_write_lag_seconds histogram,
  heirloom_evaluations_total counter, heirloom_api_requests_total counter, heirloom_api_requests_total by status,
  heirloom_admission_duration_seconds histogram, heirloom_admission_duration_seconds by webhook,
  heirloom_admission_duration_seconds by result, heirloom_build_info gauge, heirloom_build_info by version,
  heirloom_leader gauge, heirloom_objects gauge, heirloom_queue_depth gauge, heirloom_problems gauge,
  heirloom_problems by reason, heirloom_policies gauge, heirloom_policies by ready, heirloom_kinds gauge,
  heirloom_kinds by state, heirloom_member_up gauge, heirloom_member_up by member,
  heirloom_webhook_reachable gauge, heirloom_objects_waiting gauge, heirloom_objects_held gauge,
  heirloom_required_objects gauge, heirloom_required_objects by key, heirloom_required_objects by result,
  ]
columns of audit -o csv: [
  1 finding, 2 cluster, 3 group, 4 kind, 5 namespace, 6 name, 7 field, 8 key, 9 template, 10 value, 11 offered,
  12 policy, 13 message, 14 remedy,
  ]
library: [
  handDown, render,
  ]
