import { isDeepStrictEqual } from 'node:util';
import { defaultHubName, defaultNamespace, localCluster } from '../api/names.ts';
import { mayList } from '../cluster/access.ts';
import { isSweepable } from '../cluster/served.ts';
import { writtenKind } from '../cluster/written-kinds.ts';
import {
  bundledLinkNames,
  bundledTemplatePaths,
  createEngine,
  type Engine,
  entersCluster,
  type Inputs,
  loadParsers,
  type ObjectHandle,
  type PolicyInput,
  policyId,
  type Reads,
} from '../engine/index.ts';
import type { Client } from '../kube/client.ts';
import type { KubeObject } from '../kube/objects.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { groupOf, isKind, kinds, type ObjectType, objectType } from '../model/type.ts';
import { type Account, readAccounts } from './accounts.ts';
import { needsWholeCount } from './brake.ts';
import { type ClusterOptions, type Clusters, openHub, openMembers } from './clusters.ts';
import { type Gap, newGaps } from './gaps.ts';
import { type Installed, readInstalled } from './installed.ts';
import { type LoadedKind, type Overlaid, readObjectsInto, servedBy } from './objects.ts';
import { readTables } from './tables.ts';
import { clusterFacts, clusterGaps, isConfined } from './visibility.ts';

/** What a command is about, once it knows what the clusters serve. */
export interface Subject {
  /** Replaces the option of the same name. */
  readonly namespace?: string | undefined;
  /** Kinds to read even if no policy involves them. */
  readonly types?: readonly ObjectType[] | undefined;
  /** One more policy, such as one that offers nothing but has the engine follow some links. */
  readonly probe?: ((inputs: Inputs) => PolicyInput) | undefined;
}

export interface SnapshotOptions extends ClusterOptions {
  /** `--policy`: these replace the installed policies and links of the same names. */
  readonly files?: Inputs | undefined;
  /** `--with`: objects to take as applied. Such a snapshot must not be applied for real. */
  readonly overlays?: readonly KubeObject[] | undefined;
  readonly reservedKeys?: readonly string[] | undefined;
  readonly hubName?: string | undefined;
  /** The members to read even if no policy involves them. */
  readonly alsoMembers?: ((name: string) => boolean) | undefined;
  /** Picks, and may alter, the only policies that count. No other policy's entry is then touched. */
  readonly only?: ((policies: readonly PolicyInput[]) => readonly PolicyInput[]) | undefined;
  /**
   * When to read all kinds, to find entries wherever they are. By default that happens if a policy has no
   * `status.kinds`. `never` suits a question about a few objects. `always` finds orphans, only on the types that `aim`
   * returns if it returns any.
   */
  readonly sweep?: 'never' | 'always' | undefined;
  /** Also read the objects that the command is not about, if the brake may have to count their changes. */
  readonly forBrake?: boolean | undefined;
  readonly aim?: ((clusters: Clusters) => Subject) | undefined;
  /** May refuse the policies and links, by throwing, before any object is read. */
  readonly check?: ((inputs: Inputs) => void) | undefined;
  /** Told now and then how many objects have been read. */
  readonly progress?: ((objects: number) => void) | undefined;
}

/** The clusters at one moment, in an engine. */
export interface Snapshot {
  readonly engine: Engine;
  /** What the engine was configured with. */
  readonly inputs: Inputs;
  readonly clusters: Clusters;
  readonly installed: Installed;
  /** The installed policies that are left out, because their links could not be read. */
  readonly leftOut: readonly string[];
  /** Those of the MetadataPolicies, by policy id. */
  readonly accounts: ReadonlyMap<string, Account>;
  /** The kinds that were read, by their type's id. */
  readonly kinds: ReadonlyMap<string, LoadedKind>;
  /** The objects of `--with`, each in its namespace. */
  readonly overlays: readonly KubeObject[];
  readonly overlaid: Overlaid;
  /** Whether every kind was read for the policies that have no `status.kinds`. */
  readonly swept: boolean;
  /** What could not be seen. */
  readonly gaps: readonly Gap[];
  readonly namespace: string | undefined;
  /** Whether the brake counts the changes to every object, and not only to those that are covered. */
  readonly countsAll: boolean;
  /** Whether an object is one that the snapshot is about, rather than one read for its sake. */
  covers(handle: ObjectHandle): boolean;
}

