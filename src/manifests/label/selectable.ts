import { namespaceNameLabel } from '../../api/names.ts';
import type { Labels } from '../../model/key.ts';
import { type Selector, selects } from '../../model/selectors.ts';
import { type GroupKind, isKind, kinds } from '../../model/type.ts';
import { append } from '../../util/collections.ts';
import { type Location, textOf } from '../../util/json.ts';
import { child, type Fields } from '../yaml/values.ts';
import type { Draft } from './draft.ts';
import type { PlaceTable } from './places.ts';

/** An object, or the pods that one of its templates stands for. */
export interface Selectable {
  readonly draft: Draft;
  readonly labels: Location;
}

const topLabels = ['metadata', 'labels'];

/** What a selector of one kind can select. */
export function selectablesOf(type: GroupKind, drafts: readonly Draft[], table: PlaceTable): Selectable[] {
  const isPod = isKind(kinds.pod, type);
  return drafts.flatMap((draft): Selectable[] => {
    if (isKind(type, draft.manifest)) return [{ draft, labels: topLabels }];
    const templates = isPod ? table.of(draft.manifest).podTemplates : [];
    return templates.map((template) => ({ draft, labels: [...template, 'labels'] }));
  });
}

/** Its labels as they were read, or as they are to be. Kubernetes gives each namespace its name as a label. */
export function labelsOf({ draft, labels }: Selectable, when: 'before' | 'after'): Fields {
  const { manifest } = draft;
  const written = draft[when](labels);
  return isKind(kinds.namespace, manifest) ? { ...written, [namespaceNameLabel]: manifest.name } : written;
}

export const readable = (labels: Fields): Labels => ({ get: (key) => textOf(child(labels, key)) });

interface Entry {
  readonly selectable: Selectable;
  readonly labels: Fields;
}

/** Finds objects by label. A search looks only at those with the selector's rarest value, and its answer is cached. */
export class LabelIndex {
  readonly #all: Entry[];
  readonly #byLabel = new Map<string, Entry[]>();
  readonly #answers = new Map<string, ReadonlySet<Selectable>>();

  constructor(all: readonly Selectable[], when: 'before' | 'after') {
    this.#all = all.map((selectable) => ({ selectable, labels: labelsOf(selectable, when) }));
    for (const entry of this.#all) {
      for (const [key, value] of Object.entries(entry.labels)) append(this.#byLabel, `${key}=${value}`, entry);
    }
  }

  matching(selector: Selector): ReadonlySet<Selectable> {
    const question = JSON.stringify(selector);
    const known = this.#answers.get(question);
    if (known) return known;
    const size = (lists: Entry[][]) => lists.reduce((sum, list) => sum + list.length, 0);
    const [rarest = [this.#all]] = selector
      .filter(({ operator }) => operator === 'In')
      .map(({ key, values }) => values.map((value) => this.#byLabel.get(`${key}=${value}`) ?? []))
      .sort((a, b) => size(a) - size(b));
    const matches = rarest.flat().filter(({ labels }) => selects(selector, readable(labels)));
    const answer = new Set(matches.map(({ selectable }) => selectable));
    this.#answers.set(question, answer);
    return answer;
  }
}
