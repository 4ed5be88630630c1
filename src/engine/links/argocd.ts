import { parsePath } from '../../api/path.ts';
import { keyIn } from '../../model/key.ts';
import { isKind } from '../../model/type.ts';
import { argocdNamespace } from '../data/argocd.ts';
import { type Subject, valuesAt } from '../match/read.ts';
import { Inventory } from './inventory.ts';
import { type Join, keyFrom } from './join.ts';

const application = { group: 'argoproj.io', kind: 'Application' };
const trackingId = keyIn('annotations', 'argocd.argoproj.io/tracking-id');
const argocdLabel = 'argocd.argoproj.io/instance';
const sharedLabel = 'app.kubernetes.io/instance';

const resources = new Inventory('status.resources', ['group', 'kind', 'namespace', 'name']);
const compared = new Inventory('status.resources', ['status', 'requiresPruning', 'group', 'kind', 'namespace', 'name']);
const paths = {
  server: parsePath('spec.destination.server'),
  cluster: parsePath('spec.destination.name'),
  namespace: parsePath('spec.destination.namespace'),
  home: parsePath('status.controllerNamespace'),
};

/**
 * Applications in different namespaces can have the same name. So each key starts with the strength of its evidence,
 * and an object belongs to the Application with the strongest. If several have that, it belongs to none.
 */
const evidence = { listed: '3', confirmedName: '2', name: '1' };

function read(app: Subject, field: keyof typeof paths): string {
  return valuesAt(app, paths[field])[0] ?? '';
}

function deploysHere(app: Subject): boolean {
  const server = read(app, 'server');
  if (server) return /^https:\/\/kubernetes\.default\.svc(\.cluster\.local)?(:443)?\/?$/.test(server);
  return ['', 'in-cluster'].includes(read(app, 'cluster'));
}

/** An Application outside Argo CD's own namespace goes by `<namespace>_<name>`. Without a status it may be either. */
function namesOf(app: Subject): string[] {
  const { namespace, name } = app.object;
  const home = read(app, 'home');
  if (home) return [home === namespace ? name : `${namespace}_${name}`];
  return [name, `${namespace}_${name}`];
}

function key(strength: string, { object }: Subject, app: string, ...rest: string[]): string {
  return keyFrom(strength, object.type.cluster, app, ...rest);
}

function listedKeys(app: Subject): string[] {
  const items = resources.of(app);
  return namesOf(app).flatMap((name) => items.map((item) => key(evidence.listed, app, name, ...item)));
}

function listedKey(child: Subject, app: string): string {
  const { type, namespace, name } = child.object;
  return key(evidence.listed, child, app, type.group, type.kind, namespace, name);
}

/** The Application in a tracking ID, unless the ID is a copy of another object's, which Argo CD does not manage. */
function trackedBy({ object: { type, namespace, name } }: Subject, id: string): string | undefined {
  const [, app, kind, inNamespace, named] = /^([^:]+):([^:]+):([^/]*)\/(.+)$/.exec(id) ?? [];
  // A cluster-scoped object's ID has the Application's destination namespace.
  const same = kind === `${type.group}/${type.kind}` && named === name && (!namespace || inNamespace === namespace);
  return same ? app : undefined;
}

/** Labels are copied onto what an object makes, so they count only on an object that nothing controls. */
function labelOf({ object, ownership }: Subject, label: string): string | undefined {
  const counts = ownership.get(trackingId) === undefined && !object.owners.some((owner) => owner.controller);
  return counts ? ownership.get(label) : undefined;
}

const applications = {
  parent: application,
  parentType: (type) => isKind(type, application),
  childType: () => true,
  reads: (type) => (isKind(type, application) ? [...Object.values(paths), ...resources.paths] : []),
  isParent: deploysHere,
  closeness: (each) => Number(each[0]),
  accepts: (app, _child, rivals) => [...rivals].every((rival) => rival === app),
} satisfies Partial<Join>;

/** Only Argo CD's own keys name an Application. */
const byArgocdKeys: Join = {
  ...applications,
  naming: 'named',
  parentKeys: (app) => [
    ...listedKeys(app),
    ...namesOf(app).flatMap((name) => [
      ...(read(app, 'home') ? [key(evidence.confirmedName, app, name)] : []),
      key(evidence.name, app, name),
    ]),
  ],
  childKeys(child) {
    const id = child.ownership.get(trackingId);
    const app = id === undefined ? labelOf(child, argocdLabel) : trackedBy(child, id);
    return app ? [listedKey(child, app), key(evidence.confirmedName, child, app), key(evidence.name, child, app)] : [];
  },
};

/**
 * Helm charts and operators set this label too, so it counts only if the Application lists the object. If the
 * Application lists nothing, as in a file, the object must be in its destination namespace.
 */
const bySharedLabel: Join = {
  ...applications,
  naming: 'listed',
  parentKeys(app) {
    const listed = listedKeys(app);
    const namespace = read(app, 'namespace');
    if (listed.length > 0 || !namespace) return listed;
    return namesOf(app).map((name) => key(evidence.name, app, name, namespace));
  },
  childKeys(child) {
    const app = labelOf(child, argocdLabel) ? undefined : labelOf(child, sharedLabel);
    return app ? [listedKey(child, app), key(evidence.name, child, app, child.object.namespace)] : [];
  },
};

/**
 * The list has all that Git asks for, even what the Application's project forbids. Argo CD gives a forbidden kind the
 * status Unknown, and never finds an object in a forbidden namespace to be Synced.
 */
function permittedKeys(app: Subject): string[] {
  const destination = read(app, 'namespace');
  return compared.of(app).flatMap(([status, requiresPruning, group = '', kind = '', namespace = '', name = '']) => {
    // An object that has drifted stays a child where that is safe. Anyone's Git can name an existing Namespace or Node.
    const mayDrift = namespace ? namespace === destination : kind === 'CustomResourceDefinition';
    const permitted = status === 'Synced' || (status !== 'Unknown' && mayDrift);
    if (!permitted || requiresPruning === 'true') return [];
    return keyFrom(status ? 'compared' : 'seen', app.object.type.cluster, group, kind, namespace, name);
  });
}

/**
 * What an Application lists and Argo CD has not marked, as it never marks a CRD. An Application has no status
 * subresource, so whoever may write one may list anything: only those in Argo CD's own namespace are believed.
 */
const byList: Join = {
  naming: 'listed',
  listsAnything: true,
  parent: application,
  parentType: applications.parentType,
  childType: () => true,
  reads: (type) => (isKind(type, application) ? [...Object.values(paths), ...compared.paths] : []),
  isParent: (app) => app.object.namespace === argocdNamespace && deploysHere(app),
  parentKeys: permittedKeys,
  childKeys({ object: { type, namespace, name }, ownership }) {
    const marks = [trackingId, argocdLabel];
    if (marks.some((mark) => ownership.get(mark) !== undefined)) return [];
    // A tracking key that Heirloom handed down gets an object listed too, but with no status.
    const states = marks.some((mark) => ownership.present(mark) !== undefined) ? ['compared'] : ['compared', 'seen'];
    return states.map((state) => keyFrom(state, type.cluster, type.group, type.kind, namespace, name));
  },
  // With its name in the shared label, the Application is a parent already.
  accepts: (app, child) => labelOf(child, sharedLabel) !== app.object.name,
};

export const argocdJoins: readonly Join[] = [byArgocdKeys, bySharedLabel, byList];
