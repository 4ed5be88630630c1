// What an object is given as it is created or updated, before it is stored.

import { isLabel, type MetadataKey } from '../model/key.ts';
import { isKind, kinds } from '../model/type.ts';
import type { Engine } from './engine.ts';
import { edited, forcedEdits, isLocked } from './locks.ts';
import type { Observed } from './objects/observed.ts';
import { topLevel } from './objects/project.ts';
import type { Change } from './plan/change.ts';
import type { Edit, Write } from './plan/write.ts';
import type { Decision } from './values/decide.ts';

export interface Arrival {
  readonly object: Observed;
  /** Undefined for a create. */
  readonly old: Observed | undefined;
  /** What a new ID is made from, if the object has no UID yet. */
  readonly seed: string;
  /** Set if the writer keeps ledgers itself, as `heirloom sync` does: a record that it drops is not put back. */
  readonly keepsLedger: boolean;
  /** Whether the sender applied this key before, so that an apply without it prunes it. */
  wasApplied(key: MetadataKey): boolean;
  /** Whether a change could be taken back if it were made now. */
  ensureRecorded(change: Change): boolean;
  /** Whether the controller has been refused a write to this object, so that it could take no new key back. */
  refused(policy: string): boolean;
}

export interface Admitted {
  /** A later edit of a key replaces an earlier one. */
  readonly edits: readonly Edit[];
  /** The write that the later edits come from. */
  readonly write?: Write | undefined;
  /** The permanent IDs that the update would have changed. One that it only leaves out is put back in silence. */
  readonly keptIds: readonly MetadataKey[];
}

export function admit(engine: Engine, arrival: Arrival): Admitted {
  const { object, old, seed } = arrival;
  // Such a Job takes its template's labels once it is stored, but only if it still has none.
  if (isKind(object.type, kinds.job) && !old && ![...object.metadata.values.keys()].some(isLabel))
    return { edits: [], keptIds: [] };

  const { edits: kept, keptIds } = old ? keep(engine, old, arrival) : { edits: [], keptIds: [] };
  const isFinal = (change: Change): boolean => old !== undefined && isNewKey(change) && arrival.refused(change.policy);
  const withheld = (change: Change): string | undefined =>
    repairsLock(change, arrival) || isFinal(change) || !arrival.ensureRecorded(change) ? 'admission' : undefined;
  const { writes } = engine.preview(edited(object, kept), { admission: true, contested: withheld }, seed);
  return { edits: [...kept, ...(writes[0]?.edits ?? [])], write: writes[0], keptIds };
}

/** A locked key is given even where it could not be taken back, or a tenant could leave the lock by refusing writes. */
function isNewKey({ place, key, entry }: Change): boolean {
  return entry !== undefined && !place.ownership.ledger.mine.has(key) && !place.rankings.get(key)?.lock;
}

/** A request that sets a locked key must reach the lock as it was sent, so that it is refused and not just undone. */
function repairsLock({ place, key, from }: Change, { old, wasApplied }: Arrival): boolean {
  if (place.location !== topLevel || !place.rankings.get(key)?.lock) return false;
  // A manifest that stops setting the key asks for nothing that the lock forbids.
  if (from === undefined && wasApplied(key)) return false;
  if (old) return from !== old.metadata.values.get(key);
  return from !== undefined && !place.ownership.ledger.mine.get(key)?.template;
}

/** Puts back what only the old object knows: a source's ID, and the record of a locked key that stays as it is. */
function keep(engine: Engine, old: Observed, { object, keepsLedger }: Arrival): Admitted {
  if (!engine.config.rules.some((rule) => rule.idLabel || rule.spec.locked)) return { edits: [], keptIds: [] };
  const before = engine.preview(old).decision;
  if (before.identified.size === 0 && before.locks.length === 0) return { edits: [], keptIds: [] };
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

/** The ID labels that a source has and is to keep. A copy's is about to be replaced. */
function permanentIds({ identified, rankings, node }: Decision): MetadataKey[] {
  return [...identified]
    .filter(([, { policy }]) => !policy.input.namespace && policy.input.spec?.admission)
    .map(([key]) => key)
    .filter((key) => rankings.get(key)?.own === node.ownership.present(key));
}

/** The own values that are displaced on an object, or will be. */
export function displacedValues(engine: Engine, object: Observed): Map<MetadataKey, string> {
  const { decision, changes } = engine.preview(object);
  const entries = new Map(decision.node.ownership.ledger.mine);
  for (const { place, key, entry } of changes) {
    if (place.location === topLevel) entry ? entries.set(key, entry) : entries.delete(key);
  }
  return new Map(
    [...entries].flatMap(([key, { value, displaced }]) =>
      displaced === undefined || displaced === value ? [] : [[key, displaced] as const],
    ),
  );
}
