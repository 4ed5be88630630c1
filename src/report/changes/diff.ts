import { localCluster } from '../../api/names.ts';
import type { Action } from '../../engine/index.ts';
import { compareText } from '../../util/collections.ts';
import { printable } from '../../util/printable.ts';
import { type Cell, indented, table } from '../table.ts';
import type { Style } from '../terminal.ts';
import { count, firstFew, grouped, shownKey, shownObject, shownRule, shownValue, someObjects } from '../words.ts';
import type { ObjectChange } from './summary.ts';

interface Look {
  readonly sign: string;
  readonly colour: 'green' | 'yellow' | 'red' | 'cyan';
  /** As in "3 to add" and "3 added". */
  readonly verb: string;
  readonly done: string;
}

/** How each action is shown, in the order in which the actions are listed. */
export const looks: Record<Action, Look> = {
  add: { sign: '+', colour: 'green', verb: 'add', done: 'added' },
  identify: { sign: '+', colour: 'green', verb: 'identify', done: 'identified' },
  update: { sign: '~', colour: 'yellow', verb: 'update', done: 'updated' },
  displace: { sign: '!', colour: 'yellow', verb: 'displace', done: 'displaced' },
  remove: { sign: '!', colour: 'yellow', verb: 'remove', done: 'removed' },
  withdraw: { sign: '-', colour: 'red', verb: 'withdraw', done: 'withdrawn' },
  restore: { sign: '<', colour: 'cyan', verb: 'restore', done: 'restored' },
  record: { sign: '=', colour: 'cyan', verb: 'record', done: 'recorded' },
  release: { sign: '=', colour: 'cyan', verb: 'release', done: 'released' },
};

/** With a `tag`, `from` and `to` are that tag's values. */
type ShownChange = ObjectChange & { readonly tag?: string };
type Changes = readonly [ShownChange, ...ShownChange[]];

const sourcesShown = 6;
const valuesShown = 3;

function headingOf(change: ObjectChange): string {
  const { cluster } = change.object;
  return causeOf(change) + (cluster === localCluster ? '' : `, in the member ${printable(cluster)}`);
}

function causeOf({ action, source, policy, rule }: ObjectChange): string {
  if (source) return `From ${shownObject(source)} (${shownRule(policy)})`;
  if (rule !== undefined) return `Set by ${shownRule(policy, rule)}`;
  if (action === 'withdraw' || action === 'restore') return `Taken back (${shownRule(policy)})`;
  if (action === 'release') return `Left as the objects' own (${shownRule(policy)})`;
  return `By ${shownRule(policy)}`;
}

/** Groups the changes by source, largest first. If there are many sources, the smaller ones share a block. */
export function diffBlocks(changes: readonly ObjectChange[], style: Style): string[][] {
  const groups = grouped(changes, headingOf).sort((a, b) => b.length - a.length);
  const sourced = groups.filter(([first]) => first.source);
  const shown = firstFew(sourced, sourcesShown, style.all);
  const block = (heading: string, group: Changes): string[] => [
    style.colours.bold(heading),
    ...indented(linesOf(group, style)),
  ];
  const rest = grouped(sourced.slice(shown.length), ([first]) => first.policy).map((alike) =>
    block(
      `From ${count(alike.length, 'more source')} (${shownRule(alike[0][0].policy)}); --all lists them`,
      alike.flat() as unknown as Changes,
    ),
  );
  return [
    ...shown.map((group) => block(headingOf(group[0]), group)),
    ...rest,
    ...groups.filter(([first]) => !first.source).map((group) => block(headingOf(group[0]), group)),
  ];
}

/** The rest of an annotation with tags differs from object to object, so each tag is shown as a change of its own. */
function byTag(change: ObjectChange): ShownChange[] {
  const tags = change.tags?.filter(({ from, to }) => from !== to) ?? [];
  if (tags.length === 0) return [change];
  return tags.map(({ name, from, to }) => {
    const action = from === undefined ? 'add' : to === undefined ? 'withdraw' : 'update';
    return { ...change, action, from, to, tag: name };
  });
}

function linesOf(changes: Changes, { colours, all }: Style): string[] {
  const order = Object.keys(looks);
  const placeOf = ({ action, field, key, template, tag }: ShownChange): string =>
    JSON.stringify([action, field, key, template, tag]);
  const alike = grouped(changes.flatMap(byTag), placeOf)
    .sort(
      ([a], [b]) =>
        order.indexOf(a.action) - order.indexOf(b.action) || compareText(b.field, a.field) || compareText(a.key, b.key),
    )
    .flatMap((group) => {
      const byValue = grouped(group, ({ from, to }) => JSON.stringify([from, to]));
      return all || byValue.length <= valuesShown ? byValue : [group];
    });
  const cell = (group: Changes): Cell => ({
    text: describeAlike(group, all),
    paint: colours[looks[group[0].action].colour],
  });
  if (all)
    return alike.flatMap((group) => [
      ...table([[cell(group)]]),
      ...group.map(({ object }) => `    ${shownObject(object)}`),
    ]);
  return table(
    alike.map((group) => [cell(group), { text: someObjects(group.map(({ object }) => object)), paint: colours.dim }]),
  );
}

/** As in `~ team: shop → growth`. Where the values differ, it says how many there are. */
export function describeAlike(
  changes: readonly [Omit<ShownChange, 'object'>, ...Omit<ShownChange, 'object'>[]],
  whole = false,
): string {
  const [first] = changes;
  const side = (name: 'from' | 'to'): string | undefined => {
    const values = new Set(changes.map((change) => change[name]));
    const value = first[name];
    if (values.size > 1) return `(${count(values.size, 'value')})`;
    return value === undefined ? undefined : shownValue(value, whole ? Infinity : 48);
  };
  const [from, to] = [side('from'), first.action === 'remove' ? '(removed)' : side('to')];
  const values = first.from === first.to || from === undefined || to === undefined ? (to ?? from) : `${from} → ${to}`;
  const place = first.template ? ' (pod template)' : '';
  const name = shownKey(first) + (first.tag === undefined ? '' : `, tag ${shownValue(first.tag)}`);
  return `${looks[first.action].sign} ${name}: ${values}${place}`;
}
