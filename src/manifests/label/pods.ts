import { isKind, kinds } from '../../model/type.ts';
import { append } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import { child, type Fields } from '../yaml/values.ts';
import type { Draft } from './draft.ts';
import type { PlaceTable } from './places.ts';

/** A Pod, or the pods that one template stands for. */
export interface Pods {
  readonly draft: Draft;
  readonly labels: Location;
}

export function podsOf(drafts: readonly Draft[], table: PlaceTable): Pods[] {
  return drafts.flatMap((draft) => {
    const places = isKind(kinds.pod, draft.manifest) ? [['metadata']] : table.of(draft.manifest).podTemplates;
    return places.map((place) => ({ draft, labels: [...place, 'labels'] }));
  });
}

/** Finds pods by label. A search looks only at the pods with the selector's rarest label, and its answer is cached. */
export class PodIndex {
  readonly #byLabel = new Map<string, { pods: Pods; labels: Fields }[]>();
  readonly #answers = new Map<string, ReadonlySet<Pods>>();

  constructor(all: readonly Pods[], labelsOf: (pods: Pods) => Fields) {
    for (const pods of all) {
      const entry = { pods, labels: labelsOf(pods) };
      for (const [key, value] of Object.entries(entry.labels)) append(this.#byLabel, `${key}=${value}`, entry);
    }
  }

  /** The pods that have all of these labels; none, if there are no labels. */
  matching(selector: Fields): ReadonlySet<Pods> {
    const question = JSON.stringify(selector);
    const known = this.#answers.get(question);
    if (known) return known;
    const pairs = Object.entries(selector);
    const [rarest = []] = pairs
      .map(([key, value]) => this.#byLabel.get(`${key}=${value}`) ?? [])
      .sort((a, b) => a.length - b.length);
    const matches = rarest.filter(({ labels }) => pairs.every(([key, value]) => child(labels, key) === value));
    const answer = new Set(matches.map(({ pods }) => pods));
    this.#answers.set(question, answer);
    return answer;
  }
}
