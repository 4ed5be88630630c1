// Finds what caused a change: an edit of a source, or of the policy.
import type { HistoryEntry } from '../../api/brake.ts';
import { localCluster, parentLabel } from '../../api/names.ts';
import {
  type Change,
  type Engine,
  type ObjectHandle,
  type Ownership,
  ownedKeys,
  sourceOf,
} from '../../engine/index.ts';
import type { KubeObject } from '../../kube/objects.ts';
import { isLabel, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { describeObject } from '../../model/type.ts';

export type Cause = Pick<HistoryEntry, 'source' | 'manager' | 'generation' | 'undo'>;

/** Somebody's change of an object's own value. Only a label's values are kept. */
interface Edit {
  readonly key: MetadataKey;
  readonly from: string | undefined;
  readonly to: string | undefined;
  readonly manager: string | undefined;
  readonly at: number;
}

const mostEditsKept = 8;
const mostAncestors = 64;
const parentKey = keyIn('labels', parentLabel);

export class Causes {
  readonly #engine: Engine;
  readonly #edits = new WeakMap<ObjectHandle, readonly Edit[]>();

  constructor(engine: Engine) {
    this.#engine = engine;
  }

  /** Call when somebody else has changed an object's metadata. Removing a key leaves no trace of who did it. */
  edited(handle: ObjectHandle, before: Ownership, { metadata: { managedFields } }: KubeObject, at: number): void {
    const { ownership } = handle;
    const keys = new Set([...before.metadata.values.keys(), ...ownership.metadata.values.keys()]);
    const edits = [...keys]
      .filter((key) => before.present(key) !== ownership.present(key) && before.get(key) !== ownership.get(key))
      .slice(0, mostEditsKept)
      .map((key) => ({
        key,
        from: isLabel(key) ? before.get(key) : undefined,
        to: isLabel(key) ? ownership.get(key) : undefined,
        manager: managedFields?.find((entry) => ownedKeys(entry, ['metadata']).includes(key))?.manager,
        at,
      }));
    if (edits.length > 0)
      this.#edits.set(handle, [...edits, ...(this.#edits.get(handle) ?? [])].slice(0, mostEditsKept));
  }

  /** The latest edit after `since` that can explain a change, on the object or above it. */
  find(handle: ObjectHandle, change: Change, since: number): Cause | undefined {
    const engine = this.#engine;
    const rule = engine.config.policy(change.policy)?.rules[change.rule ?? -1];
    const read = rule ? [...rule.sourcesOf(change.key), ...rule.expressions.flatMap(({ keys }) => [...keys])] : [];
    const explains = ({ key, from, to }: Edit): boolean =>
      [change.key, parentKey, ...read].includes(key) || (from !== to && from === change.from && to === change.to);
    let latest: { edit: Edit; on: ObjectHandle } | undefined;
    const above = new Set([handle, sourceOf(engine.config, change) ?? handle]);
    for (const on of above) {
      const edit = this.#edits.get(on)?.find(explains);
      if (edit && edit.at > (latest?.edit.at ?? since)) latest = { edit, on };
      if (above.size < mostAncestors && engine.has(on))
        for (const parent of engine.plan(on).writeAfter) above.add(parent);
    }
    return (
      latest && {
        source: describeObject(latest.on.object),
        manager: latest.edit.manager,
        undo: undo(latest.on, latest.edit),
      }
    );
  }
}

/** A name that a shell would read as more than a word, as an RBAC object's can be, gets no command. */
function undo({ object: { type, namespace, name } }: ObjectHandle, { key, from }: Edit): string | undefined {
  if (!isLabel(key) || type.cluster !== localCluster || !/^\w[\w.:-]*$/.test(name)) return undefined;
  const resource = [type.kind.toLowerCase(), type.group].filter(Boolean).join('.');
  const edit = from === undefined ? `${nameOfKey(key)}-` : `${nameOfKey(key)}=${from} --overwrite`;
  return `kubectl label ${resource} ${name}${namespace ? ` -n ${namespace}` : ''} ${edit}`;
}
