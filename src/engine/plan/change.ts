import { isLabel, type MetadataKey } from '../../model/key.ts';
import { setOrDelete } from '../../util/collections.ts';
import type { Location } from '../../util/json.ts';
import { parseTags } from '../computed/tag-text.ts';
import type { Interim, PlanOptions, Change as PublicChange } from '../interface.ts';
import type { Author, Entry, IssuedId } from '../ledger/format.ts';
import { displacedKey } from '../ledger/names.ts';
import type { Custody, Ownership } from '../ledger/ownership.ts';
import type { Node } from '../links/graph.ts';
import { issuedName } from '../links/identity.ts';
import type { Configuration } from '../policies/configuration.ts';
import { isTenant } from '../policies/policy.ts';
import type { Rule } from '../policies/rule.ts';
import type { Decision, Rankings } from '../values/decide.ts';
import { valueIn } from '../values/placeholder.ts';
import { type Offer, type Ranking, winnerOf } from '../values/ranking.ts';
import type { TagRanking } from '../values/tags.ts';
import { asksToSkip } from '../values/targets.ts';
import { TagChanges } from './tags.ts';

/** An object's top level, or one of its pod templates. */
export interface Place {
  readonly location: Location;
  /** The template's path; undefined for the top level. */
  readonly template: string | undefined;
  readonly ownership: Ownership;
  readonly rankings: Rankings;
}

/**
 * - `add`: a value is handed down where there was none.
 * - `update`, `displace`: it replaces Heirloom's earlier value, or an own value.
 * - `remove`: an own value is displaced, and nothing takes its place.
 * - `identify`: a source gets its ID.
 * - `withdraw`, `restore`: Heirloom's value is taken back, leaving nothing, or what it displaced.
 * - `record`, `release`: the value stays, and becomes Heirloom's or the object's own.
 */
export type Action =
  'add' | 'update' | 'displace' | 'remove' | 'identify' | 'withdraw' | 'restore' | 'record' | 'release';

export interface Change extends PublicChange {
  readonly place: Place;
  /** The offer that won, if one did. */
  readonly offer?: Offer | undefined;
}

export function handsDown({ action }: PublicChange): boolean {
  return action === 'add' || action === 'update' || action === 'displace' || action === 'identify';
}

/** Whether the change's policy has something in the ledger afterwards. Other policies' tags may stay in an entry. */
export function leavesEntry({ entry, issued, action }: PublicChange): boolean {
  return issued !== undefined || (entry !== undefined && action !== 'withdraw' && action !== 'release');
}

/** Where one key should end up. */
interface Goal {
  readonly value: string | undefined;
  readonly entry?: Entry | undefined;
  readonly offer?: Offer | undefined;
}

function sameEntry(a: Entry | undefined, b: Entry | undefined): boolean {
  if (!a || !b) return a === b;
  return (
    a.value === b.value &&
    a.policy === b.policy &&
    a.displaced === b.displaced &&
    a.via === b.via &&
    !a.tags === !b.tags &&
    !a.fallback === !b.fallback
  );
}

function actionOf(from: string | undefined, { value: to, entry }: Goal, before: Entry | undefined): Action {
  if (to === from) return entry ? 'record' : 'release';
  if (!entry) return to === undefined ? 'withdraw' : 'restore';
  if (to === undefined) return 'remove';
  if (from === undefined) return 'add';
  return before ? 'update' : 'displace';
}

/** Works out the changes that give each key in one place its winning value. */
export class Changes {
  readonly #decision: Decision;
  readonly #node: Node;
  readonly #place: Place;
  readonly #config: Configuration;
  readonly #adopt: string | undefined;
  readonly #interim: Interim | undefined;
  readonly #hub: string | undefined;

  /** With `adopt`, own values that equal that policy's offers become its entries. */
  constructor(
    decision: Decision,
    place: Place,
    config: Configuration,
    { adopt, interim }: Pick<PlanOptions, 'adopt' | 'interim'>,
  ) {
    this.#decision = decision;
    this.#node = decision.node;
    this.#place = place;
    this.#config = config;
    this.#adopt = adopt;
    this.#interim = interim;
    this.#hub = config.hubIn(decision.node.object.type.cluster);
  }

