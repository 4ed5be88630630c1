import { parseApproval } from '../../api/approval.ts';
import { approveAnnotation } from '../../api/names.ts';
import { entersCluster, type Policy } from '../../engine/index.ts';
import type { Shared } from '../shared.ts';

/** Gives the brake what the policies' statuses and annotations say, and the moments at which it can count. */
export class Approvals {
  readonly #shared: Shared;
  /** By the policy's UID: the record that the brake was last given, or `own` once this replica leads. */
  #restored = new Map<string | undefined, string>();

  constructor(shared: Shared) {
    this.#shared = shared;
  }

  /** A standby follows the leader's record. The leader reads it once, and then knows better than the status. */
  follow(leading: boolean): void {
    const { store, brake } = this.#shared;
    const restored = new Map<string | undefined, string>();
    for (const { id } of brake.policies) {
      const installed = store.policy(id);
      if (!installed) continue;
      const { uid, annotations } = installed.object.metadata;
      const record = JSON.stringify(installed.status.brake ?? {});
      const known = this.#restored.get(uid);
      if (known !== record && !(leading && known === 'own')) brake.of(id)?.restore(installed.status.brake);
      restored.set(uid, leading ? 'own' : record);
      brake.of(id)?.approve(parseApproval(annotations?.[approveAnnotation]));
    }
    this.#restored = restored;
  }

  /** Call only as the leader, and when every object has been planned. */
  review(): void {
    const { brake, clock } = this.#shared;
    brake.review(clock.now(), clock.timestamp, this.#isInView);
  }

  /** A count that is made before a policy's lists have ended would be too low. */
  readonly #isInView = (policy: Policy): boolean => {
    const { clusters, tables, store } = this.#shared;
    const { namespace } = policy.input;
    if (tables.awaits(store.policy(policy.id))) return false;
    if (namespace) return !clusters.hub.awaitsList(namespace);
    const hasWritten = (name: string): boolean =>
      policy.input.written?.some(({ cluster }) => cluster === name) ?? false;
    return !clusters.members.some(
      ({ name, state }) => state === 'Syncing' && (entersCluster(policy, name) || hasWritten(name)),
    );
  };
}
