import { apiGroup, readerRole } from '../api/names.ts';
import type { StatusProblem } from '../api/status.ts';
import { describeCause, describeGroup } from '../cluster/change-words.ts';
import type { Calculation, KeyState, Provenance, Step } from '../engine/index.ts';
import type { KeyForecast, ObjectForecast } from '../oneshot/forecast.ts';
import type { Gap } from '../oneshot/gaps.ts';
import { printable } from '../util/printable.ts';
import { orphanRemedy } from './audit/findings.ts';
import { describeAlike } from './changes/diff.ts';
import { type Cell, indented, paragraphs, table } from './table.ts';
import type { Palette } from './terminal.ts';
import { shownKey, shownObject, shownRule, shownValue } from './words.ts';

export function explanationText(explanation: ObjectForecast, gaps: readonly Gap[], colours: Palette): string {
  const { object, deleting, parents, missingParents, policies, sensitive, keys, problems } = explanation;
  // Only the MetadataPolicies of its own namespace can concern an object.
  const matters = ({ kind, seenIn }: Gap): boolean =>
    kind !== 'MetadataPolicy' || (object.namespace !== '' && !seenIn?.includes(object.namespace));
  const unseen = gaps
    .filter((gap) => gap.group === apiGroup && gap.reason === 'Forbidden' && matters(gap))
    .flatMap(({ kind }) => kind ?? [])
    .sort();
  const facts = new Facts(colours);
  const above = parents.map((parent) => `${shownObject(parent.object)} (${printable(parent.link)})`);
  const missing = missingParents.map((link) => {
    const named = explanation.namedMissingParents?.filter((each) => each.link === link) ?? [];
    const names = named.map((each) => shownObject(each.object)).join(' or ');
    return `${names ? `${names}, its` : 'a'} parent by ${printable(link)}${names && ','} does not exist, or is out of sight`;
  });
  facts.add('below', above);
  facts.warn('missing', missing);
  for (const { object: parent, link, message } of explanation.unlinked ?? [])
    facts.warn('not below', [`${shownObject(parent)} (${printable(link)}): ${printable(message)}`]);
  const reaching = policies.map(({ policy, source }) => printable(source ? `${policy} (as a source)` : policy));
  facts.add('policies', [reaching.join(', ') || (unseen.length > 0 ? 'none in sight reaches it' : 'none reaches it')]);
  if (unseen.length > 0) {
    facts.warn('unseen', [
      `you may not list any ${unseen.join(' or ')}, so only the object's ledger tells of those`,
      colours.dim(`To see them, ask for ${[...new Set(unseen.map(roleFor))].join(', and ')}.`),
    ]);
  }
  if (sensitive) facts.warn('sensitive', [`a write has an effect here: ${printable(sensitive.effect)}`]);
  if (deleting) facts.warn('deleting', ['it is being deleted, so it is not written']);
  facts.problems(problems);
  return paragraphs([
    [colours.bold(shownObject(object)), ...facts.lines()],
    ...keys.map((key) => keyBlock(key, sensitive?.effect, colours)),
    keys.length === 0
      ? [
          `No policy ${unseen.length > 0 ? 'in sight ' : ''}involves any of its keys. --key KEY says why one is not here.`,
        ]
      : [],
  ]);
}

function roleFor(kind: string): string {
  return kind === 'MetadataPolicy' ? 'the role view in this namespace' : `a binding to the ClusterRole ${readerRole}`;
}

/** A table of two columns: a name, and the lines that belong to it. */
class Facts {
  readonly #colours: Palette;
  readonly #rows: Cell[][] = [];

  constructor(colours: Palette) {
    this.#colours = colours;
  }

  add(name: string, lines: readonly string[], paint = this.#colours.dim): void {
    for (const [index, line] of lines.entries())
      this.#rows.push([{ text: (index === 0 ? name : '').padEnd(9), paint }, line]);
  }

