import type { JoinSpec } from '../../../api/link.ts';
import { accurate, hnc } from '../../../model/tenancy.ts';
import { type GroupKind, kinds } from '../../../model/type.ts';
import { declaredJoin } from '../../links/declared.ts';
import { hncTree } from '../../links/hnc.ts';
import type { BundledLinks } from './form.ts';

const accurateParent = `metadata.labels['${accurate.parentLabel}']`;

/** A tenant may give an anchor any name, so the namespace must name the anchor's namespace in return. */
function anchoredBy(anchor: GroupKind, parentMark: string): JoinSpec {
  return {
    parent: anchor,
    child: kinds.namespace,
    match: [
      { parent: 'metadata.name', child: 'metadata.name' },
      { parent: 'metadata.namespace', child: parentMark },
    ],
  };
}

export const tenancyLinks: BundledLinks = {
  hnc: [hncTree, anchoredBy(hnc.anchor, `metadata.annotations['${hnc.subnamespaceOf}']`)],
  accurate: [
    // In Accurate a SubNamespace's value beats the parent's.
    { ...declaredJoin(anchoredBy(accurate.anchor, accurateParent)), leads: () => true },
    { parent: kinds.namespace, child: kinds.namespace, match: [{ parent: 'metadata.name', child: accurateParent }] },
    {
      parent: kinds.namespace,
      // Accurate ignores a sub-namespace's template.
      child: {
        ...kinds.namespace,
        selector: { matchExpressions: [{ key: accurate.parentLabel, operator: 'DoesNotExist' }] },
      },
      match: [{ parent: 'metadata.name', child: `metadata.labels['${accurate.templateLabel}']` }],
    },
  ],
};
