// What map does. It is imported on demand.
import { localCluster } from '../api/names.ts';
import { kinds, objectType } from '../model/type.ts';
import type { Subject } from '../oneshot/load.ts';
import type { Load } from '../oneshot/withdraw.ts';
import { checkDestination, type Destination, mapOf, writeMap } from '../report/map/run.ts';
import { linkProbe } from '../report/tree/tree.ts';
import type { Context } from './context.ts';
import type { SnapshotFlags } from './flags.ts';
import { loadSelection } from './selection.ts';
import type { SelectionFlags } from './selection-flags.ts';
import { withSession } from './session.ts';

export interface MapFlags extends SnapshotFlags, SelectionFlags {
  readonly out?: string;
  readonly key?: readonly string[];
  readonly summary?: boolean;
  readonly output: Destination['format'];
}

/** With no policy to name links, objects are drawn below their namespaces and owners. */
const usualLinks: Subject['probe'] = (links) =>
  linkProbe(objectType(localCluster, '', kinds.namespace.kind), links, ['namespace-tree', 'namespace', 'owner']);

function shownPaths(paths: readonly string[] = []): string[] {
  return paths.map((path) => (path === '-' ? 'standard input' : path));
}

export async function runMap(flags: MapFlags, context: Context): Promise<void> {
  const out = flags.out ?? (flags.output === 'html' ? '' : '-');
  if (!out) throw new Error('say where to write the page, as in: heirloom map --out map.html');
  await checkDestination(out);
  await withSession(flags, context, async ({ client, load, terminal }) => {
    const time = new Date();
    let surveyed = false;
    const loadLinked: Load = (options) =>
      load({
        ...options,
        check({ policies }) {
          surveyed = policies.length === 0;
        },
        aim: (clusters) => ({ ...options?.aim?.(clusters), probe: surveyed ? usualLinks : undefined }),
      });
    const { snapshot, selection } = await loadSelection(loadLinked, flags, terminal);
    terminal.status('Drawing…');
    const data = await mapOf(snapshot, {
      title: client.connection.context ?? 'this cluster',
      time,
      selection,
      surveyed,
      keys: flags.key,
      from: shownPaths(flags.from),
      preview: (flags.policy ?? flags.with) && { policy: shownPaths(flags.policy), with: shownPaths(flags.with) },
      opensOn: flags.summary ? 'summary' : 'graph',
    });
    await writeMap(data, snapshot.gaps, { out, format: flags.output, packageRoot: context.packageRoot }, terminal);
  });
}
