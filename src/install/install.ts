import { setTimeout as pause } from 'node:timers/promises';
import { apiGroup } from '../api/names.ts';
import type { Client } from '../kube/client.ts';
import { Discovery } from '../kube/discovery.ts';
import { unlessStatus } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Terminal } from '../report/terminal.ts';
import { find, findInstallation, isNarrowed } from './existing.ts';
import { kindName, type RbacKind, resolveKinds } from './kinds.ts';
import {
  addressOf,
  crdManifests,
  type InstallSettings,
  isOurs,
  namespaceManifest,
  refOf,
  securityLevel,
} from './manifests.ts';
import { installManager, installName, nameLabel, shardName } from './names.ts';
import { appliedIn, listIn } from './optional.ts';
import { bundleOf } from './stock-image.ts';
import { refusals } from './validate.ts';
import { widening } from './warnings.ts';

async function apply(client: Client, object: KubeObject, output: Terminal, force = true): Promise<void> {
  const options = { fieldManager: installManager, force, metadataOnly: true };
  const { metadata } = await client.apply(addressOf(object), object, options);
  if (metadata.deletionTimestamp)
    throw new Error(`${refOf(object)} is being deleted: finish that with "heirloom uninstall", then install again`);
  output.print(`${refOf(object)} applied\n`);
}

/** Applies the CRDs, and returns once the API server serves them. */
export async function installCrds(client: Client, output: Terminal, crds = crdManifests()): Promise<void> {
  for (const crd of crds) await apply(client, crd, output);

  const discovery = new Discovery(client);
  for (let attempt = 0; attempt < 300; attempt++) {
    const { resources } = await discovery.refresh();
    if (resources.filter(({ group }) => group === apiGroup).length >= crds.length) return;
    await pause(100);
  }
  throw new Error(
    `the CRDs were applied but are not served: "kubectl describe crd ${crds[0]?.metadata.name}" says why`,
  );
}

/** Installs or upgrades. It does not wait for pods. `files` are those that the values came from. */
export async function install(
  client: Client,
  settings: InstallSettings,
  objects: readonly KubeObject[],
  files: readonly string[],
  output: Terminal,
): Promise<void> {
  const existing = await findInstallation(client);
  if (existing?.release)
    throw new Error(`Heirloom is the Helm release ${existing.release} in ${existing.namespace}: use "helm upgrade"`);
  if (existing && existing.namespace !== settings.namespace) {
    throw new Error(
      `Heirloom is installed in ${existing.namespace}, and a cluster takes only one: give -n ${existing.namespace} to upgrade it`,
    );
  }
  const discovery = new Discovery(client);
  await discovery.refresh();
  if (!discovery.resources.some(({ kind, version }) => kind === 'ValidatingAdmissionPolicy' && version === 'v1'))
    throw new Error(`${client.connection.server} serves no ValidatingAdmissionPolicy: Kubernetes 1.30 is the oldest`);
  for (const object of objects) {
    const { group, kind } = addressOf(object);
    if (!discovery.find(group, kind))
      throw new Error(`the cluster has no ${kind} in ${group}: install its operator first, or switch that value off`);
  }
  for (const kind of resolveKinds(settings.values.kinds ?? [])) warnIfUnserved(kind, discovery, output);

  const crds = crdManifests(settings.values);
  const namespace = namespaceManifest(settings);
  const found = await find(client, addressOf(namespace), namespace.metadata);
  if (found?.metadata.deletionTimestamp)
    throw new Error(`the namespace ${settings.namespace} is being deleted: install again once it has gone`);
  const refused = await refusals(client, [...crds, ...(found ? [] : [namespace]), ...objects], found !== undefined);
  if (refused.length > 0) {
    const source = files.length > 0 ? ` with the values in ${files.join(', ')}` : '';
    throw new Error(
      [`the API server refuses the installation${source}, so nothing was changed:`, ...refused].join('\n'),
    );
  }
  if (!settings.values.kinds?.length && (await isNarrowed(client))) output.warn(widening);

  await installCrds(client, output, crds);
  // The Pod Security level follows `hostNetwork`, unless somebody has removed it or, as a conflict shows, changed it.
  if (!found || (isOurs(found) && found.metadata.labels?.[securityLevel]))
    await apply(client, namespace, output, false).catch(unlessStatus(409));
  for (const object of objects) await apply(client, object, output);
  await prune(client, settings.namespace, objects, output);
}

/** Deletes what only an earlier run's values asked for. An earlier bundle stays for as long as a pod mounts it. */
async function prune(
  client: Client,
  namespace: string,
  wanted: readonly KubeObject[],
  output: Terminal,
): Promise<void> {
  const pods = await listIn(client, namespace, 'v1', 'Pod', `${nameLabel} in (${installName},${shardName})`);
  const kept = new Set([...wanted.map(refOf), ...pods.flatMap(bundleOf).map((name) => `configmap/${name}`)]);
  for (const object of await appliedIn(client, namespace)) {
    if (kept.has(refOf(object))) continue;
    await client.delete(addressOf(object), object.metadata).catch(unlessStatus(404));
    output.print(`${refOf(object)} deleted\n`);
  }
}

/** An unserved kind is only a warning, because its CRD may be installed later. */
function warnIfUnserved({ group, plural }: RbacKind, { resources }: Discovery, output: Terminal): void {
  if (resources.some((each) => each.group === group && (plural === '*' || each.plural === plural))) return;
  const meant = resources.find((each) => each.plural === plural || each.kind.toLowerCase() === plural);
  const hint = meant ? `; did you mean ${kindName(meant)}?` : '';
  output.warn(`the cluster serves no kind ${kindName({ group, plural })}${hint}`);
}
