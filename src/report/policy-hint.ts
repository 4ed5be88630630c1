import { isTenant } from '../engine/index.ts';
import { didYouMean, nearest } from '../util/nearest.ts';
import { someOf } from './words.ts';

const nameIn = (id: string): string => id.slice(id.lastIndexOf('/') + 1);

/**
 * The end of the message about an ID that names no policy. It only suggests another ID. If `withdraw NAME -n NAMESPACE`
 * fell back on a MetadataPolicy, repeating a finished withdrawal would take back the values of that other policy.
 */
export function policyHint(typed: string, known: Iterable<string>, namespace: string | undefined): string {
  const ids = [...new Set(known)].filter((id) => id !== '' && id !== typed).sort();
  const name = nearest(nameIn(typed), ids.map(nameIn));
  const alike = [nameIn(typed), name].flatMap((each) => ids.filter((id) => nameIn(id) === each));
  const meant = alike.find((id) => id === `${namespace}/${nameIn(id)}`) ?? alike[0];
  if (meant && isTenant(meant) && !isTenant(typed))
    return `; a MetadataPolicy is named with its namespace, even with -n: did you mean "${meant}"?`;
  const near = didYouMean(typed, ids) || (meant ? `; did you mean "${meant}"?` : '');
  return near || (ids.length > 0 ? `; the policies in sight are ${someOf(ids, 5)}` : '');
}
