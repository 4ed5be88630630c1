import type { StatusProblem } from '../api/status.ts';
import type { Explanation, KeyExplanation, KeyState, Provenance, Step } from '../engine/index.ts';
import { describeKey, keyIn } from '../model/key.ts';
import { describeRef } from '../model/object-ref.ts';
import type { ReportedProblem } from '../oneshot/reported.ts';
import { printable } from '../util/printable.ts';
import { describeAlike } from './changes/diff.ts';
import { type Cell, indented, paragraphs, table } from './table.ts';
import type { Palette } from './terminal.ts';
import { shownKey, shownObject, shownRule, shownValue } from './words.ts';

/** Adds what the controller has reported of the object, such as a contested key, to the keys that it concerns. */
export function withReported(explanation: Explanation, reported: ReadonlyMap<string, ReportedProblem[]>): Explanation {
  const problems = reported.get(describeRef(explanation.object)) ?? [];
  const nameOf = ({ field, key, template }: KeyExplanation): string =>
    describeKey(keyIn(field, key)) + (template ? ` in ${template}` : '');
  return {
    ...explanation,
    keys: explanation.keys.map((key) => ({
      ...key,
      problems: [...key.problems, ...problems.filter((problem) => problem.key === nameOf(key))],
    })),
    problems: [...explanation.problems, ...problems.filter(({ key }) => key === undefined)],
  };
}

export function explanationText(explanation: Explanation, colours: Palette): string {
  const { object, deleting, parents, missingParents, policies, keys, problems } = explanation;
  const facts = new Facts(colours);
  const above = parents.map((parent) => `${shownObject(parent.object)} (${printable(parent.link)})`);
  const missing = missingParents.map((link) => `a parent by ${printable(link)} does not exist, or is out of sight`);
  facts.add('below', above);
  facts.warn('missing', missing);
  const reaching = policies.map(({ policy, source }) => printable(source ? `${policy} (as a source)` : policy));
  facts.add('policies', [reaching.join(', ') || 'none reaches it']);
  if (deleting) facts.warn('deleting', ['it is being deleted, so it is not written']);
  facts.problems(problems);
  return paragraphs([
    [colours.bold(shownObject(object)), ...facts.lines()],
    ...keys.map((key) => keyBlock(key, colours)),
    keys.length === 0 ? ['No policy involves any of its keys. --key KEY says why one is not here.'] : [],
  ]);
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

function keyBlock(explained: KeyExplanation, colours: Palette): string[] {
  const { state, value, present, change, from, writtenBy, displaced, held, lockedBy, handedOnBy, template } = explained;
  const facts = new Facts(colours);
  if (from) {
    facts.add('by', [shownRule(from.policy, from.rule) + reading(from)]);
    facts.add('path', pathLines(from.path, colours));
  } else if (writtenBy) {
    const hub = writtenBy.hub ? `, from the hub ${printable(writtenBy.hub)}` : '';
    facts.add('written', [`by ${shownRule(writtenBy.policy)}${hub}`]);
  }
  if (state === 'orphan' && writtenBy) {
    const policy = printable(writtenBy.policy);
    facts.warn('orphan', [
      `that policy is not installed: give its file with --policy, or run "heirloom withdraw ${policy}"`,
    ]);
  }
  if (held) facts.warn('held', [printable(held.message)]);
  if (displaced !== undefined) facts.warn('displaced', [`its own value, ${shownValue(displaced)}`]);
  if (lockedBy) facts.add('locked', [`by ${shownRule(lockedBy)}`]);
  const handedOn = handedOnBy.map((policy) => `by ${shownRule(policy)}`);
  facts.add('handed on', handedOn);
  for (const loss of explained.lost) {
    const source = loss.source ? ` from ${shownObject(loss.source)}` : '';
    facts.add('lost', [
      `${shownValue(loss.value)}${source} (${shownRule(loss.policy, loss.rule)}): ${printable(loss.message)}`,
    ]);
  }
  for (const { policy, rule, message } of explained.notOffered)
    facts.add('no offer', [
      policy === undefined ? printable(message) : `${shownRule(policy, rule)}: ${printable(message)}`,
    ]);
  if (change) {
    const line = describeAlike([{ ...explained, action: change.action, from: present, to: value, policy: '' }]);
    facts.warn(change.withheld ? 'withheld' : 'pending', [`${line} is not written${change.withheld ? '' : ' yet'}`]);
  }
  facts.problems(explained.problems);

  const stays = change?.withheld && value === undefined ? present : undefined;
  const standing = value ?? stays;
  const shown = standing === undefined ? '' : `: ${colours.green(shownValue(standing, 200))}`;
  const place = template ? ` in ${printable(template)}` : '';
  return [
    `${colours.bold(shownKey(explained))}${shown}${place}  ${colours.dim(`(${stays === undefined ? states[state] : 'no longer handed down, but it stays'})`)}`,
    ...facts.lines(),
  ];
}

function reading({ origin, sourceKey }: Provenance): string {
  const renamed = sourceKey ? `, read as ${shownKey(sourceKey)}` : '';
  if (origin === 'set') return `${renamed}, from a value that a rule sets`;
  if (origin === 'stored') return `${renamed}, from a field of the source`;
  return origin === 'held' ? `${renamed}, from a value that is held` : renamed;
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
