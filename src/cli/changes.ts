// What plan, sync, withdraw and adopt do. It is imported on demand.

import { isDeepStrictEqual } from 'node:util';
import { type PolicyInput, policyId } from '../engine/index.ts';
import { describeType } from '../model/type.ts';
import { type ApplyOptions, applyOnce } from '../oneshot/apply.ts';
import { refuseIfBlind } from '../oneshot/blind.ts';
import { enforce, forecast } from '../oneshot/forecast.ts';
import type { Snapshot, SnapshotOptions } from '../oneshot/load.ts';
import type { Outcome } from '../oneshot/outcome.ts';
import { refuseLocks, sync } from '../oneshot/sync.ts';
import { failedLists, unreadFor } from '../oneshot/unread.ts';
import { type Releases, withdrawFromSensitive, withdrawPolicies } from '../oneshot/withdraw.ts';
import { printOutcome } from '../report/changes/print.ts';
import { idlePolicies } from '../report/idle.ts';
import { policyHint } from '../report/policy-hint.ts';
import type { Terminal } from '../report/terminal.ts';
import { count, someObjects, someOf, stayingNotes } from '../report/words.ts';
import type { Context } from './context.ts';
import type { ChangeFlags } from './flags.ts';
import { withSession } from './session.ts';

/** Starts to catch interrupts. Before any write, one may end the process; after one, there is a result to report. */
function writing(label: string, { dryRun }: ChangeFlags, terminal: Terminal, context: Context): ApplyOptions {
  if (dryRun) return { dryRun };
  return { signal: context.stopSignal(), progress: (done, total) => terminal.bar(label, done, total) };
}

function warnIfNoPolicy({ inputs }: Snapshot, terminal: Terminal): void {
  if (inputs.policies.length === 0)
    terminal.warn('no policy is installed or in sight; give one with --policy FILE', 'notice');
}

/** Warns of policies from files that have nothing to give. That is known only if every object was read. */
function warnIfIdle(snapshot: Snapshot, outcome: Outcome, { files }: SnapshotOptions, terminal: Terminal): void {
  if (!files || outcome.written.length + outcome.waiting.length > 0 || snapshot.namespace || snapshot.gaps.length > 0)
    return;
  for (const line of idlePolicies(snapshot.engine, files.policies.map(policyId))) terminal.warn(line, 'notice');
}

export function runPlan(flags: ChangeFlags, context: Context): Promise<void> {
  return withSession(flags, context, async ({ load, terminal, options }) => {
    const snapshot = await load({ forBrake: true });
    refuseIfBlind(snapshot);
    warnIfNoPolicy(snapshot, terminal);
    terminal.status('Planning…');
    const result = await forecast(snapshot, 'approve');
    const { outcome } = result;
    if (outcome.written.length > 0) context.reportFindings();
    warnIfIdle(snapshot, outcome, options, terminal);
    const tryDryRuns = () => result.tryDryRuns();
    await printOutcome(
      terminal,
      snapshot,
      { ...outcome, tryDryRuns },
      { ...flags, files: options.files, dryRun: true },
    );
  });
}

export interface SyncFlags extends ChangeFlags {
  readonly approve?: boolean;
}

export function runSync(flags: SyncFlags, context: Context): Promise<void> {
  return withSession(flags, context, async ({ load, terminal, options: { files } }) => {
    const snapshot = await load({ only: files && (() => files.policies) });
    refuseIfBlind(snapshot);
    refuseLocks(snapshot);
    warnIfNoPolicy(snapshot, terminal);
    for (const { id, input } of snapshot.engine.config.policies) {
      if (input.spec?.mode === 'DryRun') terminal.warn(`the policy ${id} is in DryRun, so it writes nothing`, 'notice');
      const installed = files && snapshot.installed.policies.get(id)?.input;
      if (installed && !isDeepStrictEqual(installed.spec, input.spec))
        terminal.warn(`another version of the policy ${id} is installed, and a running controller will return to it`);
    }
    const pastLimit = flags.approve ? 'approve' : 'wait';
    const outcome = await sync(snapshot, load, { ...writing('Syncing', flags, terminal, context), pastLimit });
    if (outcome.waiting.length > 0 && !flags.approve) context.reportFindings();
    warnIfIdle(snapshot, outcome, { files }, terminal);
    warnIfKept(outcome, terminal);
    await printOutcome(terminal, snapshot, outcome, { ...flags, files });
    const failed = failedLists(snapshot).map(describeType);
    if (failed.length > 0) throw new Error(`${someOf(failed)} could not be listed: run this again to finish`);
  });
}

