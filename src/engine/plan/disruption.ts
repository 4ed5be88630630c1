// The safety rule for sensitive objects. No rule makes them an offer unless it accepts the reaction; this decides
// what becomes of the keys and the bookkeeping that are already there.

import type { MetadataKey } from '../../model/key.ts';
import type { Node } from '../links/graph.ts';
import type { Configuration } from '../policies/configuration.ts';
import { acceptsDisruption, mayTakeBack, type Sensitivity, sensitivityOf } from '../values/sensitivity.ts';
import type { Change } from './change.ts';

export class DisruptionGuard {
  readonly #node: Node;
  readonly #config: Configuration;
  readonly #allowed: boolean;

  /** `allowed` is the user's own consent to taking keys back, as by `withdraw --allow-disruption`. */
  constructor(node: Node, config: Configuration, allowed: boolean) {
    this.#node = node;
    this.#config = config;
    this.#allowed = allowed || config.settings.files;
  }

  /** Why a policy must leave a key as it is. Without a key, the question is about the policy's part of the ledger. */
  forbids(id: string, key?: MetadataKey): Sensitivity | undefined {
    if (this.#allowed) return undefined;
    const policy = this.#config.policy(id);
    const found = sensitivityOf(this.#node, policy);
    if (!found || (key !== undefined && found.reservedLabels?.includes(key))) return undefined;
    return policy && mayTakeBack(policy, key, this.#node.object.type, found) ? undefined : found;
  }

  /** A lock replaces a wrong value on a marked object, such as a Helm release record, but adds no key to it. */
  skips({ action, offer }: Change): boolean {
    if (action !== 'add' || !offer?.rule.spec.locked || this.#config.settings.files) return false;
    const found = sensitivityOf(this.#node, offer.rule.policy);
    return found?.basis === 'mark' && !acceptsDisruption(offer.rule, this.#node.object.type, found);
  }
}
