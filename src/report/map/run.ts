import { access, constants, stat, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { forecast } from '../../oneshot/forecast.ts';
import type { Snapshot } from '../../oneshot/load.ts';
import { cautionsFor } from '../cautions.ts';
import { documentText } from '../data.ts';
import type { Terminal } from '../terminal.ts';
import { count } from '../words.ts';
import { collect } from './collect.ts';
import { readAssets, toHtml } from './html.ts';

export interface MapRequest {
  /** A file, or `-` for standard output. */
  readonly out: string;
  readonly format: 'html' | 'json' | 'yaml';
  readonly keys: readonly string[] | undefined;
  readonly title: string;
  readonly time: Date;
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

export async function writeMap(snapshot: Snapshot, request: MapRequest, terminal: Terminal): Promise<void> {
  const { out, format, keys, title } = request;
  if (snapshot.engine.config.policies.length === 0)
    throw new Error('there is no policy to draw; install one, or try one out with --policy FILE');
  terminal.status('Drawing…');
  const graph = collect(await forecast(snapshot), { keys });
  if (graph.objects.length === 0 && snapshot.namespace !== undefined)
    throw new Error(`there is nothing to draw in the namespace ${snapshot.namespace}; check its name`);

  const data = { title, time: request.time.toISOString(), cautions: cautionsFor(snapshot), ...graph };
  const text =
    format === 'html'
      ? toHtml(data, await readAssets(request.packageRoot))
      : documentText(format, 'Map', data, snapshot.gaps);
  if (out === '-') return terminal.print(text);
  await writeFile(out, text);
  terminal.warn(`wrote a map of ${count(graph.objects.length, 'object')} to ${out}`, 'notice');
}
