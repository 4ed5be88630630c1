// Many operators copy their resource's annotations, and so its ledger, to what they make. Removing such a copy while
// the original exists would start a fight, so Heirloom keeps track of the originals.

import type { MetadataKey } from '../../model/key.ts';
import { objectId, objectType } from '../../model/type.ts';
import { addCount, emptyList } from '../../util/collections.ts';
import { Waiters } from '../../util/waiters.ts';
import { isEntry, ledgerKey, splitsEntries } from '../ledger/names.ts';
import type { Node } from '../links/graph.ts';
import type { Visibility } from '../links/visibility.ts';
import type { Subject } from '../match/read.ts';
import type { Observed } from '../objects/observed.ts';

type Find = (id: string) => Subject | undefined;

/** The ledger annotations that belong to the object itself, and are not copies. */
function ledgersOf(object: Observed | undefined): readonly MetadataKey[] {
  if (!object) return emptyList;
  const { type, metadata } = object;
  const whole = ledgerKey(type);
  const entries = splitsEntries(type) ? [...metadata.values.keys()].filter(isEntry) : emptyList;
  return metadata.values.has(whole) ? [whole, ...entries] : entries;
}

/** The owners above an object, nearest first. Each comes with its handle if the engine has it. */
export function* ownersAbove(object: Observed, find: Find): Iterable<{ kind: string; handle: Subject | undefined }> {
  const below = new Set([object]);
  for (const { type, namespace, owners } of below) {
    for (const { group, kind, name, uid } of owners) {
      const ownerType = objectType(type.cluster, group, kind);
      const named = find(objectId(ownerType, namespace, name)) ?? find(objectId(ownerType, '', name));
      const handle = named?.object.uid === uid ? named : undefined;
      yield { kind, handle };
      if (handle) below.add(handle.object);
    }
  }
}

export class LedgerOriginals {
  readonly #find: Find;
  /** How many objects have each ledger annotation as their own, by cluster and key. */
  readonly #counts = new Map<string, number>();
  /** The objects with a copy, by the id of its original or by a key of `#counts`. */
  readonly #copies = new Waiters<string, Node>();

  constructor(find: Find) {
    this.#find = find;
  }

  /** Takes in a change to an object. Returns the objects whose copy may have lost its original. */
  update(before: Observed | undefined, after: Observed | undefined): readonly Node[] {
    const [had, has] = [ledgersOf(before), ledgersOf(after)];
    for (const key of has) if (!had.includes(key)) addCount(this.#counts, `${after?.type.cluster} ${key}`, 1);
    const lost = had.filter((key) => !has.includes(key));
    if (!before || lost.length === 0) return emptyList;
    const gone = lost
      .map((key) => `${before.type.cluster} ${key}`)
      .filter((key) => addCount(this.#counts, key, -1) === 0);
    return [before.id, ...gone].flatMap((key) => this.#copies.release(key));
  }

  forget(node: Node): void {
    this.#copies.forget(node);
  }

  /**
   * Whether a copy's original may still exist. The original is the object's owner of that kind. If it has no such
   * owner, any object with that ledger could be the original.
   */
  exists(node: Node, copy: MetadataKey, visibility: Visibility): boolean {
    const { cluster } = node.object.type;
    const isCopiedKind = ({ kind }: { kind?: string | undefined }): boolean =>
      kind !== undefined && ledgerKey({ group: '', kind }) === copy;
    if (visibility.awaiting.has(node.object.namespace)) return true;
    if (visibility.unlistable.some((type) => type.cluster === cluster && isCopiedKind(type))) return true;

    const owner = [...ownersAbove(node.object, this.#find)].find(isCopiedKind);
    const key = owner ? owner.handle?.object.id : `${cluster} ${copy}`;
    if (!key || !(owner ? owner.handle?.object.metadata.values.has(copy) : this.#counts.has(key))) return false;
    if (this.#find(node.object.id) === node) this.#copies.add(key, node);
    return true;
  }
}
