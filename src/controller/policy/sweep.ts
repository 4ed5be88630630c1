import type { Unswept, WrittenKind } from '../../api/status.ts';
import { isSweepable } from '../../cluster/served.ts';
import { anyMember, describeUnswept, overlaps } from '../../cluster/unswept.ts';
import { writtenKind } from '../../cluster/written-kinds.ts';
import { LedgerReader, type Ownership } from '../../engine/index.ts';
import { hasStatus } from '../../kube/errors.ts';
import type { Resource } from '../../kube/objects.ts';
import { describeType, type ObjectType, type TypePattern } from '../../model/type.ts';
import { append, compareText } from '../../util/collections.ts';
import { messageOf } from '../../util/message.ts';
import { inParallel } from '../../util/parallel.ts';
import type { Shared } from '../shared.ts';
import type { ClusterView } from '../watch/cluster-view.ts';

function authorsOf({ ledger }: Ownership): string[] {
  const entries = [...ledger.mine.values(), ...ledger.others.values(), ...ledger.ids.values()];
  return [...entries.map(({ policy }) => policy), ...ledger.mentions];
}

export interface Swept {
  /** By policy: the kinds that carry its entries. */
  readonly found: ReadonlyMap<string, WrittenKind[]>;
  /** The kinds, API groups and members that did not answer. They may carry entries too. */
  readonly unread: readonly Unswept[];
}

/**
 * Lists the kinds in `parts` once, to find those on which each policy has entries. This is for a policy without
 * `status.kinds`, as after a restore. It skips a kind that no longer exists, and also one that Heirloom is forbidden to
 * list, since an installation with narrowed permissions never writes that kind.
 */
export async function sweep(
  { engine, clusters, log, leaderSignal }: Shared,
  parts: readonly Unswept[],
  namespace: string | undefined,
): Promise<Swept> {
  const signal = leaderSignal();
  const wanted = (type: TypePattern): boolean => parts.some((part) => overlaps(part, type));
  const found = new Map<string, WrittenKind[]>();
  const seen = new Set<string>();
  const ledgers = new LedgerReader(engine.config);
  const note = (ownership: Ownership, type: ObjectType, template?: string): void => {
    for (const policy of authorsOf(ownership)) {
      const before = seen.size;
      if (seen.add(`${policy} ${type.id} ${template}`).size > before)
        append(found, policy, writtenKind(type, template));
    }
  };

  const read = async ({ client }: ClusterView, type: ObjectType, resource: Resource): Promise<void> => {
    const reads = engine.scope.sweepReads(type);
    for await (const { items } of client.list(resource, { metadataOnly: !reads.full, namespace, signal })) {
      for (const object of items.map((item) => engine.project(item, type, reads))) {
        note(ledgers.of(object.metadata), type);
        for (const { metadata, path } of object.templates) note(ledgers.of(metadata), type, path);
      }
    }
  };

  const members = namespace ? [] : clusters.members;
  const away = members.filter(({ state }) => state !== 'Ready').map(({ name }) => name);
  // Another shard's member stays unswept in the policy's status, until that shard has swept it.
  if (!namespace) away.push(...clusters.elsewhere.keys());
  const unread: TypePattern[] = away.map((cluster) => ({ cluster })).filter(wanted);
  if (!namespace && !clusters.complete) {
    const unknown = parts
      .map(({ cluster = anyMember }) => cluster)
      .filter((name) => (name === anyMember ? !clusters.membersForbidden : !clusters.view(name)));
    unread.push(...[...new Set(unknown)].filter((name) => !away.includes(name)).map((cluster) => ({ cluster })));
  }

  for (const view of namespace ? [clusters.hub] : clusters.views.filter(({ name }) => !away.includes(name))) {
    const dead = [...view.discovery.staleGroups];
    unread.push(...dead.map((group) => ({ cluster: view.name, group })).filter(wanted));
    const kinds = view
      .types()
      .filter(({ type }) => wanted(type) && !dead.includes(type.group))
      .filter((served) => isSweepable(served) && (!namespace || served.resource.namespaced));
    await inParallel(kinds, 2, async ({ type, resource }) => {
      try {
        await read(view, type, resource);
      } catch (error) {
        signal.throwIfAborted();
        if (hasStatus(error, 403, 404)) return;
        log.warn({ kind: describeType(type), error: messageOf(error) }, 'cannot sweep a kind for entries');
        unread.push({ cluster: type.cluster, group: type.group, kind: type.kind });
      }
    });
  }
  // If only one kind was asked for, report only that kind, even if its whole cluster is unreachable.
  const narrowed = unread.flatMap((gap) =>
    parts.filter((part) => overlaps(part, gap)).map((part) => ({ ...part, ...gap })),
  );
  const distinct = new Map(narrowed.map((each) => [describeUnswept(each), each]));
  return { found, unread: [...distinct].sort(([a], [b]) => compareText(a, b)).map(([, each]) => each) };
}
