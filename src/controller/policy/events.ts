import { apiVersion } from '../../api/names.ts';
import type { Installed } from '../../cluster/resources.ts';
import { events } from '../../kube/core.ts';
import { messageOf } from '../../util/message.ts';
import { nameStem } from '../name-stem.ts';
import type { Shared } from '../shared.ts';

export interface Notice {
  readonly type: 'Normal' | 'Warning';
  readonly reason: string;
  readonly message: string;
}

/** Posts an Event on a policy or link. A failure is only logged, since the status has the same information. */
export async function postEvent(
  { clusters, clock, log, leaderSignal }: Shared,
  { object }: Installed,
  notice: Notice,
): Promise<void> {
  const { name, namespace, uid } = object.metadata;
  const now = clock.timestamp();
  const event = {
    // Events about cluster-scoped objects live in "default".
    metadata: { generateName: `${nameStem(name)}-`, namespace: namespace ?? 'default' },
    involvedObject: { apiVersion, kind: object.kind, name, namespace, uid },
    ...notice,
    message: notice.message.slice(0, 1000),
    source: { component: 'heirloom' },
    firstTimestamp: now,
    lastTimestamp: now,
    count: 1,
  };
  await clusters.hub.client
    .create(events, event, { signal: leaderSignal(), retry: false })
    .catch((error) => log.debug({ error: messageOf(error) }, 'cannot post an Event'));
}
