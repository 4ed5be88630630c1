import { isRecord } from '../util/json.ts';

/** A place in an object that names a label. */
export interface Mention {
  readonly key: string;
  readonly path: string;
  /** `template`: it only puts the label on new objects. `reader`: it would break without the label. */
  readonly role: 'reader' | 'template';
}

const selectorField = /selectors?$|^matchLabels$/i;
/** Fields whose values are label keys, as in topology spread constraints and ServiceMonitors. */
const keyField = /^(topologyKeys?|(mis)?matchLabelKeys|(podT|t)argetLabels|jobLabel)$/;
/** Fields that hold prose or opaque data, and are not searched. */
const passedOver = new Set(['annotations', 'description', 'managedFields']);
const deepest = 64;

/** The keys in a selector written as text, such as `tier in (a, b),!legacy`. */
function keysOfSelector(text: string): string[] {
  return text
    .replace(/\([^()]*\)/g, '')
    .split(',')
    .map((term) => /^\s*!?\s*([\w./-]+)/.exec(term)?.[1] ?? '');
}

/** Matches a path or an expression that reads the label: the downward API, CEL, and Heirloom's own paths. */
function readerOf(key: string): RegExp {
  const name = key.replaceAll('.', '\\.');
  const forms = [
    `labels(\\[\\??|\\.)['"]${name}['"]`,
    `labels\\.\\??${name}(?![\\w/-])`,
    `['"]${name}['"] in [\\w.]{0,200}labels`,
  ];
  return new RegExp(forms.join('|'));
}

/**
 * Finds where objects of any kind name some labels. It goes by the field names that Kubernetes and most operators
 * share, not by a list of kinds, and errs towards finding too much.
 */
export class MentionFinder {
  readonly #readers: ReadonlyMap<string, RegExp>;

  constructor(keys: readonly string[]) {
    this.#readers = new Map(keys.map((key) => [key, readerOf(key)]));
  }

  in(object: Readonly<Record<string, unknown>>): Mention[] {
    const found = new Map<string, Mention>();
    const steps: (string | number)[] = [];
    const note = (key: unknown, role: Mention['role'] = 'reader'): void => {
      if (typeof key !== 'string' || !this.#readers.has(key)) return;
      const path = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
      found.set(`${key} ${path}`, { key, path: path.slice(1), role });
    };
    const readText = (text: string): void => {
      if (!text.includes('labels')) return;
      for (const [key, reader] of this.#readers) if (reader.test(text)) note(key);
    };

    const visit = (value: unknown, field: string, holder: string): void => {
      if (typeof value === 'string') {
        if (keyField.test(field)) note(value);
        else if (selectorField.test(field)) for (const key of keysOfSelector(value)) note(key);
        readText(value);
        return;
      }
      if (steps.length > deepest) return;
      if (Array.isArray(value)) {
        value.forEach((item, index) => {
          steps.push(index);
          visit(item, field, holder);
          steps.pop();
        });
        return;
      }
      if (!isRecord(value)) return;
      if (/^match(Label)?Expressions$/.test(field)) note(value.key);
      const isLabels = field === 'labels' && holder === 'metadata';
      for (const [name, inner] of Object.entries(value)) {
        if (typeof inner === 'string' && (isLabels || selectorField.test(field)))
          note(name, isLabels ? 'template' : 'reader');
        readText(name);
        if (isLabels || passedOver.has(name) || (steps.length === 0 && (name === 'metadata' || name === 'status')))
          continue;
        steps.push(name);
        visit(inner, name, field);
        steps.pop();
      }
    };
    visit(object, '', '');
    return [...found.values()];
  }
}
