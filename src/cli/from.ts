// `--from`: manifests in place of a cluster.
import type { KubeObject } from '../kube/objects.ts';
import { located, type Placed, readCluster, remarkText } from '../manifests/index.ts';
import { builtInKinds } from '../model/built-in-kinds.ts';
import { groupOf } from '../model/type.ts';
import { OfflineClient } from '../oneshot/offline/client.ts';
import { Store } from '../oneshot/offline/store.ts';
import { metadataProblem } from '../oneshot/overlay.ts';
import type { Terminal } from '../report/terminal.ts';
import { someOf } from '../report/words.ts';
import { append } from '../util/collections.ts';
import { child } from '../util/json.ts';
import { didYouMean } from '../util/nearest.ts';
import type { Context } from './context.ts';

const kindsByGroup = new Map<string, string[]>();
for (const { group, kind } of builtInKinds) append(kindsByGroup, group, kind);

/**
 * Throws, with file and line, if Kubernetes would refuse an object's metadata.
 * Warns of a mistyped kind, and of a name that is given twice.
 */
export function storeOf(manifests: readonly Placed[], warn: (message: string) => void, namespace?: string): Store {
  const places = new Map(manifests.map(({ object, at }) => [object as KubeObject, at]));
  for (const [object, at] of places) {
    const { kind, metadata } = object;
    if (!metadata.name && !child(metadata, 'generateName'))
      throw new Error(located(at(['metadata']), `a ${kind} has no metadata.name; give it one`));
    const known = kindsByGroup.get(groupOf(String(object.apiVersion)));
    // A later Kubernetes may have more kinds, so this is no error.
    if (known && !known.includes(kind))
      warn(
        located(at(['kind']), `${object.apiVersion} is not known to have the kind ${kind}${didYouMean(kind, known)}`),
      );
    const problem = metadataProblem(object);
    if (problem)
      throw new Error(located(at(['metadata']), `Kubernetes would refuse ${kind} ${metadata.name}: ${problem}`));
  }
  const store = new Store([...places.keys()], namespace);
  for (const object of store.repeated) {
    const at = places.get(object);
    if (at) warn(located(at(), `${object.kind} ${object.metadata.name} is given again; the last one counts`));
  }
  return store;
}

export async function clientFrom(
  paths: readonly string[],
  namespace: string | undefined,
  context: Context,
  terminal: Terminal,
): Promise<OfflineClient> {
  const manifests = await readCluster(paths, {
    stdin: paths.includes('-') ? context.stdin : undefined,
    env: context.env,
    report: (remark) => terminal.warn(remarkText(remark), remark.severity),
  });
  const name = paths.map((path) => (path === '-' ? 'standard input' : path)).join(', ');
  if (manifests.length === 0) throw new Error(`--from: there is no Kubernetes object in ${name}`);
  const store = storeOf(manifests, (message) => terminal.warn(message), namespace);
  if (store.undeclared.length > 0)
    terminal.warn(`--from: no Namespace is given for ${someOf(store.undeclared)}, so it has no labels here`, 'notice');
  return new OfflineClient(store, name, namespace);
}
