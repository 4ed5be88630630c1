// The labels and names by which to recognise the objects of operators that set no owner references.
import type { GroupKind } from '../../model/type.ts';

const servers = ['apiserver', 'aggregated-apiserver', 'webhook', 'search', 'metrics-adapter'];
const controllers = ['kube-controller-manager', 'controller-manager', 'scheduler', 'descheduler'];
const services = [...servers, 'etcd', 'etcd-client'];
const kubeconfigs = ['admin', ...servers.slice(1), ...controllers].map((user) => `${user}-config`);

export const karmadaOperator = {
  resource: { group: 'operator.karmada.io', kind: 'Karmada' },
  managerLabel: 'app.kubernetes.io/managed-by',
  manager: 'karmada-operator',
  instanceLabel: 'app.kubernetes.io/instance',
  /** The name suffixes of each kind. Secrets and the metrics adapter's Service have no instance label. */
  suffixes: [
    { group: '', kind: 'Secret', suffixes: ['cert', 'etcd-cert', 'webhook-cert', ...kubeconfigs] },
    { group: '', kind: 'Service', suffixes: services },
    { group: '', kind: 'Endpoints', suffixes: services },
    { group: 'apps', kind: 'Deployment', suffixes: [...servers, ...controllers] },
    { group: 'apps', kind: 'StatefulSet', suffixes: ['etcd'] },
  ] satisfies (GroupKind & { suffixes: string[] })[],
};

export const klusterletOperator = {
  resource: { group: 'operator.open-cluster-management.io', kind: 'Klusterlet' },
  /** Each holds the Klusterlet's name. The second is an earlier spelling of the first; the third is on namespaces. */
  labels: [
    'open-cluster-management.io/created-by-klusterlet',
    'createdByKlusterlet',
    'operator.open-cluster-management.io/klusterlet',
  ],
};
