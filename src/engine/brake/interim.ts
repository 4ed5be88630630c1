// While a change waits, an object that lacks Heirloom's value gets the earlier one. That is the value which someone has
// just undone, or for a new object, the one that its parent or its siblings still have.
import type { MetadataKey } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import type { Change, Earlier, Engine, Interim, ObjectHandle, Plan } from '../interface.ts';
import type { Entry } from '../ledger/format.ts';
import { undoneBefore } from './counted.ts';
import type { Group } from './policy-brake.ts';

const mostSiblings = 200;
const mostNewAncestors = 16;

export type IsNew = (handle: ObjectHandle) => boolean;

/** Whether a change gives a tag, or a value where there is none, or where the object has only just brought its own. */
export function fills(handle: ObjectHandle, change: Change, isNew: IsNew): boolean {
  const { action, tags } = change;
  if (tags) return tags.some(({ to }) => to !== undefined);
  return action === 'add' || (action === 'displace' && (isNew(handle) || undoneBefore(handle, change) !== undefined));
}

/** The objects that one is likely to resemble, best first. A parent that is new itself has nothing to go by yet. */
function* modelsOf(engine: Engine, plan: Plan, isNew: IsNew): Iterable<ObjectHandle> {
  const isNamespace = ({ object }: ObjectHandle): boolean => isKind(object.type, kinds.namespace);
  const stored = engine.get(plan.handle.object.id);
  if (stored) yield stored;
  const above = new Set(plan.writeAfter);
  for (const parent of above) {
    if (above.size < mostNewAncestors && isNew(parent) && engine.has(parent))
      for (const next of engine.plan(parent).writeAfter) above.add(next);
  }
  // An object with an owner may have its values from there, and not from the namespace, so it comes last.
  const owned: ObjectHandle[] = [];
  for (const parent of [...above].sort((a, b) => Number(isNamespace(a)) - Number(isNamespace(b)))) {
    yield parent;
    let seen = 0;
    for (const sibling of engine.children(parent)) {
      if (++seen > mostSiblings) break;
      if (isNamespace(parent) && sibling.object.owners.length > 0) owned.push(sibling);
      else yield sibling;
    }
  }
  yield* owned;
}

function* entriesOf(engine: Engine, plan: Plan, isNew: IsNew): Iterable<readonly [MetadataKey, Entry]> {
  yield* plan.handle.ownership.ledger.undone;
  for (const { ownership } of modelsOf(engine, plan, isNew)) yield* ownership.ledger.mine;
}

/** Whether these changes to one key would give the object what a group waits to give. */
function givesSame({ to, tags }: Group, changes: readonly Change[]): boolean {
  if (!tags) return changes.some((change) => !change.tags && change.to === to);
  const given = changes.flatMap((change) => change.tags ?? []);
  return tags.every((tag) => given.find(({ name }) => name === tag.name)?.to === tag.to);
}

/** What an entry has of the values that these groups wait to change, if it has any. */
function earlierIn(entry: Entry, groups: readonly Group[]): Earlier | undefined {
  if (!entry.tags) return groups.some(({ from, tags }) => !tags && from === entry.value) ? { entry } : undefined;
  const had = new Map(entry.tags.entries.map((tag) => [tag.name, tag]));
  const waiting = groups.flatMap(({ tags }) =>
    tags?.every(({ name, from }) => had.get(name)?.value === from) ? tags : [],
  );
  return waiting.length > 0 ? { entry, tags: new Map(waiting.map(({ name }) => [name, had.get(name)])) } : undefined;
}

/**
 * `filling` has the plan's changes that fill in a value, and `waiting` the groups whose changes wait. A key that is being
 * taken back is given only to a new object.
 */
export function interimFor(
  engine: Engine,
  plan: Plan,
  filling: readonly Change[],
  waiting: readonly Group[],
  isNew: IsNew,
): Interim | undefined {
  const { handle, changes } = plan;
  const fitting = waiting.filter((group) => {
    const { key, takesBack, types } = group;
    const ofKey = filling.filter((change) => change.key === key);
    if (ofKey.length > 0) return givesSame(group, ofKey);
    return (
      takesBack && isNew(handle) && types.has(handle.object.type.id) && handle.ownership.present(key) === undefined
    );
  });
  if (fitting.length === 0) return undefined;
  const undecided = new Set(fitting.map(({ key }) => key));
  const interim = new Map<MetadataKey, Earlier>();
  for (const [key, entry] of entriesOf(engine, plan, isNew)) {
    if ((entry.value === undefined && !entry.tags) || !undecided.delete(key)) continue;
    // A change waits under the policy that loses the key, or under the one that gives it.
    const ofKey = changes.filter((change) => change.key === key);
    const involved = [entry.policy, ...ofKey.map(({ policy }) => policy)];
    // Before a service account writes a key, another author's entry is taken back. It must not be given again.
    if (!entry.tags && ofKey.some(({ tenant }) => tenant !== undefined && tenant !== entry.policy)) continue;
    const groups = fitting.filter((group) => group.key === key && involved.includes(group.brake.policy));
    const earlier = earlierIn(entry, groups);
    if (earlier && engine.config.policy(entry.policy)?.covers(handle.object)) interim.set(key, earlier);
    if (undecided.size === 0) break;
  }
  return interim.size > 0 ? interim : undefined;
}