/** Reads the clusters once, and changes nothing. */
export async function loadSnapshot(client: Client, options: SnapshotOptions = {}): Promise<Snapshot> {
  const near = await readSnapshot(client, options, false);
  if (!options.forBrake || !needsWholeCount(near) || isRefused(near)) return near;
  const whole = await readSnapshot(
    client,
    { ...options, sweep: options.sweep === 'always' ? 'always' : undefined },
    true,
  );
  return isRefused(whole) ? near : whole;
}

function isRefused({ gaps }: Snapshot): boolean {
  return gaps.some(({ reason }) => reason === 'Forbidden');
}

async function readSnapshot(client: Client, options: SnapshotOptions, countsAll: boolean): Promise<Snapshot> {
  const hub = await openHub(client, options);
  const installed = await readInstalled(hub);
  // A policy whose link this user may not read is out of sight, rather than invalid.
  const leftOut = options.only ? [] : withUnseenLinks(installed, options.files);
  const chosen = choose(installed, leftOut, options);
  await loadParsers(chosen.policies);
  options.check?.(chosen);
  const engine = createEngine({
    namespace: options.ownNamespace ?? defaultNamespace,
    hubName: options.hubName ?? defaultHubName,
    reservedKeys: options.reservedKeys ?? [],
    // An entry is an orphan only if its policy is known not to exist.
    partial:
      options.only !== undefined || leftOut.length > 0 || installed.gaps.some(({ kind }) => kind !== 'MetadataLink'),
  });
  engine.configure(chosen);

  const clusters = await openMembers(hub, (name) => involvesMember(engine, name, options), options);
  const aim = { namespace: options.namespace, ...options.aim?.(clusters) };
  const served = [...clusters.all.values()].flatMap(servedBy);
  const sweepable = served.filter(isSweepable).map(({ type }) => type);
  const accounts = await readAccounts(hub, chosen.policies, options.signal);
  const policies = await Promise.all(
    chosen.policies.map((policy) => {
      const account = accounts.get(policyId(policy));
      const reading = { reader: account?.user, overlays: options.overlays ?? [], signal: options.signal };
      return readTables(completed(policy, account, options.sweep === 'never' ? [] : sweepable), client, reading);
    }),
  );
  const { links } = chosen;
  const inputs = { policies: aim.probe ? [...policies, aim.probe({ policies, links })] : policies, links };
  engine.configure(inputs);

  const { namespace } = aim;
  const overlays = (options.overlays ?? []).map((object) => placed(object, clusters, options.namespace));
  const asked = [...(aim.types ?? []), ...selectedAmong(overlays)];
  const read = await readObjectsInto({
    engine,
    served,
    readsOf: readsFor(engine, asked, options.sweep === 'always' ? (aim.types ?? sweepable) : []),
    namespace: isConfined(engine) && !countsAll ? namespace : undefined,
    overlays,
    progress: options.progress,
  });
  options.signal?.throwIfAborted();
  const gaps = [...clusterGaps(engine, clusters), ...read.gaps];
  engine.setVisibility(clusterFacts(engine, clusters, gaps));
  const covers = ({ object }: ObjectHandle): boolean => namespace === undefined || namespaceOf(object) === namespace;
  return {
    engine,
    inputs,
    clusters,
    installed,
    leftOut,
    accounts,
    kinds: read.kinds,
    overlays,
    overlaid: read.overlaid,
    swept: options.sweep !== 'never',
    gaps: [...installed.gaps, ...newGaps(installed.gaps, gaps)],
    namespace,
    countsAll,
    covers,
  };
}

