// Reads what survey, audit and the map count. They choose objects alike, so that their numbers agree.
import { compileGlob } from '../model/glob.ts';
import { namespaceOf } from '../model/object-ref.ts';
import { type ObjectType, objectType } from '../model/type.ts';
import { refuseIfBlind } from '../oneshot/blind.ts';
import type { Clusters } from '../oneshot/clusters.ts';
import type { Snapshot } from '../oneshot/load.ts';
import type { Load } from '../oneshot/withdraw.ts';
import type { Selection } from '../report/coverage.ts';
import type { Terminal } from '../report/terminal.ts';
import { didYouMean } from '../util/nearest.ts';
import type { SelectionFlags } from './selection-flags.ts';

export async function loadSelection(
  load: Load,
  { kind, exemptNamespace: exempt }: SelectionFlags,
  terminal: Terminal,
): Promise<{ snapshot: Snapshot; selection: Selection }> {
  const snapshot = await load({
    sweep: 'always',
    forBrake: true,
    aim: (clusters) => ({ types: typesNamed(clusters, kind) }),
  });
  refuseIfBlind(snapshot, kind);
  if (exempt && snapshot.namespace === undefined) {
    const names = new Set([...snapshot.engine.objects()].map(({ object }) => namespaceOf(object)));
    for (const glob of exempt.filter((each) => ![...names].some(compileGlob(each))))
      terminal.warn(`--exempt-namespace: "${glob}" matches no namespace that has objects${didYouMean(glob, names)}`);
  }
  return { snapshot, selection: { types: typesNamed(snapshot.clusters, kind), exempt } };
}

/** Resolves each name in the hub, or else in the first member that has it, and gives that kind in every cluster. */
function typesNamed({ hub, all }: Clusters, names: readonly string[] | undefined): ObjectType[] | undefined {
  const resolve = (name: string) => {
    for (const { discovery } of all.values()) {
      try {
        return discovery.resolve(name);
      } catch {
        // If no cluster has it, the hub's error is the one to give.
      }
    }
    return hub.discovery.resolve(name);
  };
  return names
    ?.map(resolve)
    .flatMap(({ group, kind }) => [...all.keys()].map((cluster) => objectType(cluster, group, kind)));
}
