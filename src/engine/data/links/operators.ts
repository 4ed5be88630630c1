import type { JoinSpec } from '../../../api/link.ts';
import { argocdJoins } from '../../links/argocd.ts';
import { fluxJoin } from '../../links/flux.ts';
import { karmadaOperatorNames } from '../../links/karmada-operator.ts';
import { klusterletResources } from '../../links/klusterlet.ts';
import { karmadaOperator, klusterletOperator } from '../operators.ts';
import { type BundledLinks, label } from './form.ts';

function appliedBy(group: string, kind: string): JoinSpec {
  return {
    parent: { group, kind },
    child: { kind: '*' },
    match: [
      { parent: 'metadata.namespace', child: label(`${group}/namespace`) },
      { parent: 'metadata.name', child: label(`${group}/name`) },
    ],
  };
}

export const operatorLinks: BundledLinks = {
  'karmada-operator': [
    {
      parent: karmadaOperator.resource,
      child: { selector: { matchLabels: { [karmadaOperator.managerLabel]: karmadaOperator.manager } } },
      match: [
        { parent: 'metadata.namespace', child: 'metadata.namespace' },
        { parent: 'metadata.name', child: label(karmadaOperator.instanceLabel) },
      ],
    },
    karmadaOperatorNames,
  ],
  klusterlet: [
    ...klusterletOperator.labels.map((key) => ({
      parent: klusterletOperator.resource,
      child: { kind: '*' },
      match: [{ parent: 'metadata.name', child: label(key) }],
    })),
    klusterletResources,
  ],
  flux: [
    fluxJoin(appliedBy('kustomize.toolkit.fluxcd.io', 'Kustomization')),
    fluxJoin(appliedBy('helm.toolkit.fluxcd.io', 'HelmRelease')),
  ],
  argocd: argocdJoins,
};