function choose(installed: Installed, leftOut: readonly string[], { files, only }: SnapshotOptions): Inputs {
  const policies = new Map([...installed.policies].map(([id, { input }]) => [id, input]));
  // A policy from a file ignores `status.kinds`, since an earlier `sync` of the file may have written other kinds.
  for (const policy of files?.policies ?? [])
    policies.set(policyId(policy), { ...policy, disruptive: policies.get(policyId(policy))?.disruptive });
  const links = new Map([...installed.links, ...(files?.links ?? [])].map((link) => [link.name, link]));
  for (const id of leftOut) policies.delete(id);
  const all = [...policies.values()];
  const chosen = (only?.(all) ?? all).map((policy) => ({ ...policy, lastFrom: lastFromOf(policy, installed) }));
  return { policies: chosen, links: [...links.values()] };
}

/** The installed policies that follow a link which could not be listed, and which no file gives. */
function withUnseenLinks({ policies, gaps }: Installed, files: Inputs | undefined): string[] {
  if (!gaps.some(({ kind }) => kind === 'MetadataLink')) return [];
  const known = [...bundledLinkNames, ...(files?.links ?? []).map(({ name }) => name)];
  return [...policies.values()]
    .filter(({ input }) => !input.deleting && input.spec?.through?.some((link) => !known.includes(link)))
    .map(({ id }) => id)
    .filter((id) => !files?.policies.some((policy) => policyId(policy) === id));
}

/** A file's policy is an edit of the installed one of that name, if there is one. */
function lastFromOf(policy: PolicyInput, { policies }: Installed): PolicyInput['lastFrom'] {
  const { lastFrom = 'unknown', spec } = policies.get(policyId(policy))?.input ?? {};
  return lastFrom === 'unknown' && spec && !isDeepStrictEqual(spec.from, policy.spec?.from) ? spec.from : lastFrom;
}

function involvesMember({ config }: Engine, name: string, { sweep, alsoMembers }: SnapshotOptions): boolean {
  const mayHaveWritten = ({ namespace, written }: PolicyInput): boolean =>
    written?.some(({ cluster }) => cluster === name) ?? (!namespace && sweep !== 'never');
  return (
    sweep === 'always' ||
    alsoMembers?.(name) === true ||
    config.policies.some((policy) => entersCluster(policy, name) || mayHaveWritten(policy.input))
  );
}

/** A policy without `status.kinds` counts as having written every kind, templates included. */
function completed(policy: PolicyInput, account: Account | undefined, sweepable: readonly ObjectType[]): PolicyInput {
  const everyKind = () =>
    sweepable.map((type) => ({ ...writtenKind(type, undefined), templates: [...bundledTemplatePaths(type)] }));
  return { ...policy, written: policy.written ?? everyKind(), mayList: account?.access && mayList(account.access) };
}

function readsFor(engine: Engine, asked: readonly ObjectType[], swept: readonly ObjectType[]) {
  return (type: ObjectType): Reads | undefined => {
    const reads = engine.scope.reads(type);
    const isAmong = (types: readonly ObjectType[]): boolean => types.some(({ id }) => id === type.id);
    if (!isAmong(swept)) return engine.scope.wants(type) || isAmong(asked) ? reads : undefined;
    const { templates, full } = engine.scope.sweepReads(type);
    return { ...reads, templates, full: full || reads.full };
  };
}

/** Other objects select Namespaces and Pods, so a change to one matters even if no policy involves it. */
function selectedAmong(overlays: readonly KubeObject[]): ObjectType[] {
  return [kinds.namespace, kinds.pod]
    .filter((type) => overlays.some(({ apiVersion, kind }) => isKind({ group: groupOf(apiVersion), kind }, type)))
    .map(({ group, kind }) => objectType(localCluster, group, kind));
}

/** Gives an object from a file the namespace that kubectl would. */
function placed(object: KubeObject, { hub }: Clusters, namespace: string | undefined): KubeObject {
  const resource = hub.discovery.find(groupOf(object.apiVersion), object.kind);
  if (!object.metadata?.name) throw new Error(`--with: a ${object.kind} has no metadata.name; give it one`);
  const fallback = object.metadata.namespace || namespace || hub.client.connection.namespace;
  return { ...object, metadata: { ...object.metadata, namespace: resource?.namespaced ? fallback : undefined } };
}
