// How values are named and drawn, wherever they appear.
import { type Colouring, type Shade, sortedShades, type Tally } from './colouring.ts';
import { element, styled } from './dom.ts';
import type { View } from './view.ts';

const withoutValue = { gap: 'missing', unreached: 'not reached', absent: 'no value' };

export function shadeName({ data }: View, shade: Shade): string {
  return typeof shade === 'number' ? data.values[shade] || '(empty)' : withoutValue[shade];
}

export function swatch(colouring: Colouring, shade: Shade): HTMLElement {
  const dot = element('span', typeof shade === 'number' ? 'swatch' : 'swatch hollow');
  return styled(dot, { '--shade': colouring.colour(shade) });
}

const mostSegments = 48;

/** The shares of the values, as one bar. */
export function shareBar(colouring: Colouring, tally: Tally): HTMLElement {
  const segment = (colour: string, size: number): HTMLElement =>
    styled(element('i'), { background: colour, 'flex-grow': String(size) });
  const all = sortedShades(tally);
  const values = all.filter(([shade]) => typeof shade === 'number');
  const rest = values.slice(mostSegments).reduce((sum, [, size]) => sum + size, 0);
  const drawn = (shades: typeof all): HTMLElement[] =>
    shades.map(([shade, size]) => segment(colouring.colour(shade), size));
  return element(
    'span',
    { class: 'shares', 'aria-hidden': true },
    ...drawn(values.slice(0, mostSegments)),
    rest > 0 && segment('var(--faint)', rest),
    ...drawn(all.slice(values.length)),
  );
}
