// Ranks the entries of an annotation that holds tags. Each entry is decided as a key would be.
import type { TagFormat } from '../../api/computed.ts';
import type { MetadataKey } from '../../model/key.ts';
import { parseTags, tagProblem, withTags } from '../computed/tag-text.ts';
import type { Entry } from '../ledger/format.ts';
import { type Tag, textWith } from '../ledger/tags.ts';
import type { Problem } from '../plan/problems.ts';
import type { Computed } from './formulas.ts';
import { valueIn } from './placeholder.ts';
import { type Candidate, type Hold, type HoldOf, type Offer, type Ranker, type Ranking, winnerOf } from './ranking.ts';
import { valueOn } from './value.ts';

/** A tag that Heirloom is to have in the annotation, with the offer or the hold behind it. */
export interface RankedTag {
  readonly tag: Tag;
  readonly offer?: Offer | undefined;
  readonly hold?: Hold | undefined;
}

export interface TagRanking {
  readonly format: TagFormat;
  /** The entry that lists the tags which are there now. */
  readonly entry: Entry | undefined;
  /** The annotation without those tags. */
  readonly own: string | undefined;
  /** By name. */
  readonly wanted: ReadonlyMap<string, RankedTag>;
}

type TagProblem = Pick<Problem, 'reason' | 'policy' | 'detail'>;

/** `whole` ranks the offers of the annotation as a whole. Any of them but a fallback beats all tags. */
export function rankTags(
  { node, ownership, config }: Ranker,
  key: MetadataKey,
  whole: Ranking,
  results: readonly Computed[],
  holdOf: HoldOf,
): Ranking {
  const { cluster } = node.object.type;
  const problems: TagProblem[] = [];
  const refuse = (offers: readonly Computed[], reason: Problem['reason'], detail: string): void => {
    for (const policy of new Set(offers.flatMap(({ offer }) => offer?.rule.policy.id ?? [])))
      problems.push({ reason, policy, detail });
  };
  const other = ownership.ledger.others.get(key);
  const custody = other && config.custody(other, cluster);
  const winner = winnerOf(whole);
  const isTaken = winner && winner.kind !== 'own' && whole.candidates.includes(winner);
  if (isTaken || whole.clearedBy || whole.lock || custody === 'foreign') {
    refuse(results, 'Conflict', 'a value for the whole annotation');
    return { ...whole, problems };
  }

  const recorded = ownership.ledger.mine.get(key) ?? (custody === 'orphan' ? other : undefined);
  const entry = recorded?.tags && recorded;
  const own = entry ? entry.displaced : ownership.get(key);
  const format = results[0]?.rule.tagFormat ?? entry?.tags?.format ?? 'KeyValue';
  const earlier = new Map(entry?.tags?.format === format ? entry.tags.entries.map((tag) => [tag.name, tag]) : []);
  const ownTags = parseTags(format, own);
  const [usable, unusable] = [true, false].map((wanted) =>
    results.filter(({ rule }) => (ownTags !== undefined && rule.tagFormat === format) === wanted),
  ) as [Computed[], Computed[]];
  refuse(unusable, 'UnreadableTags', unusable[0]?.rule.tagFormat ?? format);

  const rankOne = (name: string): RankedTag | undefined => {
    const before = earlier.get(name);
    const custody = before && config.custody(before, cluster);
    if (before && custody === 'foreign') return { tag: before };
    // A value that its policy leaves behind first becomes the object's own.
    if (custody === 'retained') return undefined;
    const ownValue = ownTags?.get(name);
    const candidates = usable.filter(({ formula }) => formula.tag === name);
    const hold = before && entry && custody === 'mine' ? holdOf(key, { ...entry, ...before }) : undefined;
    let conflict: TagProblem | undefined;
    for (const fallback of [false, true]) {
      for (const { rule, match, offer, hold: failure } of candidates.filter(
        ({ rule }) => rule.spec.fallback === fallback,
      )) {
        const { policy, spec } = rule;
        const tag = { name, value: valueIn(offer?.maybe)?.value, policy: policy.id, hub: config.hubIn(cluster) };
        if (failure && before?.policy === policy.id) return { tag: before, hold: failure };
        const invalid = tag.value !== undefined && tagProblem(format, name, tag.value);
        if (invalid) problems.push({ reason: 'InvalidValue', policy: policy.id, detail: invalid });
        const keeps = fallback || spec.onConflict === 'Keep' || (spec.onConflict === 'KeepSources' && match.source);
        if (tag.value === undefined || invalid || policy.lacksSource) {
          const clears = spec.onConflict === 'Exclusive' && !fallback && !failure && !match.uncertain;
          if (clears) return ownValue === undefined ? undefined : { tag: { ...tag, value: undefined } };
        } else if (tag.value === ownValue) return undefined;
        else if (ownValue === undefined || !keeps) return { tag, offer };
        else if (!fallback && spec.onConflict === 'Keep')
          conflict ??= { reason: 'Conflict', policy: policy.id, detail: `the object's own tag ${name}` };
      }
      if (before && (hold || custody === 'orphan')) return { tag: before, hold };
    }
    if (conflict) problems.push(conflict);
    return undefined;
  };

  const names = [...new Set([...earlier.keys(), ...usable.map(({ formula }) => formula.tag ?? '')])].sort();
  const ranked = names.flatMap((name) => rankOne(name) ?? []);
  const tags: TagRanking = { format, entry, own, wanted: new Map(ranked.map((each) => [each.tag.name, each])) };
  if (ranked.length === 0 && !entry)
    return { ...whole, problems, ...(!recorded && winner?.kind === 'own' && { tags }) };

  const retained = [...earlier.values()].filter((tag) => config.custody(tag, cluster) === 'retained');
  const kept = withTags(format, own, new Map(retained.map(({ name, value }) => [name, value])));
  const text = textWith(kept, { format, entries: ranked.map(({ tag }) => tag) });
  const candidate = text === undefined ? undefined : candidateFor(ranked, valueOn(node, key, text, 'own'));
  return {
    ...whole,
    candidates: candidate ? [candidate] : [],
    fallbacks: [],
    effective: candidate?.maybe,
    tags,
    problems,
  };
}

/** The whole text counts as an offer of the lowest rule that has a part in it, so a tenant's part is never overlooked. */
function candidateFor(ranked: readonly RankedTag[], text: ReturnType<typeof valueOn>): Candidate {
  const offers = ranked.flatMap(({ offer }) => offer ?? []);
  const lowest = offers.find((offer) => !offers.some(({ rule }) => offer.rule.outranks(rule)));
  if (lowest) return { ...lowest, maybe: { ...text, ...valueIn(lowest.maybe), value: text.value } };
  const hold = ranked.find((each) => each.hold)?.hold;
  return hold ? { kind: 'held', maybe: { ...text, origin: 'held' }, ...hold } : { kind: 'own', maybe: text };
}
