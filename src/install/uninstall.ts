import { setTimeout as pause } from 'node:timers/promises';
import { defaultNamespace } from '../api/names.ts';
import { shardLease } from '../api/shards.ts';
import type { Client } from '../kube/client.ts';
import { Discovery } from '../kube/discovery.ts';
import { unlessStatus } from '../kube/errors.ts';
import { leases } from '../kube/lease.ts';
import type { KubeObject, ObjectName, ResourceAddress } from '../kube/objects.ts';
import { PolicyRecords } from '../oneshot/records.ts';
import { type Load, type Withdrawal, withdrawPolicies } from '../oneshot/withdraw.ts';
import type { Terminal } from '../report/terminal.ts';
import { stayingNotes } from '../report/words.ts';
import { child } from '../util/json.ts';
import { admissionLeavings } from './admission.ts';
import { issuedSecrets } from './cert-manager.ts';
import { find, findInstallation } from './existing.ts';
import { type LetGoOptions, leftovers, listPolicies, withdrawAll } from './let-go.ts';
import { addressOf, crdManifests, description, isOurs, manifests, namespaceManifest, refOf } from './manifests.ts';
import { installName, leaseName, nameLabel } from './names.ts';
import { appliedIn, listIn } from './optional.ts';
import { defaultValues } from './values.ts';

interface UninstallOptions extends LetGoOptions {
  /** By default, these two are read from the installation. */
  readonly namespace?: string | undefined;
  readonly hubName?: string | undefined;
  readonly output: Terminal;
  /** Prints what was taken back. Throws if a write failed, or the work was cut short. */
  report(withdrawal: Withdrawal): Promise<void>;
}

interface Target extends ObjectName {
  readonly resource: ResourceAddress;
}

function targetOf(object: KubeObject): Target {
  return { resource: addressOf(object), name: object.metadata.name, namespace: object.metadata.namespace };
}

function deleted(object: Pick<KubeObject, 'kind' | 'metadata'>, dryRun: boolean | undefined): string {
  return `${refOf(object)} deleted${dryRun ? ' (dry run)' : ''}\n`;
}

/** Needs no running controller. Each step can be repeated, so a second run finishes one that failed. */
export async function uninstall(client: Client, options: UninstallOptions): Promise<void> {
  const { output, dryRun } = options;
  const installation = await findInstallation(client);
  const namespace = options.namespace ?? installation?.namespace ?? defaultNamespace;
  if (installation && installation.namespace !== namespace)
    throw new Error(`Heirloom is installed in ${installation.namespace}, not in ${namespace}: leave out -n`);
  const settings = { namespace, values: defaultValues };
  const rbac = manifests(settings, description.rbac);
  const admission = manifests(settings, description.admission);
  const controller = manifests(settings, [description.controller, description.monitoring]);
  const leavings = admissionLeavings(namespace);
  const isWebhook = ({ resource }: Target): boolean => resource.kind.endsWith('WebhookConfiguration');

  let removed = 0;
  const remove = async (targets: readonly Target[]): Promise<void> => {
    for (const { resource, ...name } of targets) {
      if (!(await find(client, resource, name))) continue;
      if (!dryRun) await client.delete(resource, name).catch(unlessStatus(404));
      output.print(deleted({ kind: resource.kind, metadata: name }, dryRun));
      removed++;
    }
  };

  // A lock would refuse the withdrawal, and the mutating webhook would undo it.
  await remove(leavings.filter(isWebhook));
  const hubName = options.hubName ?? (await installedHubName(client, controller));
  await endPolicies(client, {
    ...options,
    load: (extra) => options.load({ ...extra, ownNamespace: namespace, hubName }),
  });
  const crds = crdManifests().map(targetOf);
  await remove(crds);
  if (!dryRun) await waitUntilGone(client, crds);

  // Helm's hook runs this command under the service account that would be deleted next, so it must stop here.
  if (installation?.release) {
    output.warn(`the rest is Helm's to remove: helm uninstall ${installation.release} -n ${namespace}`, 'notice');
    return;
  }
  const applied = [...controller, ...(await appliedIn(client, namespace)), ...admission];
  const installed = new Map(applied.map((object) => [refOf(object), targetOf(object)]));
  for (const object of rbac) installed.delete(refOf(object));
  await remove([...installed.values()].filter((target) => !isWebhook(target)));
  // Once its rights have gone, a pod that is still stopping cannot make its Secret and Lease again.
  await remove(rbac.toReversed().map(targetOf));
  const made = [...leavings.filter((target) => !isWebhook(target)), ...(await leftBehind(client, namespace))];
  await remove(made);
  const itself = targetOf(namespaceManifest(settings));
  if (await isSpareNamespace(client, itself, [...rbac.map(targetOf), ...installed.values(), ...made], output))
    await remove([itself]);
  if (removed === 0) output.warn('Heirloom is not installed', 'notice');
}

