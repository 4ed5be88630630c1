// The reader's own choices: the theme, and whether the legend and the panel are folded.
import type { View } from './view.ts';

export type Part = 'legend' | 'panel';
const options = { theme: ['light', 'dark'], legend: ['open', 'folded'], panel: ['open', 'folded'] };

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
const narrow = matchMedia('(width < 1000px)');
const low = matchMedia('(height < 480px)');

export class Looks {
  /** Only what the reader has chosen. The rest follows the system and the size of the window. */
  readonly chosen = new Map<string, string>();
  readonly #view: View;
  readonly #listeners: (() => void)[] = [];

  constructor(view: View, address: URLSearchParams) {
    this.#view = view;
    for (const [name, allowed] of Object.entries(options)) {
      const value = address.get(name) ?? '';
      if (allowed.includes(value)) this.chosen.set(name, value);
    }
    for (const query of [narrow, low]) query.addEventListener('change', () => this.#tell());
  }

  listen(listener: () => void): void {
    this.#listeners.push(listener);
  }

  isOpen(part: Part): boolean {
    if (this.chosen.has(part)) return this.chosen.get(part) === 'open';
    return part === 'legend' ? !low.matches : !narrow.matches || this.#view.selected?.thing !== undefined;
  }

  toggle(part: Part): void {
    this.chosen.set(part, this.isOpen(part) ? 'folded' : 'open');
    this.#tell();
  }

  switchTheme(): void {
    const dark = this.chosen.has('theme') ? this.chosen.get('theme') === 'dark' : systemIsDark.matches;
    this.chosen.set('theme', dark ? 'light' : 'dark');
    this.#tell();
  }

  #tell(): void {
    for (const listener of this.#listeners) listener();
  }
}
