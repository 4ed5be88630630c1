import { consequencesOf } from '../../oneshot/consequences.ts';
import type { DryRunForecast } from '../../oneshot/forecast.ts';
import { newGaps } from '../../oneshot/gaps.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import type { Outcome } from '../../oneshot/outcome.ts';
import { printable } from '../../util/printable.ts';
import { describeGaps } from '../cautions.ts';
import { documentText, type Format } from '../data.ts';
import { indented, paragraphs } from '../table.ts';
import type { Terminal } from '../terminal.ts';
import { count } from '../words.ts';
import { hazardsIn } from './hazards.ts';
import { type ChangeSummary, summarize } from './summary.ts';
import { changeBlocks } from './text.ts';
import type { Given } from './waiting.ts';

interface Printing extends Given {
  readonly output: Format;
  readonly all?: boolean | undefined;
  /** Set if nothing was written, so the outcome is a plan. */
  readonly dryRun?: boolean | undefined;
}

interface Extras {
  /** It moves the snapshot's engine on, so it is called once the outcome has been summed up. */
  readonly tryDryRuns?: (() => Promise<DryRunForecast | undefined>) | undefined;
  /** The deleted policies whose finalizers were removed. */
  readonly released?: readonly string[] | undefined;
}

export interface PlanBody extends ChangeSummary {
  readonly ifEnforced: (ChangeSummary & Pick<DryRunForecast, 'policies'>) | undefined;
}

export interface ResultBody extends ChangeSummary {
  readonly released: readonly string[];
  readonly stopped: string | undefined;
}

async function summarizeDryRuns({ policies, forecast: { snapshot, outcome } }: DryRunForecast) {
  const problems = outcome.problems.filter(({ policy }) => policies.includes(policy));
  const consequences = await consequencesOf(snapshot, outcome.written, new Map());
  const summary = summarize({ ...outcome, problems }, consequences, hazardsIn(snapshot, outcome.written, false));
  return { summary: { policies, ...summary }, gaps: consequences.gaps };
}

/** Prints what was or would be changed. Then throws if a write failed, or if the work was cut short. */
export async function printOutcome(
  terminal: Terminal,
  snapshot: Snapshot,
  outcome: Outcome & Extras,
  { output, all, dryRun = false, ...given }: Printing,
): Promise<void> {
  const { released = [], stopped, failures, written } = outcome;
  const consequences = await consequencesOf(snapshot, stopped ? [] : written);
  const summary = summarize(outcome, consequences, hazardsIn(snapshot, written, dryRun));
  const dryRuns = await outcome.tryDryRuns?.();
  const { summary: tried, gaps = [] } = dryRuns ? await summarizeDryRuns(dryRuns) : {};
  const unseen = newGaps(snapshot.gaps, [...consequences.gaps, ...gaps]);
  for (const line of describeGaps(unseen)) terminal.warn(line);

  if (output === 'text') {
    const tense = stopped ? 'stopped' : 'done';
    const style = terminal.style(all);
    const heading = `In DryRun, and not counted above: ${printable(tried?.policies.join(', ') ?? '')}. If enforced:`;
    terminal.print(
      paragraphs([
        ...changeBlocks(summary, style, dryRun ? 'planned' : tense, given),
        released.map((id) => `The deleted policy ${printable(id)} has nothing left to take back, and is gone.`),
        ...(tried
          ? [
              [style.colours.bold(heading)],
              ...changeBlocks(tried, style, 'planned', { ...given, dryRuns: tried.policies }).map(indented),
            ]
          : []),
      ]),
    );
  } else {
    const body: PlanBody | ResultBody = dryRun ? { ...summary, ifEnforced: tried } : { ...summary, released, stopped };
    terminal.print(documentText(output, dryRun ? 'Plan' : 'Result', body, [...snapshot.gaps, ...unseen]));
  }

  if (stopped) throw new Error(`stopped before the end (${stopped}). Nothing is half written: run it again to finish`);
  if (failures.length > 0) throw new Error(`${count(failures.length, 'object')} could not be written`);
}
