// Each column is as wide as its longest text needs, so that long names can be told apart.
import { captionOf } from './card.ts';
import type { View } from './view.ts';

export interface Column {
  readonly left: number;
  readonly width: number;
}

const size = { least: 148, most: 372, padding: 30, gap: 32 };
const ruler = document.createElement('canvas').getContext('2d');

/** The fonts are those of `.card` in graph.css. */
function widthOf(text: string, font: string): number {
  if (!ruler) return 0;
  ruler.font = `${font} ${getComputedStyle(document.body).fontFamily}`;
  return ruler.measureText(text).width;
}

/** `room` is the width of the window, which no card may pass. */
export function columnsOf({ layout, colouring }: View, margin: number, room: number): Column[] {
  const longest = Array.from({ length: layout.columns }, () => ({ name: '', caption: '' }));
  for (const { item, column } of layout.spots) {
    const texts = longest[column] ?? { name: '', caption: '' };
    const { kind, value } = captionOf(colouring, item);
    if (item.name.length > texts.name.length) texts.name = item.name;
    if (kind.length + value.length + 3 > texts.caption.length) texts.caption = `${kind}   ${value}`;
  }
  let next = margin;
  return longest.map(({ name, caption }) => {
    // A shorter text may have wider letters.
    const text = 1.04 * Math.max(widthOf(name, '600 12.5px'), widthOf(caption, '550 11px'));
    const width = Math.round(Math.max(size.least, Math.min(text + size.padding, size.most, room - 2 * margin)));
    const left = next;
    next += width + size.gap;
    return { left, width };
  });
}
