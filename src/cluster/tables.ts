// How a host reads the ConfigMaps that hold tables.
import type { Supplied } from '../engine/index.ts';
import { hasStatus } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import { messageOf } from '../util/message.ts';

export const noSuchConfigMap =
  'there is no such ConfigMap: create it, as with "kubectl create configmap NAME --from-file FILE"';

export function contentOf({ data, binaryData }: KubeObject): Supplied {
  return { data, binaryData };
}

/** `reader` is the user as whom it was read, if that is not Heirloom's own. */
export function whyUnread(error: unknown, reader: string | undefined): string {
  if (hasStatus(error, 404)) return noSuchConfigMap;
  return hasStatus(error, 403)
    ? `${reader ?? 'this user'} may not read it: allow get, list and watch on it`
    : `it cannot be read: ${messageOf(error)}`;
}
