import { parentLabel } from '../api/names.ts';
import { indented, table } from '../report/table.ts';
import { type Company, handedDown, type Item } from './company.ts';
import { shellWord } from './shell.ts';

interface Welcome {
  readonly company: Company;
  /** The shell commands that point another terminal at the sandbox. */
  readonly exports: readonly string[];
  readonly examples: string;
  readonly log: string;
}

export function welcome({ company, exports, examples, log }: Welcome): string {
  const look = 'kubectl get pods -A -L team,example.com/cost-center';
  return `
The sandbox is ready. People set the labels in [brackets]; Heirloom handed down the rest:

${indented(overview(company)).join('\n')}

In another terminal:

${indented(exports).join('\n')}

Ask Heirloom. These change nothing on the cluster:

  heirloom tree namespace/retail            # all that hangs below a division
  heirloom explain pod/db-0 -n payments     # where each label came from
  heirloom audit --require team             # what has no team
  heirloom map --out map.html               # the whole graph, as a page to open
  kubectl label namespace shop ${parentLabel}=data --overwrite --dry-run=client -o yaml |
    heirloom plan --with -                  # what would a move change?

Three things to try:

  # 1. Give the shop to another team. Its pods and its child namespace follow, with no restart.
  kubectl label namespace shop team=growth --overwrite
  ${look}

  # 2. Move payments to another division. Its cost center changes.
  kubectl label namespace payments ${parentLabel}=data --overwrite
  ${look}

  # 3. Delete the policy. Heirloom takes back what it gave, and nothing else.
  kubectl delete clustermetadatapolicy cost
  ${look}

Start again with: kubectl apply -f ${shellWord(examples)}
${farewell(log)}`;
}

export function messyWelcome({ exports, log }: Welcome): string {
  return `
The sandbox is ready. Its company has no policy, and nobody agrees on how to spell a label.

In another terminal:

${indented(exports).join('\n')}

Then start here, or follow docs/tutorial/messy-cluster.md:

  heirloom survey

${farewell(log)}`;
}

function farewell(log: string): string {
  return `The controller's log is ${log}
Pods stay Pending, as there are no nodes. Ctrl-C stops the sandbox and removes its data.
`;
}

/** The namespace trees with their pods, and a column for each label that was handed down. */
function overview({ namespaces, pods }: Company): string[] {
  const keys = [...new Set([...namespaces, ...pods].flatMap(handedDown))].sort();
  const cells = (item: Item) => {
    const labels = new Map(Object.entries(item.metadata.labels ?? {}));
    return keys.map((key) => {
      const value = labels.get(key);
      if (value === undefined) return '';
      return handedDown(item).includes(key) ? value : `[${value}]`;
    });
  };
  const childrenOf = (parent: string | undefined) =>
    namespaces.filter(({ metadata }) => metadata.labels?.[parentLabel] === parent);
  const rowsOf = (namespace: Item, margin: string): string[][] => {
    const { name } = namespace.metadata;
    return [
      [`${margin}namespace/${name}`, ...cells(namespace)],
      ...pods
        .filter((pod) => pod.metadata.namespace === name)
        .map((pod) => [`${margin}  pod/${pod.metadata.name}`, ...cells(pod)]),
      ...childrenOf(name).flatMap((child) => rowsOf(child, `${margin}  `)),
    ];
  };

  const trees = childrenOf(undefined).map((root) => rowsOf(root, ''));
  return table([['', ...keys], ...trees.filter((tree) => tree.length > 1).flat()]);
}
