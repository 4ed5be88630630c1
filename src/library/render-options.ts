// Checks the arguments of `render`. JavaScript callers have no compiler, and a typo would pass for "nothing to change".
import { didYouMean } from '../util/nearest.ts';
import type { RenderOptions } from './types.ts';

interface Form {
  readonly wanted: string;
  fits(value: unknown): boolean;
}

const isText = (value: unknown): boolean => typeof value === 'string';
const isPlain = (value: unknown): value is object => Object.prototype.toString.call(value) === '[object Object]';

const text: Form = { wanted: 'a string', fits: isText };
/** Any truthy or falsy value is accepted, except the string "false", which would count as true. */
const flag: Form = { wanted: 'true or false', fits: (value) => value !== 'false' };
const texts: Form = {
  wanted: 'a list of strings, even for one',
  fits: (value) => (Array.isArray(value) || value instanceof Set) && [...value].every(isText),
};
const pairs: Form = {
  wanted: 'a plain object whose values are strings',
  fits: (value) => isPlain(value) && Object.values(value).every((each) => isText(each ?? '')),
};

const forms = new Map(
  Object.entries({
    labels: pairs,
    annotations: pairs,
    removeLabels: texts,
    removeAnnotations: texts,
    policies: texts,
    with: texts,
    namespace: text,
    includeTemplates: flag,
    includeClaimTemplates: flag,
    includeSelectors: flag,
    name: text,
  } satisfies Record<keyof RenderOptions, Form>),
);

/** Throws if an argument has the wrong form. Returns a warning for each unknown option: a caller may pass more on purpose. */
export function checkRenderArguments(yaml: unknown, options: unknown = {}): string[] {
  if (!isText(yaml)) throw new Error("text: give a string, as from readFileSync(path, 'utf8')");
  if (!isPlain(options)) throw new Error('options: give an object, as in render(text, { labels })');
  return Object.entries(options).flatMap(([name, value]) => {
    const form = forms.get(name);
    if (!form) {
      const hint = didYouMean(name, forms.keys()) || `; the options are ${[...forms.keys()].join(', ')}`;
      return `options: ${JSON.stringify(name)} is unknown, and has no effect${hint}`;
    }
    if (value !== undefined && value !== null && !form.fits(value)) throw new Error(`${name}: give ${form.wanted}`);
    return [];
  });
}
