import { localCluster } from '../../api/names.ts';
import type { Engine, KeyExplanation, ObjectHandle } from '../../engine/index.ts';
import { keyIn, type MetadataKey, nameOfKey, splitKey } from '../../model/key.ts';
import { idOfRef, namespaceOf } from '../../model/object-ref.ts';
import type { ObjectType } from '../../model/type.ts';
import type { Forecast, KeyForecast, Moment, ObjectForecast } from '../../oneshot/forecast.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import { countByTiming } from '../../oneshot/outcome.ts';
import { addCount, compareText } from '../../util/collections.ts';
import { findingsOf } from '../audit/findings.ts';
import { isCounted, type Selection, selectedObjects } from '../coverage.ts';
import type { Topic } from '../survey/survey.ts';
import type { MapGraph, MapKind, MapObject, MapTopic } from './data.ts';
import { chosenKeys, defaultKeys, surveyedKeys } from './keys.ts';
import { Notebook } from './notes.ts';
import { Table } from './table.ts';

export interface CollectOptions extends Selection {
  /** The keys to colour by. By default, the most used. */
  readonly keys?: readonly string[] | undefined;
  /** `after` makes a preview, in which the keys that change come first. */
  readonly moment?: Moment | undefined;
  /** The keys in use, if there is no policy. The engine then has only a probe, which is not shown. */
  readonly topics?: readonly Topic[] | undefined;
}

/** The part of an object's explanation that can be noted before the keys to colour by are known. */
interface Draft extends Pick<MapObject, 'standing' | 'notes' | 'findings' | 'counted' | 'context'> {
  readonly present: readonly MetadataKey[];
  /** If the map is coloured by one of these, it is explained again, to say why it is absent. */
  readonly absent: readonly KeyForecast[];
}

/** Collects the objects worth drawing, with their explanations. Keys that nobody asks about are left out. */
export function collect(forecast: Forecast, options: CollectOptions = {}): MapGraph {
  const { snapshot } = forecast;
  const { engine } = snapshot;
  const { keys = [], moment = 'now', topics } = options;
  const ids = new Table<string>();
  const notebook = new Notebook((object) => ids.indexOf(idOfRef(object)));
  const explain = (handle: ObjectHandle): ObjectForecast => ({
    ...forecast.explain(handle),
    ...(topics && { policies: [] }),
  });

  const selected = new Set(selectedObjects(snapshot, options).sort((a, b) => compareText(a.object.id, b.object.id)));
  const uses = new Map<MetadataKey, number>();
  const changing = new Set<MetadataKey>();
  const drafts = new Map<string, Draft>();
  for (const handle of selected) {
    const explanation = explain(handle);
    const counted = isCounted(snapshot, handle, options);
    const findings = findingsOf(forecast, moment, handle, keys).map((each) => notebook.finding(each));
    if (!counted && findings.length === 0 && !isNotable(engine, handle, explanation)) continue;
    for (const { field, key, present, after, problems } of explanation.keys) {
      addCount(uses, keyIn(field, key), 1);
      const waits = problems.some(({ reason }) => reason === 'AwaitingApproval');
      if (moment === 'after' && (after !== present || waits)) changing.add(keyIn(field, key));
    }
    ids.indexOf(handle.object.id);
    drafts.set(handle.object.id, { ...draftOf(explanation, notebook), findings, counted });
  }
  const byDefault = (): MetadataKey[] => (topics ? surveyedKeys(topics) : defaultKeys(engine, uses, changing));
  const colouring = (keys.length > 0 ? chosenKeys(engine, keys, uses) : byDefault()).sort(
    (a, b) => Number(changing.has(b)) - Number(changing.has(a)),
  );

  const kinds = new Table<MapKind>();
  const objects: MapObject[] = [];
  // The list grows as explanations name objects above.
  for (const id of ids.items) {
    const handle = engine.get(id) as ObjectHandle;
    const { notes, present, absent, ...rest } = drafts.get(id) ?? draftOf(explain(handle), notebook);
    const lacking = colouring.filter((key) => !present.includes(key));
    const others = [...absent.filter((each) => !lacking.includes(topKey(each))), ...asked(forecast, handle, lacking)];
    const { type, namespace, name } = handle.object;
    objects.push({
      kind: kinds.indexOf(kindOf(snapshot, type)),
      namespace,
      name,
      notes: [...notes, ...others.map((each) => notebook.note(each))],
      ...rest,
      context: !selected.has(handle) || undefined,
    });
  }

  const timings = [...selected].flatMap((handle) => forecast.timing(handle) ?? []);
  return {
    policies: topics ? [] : engine.config.policies.map(({ id }) => id),
    colouring: colouring.map((key) => notebook.keys.indexOf(splitKey(key))),
    survey: topics && topicsAbout(colouring, topics, notebook),
    written: timings.length,
    timing: countByTiming(timings),
    waiting: forecast.outcome.waiting.map(({ policy, objects, maxChanges }) => ({ policy, objects, maxChanges })),
    kinds: kinds.items,
    keys: notebook.keys.items,
    values: notebook.values.items,
    notes: notebook.notes.items,
    standings: notebook.standings.items,
    findings: notebook.findings.items,
    objects,
  };
}

/** An object that is not counted is drawn if Heirloom has to do with it, but not for a mere copy of a label. */
function isNotable(engine: Engine, { object }: ObjectHandle, { keys, sensitive }: ObjectForecast): boolean {
  const isHandled = keys.some((each) => each.state !== 'own' || each.change || each.handedOnBy.length > 0);
  return isHandled || (sensitive !== undefined && !engine.config.isSystemNamespace(namespaceOf(object)));
}

function draftOf(explanation: ObjectForecast, notebook: Notebook): Draft {
  const present = explanation.keys.filter(({ state }) => state !== 'absent');
  return {
    standing: notebook.standing(explanation),
    notes: present.map((each) => notebook.note(each)),
    present: present.map(topKey),
    absent: explanation.keys.filter(({ state }) => state === 'absent'),
    findings: [],
    counted: false,
  };
}

/** One explanation for each key. The forecast explains by name, and may have nothing to say of one of its two fields. */
function asked(forecast: Forecast, handle: ObjectHandle, keys: readonly MetadataKey[]): KeyForecast[] {
  const explained = keys.length > 0 ? forecast.explain(handle, keys.map(nameOfKey)).keys : [];
  const nothing = { state: 'absent', handedOnBy: [], lost: [], notOffered: [], problems: [] } as const;
  return keys.map((key) => explained.find((each) => topKey(each) === key) ?? { ...splitKey(key), ...nothing });
}

/** Empty for a key in a pod template. */
function topKey({ field, key, template }: KeyExplanation): MetadataKey {
  return template === undefined ? keyIn(field, key) : '';
}

function kindOf({ kinds }: Snapshot, { id, cluster, group, kind }: ObjectType): MapKind {
  const resource = kinds.get(id)?.resource;
  const names = resource ? [resource.plural, ...resource.shortNames] : [];
  return { cluster: cluster === localCluster ? undefined : cluster, group, kind, names };
}

function topicsAbout(colouring: readonly MetadataKey[], topics: readonly Topic[], notebook: Notebook): MapTopic[] {
  return topics
    .filter(({ spellings }) => spellings.some(({ field, key }) => colouring.includes(keyIn(field, key))))
    .map(({ spellings, sameValues }) => ({
      spellings: spellings.map(({ field, key, objects }) => ({ key: notebook.keys.indexOf({ field, key }), objects })),
      sameValues,
    }));
}
