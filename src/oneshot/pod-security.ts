// The pods are judged here, and not by a dry run on the API server. That would need the right to write the namespace,
// and Heirloom's own webhook would put a handed-down level back before Pod Security saw the new one.
import { type ObjectRef, refTo } from '../model/object-ref.ts';
import { mayTighten, type Standard, standardOf, violations } from '../model/pod-security.ts';
import { kinds } from '../model/type.ts';
import { inParallel } from '../util/parallel.ts';
import type { Relabelling } from './relabelling.ts';

/** A namespace that comes to enforce a stricter Pod Security standard, and its pods that break it. */
export interface Tightening extends Standard {
  readonly object: ObjectRef;
  readonly pods: readonly { readonly object: ObjectRef; readonly violations: readonly string[] }[];
}

const namespacesAtOnce = 6;

export async function tightenings(relabelling: Relabelling): Promise<Tightening[]> {
  const { cluster, namespaces } = relabelling;
  const tightened = [...namespaces.values()].flatMap(({ before, after }) => {
    const standard = standardOf(after.metadata.values);
    const isStricter = mayTighten(standardOf(before?.metadata.values ?? new Map()), standard);
    return isStricter ? { object: refTo(after), ...standard, pods: [] as Tightening['pods'] } : [];
  });
  if (tightened.length === 0) return [];
  // Files have no version, and are judged by the latest standard.
  const version = await cluster.client.request<{ minor?: string }>({ path: '/version' }).catch(() => undefined);
  const minor = Number.parseInt(version?.minor ?? '', 10) || undefined;
  await inParallel(tightened, namespacesAtOnce, async (each) => {
    const namespace = each.object.name;
    each.pods = await relabelling.read(
      kinds.pod,
      (pod) => {
        const object = { cluster: cluster.name, ...kinds.pod, namespace, name: pod.metadata.name };
        const broken = violations(pod, each, minor);
        return broken.length > 0 ? [{ object, violations: broken }] : [];
      },
      namespace,
    );
  });
  return tightened.filter(({ pods }) => pods.length > 0);
}
