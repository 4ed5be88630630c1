import { type Finding, findings, sortedShades } from './colouring.ts';
import { button, type Content, element, figure } from './dom.ts';
import { shadeName, shareBar, swatch } from './shades.ts';
import type { Filter, View } from './view.ts';

const valuesAtFirst = 7;
const valuesAtATime = 60;

const findingNames: Record<Finding, readonly [name: string, meaning: string]> = {
  gap: ['Gaps', 'A rule would write the key here, but has no value for it'],
  conflict: ['Conflicts', 'An own value differs from the one handed down, or a write is withheld'],
  pending: ['Pending', 'The object does not have this value yet'],
};

/** The values of the chosen key, and the findings. Each is a filter. */
export class Legend {
  readonly root = element('section', { class: 'legend', 'aria-label': 'Values' });
  readonly #view: View;
  #shown = valuesAtFirst;
  #chips = new Map<string, HTMLElement>();

  constructor(view: View) {
    this.#view = view;
    view.listen((change) => {
      if (change === 'colouring') this.#show(valuesAtFirst);
      if (change === 'matches') this.#markPressed();
    });
    this.#show(valuesAtFirst);
  }

  #show(shown: number): void {
    const view = this.#view;
    const { colouring } = view;
    const { total } = colouring;
    this.#shown = shown;
    this.#chips = new Map();
    const shades = sortedShades(total).filter(([shade]) => shade !== 'gap');
    const chips = shades
      .filter(([shade], index) => index < shown || typeof shade !== 'number')
      .map(([shade, number]) =>
        this.#chip({ shade }, '', shadeName(view, shade), number, swatch(colouring, shade), shadeName(view, shade)),
      );
    const hidden = colouring.values.length - shown;
    const more = hidden > 0 && button('chip more', () => this.#showMore(), `${figure(hidden)} more`);
    const findingChips = findings.map((finding) => {
      const [name, meaning] = findingNames[finding];
      const looks = `${finding} ${total[finding] === 0 ? 'zero' : ''}`;
      return this.#chip({ finding }, looks, meaning, total[finding], element('span', `sign ${finding}`), name);
    });
    const values = element('div', 'values', ...chips, more);
    this.root.replaceChildren(values, element('div', 'findings', ...findingChips), shareBar(colouring, total));
    this.#markPressed();
  }

  #showMore(): void {
    const first = this.#shown;
    this.#show(first + valuesAtATime);
    [...this.#chips.values()][first]?.focus();
  }

  #chip(filter: Filter, looks: string, title: string, number: number, sign: Content, name: string): HTMLElement {
    const id = JSON.stringify(filter);
    const press = (): void => this.#view.filterBy(JSON.stringify(this.#view.filter) === id ? undefined : filter);
    const parts = [sign, element('span', 'text', name), ' ', element('b', {}, figure(number))];
    const chip = button({ class: `chip ${looks}`, title }, press, ...parts);
    this.#chips.set(id, chip);
    return chip;
  }

  #markPressed(): void {
    const pressed = JSON.stringify(this.#view.filter);
    for (const [id, chip] of this.#chips) chip.setAttribute('aria-pressed', String(id === pressed));
  }
}
