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
