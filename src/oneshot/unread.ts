// Which of a snapshot's gaps mean that a command has not finished its work.
import { localCluster } from '../api/names.ts';
import type { InstalledPolicy } from '../cluster/resources.ts';
import { anyMember, overlaps } from '../cluster/unswept.ts';
import { describeType, isKind, kinds, type TypePattern } from '../model/type.ts';
import type { Gap } from './gaps.ts';
import type { Snapshot } from './load.ts';

/** The kinds that a policy has written, and those to which Kubernetes copies what it wrote. */
function carrying({ status }: InstalledPolicy): TypePattern[] {
  return (status.kinds ?? []).flatMap(({ cluster = localCluster, group, kind, templates }) => {
    const fromTemplates = templates?.length ? [kinds.pod, kinds.replicaSet, kinds.job] : [];
    const copies = isKind({ group, kind }, kinds.deployment) ? [kinds.replicaSet] : [];
    return [{ group, kind }, ...copies, ...fromTemplates].map((each) => ({ ...each, cluster }));
  });
}

export function outOfReach(member: string): string {
  return member === anyMember ? 'the members cannot be listed' : `the member ${member} is out of reach`;
}

export function describeUnread(gap: Gap): string {
  return gap.group === undefined ? outOfReach(gap.cluster) : `${describeType(gap)} cannot be listed: ${gap.message}`;
}

/**
 * Describes where a policy's entries may remain. Without `status.kinds`, that is everything that failed to answer. A
 * forbidden kind counts only if `status.kinds` has it, or a user with narrow permissions could never finish.
 */
export function unreadFor(snapshot: Snapshot, policy: InstalledPolicy | undefined): string[] {
  const { gaps, clusters, namespace } = snapshot;
  const recorded = policy ? carrying(policy) : [];
  const unswept = policy?.status.kinds ? (policy.status.unswept ?? []) : [{}];
  const home = policy?.input.namespace;
  const hides = (gap: Gap): boolean => {
    const only = home ?? namespace;
    if ((only && gap.seenIn?.includes(only)) || (home && gap.cluster !== localCluster)) return false;
    return [...recorded, ...(gap.reason === 'Forbidden' ? [] : unswept)].some((each) => overlaps(each, gap));
  };
  const members = [...recorded, ...unswept]
    .flatMap(({ cluster }: Partial<TypePattern>) => cluster ?? [])
    .filter((name) => (name === anyMember ? clusters.mayBeMore : !clusters.all.has(name)));
  return [...new Set([...members.map(outOfReach), ...gaps.filter(hides).map(describeUnread)])];
}

/** The kinds whose list failed, although the cluster serves them and the user may read them. */
export function failedLists({ gaps }: Snapshot): Gap[] {
  return gaps.filter(({ kind, reason }) => kind !== undefined && reason === 'Unavailable');
}
