// What the manual's commands need, beyond a sandbox and a clone. A command with no entry here must end with status 0.
import { configMap, crd, namespace, secret } from '../support/objects.ts';

export interface Arrangement {
  /** Why it cannot run here. It is still given to Heirloom's parser. */
  readonly notRun?: string;
  /** What the page asks its reader to have, as a shell script. */
  readonly given?: string;
  readonly status?: number;
  /** Default: 4. */
  readonly helm?: 3;
}

const apply = (...objects: object[]) =>
  `kubectl apply -f - <<'EOF'\n${objects.map((object) => JSON.stringify(object)).join('\n')}\nEOF`;

const install = (apiVersion: string, kind: string) => {
  const definition = crd(`${kind}.${apiVersion}`);
  return `${apply(definition)}\nuntil kubectl get ${definition.metadata.name}; do sleep 0.1; done`;
};

const database = {
  apiVersion: 'acme.example.com/v1',
  kind: 'Database',
  metadata: { namespace: 'shop', name: 'orders', labels: { team: 'orders' } },
};

const tier = { key: 'example.com/tier', value: 'gold' };
const hncTree = [
  ['org', { labels: [tier] }],
  ['web', { parent: 'org' }],
  ['web-dev', { parent: 'web' }],
].flatMap(([name, spec]) => [
  namespace(name, { [tier.key]: tier.value }),
  {
    apiVersion: 'hnc.x-k8s.io/v1alpha2',
    kind: 'HierarchyConfiguration',
    metadata: { namespace: name, name: 'hierarchy' },
    spec,
  },
]);

const fluxKustomization = {
  apiVersion: 'kustomize.toolkit.fluxcd.io/v1',
  kind: 'Kustomization',
  metadata: { namespace: 'flux-system', name: 'shop' },
  spec: { commonMetadata: { labels: { team: 'shop' } } },
};

const isTheSandbox = 'installs and builds this checkout; the sandbox that it then starts is the one used here';
const untilStopped = 'runs until it is stopped, on fixed ports; the sandbox runs it on free ones';
const needsKarmada = "needs Karmada's API server; members.test.ts follows the same IDs with stand-ins";

/** By page, and then by a part of the command. */
export const arrangements: Record<string, Record<string, Arrangement>> = {
  'README.md': {
    'kubectl label namespace shop': { given: 'kubectl apply -f examples/team.yaml' },
    'npm start': { notRun: isTheSandbox },
    'npm test': { notRun: 'is what runs this test' },
    'heirloom plan': { given: 'kubectl delete cmp team', status: 1 },
  },
  'docs/tutorial/first-policy.md': {
    'npm start': { notRun: isTheSandbox },
    'heirloom plan': { status: 1 },
  },
  'docs/tutorial/messy-cluster.md': {
    'npm start': { notRun: isTheSandbox },
    'heirloom plan': { status: 1 },
    'create deployment spare': { status: 1 },
  },
  'docs/guides/cost-allocation.md': {
    'heirloom audit': { status: 1 },
  },
  'docs/guides/hnc.md': {
    'migrate hnc': { given: `${install('hnc.x-k8s.io/v1alpha2', 'HierarchyConfiguration')}\n${apply(...hncTree)}` },
  },
  'docs/guides/install.md': {
    'docker build': { notRun: 'needs a container engine and a registry; test/package follows the Dockerfile' },
    // A namespace that holds something stays, which saves waiting for it to go.
    'helm install': { given: `${apply(configMap('heirloom-system/notes'))}\nheirloom uninstall` },
  },
  'docs/guides/manifests.md': {
    'apps/ --label': { given: 'mkdir apps; cp examples/company/[12]-* apps; cp examples/team.yaml .' },
    '--check': { given: 'cp examples/company/[12]-* apps', status: 1 },
    '--post-renderer-args render': { helm: 3 },
    'publish.sh': {
      given: `mkdir -p tenants/shop clusters/prod; cp examples/company/2-* tenants/shop
        echo '${JSON.stringify(fluxKustomization)}' > clusters/prod/shop.yaml`,
    },
    'flux push': { notRun: 'needs an OCI registry' },
  },
  'docs/guides/member-clusters.md': {
    // The sandbox stands in for the member too.
    'create secret': { given: 'kubectl config view --minify --flatten > east.config' },
    'heirloom run': { notRun: untilStopped },
  },
  'docs/guides/own-operator.md': {
    'heirloom tree database/orders': {
      given: `${install(database.apiVersion, database.kind)}\n${apply(database, secret('shop/orders-password'))}`,
    },
  },
  'docs/guides/permanent-ids.md': {
    '--keep-labels': {
      given: apply(...['shop/one', 'shop/two'].map((ref) => configMap(ref, { 'example.com/owner': 'orders' }))),
    },
    'get propagationpolicy': { notRun: needsKarmada },
    'get resourcebindings': { notRun: needsKarmada },
    '--context east': { notRun: needsKarmada },
  },
  'docs/guides/pod-security.md': {
    'kubectl run shell': { status: 1 },
    'kubectl label --as alice': { status: 1 },
  },
  'docs/guides/require.md': {
    'create deployment cache': { status: 1 },
  },
  'docs/guides/safe-changes.md': {
    'heirloom plan': { status: 1 },
  },
  'docs/reference/admission.md': {
    'heirloom run': { notRun: untilStopped },
  },
  'docs/reference/commands.md': {
    'heirloom plan --policy': { status: 1 },
    'heirloom plan --with': { status: 1 },
  },
  'docs/reference/sandbox.md': {
    'heirloom run': { notRun: untilStopped },
  },
};

export function arrangementFor(page: string, command: string): Arrangement {
  return Object.entries(arrangements[page] ?? {}).find(([part]) => command.includes(part))?.[1] ?? {};
}
