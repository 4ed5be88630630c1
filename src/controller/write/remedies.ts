import { localCluster } from '../../api/names.ts';
import type { Change, ObjectHandle } from '../../engine/index.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import type { Shared } from '../shared.ts';

const withoutWebhook = 'Set the key through that writer, or exclude the object from the rule.';

/** The remedy for a contested key. Undefined stands for the usual one, which suggests turning on the webhook. */
export function contestRemedy(
  { engine: { config }, servesWebhooks }: Pick<Shared, 'engine' | 'servesWebhooks'>,
  { object }: ObjectHandle,
  change: Change,
  byWebhook: boolean,
): string | undefined {
  const isOutOfReach =
    change.tenant !== undefined ||
    object.type.cluster !== localCluster ||
    config.isSystemNamespace(namespaceOf(object));
  if (byWebhook || isOutOfReach) return withoutWebhook;
  if (!servesWebhooks()) return undefined;
  return config.policy(change.policy)?.input.spec?.admission === false
    ? 'Set the key through that writer, set "admission: true" in the policy, or exclude the object from the rule.'
    : withoutWebhook;
}
