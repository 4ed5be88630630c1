// A label selector in a hash join. Labels are filed under each of their pairs, and a selector under the pairs that one of
// its requirements allows. That finds the candidates, and `selectsAt` then tests each of them in full.
import type { Path } from '../../api/path.ts';
import { isLabel } from '../../model/key.ts';
import { select } from '../../model/paths.ts';
import { type Selector, selectorFrom, selectorFromMap, selects } from '../../model/selectors.ts';
import { child, isRecord } from '../../util/json.ts';
import { metadataAt, type Subject } from '../match/read.ts';

/** The key of all labels, and of a selector that names no value. */
const anyLabels = '=';

/** Each is a LabelSelector or a plain map. An empty one links nothing, like any other empty value. */
function selectorsAt(subject: Subject, path: Path): Selector[] {
  const isStructured = (value: unknown): boolean =>
    isRecord(child(value, 'matchLabels')) || Array.isArray(child(value, 'matchExpressions'));
  return select(subject.object.body, path)
    .map((value) => (isStructured(value) ? selectorFrom(value) : selectorFromMap(value)))
    .filter((selector) => selector.length > 0);
}

/** The labels in an object's or a template's metadata are its own ones. */
function labelsAt(subject: Subject, path: Path): ReadonlyMap<string, string> {
  if (path.at(-1) === 'labels')
    return new Map([...metadataAt(subject, path.slice(0, -1))].filter(([key]) => isLabel(key)));
  const pairs = select(subject.object.body, path).flatMap(selectorFromMap);
  return new Map(pairs.map(({ key, values: [value = ''] }) => [key, value]));
}

export function keysOfLabels(subject: Subject, path: Path): string[] {
  return [anyLabels, ...[...labelsAt(subject, path)].map(([key, value]) => `${key}=${value}`)];
}

/** The selector's text is a key too. It matches nothing, but makes any edit of the selector a change of the keys. */
export function keysOfSelectors(subject: Subject, path: Path): string[] {
  const keys = selectorsAt(subject, path).flatMap((selector) => {
    const named = selector.find(({ operator }) => operator === 'In');
    return [JSON.stringify(selector), ...(named?.values.map((value) => `${named.key}=${value}`) ?? [anyLabels])];
  });
  return [...new Set(keys)];
}

export function selectsAt(selecting: Subject, selectorPath: Path, selected: Subject, labelsPath: Path): boolean {
  const labels = labelsAt(selected, labelsPath);
  return selectorsAt(selecting, selectorPath).some((selector) => selects(selector, labels));
}