export interface WithdrawFlags extends ChangeFlags {
  readonly retain?: boolean;
  readonly allowDisruption?: boolean;
}

export function runWithdraw(id: string | undefined, flags: WithdrawFlags, context: Context): Promise<void> {
  const { retain, allowDisruption } = flags;
  if (id === undefined && (retain || !allowDisruption))
    throw new Error('name the policy to take back, as in "heirloom withdraw cost"');
  return withSession(flags, context, async ({ load, terminal }) => {
    const write = writing('Withdrawing', flags, terminal, context);
    if (id === undefined) {
      const outcome = await withdrawFromSensitive(load, write);
      if (failedLists(outcome.snapshot).length > 0) context.reportFindings();
      return printOutcome(terminal, outcome.snapshot, { ...outcome, leftAlone: [] }, flags);
    }
    const options = { ...write, policies: [id], retain, allowDisruption };
    const withdrawal = await withdrawPolicies(load, options).catch((error: unknown) => {
      throw options.signal?.aborted ? new Error('interrupted. Nothing is half written: run it again to finish') : error;
    });
    const { snapshot, written, remaining, staying, stopped } = withdrawal;
    const installed = snapshot.installed.policies.get(id)?.input;
    if (installed?.spec?.mode === 'Enforce' && !installed.deleting) {
      const remedy = 'delete the policy, or set its mode to DryRun first';
      terminal.warn(
        `the policy ${id} is still installed and enforced, so the controller would write it again; ${remedy}`,
      );
    } else if (!installed && !stopped && written.length + remaining.length + staying.size === 0) {
      const hint = policyHint(id, policiesIn(snapshot), flags.namespace);
      terminal.warn(`the policy ${id} is not installed, and no object in sight has an entry of it${hint}`, 'notice');
    }
    if (remaining.length > 0 && !stopped) {
      terminal.warn(`entries ${flags.dryRun ? 'would ' : ''}remain on ${someObjects(remaining)}`);
      context.reportFindings();
    }
    for (const cause of stopped ? [] : unreadFor(snapshot, snapshot.installed.policies.get(id))) {
      terminal.warn(`entries may remain, since ${cause}`);
      context.reportFindings();
    }
    for (const note of stayingNotes(staying, retain)) terminal.warn(note);
    warnIfKept(withdrawal, terminal);
    await printOutcome(terminal, snapshot, withdrawal, flags);
  });
}

function warnIfKept({ kept }: Releases, terminal: Terminal): void {
  const remedy = 'Run this again once that has changed, or leave it to the controller';
  for (const [id, cause] of kept)
    terminal.warn(`the deleted policy ${id} keeps its finalizer, since ${cause}. ${remedy}`);
}

export function runAdopt(id: string, flags: ChangeFlags, context: Context): Promise<void> {
  return withSession(flags, context, async ({ load, terminal }) => {
    // The other policies are loaded too, since they decide what this one offers and which entries are orphans.
    const snapshot = await load({ check: ({ policies }) => checkAdopter(id, policies, flags.namespace) });
    // Adopting first, while the policy is in DryRun, is a safe way to leave another tool.
    enforce(snapshot, [id]);
    const outcome = await applyOnce(snapshot, { ...writing('Adopting', flags, terminal, context), adopt: id });
    const problems = outcome.problems.filter((problem) => problem.policy === id && !problem.withheld);
    const differing = problems.filter(({ reason }) => reason === 'Conflict').length;
    if (differing > 0)
      terminal.warn(`not adopted: ${count(differing, 'value')} where the policy offers another`, 'notice');
    await printOutcome(terminal, snapshot, { ...outcome, problems, held: 0 }, flags);
  });
}

function checkAdopter(id: string, policies: readonly PolicyInput[], namespace: string | undefined): void {
  const policy = policies.find((each) => policyId(each) === id);
  if (!policy) {
    const hint = policyHint(id, policies.map(policyId), namespace);
    throw new Error(`there is no policy ${id}: install it, or give its file with --policy${hint}`);
  }
  if (policy.deleting) throw new Error(`the policy ${id} is being deleted, so it can adopt nothing`);
  if (!policy.spec) throw new Error(`the policy ${id} is not valid; its status says why`);
}

/** The IDs of the installed policies, and of those that the ledgers name. */
function policiesIn({ engine, installed }: Snapshot): Set<string> {
  const ids = new Set(installed.policies.keys());
  for (const { ownership } of engine.objects())
    for (const { policy } of ownership.ledger.others.values()) ids.add(policy);
  return ids;
}