  warn(name: string, lines: readonly string[]): void {
    this.add(name, lines, this.#colours.yellow);
  }

  problems(problems: readonly StatusProblem[]): void {
    for (const { reason, message, remedy } of problems)
      this.warn('problem', [printable(`${reason}: ${message}`), this.#colours.dim(printable(remedy))]);
  }

  lines(): string[] {
    return indented(table(this.#rows));
  }
}

const states: Record<KeyState, string> = {
  'handed-down': 'handed down',
  fallback: 'a fallback',
  held: 'held',
  own: "the object's own",
  identity: "this source's ID",
  orphan: 'an orphan, read as its own',
  foreign: 'written by a policy that is not in view',
  absent: 'not here',
};

/** `effect` is what a write sets off, if the object is sensitive. */
function keyBlock(explained: KeyForecast, effect: string | undefined, colours: Palette): string[] {
  const { state, value, present, change, from, writtenBy, displaced, held, lockedBy, handedOnBy, template } = explained;
  const facts = new Facts(colours);
  if (from) {
    facts.add('by', [shownRule(from.policy, from.rule) + reading(from)]);
    facts.add('path', pathLines(from.path, colours));
  } else if (writtenBy) {
    const hub = writtenBy.hub ? `, from the hub ${printable(writtenBy.hub)}` : '';
    facts.add('written', [`by ${shownRule(writtenBy.policy)}${hub}`]);
  }
  for (const each of explained.computed ?? []) facts.add('computed', calculationLines(each, colours));
  const { lastChange } = explained;
  if (lastChange) {
    const parts = [lastChange.time, describeGroup(lastChange), describeCause(lastChange)];
    facts.add('changed', [printable(parts.filter(Boolean).join('; '))]);
  }
  if (state === 'orphan' && writtenBy) {
    facts.warn('orphan', [
      'that policy is not installed',
      colours.dim(printable(orphanRemedy(writtenBy.policy, effect))),
    ]);
  }
  if (held) facts.warn('held', [printable(held.message)]);
  const { heldAbove } = explained;
  if (heldAbove) facts.warn('held', [`on ${shownObject(heldAbove.object)}: ${printable(heldAbove.message)}`]);
  if (displaced !== undefined && displaced !== present)
    facts.warn('displaced', [`its own value, ${shownValue(displaced)}`]);
  if (lockedBy) facts.add('locked', [`by ${shownRule(lockedBy)}`]);
  const handedOn = handedOnBy.map((policy) => `by ${shownRule(policy)}`);
  const renamed = (explained.handedOnAs ?? []).map(
    (as) => `as ${shownKey(as)}, to the objects below; "rename" and "into" do not write on the source itself`,
  );
  facts.add('handed on', [...handedOn, ...renamed]);
  for (const loss of explained.lost) {
    const readAs = loss.sourceKey ? ` (its ${shownKey(loss.sourceKey)})` : '';
    const source = loss.source ? ` from ${shownObject(loss.source)}${readAs}` : '';
    facts.add('lost', [
      `${shownValue(loss.value)}${source} (${shownRule(loss.policy, loss.rule)}): ${printable(loss.message)}`,
    ]);
  }
  // The ledger has already said which policy wrote a foreign key.
  const absences = explained.notOffered.filter(({ policy }) => policy !== undefined || state !== 'foreign');
  for (const { policy, rule, message } of absences)
    facts.add('no offer', [
      policy === undefined ? printable(message) : `${shownRule(policy, rule)}: ${printable(message)}`,
    ]);
  if (change) {
    const line = describeAlike([{ ...explained, action: change.action, from: present, to: value, policy: '' }]);
    const [name, verb] = fateOf(explained);
    facts.warn(name, [`${line} ${verb}`]);
  }
  facts.problems(explained.problems);

  const shown = present === undefined ? '' : `: ${colours.green(shownValue(present, 200))}`;
  const place = template ? ` in ${printable(template)}` : '';
  return [
    `${colours.bold(shownKey(explained))}${shown}${place}  ${colours.dim(`(${standing(explained)})`)}`,
    ...facts.lines(),
  ];
}

/** What becomes of a change that is due, as a heading and as a verb. */
function fateOf({ change, problems }: KeyForecast): readonly [string, string] {
  if (problems.some(({ reason }) => reason === 'AwaitingApproval')) return ['waiting', 'waits for approval'];
  return change?.withheld ? ['withheld', 'is withheld'] : ['pending', 'is not written yet'];
}

/** The headline gives what is on the object. This says whose that is, or what is meant to take its place. */
function standing(explained: KeyForecast): string {
  const { state, value, present, change } = explained;
  if (value === present) return states[state];
  if (value === undefined) return change?.withheld ? 'no longer handed down, but it stays' : 'still to be removed';
  const due = `${shownValue(value)} ${fateOf(explained)[1]}`;
  return present === undefined ? `not here; ${due}` : due;
}

function reading({ origin, sourceKey }: Provenance): string {
  const renamed = sourceKey ? `, read as ${shownKey(sourceKey)}` : '';
  if (origin === 'set') return `${renamed}, from a value that a rule sets`;
  if (origin === 'stored') return `${renamed}, from a field of the source`;
  return origin === 'held' ? `${renamed}, from a value that is held` : renamed;
}

function readLine({ name, value }: Calculation['read'][number]): string {
  if (value !== undefined) return `${name} is ${shownValue(value)}`;
  const isField = name.startsWith('object') && !/^object\.metadata\.(labels|annotations)./.test(name);
  return `${name} ${isField ? 'has no single value' : 'is not set'}`;
}

function calculationLines(
  { tag, expression, on, read, rows, value, message }: Calculation,
  colours: Palette,
): string[] {
  const cellsOf = (cells: Readonly<Record<string, string>>): string =>
    Object.entries(cells)
      .map(([name, cell]) => `${name}=${shownValue(cell, 40)}`)
      .join(', ');
  const details = [
    ...read.map(readLine),
    ...rows.flatMap(({ table, line, cells }) => (cells ? `table ${table}, line ${line}: ${cellsOf(cells)}` : [])),
    value === undefined ? `no value: ${message}` : `gives ${shownValue(value)}`,
  ];
  return [
    `${printable(`${tag === undefined ? '' : `the tag ${tag}: `}${expression}`)} ${colours.dim(`(on ${shownObject(on)})`)}`,
    ...details.map((line) => `  ${printable(line)}`),
  ];
}

const stepsShown = 12;

function pathLines(path: readonly Step[], colours: Palette): string[] {
  const lines = path.map(({ object, link }) =>
    link === undefined ? shownObject(object) : `→ ${shownObject(object)} ${colours.dim(`(${printable(link)})`)}`,
  );
  if (lines.length <= stepsShown + 1) return lines;
  const skipped = `… ${(lines.length - stepsShown).toLocaleString('en')} more steps; -o json has them all`;
  return [...lines.slice(0, stepsShown / 2), skipped, ...lines.slice(-stepsShown / 2)];
}
