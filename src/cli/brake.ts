// What approve and history do. It is imported on demand.
import { createInterface } from 'node:readline/promises';
import type { InstalledPolicy } from '../cluster/resources.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { approve, namespacesMatching, stillWaiting } from '../oneshot/approve.ts';
import { openHub } from '../oneshot/clusters.ts';
import { forecast } from '../oneshot/forecast.ts';
import { type Installed, readInstalled } from '../oneshot/installed.ts';
import { describeGaps } from '../report/cautions.ts';
import { printOutcome } from '../report/changes/print.ts';
import { pendingBlock } from '../report/changes/waiting.ts';
import { documentText, type Format } from '../report/data.ts';
import { historyLines, historyOf } from '../report/history.ts';
import { policyHint } from '../report/policy-hint.ts';
import { paragraphs } from '../report/table.ts';
import { count, someOf } from '../report/words.ts';
import type { Context } from './context.ts';
import type { SnapshotFlags } from './flags.ts';
import { withSession } from './session.ts';

export interface ApproveFlags extends SnapshotFlags {
  readonly namespaceSelector?: string;
  readonly yes?: boolean;
  readonly dryRun?: boolean;
  readonly all?: boolean;
}

export interface HistoryFlags extends SnapshotFlags {
  readonly output: Format;
}

function policyIn({ policies }: Installed, id: string, namespace?: string): InstalledPolicy {
  const policy = policies.get(id);
  if (policy) return policy;
  throw new Error(`no policy ${id} is installed, or you may not read it${policyHint(id, policies.keys(), namespace)}`);
}

async function confirm(question: string, { stdin, stderr }: Context): Promise<boolean> {
  if (!stdin.isTTY) throw new Error('there is no terminal to ask on, so nothing was approved: add --yes');
  const reader = createInterface({ input: stdin, output: stderr });
  const answer = await reader.question(`${question} [y/N] `).catch(() => '');
  reader.close();
  return /^y(es)?$/i.test(answer.trim());
}

export function runApprove(id: string, flags: ApproveFlags, context: Context): Promise<void> {
  return withSession(flags, context, async ({ client, load, terminal }) => {
    const { namespace, namespaceSelector, all } = flags;
    const snapshot = await load();
    const policy = policyIn(snapshot.installed, id, namespace);
    const { pending } = policy.status;
    const { outcome } = await forecast(snapshot, 'approve');
    if (!pending) {
      if (outcome.waiting.some((each) => each.policy === id))
        throw new Error(`no controller has counted the changes of ${id}: start one, or run "heirloom sync --approve"`);
      return terminal.print(`Nothing of the policy ${id} waits for approval.\n`);
    }

    const only =
      namespaceSelector === undefined ? namespace && [namespace] : await namespacesMatching(client, namespaceSelector);
    if (only?.length === 0) throw new Error(`no namespace matches ${namespaceSelector}, so nothing was approved`);
    const chosen = new Set(only);
    // What other policies have stopped needs their own approval.
    const others = new Set(outcome.waiting.map(({ policy }) => policy).filter((each) => each !== id));
    const written = outcome.written
      .filter(({ before }) => !only || chosen.has(namespaceOf(before)))
      .map((each) => ({ ...each, changes: each.changes.filter(({ policy }) => !others.has(policy)) }))
      .filter(({ changes }) => changes.length > 0);
    const where = only ? ` in ${someOf([...chosen])}` : '';
    if (only && written.length === 0 && snapshot.gaps.length === 0) return terminal.print(`Nothing waits${where}.\n`);
    const shown = { ...outcome, written, problems: [], leftAlone: [], held: 0, waiting: [] };
    await printOutcome(terminal, snapshot, shown, { output: 'text', all, dryRun: true });
    const heading = `The policy ${id} has stopped changes to ${count(pending.objects, 'object')} in all (id ${pending.id})`;
    terminal.print(`\n${paragraphs([pendingBlock(heading, pending, terminal.style(all))])}\n`);
    if (policy.input.deleting)
      terminal.warn(`the policy ${id} is being deleted; to leave its values, set its onDelete to Retain`, 'notice');
    if (flags.dryRun) return;
    if (!flags.yes && !(await confirm(`Approve those${where}?`, context))) return context.reportFindings();

    await approve(client, policy, only ? [...chosen] : undefined);
    const left = await stillWaiting(client, policy);
    terminal.print(`Approved${where}.${left ? ` Still waiting: ${count(left, 'object')}.` : ''}\n`);
    if (left === undefined) terminal.warn('the status does not show it yet: check that the controller is running');
  });
}

export function runHistory(id: string | undefined, flags: HistoryFlags, context: Context): Promise<void> {
  return withSession(flags, context, async ({ client, terminal }) => {
    const namespace = id?.includes('/') ? id.split('/')[0] : flags.namespace;
    const installed = await readInstalled(await openHub(client, { namespace }));
    const all = [...installed.policies.values()].filter(({ input }) => !namespace || input.namespace === namespace);
    const body = historyOf(id === undefined ? all : [policyIn(installed, id, flags.namespace)]);
    const gaps = id === undefined && !namespace ? installed.gaps : [];
    for (const line of describeGaps(gaps)) terminal.warn(line);
    if (flags.output === 'text') terminal.print(paragraphs([historyLines(body, terminal.style())]));
    else terminal.print(documentText(flags.output, 'History', body, gaps));
  });
}
