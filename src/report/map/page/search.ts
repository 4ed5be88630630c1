// What a search finds. An object must match every word, and words are read as kubectl's users would type them.
import type { MapGraph, MapKind } from '../data.ts';
import { type Stage, valueAt } from './stage.ts';
import { fullName, homeOf, type Thing } from './thing.ts';

type Test = (thing: Thing) => boolean;

interface Searched {
  readonly graph: MapGraph;
  readonly stage: Stage;
  readonly things: readonly Thing[];
}

/** Undefined if the text has no word. */
export function compileSearch(text: string, searched: Searched): Test | undefined {
  const tests = text
    .split(/\s+/)
    .filter(Boolean)
    .map((word) => (word.includes('=') ? byPair(word, searched) : byName(word.toLowerCase(), searched)));
  return tests.length > 0 ? (thing) => tests.every((test) => test(thing)) : undefined;
}

/** The indexes of the texts that equal the wanted one. Only if there is none, those that pass `loosely`. */
function closest(texts: readonly string[], wanted: string, loosely: (text: string) => boolean): Set<number> {
  const where = (test: (text: string) => boolean): number[] =>
    texts.flatMap((text, index) => (test(text) ? index : []));
  const exact = where((text) => text === wanted);
  return new Set(exact.length > 0 ? exact : where((text) => loosely(text.toLowerCase())));
}

/** Whether the whole text fits a pattern in which `*` is any run of characters. */
function fits(text: string, pattern: string): boolean {
  const [first = '', ...rest] = pattern.split('*');
  const last = rest.pop();
  if (last === undefined) return text === first;
  let from = first.length;
  for (const part of rest) {
    const found = text.indexOf(part, from);
    if (found < 0) return false;
    from = found + part.length;
  }
  return text.startsWith(first) && text.slice(from).endsWith(last);
}

function hasValue({ notes }: Thing, stage: Stage, values: ReadonlySet<number>, keys?: ReadonlySet<number>): boolean {
  return notes.some(
    (note) => note.template === undefined && (keys?.has(note.key) ?? true) && values.has(valueAt(note, stage) ?? -1),
  );
}

/** The key may be without its prefix. */
function keysCalled(key: string, graph: MapGraph): Set<number> {
  const names = graph.keys.map((each) => each.key);
  return closest(names, key, (name) => `/${name}`.endsWith(`/${key.toLowerCase()}`));
}

/** The keys that a search names, but that are not in the map. Objects may have them all the same. */
export function keysNotHeld(text: string, graph: MapGraph): string[] {
  return text
    .split(/\s+/)
    .flatMap((word) => /^([^=]+)=/.exec(word)?.[1] ?? [])
    .filter((key) => keysCalled(key, graph).size === 0);
}

/** `team=payments` finds that value and no longer one. */
function byPair(word: string, { graph, stage }: Searched): Test {
  const [key, value] = [word.slice(0, word.indexOf('=')), word.slice(word.indexOf('=') + 1) || '*'];
  const keys = keysCalled(key, graph);
  const values = closest(graph.values, value, (each) => fits(each, value.toLowerCase()));
  return (thing) => hasValue(thing, stage, values, keys);
}

function isCalled({ kind, group, names }: MapKind, word: string): boolean {
  return [kind.toLowerCase(), ...names].some((name) => word === name || word === `${name}.${group}`);
}

/** `pvc` is a kind, `deploy/web` a kind and a name, and `shop/web` a namespace and a name. */
function byName(word: string, searched: Searched): Test {
  const { graph, stage, things } = searched;
  const slash = word.indexOf('/');
  const [before, name] = slash < 0 ? [word, ''] : [word.slice(0, slash), word.slice(slash + 1)];
  const kinds = graph.kinds.filter((kind) => isCalled(kind, before));
  const isOfKind: Test = (thing) => kinds.some(({ group, kind }) => group === thing.group && kind === thing.kind);
  if (slash < 0 && kinds.length > 0) return (thing) => isOfKind(thing) || thing.name === word;

  const within = slash < 0 ? [] : things.filter((thing) => isOfKind(thing) || homeOf(thing) === before);
  if (within.length > 0) {
    // While a name is still being typed, it finds those that start with it.
    const names = within.map((thing) => thing.name);
    const found = closest(names, name, (each) => fits(each, name.includes('*') ? name : `${name}*`));
    const chosen = new Set(within.filter((_, index) => found.has(index)));
    return (thing) => chosen.has(thing);
  }
  const pattern = `*${word}*`;
  const values = new Set(graph.values.flatMap((value, index) => (fits(value.toLowerCase(), pattern) ? index : [])));
  return (thing) => fits(`${thing.kind} ${fullName(thing)}`.toLowerCase(), pattern) || hasValue(thing, stage, values);
}