  all(): Change[] {
    const { rankings, ownership } = this.#place;
    const { mine, others, ids } = ownership.ledger;
    const changes: Change[] = [];
    const consider = (key: MetadataKey): void => {
      const tags = this.#tagRanking(key);
      if (tags) return void changes.push(...this.#tagChanges(key, tags));
      const change = this.#identify(key) ?? this.toward(key, this.#orInterim(key, this.goal(key)));
      if (change) changes.push(change);
    };
    for (const key of rankings.keys()) consider(key);
    for (const recorded of [mine, others, ids])
      for (const key of recorded.keys()) if (!rankings.has(key)) consider(key);
    if (this.#place.template === undefined)
      for (const key of this.#interim?.keys() ?? [])
        if (![rankings, mine, others, ids].some((map) => map.has(key))) consider(key);
    return changes;
  }

  #orInterim(key: MetadataKey, goal: Goal): Goal {
    const given = this.#interim?.get(key)?.entry;
    if (!given || given.tags) return goal;
    const { ownership, rankings } = this.#place;
    const present = ownership.present(key);
    const isOpen = present === undefined || (goal.offer && !ownership.ledger.mine.has(key) && present !== given.value);
    if (!isOpen || rankings.get(key)?.lock) return goal;
    if (!goal.offer && asksToSkip(this.#node, key)) return goal;
    return { value: given.value, entry: { ...this.entry(key, given.value, given.policy), fallback: given.fallback } };
  }

  /** The ranking of an annotation's tags, with the interim ones in place of those that wait. */
  #tagRanking(key: MetadataKey): TagRanking | undefined {
    const ranking = this.#place.rankings.get(key)?.tags;
    const earlier = this.#interim?.get(key)?.tags;
    if (!ranking || !earlier) return ranking;
    const [wanted, own] = [new Map(ranking.wanted), parseTags(ranking.format, ranking.own)];
    for (const [name, tag] of earlier)
      if (wanted.has(name) || !own?.has(name)) setOrDelete(wanted, name, tag && { tag: { ...tag, hub: this.#hub } });
    return { ...ranking, wanted };
  }

  /** Makes the changes to one annotation's tags agree on its new text, wherever one write will carry them all. */
  together(changes: Change[]): Change[] {
    if (!changes.some(({ tags }) => tags)) return changes;
    return changes.map((change) => {
      const { key, policy, tenant } = change;
      const ranking = change.tags && this.#tagRanking(key);
      const fellows = changes.filter(
        (each) => each.key === key && (each.tenant === tenant || this.#config.settings.files),
      );
      return ranking
        ? this.#tags(key, ranking).of(
            policy,
            fellows.map((each) => each.policy),
          )
        : change;
    });
  }

  #tags(key: MetadataKey, ranking: TagRanking): TagChanges {
    const authors = { custody: this.#custody.bind(this), tenant: this.#tenant.bind(this) };
    return new TagChanges(this.#place, key, ranking, authors);
  }

  #tagChanges(key: MetadataKey, ranking: TagRanking): Change[] {
    const place = this.#place;
    const changes = this.#tags(key, ranking).each();
    if (changes.length > 0 || ranking.entry) return changes;
    const change = this.toward(key, { value: ranking.own });
    if (change || !place.ownership.metadata.claims.has(key)) return change ? [change] : [];
    // The ledger was lost. If the claim stayed, the whole annotation would later be taken for Heirloom's.
    return [{ place, key, action: 'release', from: ranking.own, to: ranking.own, policy: '', tenant: undefined }];
  }

  goal(key: MetadataKey): Goal {
    const { ownership, rankings } = this.#place;
    const ranking = rankings.get(key);
    const own = ownership.get(key);
    if (!ranking) return { value: own };
    const adopted = this.#adopted(key, ranking);
    if (adopted) return adopted;

    const winner = winnerOf(ranking);
    const value = valueIn(winner?.maybe)?.value;
    const before = ownership.ledger.mine.get(key);
    if (winner?.kind === 'held' && before)
      return { value, entry: { ...before, policy: winner.policy.id, hub: this.#hub } };
    if (winner?.kind === 'offer' && value !== ranking.own) {
      // Another instance's value must not come back as the object's own. If it is still wanted, it is written again.
      const other = ownership.ledger.others.get(key);
      const isForeign = other !== undefined && this.#custody(other) === 'foreign';
      return this.#offered(winner, value, isForeign ? other.displaced : this.#displaced(key));
    }
    if (winner || !ranking.clearedBy || own === undefined) return { value: value ?? ranking.own };
    return { value: undefined, entry: this.entry(key, undefined, ranking.clearedBy.id) };
  }

  /** An entry for a value that no rule offers as such. */
  entry(key: MetadataKey, value: string | undefined, policy: string): Entry {
    return {
      policy,
      hub: this.#hub,
      value,
      displaced: this.#displaced(key),
      template: this.#place.template !== undefined,
    };
  }

  toward(key: MetadataKey, wanted: Goal): Change | undefined {
    const place = this.#place;
    const { ownership } = place;
    const from = ownership.present(key);
    const before = ownership.ledger.mine.get(key);
    const leaving = before ?? this.#retained(key) ?? this.#surplusId(key);
    let goal = wanted;
    // A service account takes back its entry before another writes the key. Otherwise one could block the other
    // forever.
    const nextTenant = before?.policy && goal.entry && this.#tenant(goal.entry.policy);
    if (nextTenant && nextTenant !== this.#tenant(before.policy)) goal = { value: before.displaced };
    if (before && !goal.entry && this.#staysOnWithdrawal(key, before)) goal = { value: from };
    if (goal.value === from && (goal.entry ? sameEntry(goal.entry, before) : !leaving)) return undefined;

    const policy = goal.entry?.policy ?? leaving?.policy ?? '';
    const { value: to, entry, offer } = goal;
    return {
      place,
      key,
      action: actionOf(from, goal, before),
      from,
      to,
      policy,
      tenant: this.#tenant(policy),
      offer,
      rule: offer?.rule.index,
      source: valueIn(offer?.maybe)?.source,
      entry,
    };
  }

  #staysOnWithdrawal(key: MetadataKey, before: Entry): boolean {
    const { ownership, rankings } = this.#place;
    if (before.value === undefined || rankings.get(key)?.lock) return false;
    // Another manager has since asked for this value, or the ledger is too damaged to be sure that it is Heirloom's.
    return ownership.metadata.applied.has(key) || (!before.policy && ownership.ledger.unreadable !== undefined);
  }

  #offered(offer: Offer, value: string | undefined, displaced: string | undefined): Goal {
    const { rule, match } = offer;
    const template = this.#place.template !== undefined;
    const via = template ? undefined : match.route.via;
    const entry = {
      policy: rule.policy.id,
      hub: this.#hub,
      value,
      displaced,
      fallback: rule.spec.fallback,
      via,
      template,
    };
    return { value, offer, entry };
  }

  #adopted(key: MetadataKey, { candidates, fallbacks, barred }: Ranking): Goal | undefined {
    const { ownership } = this.#place;
    const value = ownership.present(key);
    if (this.#adopt === undefined || value === undefined || ownership.ledger.mine.has(key)) return undefined;
    const offers = [...candidates, ...barred.filter(({ why }) => why === 'own').map(({ offer }) => offer), ...fallbacks]
      .filter((candidate): candidate is Offer => candidate.kind === 'offer' && candidate.rule.policy.id === this.#adopt)
      .sort((a, b) => Number(a.rule.spec.fallback) - Number(b.rule.spec.fallback) || b.rule.index - a.rule.index);
    const offer = offers.find(({ maybe }) => valueIn(maybe));
    const offered = valueIn(offer?.maybe);
    // In a cycle a value can come back to the object that it started from, which must keep it.
    if (!offer || offered?.value !== value || (offered.source === this.#node && offered.origin === 'own'))
      return undefined;
    const remembered = isLabel(key) ? ownership.present(displacedKey(key, value)) : undefined;
    return this.#offered(offer, value, ownership.ledger.others.get(key)?.displaced ?? remembered);
  }

  /**
   * The displaced value that a write must record. If another author's entry has one, that is the object's own value.
   */
  #displaced(key: MetadataKey): string | undefined {
    const { ownership } = this.#place;
    const other = this.#retained(key) ? undefined : ownership.ledger.others.get(key);
    return other?.displaced ?? ownership.get(key);
  }

  #identify(key: MetadataKey): Change | undefined {
    const place = this.#place;
    const rule = this.#identifier(key);
    const id = rule && place.rankings.get(key)?.own;
    if (!rule || !id) return undefined;
    const from = place.ownership.present(key);
    const issued = { policy: rule.policy.id, hub: this.#hub, id, issuedTo: issuedName(this.#node.object) };
    const before = place.ownership.ledger.ids.get(key);
    const recorded =
      before?.id === id &&
      before.issuedTo === issued.issuedTo &&
      (before.policy === issued.policy || this.#custody(before) === 'foreign');
    if (from === id && (recorded || this.#config.settings.files) && !place.ownership.ledger.mine.has(key))
      return undefined;
    const action = from === id ? 'record' : 'identify';
    return { place, key, action, from, to: id, policy: issued.policy, tenant: this.#tenant(issued.policy), issued };
  }

  #identifier(key: MetadataKey): Rule | undefined {
    return this.#place.template === undefined ? this.#decision.identified.get(key) : undefined;
  }

  /** The record of an ID that its policy no longer looks after. The ID itself stays. */
  #surplusId(key: MetadataKey): IssuedId | undefined {
    const issued = this.#place.ownership.ledger.ids.get(key);
    const policy = issued && this.#config.policy(issued.policy);
    if (!issued || !policy || this.#identifier(key) || this.#custody(issued) === 'foreign') return undefined;
    const uncertain = this.#decision.matches.some((match) => match.policy === policy && match.uncertain);
    return policy.state === 'hold' || (uncertain && policy.writes(key)) ? undefined : issued;
  }

  #retained(key: MetadataKey): Entry | undefined {
    const other = this.#place.ownership.ledger.others.get(key);
    return other && this.#custody(other) === 'retained' ? other : undefined;
  }

  #custody(author: Author): Custody {
    return this.#config.custody(author, this.#node.object.type.cluster);
  }

  /**
   * The tenant policy whose service account makes a change. An entry outside that policy's namespace is a stray copy,
   * which Heirloom removes itself.
   */
  #tenant(policy: string): string | undefined {
    const { object } = this.#node;
    return isTenant(policy) && object.namespace && this.#config.policy(policy)?.covers(object) ? policy : undefined;
  }
}
