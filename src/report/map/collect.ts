import { localCluster } from '../../api/names.ts';
import {
  type Engine,
  type Explanation,
  isLeftAloneKind,
  type KeyExplanation,
  type ObjectHandle,
} from '../../engine/index.ts';
import { fieldOf, fields, isLabel, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { namespaceOf, type ObjectRef } from '../../model/object-ref.ts';
import { objectId, objectType } from '../../model/type.ts';
import type { Forecast } from '../../oneshot/forecast.ts';
import { compareText } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';
import type { MapGraph, MapKind, MapObject } from './data.ts';
import { Notebook } from './notes.ts';
import { Table } from './table.ts';

interface CollectOptions {
  /** The keys to colour by. By default, the most used. */
  readonly keys?: readonly string[] | undefined;
}

/** The keys are limited because each adds a note to every object, and a glob can match any number of them. */
const mostColouringKeys = 16;

/** Collects the objects worth drawing, with their explanations. Keys that no policy involves are left out. */
export function collect(forecast: Forecast, options: CollectOptions = {}): MapGraph {
  const { engine, covers } = forecast.snapshot;
  const { keys = [] } = options;
  const ids = new Table<string>();
  const notebook = new Notebook(({ cluster, group, kind, namespace, name }: ObjectRef) =>
    ids.indexOf(objectId(objectType(cluster, group, kind), namespace, name)),
  );

  const uses = new Map<MetadataKey, number>();
  const drafts = new Map<string, Draft>();
  const explain = (handle: ObjectHandle, asked?: readonly MetadataKey[]): Explanation =>
    forecast.explain(handle, asked?.map(nameOfKey));
  for (const handle of [...engine.objects()].filter(covers).sort((a, b) => compareText(a.object.id, b.object.id))) {
    const explanation = explain(handle);
    const { keys: involved, policies, problems } = explanation;
    if (involved.length + problems.length === 0 && !isOrdinary(engine, handle, policies.length > 0)) continue;
    for (const { field, key } of involved) uses.set(keyIn(field, key), (uses.get(keyIn(field, key)) ?? 0) + 1);
    ids.indexOf(handle.object.id);
    drafts.set(handle.object.id, draftOf(explanation, notebook));
  }
  const colouring = keys.length > 0 ? chosen(engine, keys, uses) : mostUsed(engine, uses);

  const kinds = new Table<MapKind>();
  const objects: MapObject[] = [];
  // The list grows as explanations name objects above.
  for (const id of ids.items) {
    const handle = engine.get(id) as ObjectHandle;
    const { standing, notes, present, absent } = drafts.get(id) ?? draftOf(explain(handle), notebook);
    const lacking = colouring.filter((key) => !present.includes(key));
    const isLacking = (each: KeyExplanation): boolean => lacking.includes(topKey(each));
    const whyNot = lacking.length > 0 ? explain(handle, lacking).keys.filter(isLacking) : [];
    const rest = [...absent.filter((each) => !isLacking(each)), ...whyNot];
    const { type, namespace, name } = handle.object;
    const cluster = type.cluster === localCluster ? undefined : type.cluster;
    objects.push({
      kind: kinds.indexOf({ cluster, group: type.group, kind: type.kind }),
      namespace,
      name,
      notes: [...notes, ...rest.map((each) => notebook.note(each))],
      standing,
    });
  }

  return {
    policies: engine.config.policies.map(({ id }) => id),
    colouring: colouring.map((key) => notebook.keys.indexOf({ field: fieldOf(key), key: nameOfKey(key) })),
    kinds: kinds.items,
    keys: notebook.keys.items,
    values: notebook.values.items,
    notes: notebook.notes.items,
    standings: notebook.standings.items,
    objects,
  };
}

/** The part of an object's explanation that can be noted before the keys to colour by are known. */
interface Draft {
  readonly standing: number;
  readonly notes: readonly number[];
  readonly present: readonly MetadataKey[];
  /** If the map is coloured by one of these, it is explained again, to say why it is absent. */
  readonly absent: readonly KeyExplanation[];
}

function draftOf(explanation: Explanation, notebook: Notebook): Draft {
  const present = explanation.keys.filter(({ state }) => state !== 'absent');
  return {
    standing: notebook.standing(explanation),
    notes: present.map((each) => notebook.note(each)),
    present: present.map(topKey),
    absent: explanation.keys.filter(({ state }) => state === 'absent'),
  };
}

/** Empty for a key in a pod template. */
function topKey({ field, key, template }: KeyExplanation): MetadataKey {
  return template === undefined ? keyIn(field, key) : '';
}

/** Whether an object is worth drawing even though it has none of the keys. */
function isOrdinary(engine: Engine, { object }: ObjectHandle, reached: boolean): boolean {
  const namespace = namespaceOf(object);
  if (isLeftAloneKind(object.type) || engine.config.isSystemNamespace(namespace)) return false;
  return reached || namespace !== '';
}

/** The keys that rules spell out, in the order of the policies and their rules. */
function spelledOut(engine: Engine): MetadataKey[] {
  return engine.config.policies.flatMap(({ rules }) => rules).flatMap((rule) => rule.idLabel ?? rule.exactKeys());
}

function mostUsed(engine: Engine, uses: ReadonlyMap<MetadataKey, number>): MetadataKey[] {
  const named = new Set(spelledOut(engine));
  const others = [...uses.keys()]
    .filter((key) => !named.has(key))
    .sort((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0) || compareText(a, b));
  const rank = (key: MetadataKey): number => Number(uses.has(key)) * 2 + Number(isLabel(key));
  return [...named, ...others].sort((a, b) => rank(b) - rank(a)).slice(0, mostColouringKeys);
}

function chosen(engine: Engine, keys: readonly string[], uses: ReadonlyMap<MetadataKey, number>): MetadataKey[] {
  if (new Set(keys).size > mostColouringKeys) throw new Error(`--key: give at most ${mostColouringKeys} keys`);
  const known = new Set([...uses.keys(), ...spelledOut(engine)]);
  return [...new Set(keys)].flatMap((key) => {
    const matching = fields.map((field) => keyIn(field, key)).filter((each) => known.has(each));
    if (matching.length > 0) return matching;
    throw new Error(`--key: no policy hands down ${key}${didYouMean(key, [...known].map(nameOfKey))}`);
  });
}
