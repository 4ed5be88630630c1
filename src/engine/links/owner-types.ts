import { type ObjectType, objectType } from '../../model/type.ts';
import type { Observed } from '../objects/observed.ts';

/** The set is bounded because anyone may name any kind as an owner. */
const mostNamed = 10_000;

/** Which types own objects, as far as has been seen. Most own none, and their objects need no index by UID. */
export class OwnerTypes {
  readonly #named = new Set<string>();
  readonly #childless = new Set<string>();
  readonly #seen = new Set<string>();

  /** The ids of the types that an object has named as its owner's. It only grows. */
  get named(): ReadonlySet<string> {
    return this.#named;
  }

  readonly ownsNothing = ({ id }: ObjectType): boolean => this.#childless.has(id);

  add(object: Observed): void {
    for (const id of ownerTypesOf(object)) if (this.#named.size < mostNamed) this.#named.add(id);
    const { id } = object.type;
    if (this.#seen.has(id)) return;
    this.#seen.add(id);
    if (!this.#named.has(id) && this.#named.size < mostNamed) this.#childless.add(id);
  }

  /** The ids of the types that owned nothing until this object named them. From now on they count as owners. */
  promotedBy(object: Observed): string[] {
    return ownerTypesOf(object).filter((id) => this.#childless.delete(id));
  }
}

function ownerTypesOf({ type, owners }: Observed): string[] {
  return owners.map(({ group, kind }) => objectType(type.cluster, group, kind).id);
}
