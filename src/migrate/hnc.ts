import { apiGroup, migrateManager, parentLabel } from '../api/names.ts';
import { toYaml } from '../install/yaml.ts';
import type { Client } from '../kube/client.ts';
import { namespaces } from '../kube/core.ts';
import { Discovery } from '../kube/discovery.ts';
import { asError, unlessStatus } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { describeKey, type MetadataKey } from '../model/key.ts';
import { describeRef } from '../model/object-ref.ts';
import { hnc } from '../model/tenancy.ts';
import type { GroupKind } from '../model/type.ts';
import { applyOnce } from '../oneshot/apply.ts';
import type { Snapshot, SnapshotOptions } from '../oneshot/load.ts';
import type { Terminal } from '../report/terminal.ts';
import { count, someOf } from '../report/words.ts';
import { printable } from '../util/printable.ts';
import { handsDown, type ImportedPolicy, importedPolicy, policyKind, policyName } from './hnc-policy.ts';
import { type HncTree, readHncTree } from './hnc-tree.ts';

interface HncMigration {
  readonly client: Client;
  readonly terminal: Terminal;
  load(options?: SnapshotOptions): Promise<Snapshot>;
  /** The keys to import. If there are none, those that HNC is seen to manage. */
  readonly keys: readonly MetadataKey[];
  readonly dryRun: boolean;
}

/**
 * Turns HNC's tree into parent labels and its managed keys into a policy, then adopts the values that are there.
 * No step changes or removes a managed key, so it can run beside HNC, be interrupted, and be repeated.
 */
export async function migrateHnc(migration: HncMigration): Promise<void> {
  const { client, terminal, dryRun } = migration;
  const discovery = new Discovery(client);
  await discovery.refresh();
  const policies = discovery.find(apiGroup, policyKind);
  if (!policies && !dryRun) throw new Error('Heirloom is not on this cluster; run "heirloom install" first');

  const tree = await readTree(client, discovery);
  const installed = policies && (await client.get(policies, { name: policyName }).catch(unlessStatus(404)));
  const policy = importedPolicy(migration.keys.length > 0 ? migration.keys : tree.managed, installed);
  if (tree.children.length === 0 && !policy && tree.remarks.length === 0)
    throw new Error('no namespace has a parent or a managed key in HNC; check that this is the right cluster');
  for (const { key, message } of tree.remarks) {
    if (!key || (migration.keys.length === 0 && !handsDown(policy?.spec, key))) terminal.warn(message);
  }

  const say = (done: string, planned: string, rest: string): void =>
    terminal.print(`${dryRun ? planned : done} ${printable(rest)}\n`);
  const unlabelled = tree.children.filter(({ namespace }) => namespace.metadata.labels?.[parentLabel] === undefined);
  for (const { namespace, parent } of unlabelled) {
    if (!dryRun) await attach(client, namespace, parent);
    say('Labelled', 'Would label', `Namespace ${namespace.metadata.name} ${parentLabel}=${parent}`);
  }
  if (policy && policy.added.length > 0) {
    if (policies && !dryRun)
      await client[installed ? 'update' : 'create'](policies, policy.object, { fieldManager: migrateManager });
    const what = `${policyKind} ${policyName}: ${policy.added.map(describeKey).join(', ')}`;
    if (installed) say('Extended', 'Would extend', what);
    else say('Created', 'Would create', what);
    if (dryRun && !installed) terminal.print(`${toYaml([policy.object])}...\n`);
  }

  const snapshot = await migration.load({ sweep: 'never', ...(dryRun && asIfMigrated(unlabelled, policy)) });
  const adopted = policy ? await adopt(snapshot, migration) : [];
  const values = adopted.reduce((sum, each) => sum + each, 0);
  if (values > 0) say('Adopted', 'Would adopt', `${count(values, 'value')} on ${count(adopted.length, 'object')}`);
  if (unlabelled.length + (policy?.added.length ?? 0) + values === 0) terminal.print('Nothing to migrate.\n');
  await warnOfChanges(snapshot, terminal);
}

async function readTree(client: Client, discovery: Discovery): Promise<HncTree> {
  if (discovery.staleGroups.has(hnc.group)) throw new Error(`the API group ${hnc.group} is not answering; try again`);
  const listAll = async ({ group, kind }: GroupKind): Promise<KubeObject[]> => {
    const resource = discovery.find(group, kind);
    const all: KubeObject[] = [];
    if (resource) for await (const { items } of client.list(resource)) all.push(...items);
    return all;
  };
  const [listed, hierarchies, anchors] = await Promise.all([
    listAll(namespaces),
    listAll(hnc.hierarchy),
    listAll(hnc.anchor),
  ]);
  return readHncTree({ namespaces: listed, hierarchies, anchors });
}

async function attach(client: Client, { metadata: { name, uid } }: KubeObject, parent: string): Promise<void> {
  try {
    const patch = { metadata: { uid, labels: { [parentLabel]: parent } } };
    await client.mergePatch(namespaces, { name }, patch, { fieldManager: migrateManager });
  } catch (error) {
    throw new Error(`cannot label Namespace ${name}: ${asError(error).message}\nNothing is lost; run this again.`);
  }
}

function asIfMigrated(children: HncTree['children'], policy: ImportedPolicy | undefined): SnapshotOptions {
  return {
    files: policy && { policies: [{ name: policyName, spec: policy.spec }], links: [] },
    overlays: children.map(({ namespace, parent }) => ({
      ...namespace,
      metadata: { ...namespace.metadata, labels: { ...namespace.metadata.labels, [parentLabel]: parent } },
    })),
  };
}

/** Returns the number of values that were adopted on each object. */
async function adopt(snapshot: Snapshot, { terminal, dryRun }: HncMigration): Promise<number[]> {
  const { written, failures, stopped } = await applyOnce(snapshot, {
    adopt: policyName,
    dryRun,
    progress: (done, total) => terminal.bar('Adopting', done, total),
  });
  const causes = failures.map(({ object, message }) => `${describeRef(object)}: ${message}`);
  if (stopped) causes.push(stopped);
  if (causes.length > 0)
    throw new Error(
      `not every value was adopted; no key is lost, so run this again\n${causes.slice(0, 10).join('\n')}`,
    );
  return written.map(({ changes }) => changes.length);
}

/** Other policies follow the new parent labels too, and a key that was named by hand may differ down the tree. */
async function warnOfChanges(snapshot: Snapshot, terminal: Terminal): Promise<void> {
  const { written } = await applyOnce(snapshot, { dryRun: true });
  const changes = written.flatMap((each) => each.changes).filter(({ from, to }) => from !== to);
  if (changes.length === 0) return;
  const policies = someOf([...new Set(changes.map(({ policy }) => policy))].sort());
  terminal.warn(
    `with this tree the controller changes ${count(changes.length, 'more value')}, by the policies ${policies}; ` +
      '"heirloom plan" lists what is still to do',
  );
}
