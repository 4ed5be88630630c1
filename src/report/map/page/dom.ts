export type Content = Node | string | false | undefined;
type Attributes = Readonly<Record<string, string | number | boolean | undefined>>;

function fill<T extends Element>(made: T, attributes: Attributes | string, children: readonly Content[]): T {
  for (const [name, value] of Object.entries(typeof attributes === 'string' ? { class: attributes } : attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  for (const child of children) if (child) made.append(child);
  return made;
}

/** A string in place of the attributes is the class. Strings among the children become text, never markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Content[]
): HTMLElementTagNameMap[Tag] {
  return fill(document.createElement(tag), attributes, children);
}

export function vector(tag: 'svg' | 'path', attributes: Attributes, ...children: Content[]): SVGElement {
  return fill(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, children);
}

export function icon(path: string): SVGElement {
  return vector('svg', { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': true }, vector('path', { d: path }));
}

export function button(attributes: Attributes | string, press: () => void, ...children: Content[]): HTMLButtonElement {
  const made = element('button', attributes, ...children);
  made.addEventListener('click', press);
  return made;
}

/** The page's Content Security Policy forbids style attributes, but allows the style object. */
export function styled<T extends HTMLElement | SVGElement>(target: T, style: Readonly<Record<string, string>>): T {
  for (const [name, value] of Object.entries(style)) target.style.setProperty(name, value);
  return target;
}

export function figure(number: number): string {
  return number.toLocaleString('en');
}

export function count(number: number, noun: string): string {
  return `${figure(number)} ${noun}${number === 1 ? '' : 's'}`;
}

const listFormat = new Intl.ListFormat('en-GB');

export function listed(items: readonly string[]): string {
  return listFormat.format(items);
}

export function tool(name: string, path: string, press: () => void): HTMLButtonElement {
  return button({ class: 'tool', title: name, 'aria-label': name }, press, icon(path));
}

/** Replaces what is in an element. If the focus was on a part with a `data-id`, it goes to that part's successor. */
export function refill(root: HTMLElement, ...children: Content[]): void {
  const focused = root.contains(document.activeElement) ? document.activeElement : null;
  root.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
  const id = focused?.getAttribute('data-id');
  const successor = [...root.querySelectorAll<HTMLElement>('[data-id]')].find(({ dataset }) => dataset.id === id);
  if (focused) (successor ?? root).focus({ preventScroll: true });
}
