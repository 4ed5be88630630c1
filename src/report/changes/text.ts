import { type Action, isFinding } from '../../engine/index.ts';
import type { ObjectProblem, SensitiveObject } from '../../oneshot/outcome.ts';
import type { Tightening } from '../../oneshot/pod-security.ts';
import type { SelectionChange } from '../../oneshot/selections.ts';
import { printable } from '../../util/printable.ts';
import { callout, calloutWithRemedies } from '../table.ts';
import type { Style } from '../terminal.ts';
import { count, grouped, shownKey, shownObject, shownSides, shownValue, someObjects } from '../words.ts';
import { describeAlike, diffBlocks, looks } from './diff.ts';
import type { Hazard } from './hazards.ts';
import type { ChangeSummary } from './summary.ts';
import { type Given, waitingBlock } from './waiting.ts';

type Tense = 'planned' | 'done' | 'stopped';

/** The diff, then what deserves a second look, then the totals. */
export function changeBlocks(summary: ChangeSummary, style: Style, tense: Tense, given: Given): string[][] {
  const { changes, tidied, rollouts, disruptions, leftAlone, networkPolicies, problems, failures } = summary;
  const waits = ({ reason }: ObjectProblem): boolean => reason === 'AwaitingApproval';
  const [withheld, listed] = [problems.some(waits), problems.filter((each) => style.all || !waits(each))];
  const displaced = changes.filter(({ action }) => action === 'displace' || action === 'remove');
  const workloads = count(rollouts.length, 'workload gets', 'workloads get');
  return [
    ...diffBlocks(changes, style),
    tidied.length > 0
      ? [style.colours.bold('Only the ledger or managedFields is tidied'), `  ${someObjects(tidied)}`]
      : [],
    callout(
      `Displaced: ${count(displaced.length, 'own value')}, kept for when the key is taken back`,
      displaced,
      (change) => [shownObject(change.object), describeAlike([change]).slice(2)],
      style,
    ),
    callout(`Rollouts: ${workloads} a new pod template`, rollouts, (object) => [shownObject(object)], style),
    sensitiveBlock(`Disruptive: a write to ${count(disruptions.length, 'sensitive object')}`, disruptions, style),
    sensitiveBlock(`Left alone: ${count(leftAlone.length, 'sensitive object')}`, leftAlone, style),
    selectionBlock('NetworkPolicies', networkPolicies, style),
    selectionBlock('Selectors of namespaces', summary.namespaceSelectors, style),
    podSecurityBlock(summary.podSecurity, style),
    ...grouped(summary.cautions, ({ message }) => message).map((alike) => hazardBlock(alike, style)),
    ...grouped(listed, ({ reason }) => reason).map((alike) => problemBlock(alike, style)),
    ...summary.waiting.map((each) => waitingBlock(each, withheld, tense === 'planned', given, style)),
    callout(
      `Failed: ${count(failures.length, 'object')}`,
      failures,
      ({ object, message }) => [shownObject(object), printable(message)],
      style,
    ),
    totals(summary, style, tense),
  ];
}

/** Objects with the same reaction share a line, unless all are asked for. */
function sensitiveBlock(heading: string, objects: readonly SensitiveObject[], style: Style): string[] {
  return callout(
    heading,
    grouped(objects, ({ object, effect }) => (style.all ? JSON.stringify(object) : effect)),
    (alike) => [
      someObjects(alike.map(({ object }) => object)),
      printable(alike[0].effect) + (alike[0].setting ? ` (to avoid that, ${alike[0].setting})` : ''),
    ],
    style,
  );
}

function selectionBlock(name: string, changes: readonly SelectionChange[], style: Style): string[] {
  const shown = (objects: SelectionChange['gained']): string =>
    style.all ? objects.map(shownObject).join(', ') : someObjects(objects);
  return callout(
    `${name}: the matches of ${count(changes.length, 'selector')} change`,
    changes,
    ({ object, selector, gained, lost }) => [
      shownObject(object),
      selector,
      [gained.length > 0 && `gains ${shown(gained)}`, lost.length > 0 && `loses ${shown(lost)}`]
        .filter(Boolean)
        .join('; '),
    ],
    style,
  );
}

function podSecurityBlock(tightenings: readonly Tightening[], style: Style): string[] {
  const pods = tightenings.flatMap(({ level, version, pods }) => pods.map((pod) => ({ ...pod, level, version })));
  if (pods.length === 0) return [];
  const lines = callout(
    `Pod Security: ${count(pods.length, 'pod violates', 'pods violate')} a namespace's new level`,
    pods,
    ({ object, level, version, violations }) => [
      shownObject(object),
      printable(`${level}:${version}`),
      violations.join(', '),
    ],
    style,
  );
  return [...lines, `  ${style.colours.dim('They go on running, but pods like them will be refused.')}`];
}

function hazardBlock(alike: readonly [Hazard, ...Hazard[]], style: Style): string[] {
  return [
    ...callout(
      printable(`Caution (${alike[0].reason}): ${alike[0].message}`),
      alike,
      ({ object, key = '' }) => [shownObject(object), printable(key)],
      style,
    ),
    `  ${style.colours.dim(printable(alike[0].remedy))}`,
  ];
}

function leavesAlone(reason: string): boolean {
  return !isFinding({ reason }) && reason !== 'NotInTable';
}

function problemBlock(problems: readonly [ObjectProblem, ...ObjectProblem[]], style: Style): string[] {
  const [{ reason, withheld }] = problems;
  const heading = withheld
    ? `${reason === 'AwaitingApproval' ? 'Waiting' : 'Withheld'} (${reason}): ${count(problems.length, 'change')}`
    : `${reason === 'Conflict' ? 'Conflicts' : reason}: ${count(problems.length, 'key')}${leavesAlone(reason) ? ' left alone' : ''}`;
  return calloutWithRemedies(
    heading,
    problems,
    ({ object, key = '', message, withheld, value, offered }) => [
      shownObject(object),
      withheld
        ? `${shownKey(withheld)}: ${withheld.to === undefined ? '(removal)' : shownValue(withheld.to, 32)}`
        : printable(key) + shownSides({ value, offered }),
      printable(message),
    ],
    style,
  );
}

function totals({ totals, failures, waiting }: ChangeSummary, { colours }: Style, tense: Tense): string[] {
  const done = tense !== 'planned';
  const parts = Object.entries(looks).flatMap(([action, look]) => {
    const number = totals.byAction[action as Action]?.toLocaleString('en');
    return number ? `${number} ${done ? look.done : `to ${look.verb}`}` : [];
  });
  const objects = count(totals.objects, 'object');
  const { timing } = totals;
  const planned = timing
    ? `${timing.now === 0 ? 'nothing' : count(timing.now, 'object')} now, and ${count(timing.onceApproved, 'object')} once approved`
    : objects;
  const headline = done ? `Changed ${objects}` : `Would change ${planned}`;
  const nothing =
    failures.length + waiting.length > 0 || tense === 'stopped' ? 'Nothing was changed.' : 'Nothing to change.';
  const line = totals.objects === 0 ? nothing : `${headline}${parts.length > 0 ? ': ' : ''}${parts.join(', ')}.`;
  const held = `Values are held on ${count(totals.held, 'object')}: a source, a parent or a table is missing or out of sight, or a policy is paused.`;
  return [...(totals.held > 0 ? [held] : []), colours.bold(line)];
}
