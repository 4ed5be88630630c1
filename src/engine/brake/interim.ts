// While a change waits, a new object gets the value that its parent or its siblings still have.
import type { MetadataKey } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import type { Engine, Interim, ObjectHandle, Plan } from '../interface.ts';
import type { Entry } from '../ledger/format.ts';
import type { Group } from './policy-brake.ts';

const mostSiblings = 200;
const mostNewAncestors = 16;

/** The objects that one is likely to resemble, best first. A parent that is new itself has nothing to go by yet. */
function* modelsOf(engine: Engine, plan: Plan, isNew: (handle: ObjectHandle) => boolean): Iterable<ObjectHandle> {
  const isNamespace = ({ object }: ObjectHandle): boolean => isKind(object.type, kinds.namespace);
  const stored = engine.get(plan.handle.object.id);
  if (stored) yield stored;
  const above = new Set(plan.writeAfter);
  for (const parent of above) {
    if (above.size < mostNewAncestors && isNew(parent) && engine.has(parent))
      for (const next of engine.plan(parent).writeAfter) above.add(next);
  }
  for (const parent of [...above].sort((a, b) => Number(isNamespace(a)) - Number(isNamespace(b)))) {
    yield parent;
    let seen = 0;
    for (const sibling of engine.children(parent)) {
      if (++seen > mostSiblings) break;
      // An object with an owner may have its values from there, and not from the namespace.
      if (!isNamespace(parent) || sibling.object.owners.length === 0) yield sibling;
    }
  }
}

/** `waiting` has the groups whose changes wait. A key that is being taken back is given only to a new object. */
export function interimFor(
  engine: Engine,
  plan: Plan,
  waiting: readonly Group[],
  isNew: (handle: ObjectHandle) => boolean,
): Interim | undefined {
  const { handle, changes } = plan;
  const added = new Map(changes.filter(({ action }) => action === 'add').map(({ key, to }) => [key, to]));
  const fitting = waiting.filter(({ key, to, takesBack, types }) =>
    added.has(key)
      ? added.get(key) === to
      : takesBack && isNew(handle) && types.has(handle.object.type.id) && handle.ownership.present(key) === undefined,
  );
  if (fitting.length === 0) return undefined;
  const interim = new Map<MetadataKey, Entry>();
  const decided = new Set<MetadataKey>();
  for (const { ownership } of modelsOf(engine, plan, isNew)) {
    for (const [key, entry] of ownership.ledger.mine) {
      if (decided.has(key) || entry.tags || entry.value === undefined) continue;
      decided.add(key);
      // A change waits under the policy that loses the key, or under the one that gives it.
      const involved = [entry.policy, ...changes.filter((change) => change.key === key).map(({ policy }) => policy)];
      const waits = fitting.some(
        (group) => group.key === key && group.from === entry.value && involved.includes(group.brake.policy),
      );
      if (waits && engine.config.policy(entry.policy)?.covers(handle.object)) interim.set(key, entry);
    }
    if (fitting.every(({ key }) => decided.has(key))) break;
  }
  return interim.size > 0 ? interim : undefined;
}
