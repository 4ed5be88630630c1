// The explanation of one object. Every reason in it is the engine's own sentence.
import type { Derivation, MapFinding, Note, Offer } from '../data.ts';
import { button, type Content, element, styled } from './dom.ts';
import type { Item } from './forest.ts';
import { isWaiting, stageName, valueAt } from './stage.ts';
import { at, fullName, keyName, type Thing } from './thing.ts';
import type { View } from './view.ts';

const outside = 'It is not counted. It is drawn because objects of this map hang below it.';
const uncounted = 'It is not counted, as in "heirloom audit": no policy is meant to label it.';

function isAbout({ key, template }: MapFinding, note: Note): boolean {
  return key === note.key && template === note.template;
}

/** With no policy, there is nothing to say of each key that an object does not have. */
function isWorthShowing({ graph, colouring }: View, { findings }: Thing, note: Note): boolean {
  const isFound = findings.some((each) => isAbout(each, note));
  return !graph.survey || note.key === colouring.key || note.present !== undefined || isFound;
}

export function explanation(view: View, item: Item, thing: Thing): Content[] {
  const { parents, missingParents, unlinked = [], policies, deleting, sensitive } = thing.standing;
  const rank = (note: Note): number => (note.key === view.colouring.key ? 0 : note.state === 'absent' ? 2 : 1);
  const notes = thing.notes.toSorted((a, b) => rank(a) - rank(b));
  return [
    element('p', 'eyebrow', thing.group ? `${thing.kind} · ${thing.group}` : thing.kind),
    element('h2', {}, fullName(thing)),
    deleting && element('p', 'remark', 'It is being deleted, so it is left alone.'),
    !thing.counted && element('p', 'remark', thing.context ? outside : uncounted),
    sensitive &&
      element(
        'div',
        'remark',
        element('b', {}, sensitive.leftAlone ? 'Sensitive, and left alone' : 'Sensitive'),
        `: ${sensitive.effect}.`,
        sensitive.setting && element('p', {}, `To avoid that, ${sensitive.setting}.`),
      ),
    ...thing.findings.filter((each) => !notes.some((note) => isAbout(each, note))).map((each) => finding(view, each)),
    ...notes.filter((note) => isWorthShowing(view, thing, note)).map((note) => keySection(view, item, note)),
    element(
      'dl',
      'facts',
      ...fact('Parents', [
        ...parents.map(({ object, link }) => [objectLink(view, object), element('span', 'via', link)]),
        ...missingParents.map((link) => ['missing or out of sight', element('span', 'via', link)]),
      ]),
      ...fact(
        'Not below',
        unlinked.map(({ object, link, message }) => [
          objectLink(view, object),
          element('span', 'via', link),
          `: ${message}`,
        ]),
      ),
      ...fact(
        'Policies',
        policies.length === 0
          ? [!view.graph.survey && ['none reaches it']]
          : policies.map(({ policy, source }) => [code(policy), source && element('span', 'via', 'as a source')]),
      ),
    ),
  ];
}

function code(text: string): HTMLElement {
  return element('code', {}, text);
}

function ruleName(policy: string, rule: number | undefined): HTMLElement {
  return code(rule === undefined ? policy : `${policy}, rules[${rule}]`);
}

function fact(name: string, lines: readonly (readonly Content[] | false)[]): Content[] {
  const given = lines.filter((line) => line !== false);
  return given.length === 0 ? [] : [element('dt', {}, name), ...given.map((line) => element('dd', {}, ...line))];
}

function objectName(thing: Thing): Content[] {
  return [element('span', 'kind', thing.kind), ` ${fullName(thing)}`];
}

function objectLink(view: View, index: number): HTMLElement {
  const item = at(view.forest.ofThings, index);
  return button('object', () => view.select(item), ...objectName(item.thing as Thing));
}

/** `inSection` is set if the key is already named above it. */
function finding({ graph }: View, { reason, key, message, remedy }: MapFinding, inSection = false): HTMLElement {
  const about = key === undefined || inSection ? '' : ` (${keyName(graph, key)})`;
  const looks = reason === 'AwaitingApproval' ? 'finding waiting' : 'finding';
  return element('div', looks, element('b', {}, reason), `${about}: ${message}.`, remedy && element('p', {}, remedy));
}

