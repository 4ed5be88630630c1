// What can be said of an object for one key. Every number on the page counts a facet, and pressing it filters by that
// facet, so a number and its list cannot differ.
import type { MapFinding, MapGraph, Note } from '../data.ts';
import { isWaiting, type Stage, valueAt } from './stage.ts';
import { homeOf, type Thing } from './thing.ts';

/** Each mark's name and meaning. The first five are findings of `audit`. */
export const marks = {
  required: ['Failed requirements', 'A "require" rule is not met'],
  conflict: ['Conflicts', 'Its own value is not the one handed down'],
  withheld: ['Withheld', 'A safety rule stops the write'],
  waiting: ['Waiting for approval', 'The change is past the limit of its policy'],
  problem: ['Other findings', 'Another finding, such as a held value'],
  pending: ['Changes', 'A sync would add, change or remove the value'],
  derived: ['Derived', 'The value comes from an expression or a table'],
  sensitive: ['Sensitive', 'Its controller reacts to a write'],
  elsewhere: ['Findings on other keys', 'Something is wrong with another of its keys'],
} as const;
export type Mark = keyof typeof marks;

/** The marks that mean that something is wrong. */
export const alarms: readonly Mark[] = ['required', 'conflict', 'withheld', 'problem'];

/** Why a key is missing. */
export const causes = {
  gap: 'There is no value to hand down',
  unreached: 'No policy reaches it',
  absent: 'No rule writes it there',
  sensitive: 'It is sensitive, and left alone',
  trial: 'The policy is in DryRun',
  pending: 'It is not written yet',
  waiting: 'The write waits for approval',
  withheld: 'The write is withheld',
  removed: 'It is taken back',
  empty: 'It is there, but empty',
} as const;
export type Cause = keyof typeof causes;

/** A side that has no value is null. */
export type KeyChange = readonly [from: string | null, to: string | null, fate: 'pending' | 'waiting' | 'withheld'];

/** These facets have a detail after a colon, as in `value:payments`. */
export type Family = 'value' | 'why' | 'missing-in' | 'missing-kind' | 'change';
export type Facet = Mark | 'missing' | `${Family}:${string}`;

/** One key of one graph, at one stage. */
export interface Lens {
  readonly graph: MapGraph;
  readonly key: number;
  readonly stage: Stage;
}

export function noteOn({ notes }: Thing, { key }: Lens): Note | undefined {
  return notes.find((note) => note.key === key && note.template === undefined);
}

/** As in `audit --require-label`, a blank value is no value. */
export function valueOn(thing: Thing, lens: Lens): string | undefined {
  const note = noteOn(thing, lens);
  const value = note && lens.graph.values[valueAt(note, lens.stage) ?? -1];
  return value?.trim() ? value : undefined;
}

export function facetsOf(thing: Thing, lens: Lens): Set<Facet> {
  const facets = new Set<Facet>();
  if (thing.context) return facets;
  const note = noteOn(thing, lens);
  const value = valueOn(thing, lens);
  if (thing.counted && value !== undefined) facets.add(`value:${value}`);
  else if (thing.counted && note) {
    facets.add('missing').add(`why:${causeOf(note, lens.stage)}`);
    facets.add(`missing-in:${homeOf(thing)}`).add(`missing-kind:${thing.kind}`);
  }
  for (const each of thing.notes.filter(({ key }) => key === lens.key)) {
    for (const change of changesOf(each, lens.graph)) facets.add(change[2]).add(`change:${JSON.stringify(change)}`);
  }
  if (value !== undefined && note?.derived && note.from && valueAt(note, lens.stage) === note.value)
    facets.add('derived');
  if (thing.standing.sensitive) facets.add('sensitive');
  for (const finding of thing.findings) facets.add(markOf(finding, thing, lens));
  return facets;
}

function changesOf(note: Note, { values }: MapGraph): KeyChange[] {
  const [present, after, value] = [note.present, note.after, note.value].map((index) => values[index ?? -1]);
  const changes: KeyChange[] = [];
  if (present !== after) changes.push([present ?? null, after ?? null, 'pending']);
  if (note.withheld && after !== value)
    changes.push([after ?? null, value ?? null, isWaiting(note) ? 'waiting' : 'withheld']);
  return changes;
}

function markOf({ reason, key, template }: MapFinding, { notes }: Thing, lens: Pick<Lens, 'key'>): Mark {
  if (key !== undefined && key !== lens.key) return 'elsewhere';
  if (reason === 'Missing' || reason === 'NotAllowed') return 'required';
  if (reason === 'Conflict') return 'conflict';
  if (reason === 'AwaitingApproval') return 'waiting';
  const withheld = notes.some((note) => note.key === key && note.template === template && note.withheld);
  return withheld ? 'withheld' : 'problem';
}

function causeOf(note: Note, stage: Stage): Cause {
  if (valueAt(note, stage) !== undefined) return 'empty';
  if (note.present !== undefined) return 'removed';
  if (note.after !== undefined) return 'pending';
  if (note.withheld) return isWaiting(note) ? 'waiting' : 'withheld';
  if (note.notOffered.some(({ reason }) => reason === 'sensitive')) return 'sensitive';
  if (note.state === 'gap' || note.state === 'unreached') return note.state;
  return note.notOffered.some(({ reason }) => reason === 'dry-run') ? 'trial' : 'absent';
}

function isMark(facet: string): facet is Mark {
  return Object.hasOwn(marks, facet);
}

/** Whether a facet makes sense for any key, unlike those that name a value or a place. */
export function isGeneral(facet: string): boolean {
  return facet === 'missing' || isMark(facet);
}

/** As in `payments → billing`. */
export function changeName([from, to]: KeyChange): string {
  const side = (value: string | null): string => (value === null ? 'missing' : value || '(empty)');
  return `${side(from)} → ${side(to)}`;
}

/** Only for a facet that is general, or that some object has. */
export function facetName(facet: Facet): string {
  if (facet === 'missing') return 'Missing';
  if (isMark(facet)) return marks[facet][0];
  const family = facet.slice(0, facet.indexOf(':')) as Family;
  const detail = facet.slice(family.length + 1);
  switch (family) {
    case 'value':
      return detail;
    case 'why':
      return `Missing: ${causes[detail as Cause].replace(/^./, (first) => first.toLowerCase())}`;
    case 'missing-in':
      return detail ? `Missing in ${detail}` : 'Missing outside namespaces';
    case 'missing-kind':
      return `Missing on the kind ${detail}`;
    case 'change':
      return changeName(JSON.parse(detail));
  }
}
