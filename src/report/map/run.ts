import { access, constants, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { forecast } from '../../oneshot/forecast.ts';
import type { Gap } from '../../oneshot/gaps.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import { cautionsFor } from '../cautions.ts';
import type { Selection } from '../coverage.ts';
import { documentText } from '../data.ts';
import { survey } from '../survey/survey.ts';
import type { Terminal } from '../terminal.ts';
import { count } from '../words.ts';
import { collect } from './collect.ts';
import type { MapData } from './data.ts';
import { readAssets, toHtml } from './html.ts';

export interface MapRequest extends Pick<MapData, 'title' | 'preview'>, Partial<Pick<MapData, 'opensOn'>> {
  readonly time: Date;
  readonly selection: Selection;
  readonly keys?: readonly string[] | undefined;
  /** The manifests that stand for the cluster. */
  readonly from?: readonly string[] | undefined;
  /** Set if there is no policy, so that the keys in use are shown. */
  readonly surveyed?: boolean | undefined;
}

export interface Destination {
  /** A file, or `-` for standard output. */
  readonly out: string;
  readonly format: 'html' | 'json' | 'yaml';
  readonly packageRoot: string;
}

/** Refuses a place that cannot be written, before the cluster is read. */
export async function checkDestination(out: string): Promise<void> {
  if (out === '-') return;
  const existing = await stat(out).catch(() => undefined);
  if (existing?.isDirectory()) throw new Error(`--out: ${out} is a folder; name a file, such as map.html`);
  await access(existing ? out : dirname(out), constants.W_OK).catch((error: NodeJS.ErrnoException) => {
    const cause = error.code === 'ENOENT' ? `there is no folder ${dirname(out)}` : `${out} may not be written`;
    throw new Error(`--out: ${cause}; choose another place`);
  });
}

/** The page's data. It comes from the forecast that `plan` and `audit` use, and is counted as `audit` counts. */
export async function mapOf(snapshot: Snapshot, request: MapRequest): Promise<MapData> {
  const { title, time, preview, keys, selection, from = [], opensOn = 'graph' } = request;
  const cautions = cautionsFor(snapshot);
  const topics = request.surveyed ? survey(snapshot, selection).keys : undefined;
  const foreseen = await forecast(snapshot);
  const graph = collect(foreseen, { ...selection, keys, topics, moment: preview ? 'after' : 'now' });
  const trial = await foreseen.tryDryRuns();
  const ifEnforced = trial && {
    dryRuns: trial.policies,
    ...collect(trial.forecast, { ...selection, keys, moment: 'after' }),
  };
  const kinds = [...new Set(selection.types?.map(({ kind }) => kind))];
  const scope = { from, namespace: snapshot.namespace, kinds, exempt: selection.exempt ?? [] };
  return { title, time: time.toISOString(), preview, scope, opensOn, cautions, ...graph, ifEnforced };
}

export async function writeMap(
  data: MapData,
  gaps: readonly Gap[],
  to: Destination,
  terminal: Terminal,
): Promise<void> {
  const { out, format, packageRoot } = to;
  const text =
    format === 'html' ? toHtml(data, await readAssets(packageRoot)) : documentText(format, 'Map', data, gaps);
  if (out === '-') return terminal.print(text);
  await writeFile(out, text);
  const counted = count(data.objects.filter((each) => each.counted).length, 'object');
  terminal.warn(`wrote a ${data.preview ? 'preview' : 'map'} of ${counted} to ${out}`, 'notice');
}
