// What an object is given as it is created or updated, before it is stored.

import { isLabel, type MetadataKey } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import { setOrDelete } from '../../util/collections.ts';
import type { Engine } from '../engine.ts';
import type { Deferral, Interim } from '../interface.ts';
import { fieldSet, owns } from '../objects/managed-fields.ts';
import type { Observed } from '../objects/observed.ts';
import { topLevel } from '../objects/project.ts';
import type { Change } from '../plan/change.ts';
import type { Plan } from '../plan/result.ts';
import type { Edit, Write } from '../plan/write.ts';
import type { Decision } from '../values/decide.ts';
import { edited, forcedEdits, isLocked } from './locks.ts';
import { patchFor } from './patch.ts';
import type { AdmissionRequest, Admitted, Arrival, RawReview } from './request.ts';

interface Kept {
  readonly edits: readonly Edit[];
  readonly keptIds: readonly MetadataKey[];
}

const nothing: Kept = { edits: [], keptIds: [] };

export function admit(engine: Engine, arrival: Arrival): Admitted {
  const { object, old, seed } = arrival;
  const answer = ({ edits, keptIds }: Kept, write?: Write): Admitted => ({
    patch: patchFor(arrival.review, object, arrival.now, [...edits, ...(write?.edits ?? [])], write),
    keptIds,
  });
  // A Job with no labels takes its template's labels once it is stored. Adding a label here would prevent that.
  if (isKind(object.type, kinds.job) && !old && ![...object.metadata.values.keys()].some(isLabel))
    return answer(nothing);

  const kept = old ? keep(engine, old, arrival) : nothing;
  const isFinal = (change: Change): boolean => old !== undefined && isNewKey(change) && arrival.refused(change.policy);
  const { brake } = arrival;
  const stored = old && brake?.policies.length ? engine.visitor(old) : undefined;
  const isBraked = (change: Change): boolean =>
    stored !== undefined &&
    brake?.defers(stored, change, change.place.rankings.get(change.key)?.lock !== undefined) === true;
  const mustWait = (change: Change): boolean =>
    repairsLock(change, arrival) || isFinal(change) || !arrival.ensureRecorded(change);
  const plan = (defers: (change: Change) => boolean, interim?: Interim): Plan => {
    const defer = (change: Change): Deferral | undefined => (defers(change) ? {} : undefined);
    return engine.preview(edited(object, kept.edits), { admission: true, defer, interim }, seed);
  };
  const free = plan(mustWait);
  const interim = brake?.interim(free, (handle) => !old && handle === free.handle);
  const final =
    interim || free.changes.some(isBraked) ? plan((each) => mustWait(each) || isBraked(each), interim) : free;
  return answer(kept, final.writes[0]);
}

/** Whether the sender applied this key before, so that an apply without it prunes it. */
function wasApplied({ old, fieldManager }: RawReview, key: MetadataKey): boolean {
  return (old?.metadata?.managedFields ?? []).some(
    (entry) => entry.manager === fieldManager && entry.operation === 'Apply' && owns(fieldSet(entry, topLevel), key),
  );
}

/** A locked key does not count as new. It is always given, or a tenant could escape the lock by refusing writes. */
function isNewKey({ place, key, entry }: Change): boolean {
  return entry !== undefined && !place.ownership.ledger.mine.has(key) && !place.rankings.get(key)?.lock;
}

/** Whether a change would undo what the request does to a locked key. Such a request must be refused instead. */
function repairsLock({ place, key, from }: Change, { old, review }: Arrival): boolean {
  if (place.location !== topLevel || !place.rankings.get(key)?.lock) return false;
  // A manifest that stops setting the key asks for nothing that the lock forbids.
  if (from === undefined && wasApplied(review, key)) return false;
  if (old) return from !== old.metadata.values.get(key);
  return from !== undefined && !place.ownership.ledger.mine.get(key)?.template;
}

/** Puts back what only the old object knows: a source's ID, and the record of a locked key that stays as it is. */
function keep(engine: Engine, old: Observed, { object, keepsLedger }: Arrival): Kept {
  if (!engine.config.rules.some((rule) => rule.idLabel || rule.spec.locked)) return nothing;
  const before = engine.preview(old).decision;
  if (before.identified.size === 0 && before.locks.length === 0) return nothing;
  const after = engine.preview(object).decision;
  const [was, is] = [before.node.ownership, after.node.ownership];

  const ids = permanentIds(before)
    .map((key) => ({ key, to: was.present(key), issued: was.ledger.ids.get(key) }))
    .filter(({ key, to, issued }) => is.present(key) !== to || (issued && !keepsLedger && !is.ledger.ids.has(key)));
  const records = [...(keepsLedger ? [] : was.ledger.mine)]
    .filter(([key, entry]) => {
      const now = is.ledger.mine.get(key);
      const lost = now ? now.displaced === undefined && entry.displaced !== undefined : !is.ledger.others.has(key);
      return lost && !entry.derived && isLocked(before, key) && is.present(key) === was.present(key);
    })
    .map(([key, entry]) => ({ key, to: entry.value, entry }));
  const keptIds = ids.filter(({ key }) => ![undefined, was.present(key)].includes(is.present(key)));
  return { edits: forcedEdits(after, [...ids, ...records]), keptIds: keptIds.map(({ key }) => key) };
}

/** The ID labels that a source has and is to keep. The ID on a copy of a source is about to be replaced. */
function permanentIds({ identified, rankings, node }: Decision): MetadataKey[] {
  return [...identified]
    .filter(([, { policy }]) => !policy.input.namespace && policy.input.spec?.admission)
    .map(([key]) => key)
    .filter((key) => rankings.get(key)?.own === node.ownership.present(key));
}

export function newlyDisplaced(engine: Engine, { object, old }: AdmissionRequest): Map<MetadataKey, string> {
  const before = old && displacedValues(engine, old);
  return new Map([...displacedValues(engine, object)].filter(([key, value]) => before?.get(key) !== value));
}

/** The own values that are displaced on an object, or will be. */
function displacedValues(engine: Engine, object: Observed): Map<MetadataKey, string> {
  const { decision, changes } = engine.preview(object);
  const entries = new Map(decision.node.ownership.ledger.mine);
  for (const { place, key, entry } of changes) if (place.location === topLevel) setOrDelete(entries, key, entry);
  return new Map(
    [...entries].flatMap(([key, { value, displaced }]) =>
      displaced === undefined || displaced === value ? [] : [[key, displaced] as const],
    ),
  );
}
