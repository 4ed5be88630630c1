// The objects on which a change of labels or annotations does harm, because another controller reacts to it.
// docs/reference/neighbours.md lists the versions whose source was read.
import type { MatcherSpec } from '../../api/matcher.ts';
import type { GroupKind } from '../../model/type.ts';
import { annotation } from './links/form.ts';

export interface SensitiveEntry {
  readonly group?: string;
  /** Omitted for the copies that a controller makes of any kind. A copy gets its keys from its original. */
  readonly kinds?: readonly string[];
  /** What tells these objects from others of their kinds. */
  readonly marks?: Pick<MatcherSpec, 'name' | 'selector' | 'fields'> & { readonly owner?: GroupKind };
  /** What happens after a write. It is shown to the user. */
  readonly effect: string;
  /** The repository and the file that show it. */
  readonly source: string;
  /** The other project's own way to avoid the reaction. */
  readonly setting?: string;
  /** The labels by which the other project finds the object. No rule writes them, and a past write is undone. */
  readonly reservedLabels?: readonly string[];
}

const has = (key: string): MatcherSpec['selector'] => ({ matchExpressions: [{ key, operator: 'Exists' }] });

const zalando = {
  marks: { selector: { matchLabels: { application: 'spilo' }, ...has('cluster-name') } },
  effect: "Zalando's postgres-operator deletes the object and makes it again when it has an unknown annotation",
  source: 'zalando/postgres-operator: pkg/cluster/cluster.go',
  setting: "list the ledger's annotation in the operator's ignored_annotations",
};

const builtInKinds: readonly SensitiveEntry[] = [
  {
    group: '',
    kinds: ['Secret', 'ConfigMap'],
    marks: { selector: { matchLabels: { owner: 'helm' } } },
    effect: "Helm copies a release record's labels to every later record",
    source: 'helm/helm: pkg/storage/driver/secrets.go, pkg/action/upgrade.go',
    reservedLabels: ['owner', 'name', 'status', 'version', 'createdAt', 'modifiedAt'],
  },
  { group: 'apps', kinds: ['StatefulSet'], ...zalando },
  { group: 'policy', kinds: ['PodDisruptionBudget'], ...zalando },
  {
    group: '',
    kinds: ['Secret'],
    marks: { fields: { [annotation('cephx-keyring')]: '*' } },
    effect: "Rook restarts a Ceph daemon when its keyring's resourceVersion changes",
    source: 'rook/rook: pkg/operator/ceph/config/keyring/store.go',
  },
  {
    group: '',
    kinds: ['ConfigMap'],
    marks: { name: '*agent-config', owner: { group: 'gateway.networking.k8s.io', kind: 'Gateway' } },
    effect: 'NGINX Gateway Fabric wipes the keys, takes that for a new configuration, and restarts its pods',
    source: 'nginx/nginx-gateway-fabric: internal/controller/provisioner/setter.go',
  },
];

const copies: readonly SensitiveEntry[] = [
  {
    marks: { selector: has('hnc.x-k8s.io/inherited-from') },
    effect: 'HNC keeps a copy equal to its original, and refuses any other write',
    source: 'kubernetes-sigs/hierarchical-namespaces: internal/objects/validator.go',
  },
  {
    marks: {
      fields: {
        [annotation('accurate.cybozu.com/from')]: '*',
        [annotation('accurate.cybozu.com/propagate')]: 'update',
      },
    },
    effect: "Accurate keeps giving a copy its original's labels and annotations",
    source: 'cybozu-go/accurate: controllers/propagate.go',
    setting: 'list the key and the ledger in propagateLabelKeyExcludes and propagateAnnotationKeyExcludes',
  },
];

const customResources: readonly SensitiveEntry[] = [
  {
    group: 'kafka.strimzi.io',
    kinds: ['Kafka', 'KafkaNodePool', 'KafkaConnect', 'KafkaMirrorMaker2', 'KafkaBridge'],
    effect: 'Strimzi copies the labels into its pods, and rolls them',
    source: 'strimzi/strimzi-kafka-operator: Labels.java, PodRevision.java',
    setting: 'match the key with STRIMZI_LABELS_EXCLUSION_PATTERN',
  },
  {
    group: 'gateway.networking.k8s.io',
    kinds: ['Gateway'],
    effect: "Istio copies labels and annotations into the gateway's pod template, which starts a rollout",
    source: 'istio/istio: pilot/pkg/config/kube/gatewaycommon/deploymentcontroller.go',
    setting: 'set PILOT_ENABLE_GATEWAY_API_COPY_LABELS_ANNOTATIONS=false',
  },
  {
    group: 'opentelemetry.io',
    kinds: ['OpenTelemetryCollector', 'TargetAllocator', 'OpAMPBridge'],
    effect: 'the OpenTelemetry operator copies labels and annotations into a pod template, which starts a rollout',
    source: 'open-telemetry/opentelemetry-operator: internal/manifests/collector/deployment.go',
    setting: 'run it with --labels-filter and --annotations-filter',
  },
  {
    group: 'serving.knative.dev',
    kinds: ['Revision'],
    effect: 'Knative rolls the pods, and the key then stays in their template',
    source: 'knative/serving: pkg/reconciler/revision/cruds.go',
  },
  {
    group: 'serving.kserve.io',
    kinds: ['InferenceService'],
    effect: "KServe copies labels and annotations into the model servers' pod template, which starts a rollout",
    source: 'kserve/kserve: pkg/controller/v1beta1/inferenceservice/components/predictor.go',
  },
  {
    group: 'redis.redis.opstreelabs.in',
    kinds: ['Redis', 'RedisCluster', 'RedisReplication', 'RedisSentinel'],
    effect: 'the Redis operator rolls the pods, and its Services select only those with the new labels meanwhile',
    source: 'OT-CONTAINER-KIT/redis-operator: internal/k8sutils/services.go',
  },
  {
    group: 'clickhouse.altinity.com',
    kinds: ['ClickHouseInstallation'],
    effect: 'the ClickHouse operator copies the labels into its pod templates, which starts a rollout',
    source: 'Altinity/clickhouse-operator: pkg/model/common/tags/labeler',
    setting: "add the key to the operator's exclude lists",
  },
  {
    group: 'operators.coreos.com',
    kinds: ['ClusterServiceVersion'],
    effect: "OLM copies the annotations into the operator's pod template, which starts a rollout",
    source: 'operator-framework/operator-lifecycle-manager: pkg/controller/install/deployment.go',
  },
  {
    group: 'external-secrets.io',
    kinds: ['ExternalSecret', 'PushSecret'],
    effect: 'external-secrets refreshes the secret, and a generator then makes a new password',
    source: 'external-secrets/external-secrets: pkg/controllers/util/util.go',
    setting: 'give an ExternalSecret refreshPolicy: CreatedOnce',
  },
  {
    group: 'secrets.hashicorp.com',
    kinds: ['VaultDynamicSecret', 'VaultPKISecret'],
    effect: 'the Vault secrets operator fetches new credentials or a new certificate',
    source: 'hashicorp/vault-secrets-operator: controllers/predicates.go',
  },
  {
    group: 'actions.github.com',
    kinds: ['AutoscalingListener', 'AutoscalingRunnerSet', 'EphemeralRunnerSet'],
    effect: 'actions-runner-controller deletes a listener whose labels or annotations are not those that it wants',
    source: 'actions/actions-runner-controller: controllers/actions.github.com/autoscalingrunnerset_controller.go',
  },
];

/** The first entry that matches counts. */
export const sensitiveObjects: readonly SensitiveEntry[] = [...copies, ...builtInKinds, ...customResources];
