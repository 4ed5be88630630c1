import { type GroupKind, isKind } from '../../model/type.ts';

export interface Tool {
  readonly tool: string;
  readonly group: string;
  /** With no kind, the whole group. */
  readonly kind?: string;
  /** The tool reads it from the same stream as the manifests, so it is printed with them. */
  readonly isPiped?: boolean;
}

const kustomize = { tool: 'kustomize', group: 'kustomize.config.k8s.io' };

/** Files that look like manifests, and that a tool reads instead of an API server. docs/reference/render.md names the tools. */
export const tools: readonly Tool[] = [
  kustomize,
  { tool: 'Skaffold', group: 'skaffold' },
  { tool: 'k3d', group: 'k3d.io' },
  { tool: 'kind', group: 'kind.x-k8s.io' },
  { tool: 'ctlptl', group: 'ctlptl.dev' },
  { tool: 'eksctl', group: 'eksctl.io' },
  { tool: 'kubeadm', group: 'kubeadm.k8s.io' },
  { tool: 'k0sctl', group: 'k0sctl.k0sproject.io' },
  { tool: 'kOps', group: 'kops.k8s.io' },
  { tool: 'Backstage', group: 'backstage.io' },
  { tool: 'Backstage', group: 'scaffolder.backstage.io' },
  { tool: 'kpt', group: 'kpt.dev', kind: 'Kptfile' },
  { tool: 'kpt', group: 'fn.kpt.dev' },
  { tool: 'kapp', group: 'kapp.k14s.io', kind: 'Config', isPiped: true },
  { tool: 'kbld', group: 'kbld.k14s.io', isPiped: true },
  { tool: 'vendir', group: 'vendir.k14s.io' },
  { tool: 'KSOPS', group: 'viaduct.ai', kind: 'ksops' },
  { tool: 'Open Cluster Management', group: 'policy.open-cluster-management.io', kind: 'PolicyGenerator' },
  { tool: 'Grafana', group: 'dashboard.grafana.app' },
  { tool: 'Crossplane', group: 'meta.pkg.crossplane.io' },
  { tool: 'Kyverno', group: 'cli.kyverno.io' },
  { tool: 'Chainsaw', group: 'chainsaw.kyverno.io' },
  { tool: 'KUTTL', group: 'kuttl.dev' },
  { tool: 'Krew', group: 'krew.googlecontainertools.github.com' },
  { tool: 'Score', group: 'score.dev' },
  { tool: 'Argo CD', group: 'argoproj.io', kind: 'ConfigManagementPlugin' },
  { tool: 'kube-apiserver', group: 'audit.k8s.io', kind: 'Policy' },
  { tool: 'kube-apiserver', group: 'apiserver.config.k8s.io' },
  { tool: 'kubelet', group: 'kubelet.config.k8s.io' },
  { tool: 'kube-proxy', group: 'kubeproxy.config.k8s.io' },
  { tool: 'kube-scheduler', group: 'kubescheduler.config.k8s.io' },
];

const groups = new Set(tools.map(({ group }) => group));

/** The tool whose configuration an object is, if any. */
export function toolOf(apiVersion: string, type: GroupKind): Tool | undefined {
  if (apiVersion === 'builtin') return kustomize;
  return groups.has(type.group) ? tools.find((entry) => isKind(entry, type)) : undefined;
}
