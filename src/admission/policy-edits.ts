// The warnings that kubectl prints when a policy is applied.
import { isDeepStrictEqual } from 'node:util';
import { namesWait, parseApproval } from '../api/approval.ts';
import { approveAnnotation, localCluster } from '../api/names.ts';
import type { AdmissionHost } from '../cluster/admission-host.ts';
import { describeIssue, readResource } from '../cluster/resources.ts';
import { servedKinds } from '../cluster/served.ts';
import {
  Configuration,
  droppedKeys,
  limitOf,
  loadParsers,
  type Observed,
  type Policy,
  policyId,
  policyWarnings,
  unknownKeys,
} from '../engine/index.ts';
import { describeKey } from '../model/key.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { child } from '../util/json.ts';
import { didYouMean } from '../util/nearest.ts';
import { quoted } from '../util/printable.ts';
import type { Review } from './review.ts';

/** Taking a key from this many objects deserves a warning. */
const many = 10;
const mostKindsListed = 3;
const pageSize = 500;

export async function editWarnings(host: AdmissionHost, review: Review, deadline: AbortSignal): Promise<string[]> {
  return [...approvalWarnings(host, review), ...(await specWarnings(host, review, deadline))];
}

/** An approval that releases nothing is harmless, but its author would wait in vain. */
function approvalWarnings({ engine, store, inSync }: AdmissionHost, { object, old }: Review): string[] {
  const text = object.metadata.annotations?.[approveAnnotation];
  const approval = parseApproval(text);
  if (!approval || !old || !inSync || text === old.metadata.annotations?.[approveAnnotation]) return [];
  const pending = store.policy(policyId(object.metadata))?.status.pending;
  if (!pending) return [`${approveAnnotation} releases nothing, since nothing waits`];
  if (!namesWait(approval, pending.id))
    return [`${approveAnnotation} releases nothing: the id of what waits is ${pending.id}`];
  // A tenant must not learn which other namespaces exist.
  if (!approval.namespaces || object.metadata.namespace) return [];
  const known = new Set<string>();
  for (const handle of engine.objects()) known.add(namespaceOf(handle.object));
  return approval.namespaces
    .filter((name) => !known.has(name))
    .map(
      (name) =>
        `${approveAnnotation} releases nothing in ${quoted(name)}: there is no such namespace${didYouMean(name, known)}`,
    );
}

async function specWarnings(host: AdmissionHost, review: Review, deadline: AbortSignal): Promise<string[]> {
  const edited = readResource({ ...review.object, kind: review.kind.kind });
  if (edited.kind !== 'policy' || edited.input.deleting || !edited.input.spec) return [];
  const { engine, store } = host;
  if (review.old && isDeepStrictEqual(child(review.old, 'spec'), child(review.object, 'spec'))) return [];
  await loadParsers([edited.input]);
  const inputs = { policies: [{ ...edited.input, lastFrom: undefined }], links: store.links.map(({ input }) => input) };
  const policy = new Configuration(inputs, engine.config.settings).policy(edited.id) as Policy;
  const slips = [...policy.issues, ...policyWarnings(edited.input.spec)].map(describeIssue);
  if (policy.issues.length > 0 || !host.inSync) return slips;

  const dropped = policy.state === 'enforce' ? [...droppedKeys(policy, engine.objects())] : [];
  const losses = dropped
    .filter(([, objects]) => objects >= many)
    .map(([key, objects]) => {
      const wouldWait = (version: Policy | undefined): boolean => objects > (limitOf(version) ?? Infinity);
      const loss = `this takes the ${describeKey(key)} from ${objects} objects`;
      if (wouldWait(policy)) return `${loss}, once "heirloom approve ${policy.id}" has been run`;
      return wouldWait(engine.config.policy(policy.id))
        ? `${loss} at once, since it also lifts safety.maxChanges`
        : loss;
    });
  const sources = await sourcesOf(host, policy, deadline).catch(() => []);
  return [...losses, ...unknownKeys(policy, sources), ...slips];
}

/** The objects of the kinds in `from`. The list is empty if they cannot all be seen at little cost. */
async function sourcesOf({ engine, hub }: AdmissionHost, policy: Policy, signal: AbortSignal): Promise<Observed[]> {
  const { namespace } = policy.input;
  const unwatched = servedKinds(localCluster, hub.discovery).filter(
    ({ type }) => policy.mayBeSource(type) && hub.informer(type)?.state !== 'synced',
  );
  // A tenant must learn nothing of objects that its account has not been shown to see.
  if (unwatched.length > (namespace ? 0 : mostKindsListed)) return [];
  const reader = namespace ? engine.config.policy(policy.id) : policy;
  const sources: Observed[] = [];
  for (const { object } of engine.objects())
    if (reader?.covers(object) && policy.mayBeSource(object.type) && reader.mayRead(object.type)) sources.push(object);
  for (const { type, resource } of unwatched) {
    for await (const { items } of hub.client.list(resource, { metadataOnly: true, pageSize, signal, retry: false })) {
      if (items.length === pageSize) return [];
      sources.push(...items.map((item) => engine.project(item, type)));
    }
  }
  return sources;
}
