// This file loads the engine and the Kubernetes client, so commands import it on demand, in their actions.

import { type Inputs, inputsFrom } from '../engine/index.ts';
import type { Client } from '../kube/client.ts';
import { refTo } from '../model/object-ref.ts';
import { loadSnapshot, type Snapshot, type SnapshotOptions } from '../oneshot/load.ts';
import { isImagined } from '../oneshot/objects.ts';
import { checkNamespace } from '../oneshot/target.ts';
import { cautionsFor } from '../report/cautions.ts';
import { Terminal } from '../report/terminal.ts';
import { someObjects } from '../report/words.ts';
import { connect } from './connection.ts';
import type { Context } from './context.ts';
import { readFiles } from './files.ts';
import type { SnapshotFlags } from './flags.ts';
import { asMember } from './member-flags.ts';

/** A command's clusters and files. */
interface Session {
  readonly client: Client;
  readonly terminal: Terminal;
  readonly options: SnapshotOptions;
  /** Reads the clusters, and warns of what could not be read and of policies that cannot work. */
  load(extra?: SnapshotOptions): Promise<Snapshot>;
}

/** Reads the files and connects as the flags say, or uses `offline`. It closes the connections at the end. */
export async function withSession<T>(
  flags: SnapshotFlags,
  context: Context,
  use: (session: Session) => Promise<T>,
  offline?: Client,
): Promise<T> {
  const terminal = new Terminal(context);
  const files = await readFiles(flags, context, terminal);
  const client =
    offline ??
    (flags.from
      ? await (await import('./from.ts')).clientFrom(flags.from, flags.namespace, context, terminal)
      : await connect(flags, context));
  const members = new Map<string, Client>();
  try {
    const { kubeconfig, requestTimeout } = flags;
    for (const [name, memberContext] of flags.member ?? [])
      members.set(name, await asMember(name, connect({ kubeconfig, requestTimeout, context: memberContext }, context)));
    const resources = [...(files.set?.policies ?? []), ...(files.set?.links ?? [])];
    const options: SnapshotOptions = {
      namespace: flags.namespace,
      files: files.set && inputsFrom(resources, flags.namespace ?? client.connection.namespace),
      overlays: files.overlays,
      reservedKeys: flags.reservedKey,
      hubName: flags.hubName,
      ownNamespace: flags.heirloomNamespace,
      members,
      env: context.env,
      check: files.check,
      progress: (objects) => terminal.status(`Reading… ${objects.toLocaleString('en')} objects`),
    };
    const warned = new Set<string>();
    const load = async (extra?: SnapshotOptions): Promise<Snapshot> => {
      terminal.status('Reading…');
      const check = (inputs: Inputs): void => {
        files.check?.(inputs);
        extra?.check?.(inputs);
      };
      const aim: SnapshotOptions['aim'] = (clusters) => {
        files.checkKinds?.(clusters.hub.discovery);
        return extra?.aim?.(clusters) ?? {};
      };
      const snapshot = await loadSnapshot(client, { ...options, ...extra, check, aim });
      if (flags.namespace && snapshot.gaps.length === 0) await checkNamespace(snapshot, flags.namespace);
      terminal.clear();
      for (const caution of cautionsFor(snapshot)) {
        if (!warned.has(caution)) terminal.warn(caution);
        warned.add(caution);
      }
      if (flags.with) noteNewObjects(snapshot, terminal);
      return snapshot;
    };
    return await use({ client, terminal, options, load });
  } finally {
    terminal.clear();
    await Promise.all([client, ...members.values()].map((each) => each.close()));
  }
}

/** Names the `--with` objects that are new. A mistyped name makes one, and the plan would silently be empty. */
function noteNewObjects({ engine, gaps, covers }: Snapshot, terminal: Terminal): void {
  if (gaps.length > 0) return;
  const objects = [...engine.objects()]
    .filter((handle) => isImagined(handle.object) && covers(handle))
    .map(({ object }) => refTo(object));
  if (objects.length > 0)
    terminal.warn(`--with: not on the cluster, so taken as new: ${someObjects(objects)}`, 'notice');
}
