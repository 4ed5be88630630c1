// The kinds, labels and annotations of other projects' namespace trees.

/** The Hierarchical Namespace Controller. */
export const hnc = {
  group: 'hnc.x-k8s.io',
  anchor: { group: 'hnc.x-k8s.io', kind: 'SubnamespaceAnchor' },
  hierarchy: { group: 'hnc.x-k8s.io', kind: 'HierarchyConfiguration' },
  /** A namespace has the label `<ancestor><depthSuffix>` for each ancestor. The parent's is "1". */
  depthSuffix: '.tree.hnc.x-k8s.io/depth',
  subnamespaceOf: 'hnc.x-k8s.io/subnamespace-of',
  /** With any value but `group`, the namespace is a root whose ancestors are in another system. */
  managedBy: 'hnc.x-k8s.io/managed-by',
} as const;

export const accurate = {
  anchor: { group: 'accurate.cybozu.com', kind: 'SubNamespace' },
  parentLabel: 'accurate.cybozu.com/parent',
  templateLabel: 'accurate.cybozu.com/template',
} as const;
