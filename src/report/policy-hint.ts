import { isTenant } from '../engine/index.ts';
import { didYouMean, nearest } from '../util/nearest.ts';
import { someOf } from './words.ts';

const nameIn = (id: string): string => id.slice(id.lastIndexOf('/') + 1);

/**
 * The end of a message about an id that names no policy. It is only ever a hint: were `withdraw NAME -n NAMESPACE` to
 * fall back on a MetadataPolicy, repeating a finished withdrawal would take back a namesake's values.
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