/** The Leases, and the Secrets that cert-manager has issued. */
async function leftBehind(client: Client, namespace: string): Promise<Target[]> {
  const held = await listIn(client, namespace, `${leases.group}/${leases.version}`, leases.kind, '');
  const labelled = await listIn(client, namespace, 'v1', 'Secret', `${nameLabel}=${installName}`);
  return [
    ...held.map(targetOf).filter(({ name }) => name === leaseName || name.startsWith(shardLease(''))),
    ...labelled.map(targetOf).filter(({ name }) => issuedSecrets.includes(name)),
  ];
}

async function endPolicies(client: Client, options: UninstallOptions): Promise<void> {
  const { output, retain, dryRun } = options;
  const policies = await listPolicies(client);
  if (policies.length === 0) return dropClaims(options);
  const withdrawal = await withdrawAll(client, policies, options);
  const reasons = dryRun ? [] : leftovers(policies, withdrawal);
  const { written, problems, failures, stopped } = withdrawal;
  // "Nothing to change" would read as if the values had been left.
  if (!dryRun && !stopped && [written, problems, failures, reasons].every(({ length }) => length === 0)) {
    output.print('No object has an entry left. A running controller ends a policy as soon as it is deleted.\n');
  } else {
    await options.report(withdrawal).catch((error: unknown) => {
      // Writes that failed are among the reasons.
      if (stopped || reasons.length === 0) throw error;
    });
  }
  if (reasons.length > 0 && !retain) {
    const remedy = 'Mend that and run this again, or add --retain to leave those values where they are.';
    throw new Error(
      ['not everything could be taken back, so the CRDs and the controller stay:', ...reasons, remedy].join('\n'),
    );
  }
  for (const reason of reasons) output.warn(`${reason}; "heirloom withdraw POLICY --retain" tidies that later`);
  for (const note of stayingNotes(withdrawal.staying, retain)) output.warn(note);
  const records = new PolicyRecords(withdrawal.snapshot, undefined);
  if (!dryRun) for (const policy of policies) await records.release(policy);
  for (const { object } of policies) output.print(deleted(object, dryRun));
}

/** Heirloom's claims in `managedFields` can outlast every policy, and would make a server-side apply conflict. */
async function dropClaims({ load, dryRun, progress, report }: UninstallOptions): Promise<void> {
  const everything: Load = (extra) => load({ ...extra, sweep: 'always' });
  const withdrawal = await withdrawPolicies(everything, { policies: [], dryRun, progress });
  if (withdrawal.written.length + withdrawal.failures.length > 0 || withdrawal.stopped) await report(withdrawal);
}

/** The installed controller's `--hub-name`, which marks its entries in the members' ledgers. */
async function installedHubName(client: Client, controller: readonly KubeObject[]): Promise<string | undefined> {
  const manifest = controller.find(({ kind }) => kind === 'Deployment');
  const deployment = manifest && (await find(client, addressOf(manifest), manifest.metadata));
  const containers = ['spec', 'template', 'spec', 'containers'].reduce<unknown>(child, deployment);
  const args = Array.isArray(containers) ? child(containers[0], 'args') : undefined;
  return /(?:^| )--hub-name[= ](\S+)/.exec(Array.isArray(args) ? args.join(' ') : '')?.[1];
}

async function waitUntilGone(client: Client, targets: readonly Target[]): Promise<void> {
  for (const { resource, name } of targets) {
    for (let attempt = 0; await find(client, resource, { name }); attempt++) {
      if (attempt === 600)
        throw new Error(
          `the CRD ${name} has not gone: one of its objects is new or has another finalizer; run this again`,
        );
      await pause(100);
    }
  }
}

/** Whether `install` made the namespace, and it holds nothing of a user's, such as a member's Secret. */
async function isSpareNamespace(
  client: Client,
  { resource: namespaces, name }: Target,
  own: readonly Target[],
  output: Terminal,
): Promise<boolean> {
  const namespace = await find(client, namespaces, { name });
  if (!namespace || !isOurs(namespace) || namespace.metadata.deletionTimestamp) return false;
  const automatic = ['ServiceAccount/default', 'ConfigMap/kube-root-ca.crt', `Lease/${leaseName}`];
  const expected = new Set([...automatic, ...own.map((each) => `${each.resource.kind}/${each.name}`)]);
  const { resources, staleGroups } = await new Discovery(client).refresh();
  const [dead] = staleGroups;
  if (dead !== undefined) {
    output.warn(`the namespace ${name} stays, since the API group ${dead} does not say what it has there`, 'notice');
    return false;
  }
  for (const resource of resources) {
    if (!resource.namespaced || !resource.verbs.includes('delete') || !resource.verbs.includes('list')) continue;
    if (['Event', 'Endpoints'].includes(resource.kind)) continue;
    const firstPage = await client
      .list(resource, { namespace: name, metadataOnly: true })
      .next()
      .catch(unlessStatus(404));
    const other = firstPage?.value?.items.find(
      ({ kind, metadata }) => !metadata.ownerReferences?.length && !expected.has(`${kind}/${metadata.name}`),
    );
    if (!other) continue;
    output.warn(`the namespace ${name} stays, since it holds ${refOf(other)}`, 'notice');
    return false;
  }
  return true;
}
