// Keeps a write within the API server's limit on the size of annotations.
import { maxAnnotationBytes } from '../../api/keys.ts';
import { isLabel, type MetadataKey } from '../../model/key.ts';
import { compareText } from '../../util/collections.ts';
import { type Change, handsDown, type Place } from './change.ts';
import { editsFor } from './write.ts';

function annotationBytes(key: MetadataKey, value: string | undefined): number {
  return value === undefined || isLabel(key) ? 0 : key.length - 1 + Buffer.byteLength(value);
}

/** Whether the changes would grow a place's annotations past what the API server accepts. */
function overflows(place: Place, changes: readonly Change[]): boolean {
  const { ownership } = place;
  let bytes = ownership.metadata.droppedBytes;
  for (const [key, value] of ownership.metadata.values) bytes += annotationBytes(key, value);
  // In JSON a character takes at most six bytes, and the rest of an entry takes well under 2 KiB.
  const atMost = changes.reduce((sum, { from = '', to = '' }) => sum + 6 * (from.length + to.length) + 2048, 0);
  if (bytes + atMost <= maxAnnotationBytes) return false;
  const growth = editsFor(place, changes).reduce(
    (sum, { key, value }) => sum + annotationBytes(key, value) - annotationBytes(key, ownership.present(key)),
    0,
  );
  return growth > 0 && bytes + growth > maxAnnotationBytes;
}

/** The fewest changes to give up, largest first, so that the rest fit. */
export function excess(place: Place, changes: readonly Change[]): Change[] {
  if (changes.length === 0 || !overflows(place, changes)) return [];
  // A key's name is in its entry too.
  const size = ({ key, to }: Change): number => annotationBytes(key, to) + key.length + Math.min(to?.length ?? 0, 63);
  const grows = (change: Change): boolean =>
    handsDown(change) || change.action === 'remove' || change.action === 'record';
  const growing = changes.filter(grows).sort((a, b) => size(b) - size(a) || compareText(a.key, b.key));
  const rest = changes.filter((change) => !grows(change));
  let [tooFew, enough] = [0, growing.length];
  while (enough - tooFew > 1) {
    const middle = (tooFew + enough) >> 1;
    if (overflows(place, [...rest, ...growing.slice(middle)])) tooFew = middle;
    else enough = middle;
  }
  return growing.slice(0, enough);
}
