import { setTimeout as pause } from 'node:timers/promises';
import { apiGroup } from '../api/names.ts';
import type { Client } from '../kube/client.ts';
import { Discovery } from '../kube/discovery.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { Terminal } from '../report/terminal.ts';
import { find, findInstallation } from './existing.ts';
import {
  addressOf,
  crdManifests,
  type InstallSettings,
  manifestGroups,
  namespaceManifest,
  refOf,
} from './manifests.ts';
import { installManager } from './names.ts';
import type { RbacKind } from './rbac.ts';

async function apply(client: Client, object: KubeObject, output: Terminal): Promise<void> {
  const options = { fieldManager: installManager, force: true, metadataOnly: true };
  const { metadata } = await client.apply(addressOf(object), object, options);
  if (metadata.deletionTimestamp)
    throw new Error(`${refOf(object)} is being deleted: finish that with "heirloom uninstall", then install again`);
  output.print(`${refOf(object)} applied\n`);
}

/** Applies the CRDs, and returns once the API server serves them. */
export async function installCrds(client: Client, output: Terminal): Promise<void> {
  const crds = crdManifests();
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

/** Installs or upgrades. It does not wait for pods. */
export async function install(client: Client, settings: InstallSettings, output: Terminal): Promise<void> {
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
  for (const kind of settings.kinds) warnIfUnserved(kind, discovery, output);

  await installCrds(client, output);
  const namespace = namespaceManifest(settings.namespace);
  const found = await find(client, addressOf(namespace), namespace.metadata);
  if (found?.metadata.deletionTimestamp)
    throw new Error(`the namespace ${settings.namespace} is being deleted: install again once it has gone`);
  if (!found) await apply(client, namespace, output);
  for (const object of Object.values(manifestGroups(settings)).flat()) await apply(client, object, output);
}

/** An unserved kind is only a warning, because its CRD may be installed later. */
function warnIfUnserved({ group, plural }: RbacKind, { resources }: Discovery, output: Terminal): void {
  if (resources.some((each) => each.group === group && (plural === '*' || each.plural === plural))) return;
  const name = (kind: RbacKind): string => [kind.plural, kind.group].filter(Boolean).join('.');
  const meant = resources.find((each) => each.plural === plural || each.kind.toLowerCase() === plural);
  const hint = meant ? `; did you mean ${name(meant)}?` : '';
  output.warn(`--kind ${name({ group, plural })}: the cluster serves no such kind${hint}`);
}
