import { namespaceNameLabel } from '../../api/names.ts';
import { type Selector, selectorFrom } from '../../model/selectors.ts';

const namespaceName = 'io.kubernetes.pod.namespace';
const namespaceLabel = 'io.cilium.k8s.namespace.labels.';
/** The labels that Cilium makes up, such as one for a pod's service account. No manifest has them. */
const derived = /^io\.cilium\.k8s\.policy\./;

/** What one of Cilium's endpoint selectors asks of a pod's labels, and what of its namespace's. */
export function endpointSelectorFrom(value: unknown): { pods: Selector; namespaces: Selector } {
  const all = selectorFrom(value).map((each) => ({ ...each, key: each.key.replace(/^(?:k8s|any):/, '') }));
  const isOfNamespace = ({ key }: Selector[number]) => key === namespaceName || key.startsWith(namespaceLabel);
  return {
    pods: all.filter((each) => !isOfNamespace(each) && !derived.test(each.key)),
    namespaces: all.filter(isOfNamespace).map((each) => ({
      ...each,
      key: each.key === namespaceName ? namespaceNameLabel : each.key.slice(namespaceLabel.length),
    })),
  };
}
