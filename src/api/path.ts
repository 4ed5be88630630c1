/** `[*]`: every item of a list. */
export const everyItem: unique symbol = Symbol('[*]');
export type Step = string | typeof everyItem;
export type Path = readonly Step[];

/** The path that gives the name of an object's cluster. */
export const clusterPath = '$cluster';

const word = '[-A-Za-z0-9_]+';
const quoted = "\\['[^']+'\\]";
export const pathPattern = `^([$]cluster|(${word}|${quoted})([.]${word}|[.]?${quoted}|\\[[*]\\])*)$`;
export const pathRule =
  "a path is dotted, with ['a.b/c'] for awkward keys and [*] over lists, as in spec.ports[*].name";

const pathExpression = new RegExp(pathPattern);

export function parsePath(text: string): Path {
  if (!pathExpression.test(text)) throw new Error(`${JSON.stringify(text)} is not a path: ${pathRule}`);
  return Array.from(text.matchAll(/\['([^']+)'\]|\[\*\]|[-\w$]+/g), ([step, key]) =>
    step === '[*]' ? everyItem : (key ?? step),
  );
}

/** The inverse of `parsePath`, for a place in one document: list positions are numbers. */
export function formatPath(steps: readonly (string | number)[]): string {
  return steps
    .map((step, index) => {
      if (typeof step === 'number') return `[${step}]`;
      if (!/^[-\w]+$/.test(step)) return `['${step}']`;
      return index === 0 ? step : `.${step}`;
    })
    .join('');
}
