// What explain, tree and audit do. It is imported on demand.

import { nameOfKey } from '../model/key.ts';
import { forecast } from '../oneshot/forecast.ts';
import type { Snapshot } from '../oneshot/load.ts';
import { findTarget, type Named, resolveTarget, splitName } from '../oneshot/target.ts';
import { audit } from '../report/audit/audit.ts';
import { findingsCsv } from '../report/audit/csv.ts';
import { auditText } from '../report/audit/text.ts';
import { documentText, type Format } from '../report/data.ts';
import { explanationText } from '../report/explain.ts';
import { withHistory } from '../report/history.ts';
import type { Terminal } from '../report/terminal.ts';
import { treeText } from '../report/tree/text.ts';
import { linkProbe, treeBelow } from '../report/tree/tree.ts';
import { didYouMean } from '../util/nearest.ts';
import type { Context } from './context.ts';
import type { SnapshotFlags } from './flags.ts';
import { loadSelection } from './selection.ts';
import type { SelectionFlags } from './selection-flags.ts';
import { withSession } from './session.ts';

type Words = readonly [string, string | undefined];

interface ObjectFlags extends SnapshotFlags {
  readonly in?: string;
  readonly output: Format;
}

export interface ExplainFlags extends ObjectFlags {
  readonly key?: readonly string[];
}

export interface TreeFlags extends ObjectFlags {
  readonly labelColumns?: readonly string[];
  readonly through?: readonly string[];
  readonly all?: boolean;
}

export interface AuditFlags extends SnapshotFlags, SelectionFlags {
  readonly require?: readonly string[];
  readonly requireLabel?: readonly string[];
  readonly requireAnnotation?: readonly string[];
  readonly all?: boolean;
  readonly output: Format | 'csv';
}

function named(words: Words, flags: ObjectFlags): Named {
  return { ...splitName(...words), namespace: flags.namespace, cluster: flags.in };
}

export async function runExplain(words: Words, flags: ExplainFlags, context: Context): Promise<void> {
  const object = named(words, flags);
  await withSession(flags, context, async ({ load, terminal }) => {
    const snapshot = await load({
      sweep: 'never',
      forBrake: true,
      alsoMembers: () => flags.in !== undefined,
      aim(clusters) {
        const { namespace, type } = resolveTarget(clusters, object);
        return { namespace: namespace || (type.kind === 'Namespace' ? object.name : undefined), types: [type] };
      },
    });
    const handle = await findTarget(snapshot, resolveTarget(snapshot.clusters, object));
    const explained = (await forecast(snapshot)).explain(handle, flags.key);
    warnOfUnknownKeys(snapshot, flags.key, terminal);
    const explanation = withHistory(explained, snapshot.installed.policies);
    if (flags.output === 'text') terminal.print(explanationText(explanation, snapshot.gaps, terminal.colours));
    else terminal.print(documentText(flags.output, 'Explanation', explanation, snapshot.gaps));
  });
}

export async function runTree(words: Words, flags: TreeFlags, context: Context): Promise<void> {
  const object = named(words, flags);
  await withSession(flags, context, async ({ load, terminal }) => {
    const snapshot = await load({
      sweep: 'never',
      alsoMembers: () => true,
      aim(clusters) {
        const { type } = resolveTarget(clusters, object);
        return { namespace: undefined, types: [type], probe: (inputs) => linkProbe(type, inputs, flags.through) };
      },
    });
    const root = await findTarget(snapshot, resolveTarget(snapshot.clusters, object));
    warnOfUnknownKeys(snapshot, flags.labelColumns, terminal);
    const tree = treeBelow(await forecast(snapshot), root, flags.labelColumns);
    if (flags.output === 'text') terminal.print(treeText(tree, terminal.style(flags.all)));
    else terminal.print(documentText(flags.output, 'Tree', tree, snapshot.gaps));
  });
}

export function runAudit(flags: AuditFlags, context: Context): Promise<void> {
  return withSession(flags, context, async ({ load, terminal }) => {
    const { snapshot, selection } = await loadSelection(load, flags, terminal);
    const required = [
      ...(flags.require ?? []).map((key) => ({ key })),
      ...(flags.requireLabel ?? []).map((key) => ({ key, field: 'labels' as const })),
      ...(flags.requireAnnotation ?? []).map((key) => ({ key, field: 'annotations' as const })),
    ];
    warnOfUnknownKeys(
      snapshot,
      required.map(({ key }) => key),
      terminal,
    );
    const foreseen = await forecast(snapshot);
    const notice =
      'this is the cluster as it would be once the policies are applied; "heirloom plan" lists the changes';
    if (flags.policy && foreseen.outcome.written.length > 0) terminal.warn(notice, 'notice');
    const result = audit(foreseen, { ...selection, required, moment: flags.policy ? 'after' : 'now' });
    if (result.findings.length > 0) context.reportFindings();
    if (flags.output === 'text') terminal.print(auditText(result, terminal.style(flags.all)));
    else if (flags.output === 'csv') terminal.print(findingsCsv(result.findings));
    else terminal.print(documentText(flags.output, 'Audit', result, snapshot.gaps));
  });
}

/** Warns of a likely typo: a key that no object has and no rule names, but that is close to one in use. */
function warnOfUnknownKeys({ engine }: Snapshot, keys: readonly string[] | undefined, terminal: Terminal): void {
  if (!keys?.length) return;
  const known = new Set(
    engine.config.policies.flatMap(({ rules }) => rules.flatMap((rule) => rule.exactKeys().map(nameOfKey))),
  );
  for (const { object } of engine.objects()) for (const key of object.metadata.values.keys()) known.add(nameOfKey(key));
  for (const key of keys) {
    const suggestion = known.has(key) ? '' : didYouMean(key, known);
    if (suggestion) terminal.warn(`no object or rule has the key "${key}"${suggestion}`);
  }
}