function derivation({ expression, tag, rows }: Derivation): Content[] {
  const lookups = rows.map(({ table, line }) => element('p', {}, `from line ${line} of the table ${table}`));
  return [tag !== undefined && `the tag ${tag}: `, code(expression), ...lookups];
}

/** Whose the value in the headline is. If that is not the effective value, it says why not. */
function stateOf(note: Note, has: number | undefined): [looks: string, name: string] {
  if (has !== note.value && note.withheld)
    return isWaiting(note) ? ['waiting', 'change waits'] : ['withheld', 'change withheld'];
  if (has !== note.value) return ['pending', 'not synced yet'];
  if (has === undefined) return [note.state === 'gap' ? 'missing' : '', 'missing'];
  return ['', note.derived && note.from ? 'derived' : note.state.replace('-', ' ')];
}

function keySection(view: View, item: Item, note: Note): HTMLElement {
  const { data, graph, colouring } = view;
  const { field, key } = at(graph.keys, note.key);
  const { from, present, after, value } = note;
  const has = valueAt(note, colouring.stage);
  const text = (index: number): string => at(graph.values, index) || '(empty)';
  const shown = (index: number | undefined): Content => (index === undefined ? 'missing' : code(text(index)));
  const origin = ({ policy, rule, source }: Offer): Content[] =>
    source === undefined
      ? ['set by ', ruleName(policy, rule)]
      : ['from ', objectLink(view, source), ' by ', ruleName(policy, rule)];
  const [looks, state] = stateOf(note, has);
  const findings = (item.thing as Thing).findings.filter((each) => isAbout(each, note));
  const section = element(
    'section',
    { class: `key ${looks}`, 'aria-label': key },
    element(
      'header',
      {},
      element('h3', {}, key),
      field === 'annotations' && element('span', 'via', 'annotation'),
      element('span', `tag ${looks}`, state),
    ),
    has === undefined ? has !== value && element('p', 'value none', 'missing') : element('p', 'value', text(has)),
    ...findings.map((each) => finding(view, each, true)),
    element(
      'dl',
      'facts',
      ...fact(stageName(data, 'now'), [has !== present && [shown(present)]]),
      ...fact(stageName(data, 'after'), [has === present && has !== after && [shown(after)]]),
      ...fact(isWaiting(note) ? 'Waiting' : 'Withheld', [
        Boolean(note.withheld) && has !== value && [value === undefined ? 'its removal' : shown(value)],
      ]),
    ),
    from && from.path.length > 0 && path(view, item, from),
    element(
      'dl',
      'facts',
      ...fact('In', [note.template !== undefined && [code(note.template)]]),
      ...fact(from?.source === undefined ? 'Set by' : 'By', [from !== undefined && [ruleName(from.policy, from.rule)]]),
      ...fact('Read as', [from?.sourceKey !== undefined && [code(from.sourceKey)]]),
      ...fact('Derived', (note.derived ?? []).map(derivation)),
      ...fact('Displaced', [note.displaced !== undefined && [shown(note.displaced)]]),
      ...fact('Written by', [note.writtenBy !== undefined && [code(note.writtenBy)]]),
      ...fact('Held', [note.held !== undefined && [note.held]]),
      ...fact('Locked by', [note.lockedBy !== undefined && [code(note.lockedBy)]]),
      ...fact(
        'Handed on',
        note.handedOnBy.map((policy) => ['by ', code(policy)]),
      ),
      ...fact(
        'Lost',
        note.lost.map((loss) => [shown(loss.value), ' ', ...origin(loss), `: ${loss.message}`]),
      ),
      ...fact(
        'No offer',
        (graph.survey ? [] : note.notOffered).map(({ policy, rule, message }) =>
          policy ? [ruleName(policy, rule), `: ${message}`] : [message],
        ),
      ),
    ),
  );
  const coloured = note.key === colouring.key && value !== undefined;
  return styled(section, { '--shade': coloured ? colouring.palette.colour(text(value)) : 'var(--faint)' });
}

function path(view: View, item: Item, from: NonNullable<Note['from']>): HTMLElement {
  return element(
    'ol',
    { class: 'path', 'aria-label': 'Path from the source' },
    ...from.path.map(({ object, link }) => element('li', {}, objectLink(view, object), element('span', 'via', link))),
    element('li', {}, element('span', 'object', ...objectName(item.thing as Thing))),
  );
}
