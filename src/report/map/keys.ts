// Which keys a map can be coloured by.
import type { Engine } from '../../engine/index.ts';
import { fields, isLabel, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { compareText } from '../../util/collections.ts';
import { didYouMean } from '../../util/nearest.ts';
import type { Topic } from '../survey/survey.ts';

/** The keys are limited because each adds a note to every object, and a glob can match any number of them. */
const mostKeys = 16;

/** The number of objects on which a policy involves each key. */
type Uses = ReadonlyMap<MetadataKey, number>;

/** The keys that rules spell out, in the order of the policies and their rules. */
function spelledOut(engine: Engine): MetadataKey[] {
  return engine.config.policies
    .flatMap(({ rules }) => rules)
    .flatMap((rule) => rule.idLabel ?? [...rule.exactKeys(), ...rule.requirements.flatMap(({ key }) => key ?? [])]);
}

/** The keys that rules spell out, then the most used. A key in `first` is never the one that is left out. */
export function defaultKeys(engine: Engine, uses: Uses, first: ReadonlySet<MetadataKey>): MetadataKey[] {
  const named = new Set(spelledOut(engine));
  const others = [...uses.keys()]
    .filter((key) => !named.has(key))
    .sort((a, b) => (uses.get(b) ?? 0) - (uses.get(a) ?? 0) || compareText(a, b));
  const rank = (key: MetadataKey): number =>
    Number(first.has(key)) * 4 + Number(uses.has(key)) * 2 + Number(isLabel(key));
  return [...named, ...others].sort((a, b) => rank(b) - rank(a)).slice(0, mostKeys);
}

/** The labels of a survey, in its order. An annotation may hold anything, so it is shown only if it is asked for. */
export function surveyedKeys(topics: readonly Topic[]): MetadataKey[] {
  const labels = topics.filter(({ field }) => field === 'labels');
  return [...new Set(labels.flatMap(({ key, spellings }) => [key, ...spellings.map((each) => each.key)]))].slice(
    0,
    mostKeys,
  );
}

/** Finds each name among the keys that policies involve, or else among those that objects have. */
export function chosenKeys(engine: Engine, names: readonly string[], uses: Uses): MetadataKey[] {
  if (new Set(names).size > mostKeys) throw new Error(`--key: give at most ${mostKeys} keys`);
  const involved = new Set([...uses.keys(), ...spelledOut(engine)]);
  const inUse = new Set<MetadataKey>();
  for (const { object } of engine.objects()) for (const key of object.metadata.values.keys()) inUse.add(key);
  return [...new Set(names)].flatMap((name) => {
    const both = fields.map((field) => keyIn(field, name));
    const matching = both.filter((key) => involved.has(key));
    const found = matching.length > 0 ? matching : both.find((key) => inUse.has(key));
    if (found) return found;
    const known = [...involved, ...inUse].map(nameOfKey);
    throw new Error(`--key: no object or rule has the key "${name}"${didYouMean(name, known)}`);
  });
}
