// How values and marks are drawn, wherever they appear.
import type { Colouring } from './colouring.ts';
import { element, styled } from './dom.ts';
import type { Mark } from './facets.ts';
import type { Tally } from './tally.ts';

export function swatch({ palette }: Colouring, value: string): HTMLElement {
  return styled(element('span', 'swatch'), { '--shade': palette.colour(value) });
}

export function sign(name: Mark | 'missing' | 'source'): HTMLElement {
  return element('span', { class: `sign ${name}`, 'aria-hidden': true });
}

/** Text that is cut in the middle if it does not fit, because long names differ at their ends. */
export function cutInMiddle(looks: string, text: string): HTMLElement {
  const letters = [...text];
  const cut = Math.max(0, letters.length - Math.min(14, Math.floor(letters.length / 3)));
  const [head, tail] = [letters.slice(0, cut).join(''), letters.slice(cut).join('')];
  return element('span', `cut ${looks}`, element('span', 'head', head), element('span', {}, tail));
}

const mostSegments = 40;

/** The shares of the values, and then of the objects that have none, as one bar. */
export function shareBar({ palette }: Colouring, tally: Tally): HTMLElement {
  const segment = (looks: string, size: number, colour = ''): HTMLElement | false =>
    size > 0 && styled(element('i', looks), { '--shade': colour, 'flex-grow': String(size) });
  const values = tally.all('value');
  const rest = values.slice(mostSegments).reduce((sum, [, size]) => sum + size, 0);
  return element(
    'span',
    { class: 'shares', 'aria-hidden': true },
    ...values.slice(0, mostSegments).map(([value, size]) => segment('', size, palette.colour(value))),
    segment('', rest, 'var(--faint)'),
    segment('missing', tally.of('missing')),
  );
}
