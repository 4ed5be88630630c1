import type { Snapshot } from './load.ts';
import { isImagined } from './objects.ts';

/** Whether the user was refused all that a command is about. With no policy in sight, that is the policies. */
function isBlind({ engine, kinds, gaps, covers }: Snapshot): boolean {
  if ([...engine.objects()].some((handle) => covers(handle) && !isImagined(handle.object))) return false;
  const refused = gaps.filter(({ reason, seenIn }) => reason === 'Forbidden' && !seenIn);
  if (kinds.size === 0) return refused.some(({ kind }) => kind === 'MetadataPolicy');
  const all = [...kinds.values()];
  // Anyone may list a few cluster-scoped kinds, so those count only if no other was asked for.
  const namespaced = all.filter(({ resource }) => resource.namespaced);
  return (namespaced.length > 0 ? namespaced : all).every(({ type }) =>
    refused.some(({ cluster, group, kind }) => cluster === type.cluster && group === type.group && kind === type.kind),
  );
}

/** An empty result would read as a clean one, so a user who may list nothing gets an error. `named` is `--kind`. */
export function refuseIfBlind(snapshot: Snapshot, named?: readonly string[]): void {
  if (!isBlind(snapshot)) return;
  const { namespace } = snapshot;
  const refusal = `you may list nothing${named ? ` of the kind ${named.join(' or ')}` : ''}`;
  throw new Error(
    namespace === undefined
      ? `${refusal} across the cluster; if you have a role in one namespace, name it with -n NAME`
      : `${refusal} in the namespace ${namespace}; ask for a role there${named ? '' : ', such as "view"'}`,
  );
}
