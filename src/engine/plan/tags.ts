// The changes to an annotation that holds tags. Each policy answers for its own tags, so each has its own change.
import type { MetadataKey } from '../../model/key.ts';
import { append, compareText, setOrDelete } from '../../util/collections.ts';
import { parseTags, withTags } from '../computed/tag-text.ts';
import type { TagChange } from '../interface.ts';
import type { Author, Entry } from '../ledger/format.ts';
import type { Custody } from '../ledger/ownership.ts';
import { type Tag, textWith } from '../ledger/tags.ts';
import { valueIn } from '../values/placeholder.ts';
import type { TagRanking } from '../values/tags.ts';
import type { Action, Change, Place } from './change.ts';

export interface Authors {
  custody(author: Author): Custody;
  tenant(policy: string): string | undefined;
}

export class TagChanges {
  readonly #place: Place;
  readonly #key: MetadataKey;
  readonly #ranking: TagRanking;
  readonly #authors: Authors;
  readonly #before: ReadonlyMap<string, Tag>;
  /** For each policy, the tags that it sets. A tag that it takes back has no value here. */
  readonly #steps = new Map<string, [string, Tag | undefined][]>();

  constructor(place: Place, key: MetadataKey, ranking: TagRanking, authors: Authors) {
    this.#place = place;
    this.#key = key;
    this.#ranking = ranking;
    this.#authors = authors;
    this.#before = new Map(ranking.entry?.tags?.entries.map((tag) => [tag.name, tag]));
    // After a change of format, the old tags go first.
    const reformats = ranking.entry?.tags && ranking.entry.tags.format !== ranking.format;
    for (const name of new Set([...this.#before.keys(), ...(reformats ? [] : ranking.wanted.keys())])) {
      const [was, is] = [this.#before.get(name), reformats ? undefined : ranking.wanted.get(name)?.tag];
      if (was?.policy === is?.policy && was?.value === is?.value) continue;
      // As with a key, a service account takes back its tag before another writes it.
      const [from, to] = [was, is].map((tag) => tag && authors.tenant(tag.policy));
      const next = is && !(was && to && to !== from && authors.custody(was) === 'mine') ? is : undefined;
      append(this.#steps, (next ?? was)?.policy ?? '', [name, next]);
    }
  }

  each(): Change[] {
    return [...this.#steps.keys()].map((policy) => this.of(policy, [policy]));
  }

  /** One policy's change, in a write that makes the changes of all the `together` policies. */
  of(policy: string, together: readonly string[]): Change {
    const place = this.#place;
    const key = this.#key;
    const from = place.ownership.present(key);
    const { to, entry } = this.#after(together.flatMap((each) => this.#steps.get(each) ?? []));
    const steps = this.#steps.get(policy) ?? [];
    const [was, is] = [from, to].map((text) => parseTags(this.#format, text));
    const tags = steps.map(([name]): TagChange => ({ name, from: was?.get(name), to: is?.get(name) }));
    const gives = steps.filter(([, tag]) => tag).map(([name]) => this.#ranking.wanted.get(name));
    const offer = gives.find((each) => each?.offer)?.offer;
    let action: Action;
    if (tags.every((tag) => tag.from === tag.to)) action = gives.length > 0 ? 'record' : 'release';
    else if (gives.length === 0) action = entry || to === undefined ? 'withdraw' : 'restore';
    else if (to === undefined) action = 'remove';
    else action = from === undefined ? 'add' : 'update';
    const source = valueIn(offer?.maybe)?.source;
    const tenant = this.#authors.tenant(policy);
    return { place, key, action, from, to, policy, tenant, offer, rule: offer?.rule.index, source, entry, tags };
  }

  get #format(): TagRanking['format'] {
    return this.#ranking.entry?.tags?.format ?? this.#ranking.format;
  }

  #after(steps: readonly [string, Tag | undefined][]): { to: string | undefined; entry: Entry | undefined } {
    const format = this.#format;
    const after = new Map(this.#before);
    const retained = new Map<string, string | undefined>();
    for (const [name, tag] of steps) {
      const was = this.#before.get(name);
      if (was && this.#authors.custody(was) === 'retained') retained.set(name, was.value);
      setOrDelete(after, name, tag);
    }
    const entries = [...after.values()].sort((a, b) => compareText(a.name, b.name));
    const own = withTags(format, this.#ranking.own, retained);
    const tags = { format, entries };
    const isAsItWas = steps.every(
      ([name, tag]) =>
        retained.has(name) || (tag && tag.value === this.#before.get(name)?.value && this.#before.has(name)),
    );
    const to = isAsItWas ? this.#place.ownership.present(this.#key) : textWith(own, tags);
    const [author] = entries;
    const via = [...this.#ranking.wanted.values()].find(({ offer }) => offer?.match.route.via)?.offer?.match.route.via;
    const template = this.#place.template !== undefined;
    const entry = author && { policy: author.policy, hub: author.hub, value: to, displaced: own, template, tags };
    return { to, entry: entry && { ...entry, via: template ? undefined : via } };
  }
}
