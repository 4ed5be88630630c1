import type { RuleSpec } from '../../api/policy.ts';
import { anyGlob, compileGlob, isExact, type Test } from '../../model/glob.ts';
import { type Field, fieldOf, fields, keyIn, type MetadataKey, nameOfKey } from '../../model/key.ts';
import { Pool } from '../../util/pool.ts';
import type { Reservation, ReservedKeys } from '../match/reserved.ts';

type InheritSpec = NonNullable<RuleSpec['inherit']>;

/** Why an `inherit` rule does not read a source's key. */
export type Unread = 'not-named' | 'excepted' | Reservation;

/** Which keys an `inherit` rule reads on a source, and which it writes for them. */
export class InheritedKeys {
  readonly #globs: ReadonlyMap<Field, readonly (readonly [string, Test])[]>;
  readonly #except: Test;
  readonly #rename: ReadonlyMap<string, string>;
  readonly #into: Field | undefined;
  readonly #reserved: ReservedKeys;
  readonly #written = new Pool<MetadataKey | false>();
  readonly #writes = new Pool<boolean>();

  constructor(spec: InheritSpec, reserved: ReservedKeys) {
    this.#globs = new Map(fields.map((field) => [field, (spec[field] ?? []).map((glob) => [glob, compileGlob(glob)])]));
    this.#except = anyGlob(spec.exceptKeys ?? []);
    this.#rename = new Map(Object.entries(spec.rename ?? {}));
    this.#into = spec.into && (spec.into === 'Labels' ? 'labels' : 'annotations');
    this.#reserved = reserved;
  }

  whyUnread(source: MetadataKey): Unread | undefined {
    const key = nameOfKey(source);
    const reservations = (this.#globs.get(fieldOf(source)) ?? [])
      .filter(([, test]) => test(key))
      .map(([glob]) => this.#reserved.reservation(key, glob, this.#rename.has(key)));
    if (reservations.length === 0) return 'not-named';
    if (this.#except(key)) return 'excepted';
    return reservations.includes(undefined) ? undefined : reservations[0];
  }

  /** The key under which a source's key is handed down, or false if it is not read. */
  written(source: MetadataKey): MetadataKey | false {
    return this.#written.get(source, () => {
      const key = nameOfKey(source);
      return !this.whyUnread(source) && keyIn(this.#into ?? fieldOf(source), this.#rename.get(key) ?? key);
    });
  }

  renames(source: MetadataKey): boolean {
    return this.#rename.has(nameOfKey(source));
  }

  /** The source keys that could be handed down under this key, whether or not they are read. */
  sourcesOf(key: MetadataKey): MetadataKey[] {
    const name = nameOfKey(key);
    const renamed = [...this.#rename].filter(([, to]) => to === name).map(([from]) => from);
    return [...renamed, name].flatMap((each) => fields.map((field) => keyIn(field, each)));
  }

  writes(key: MetadataKey): boolean {
    return this.#writes.get(key, () => this.sourcesOf(key).some((source) => this.written(source) === key));
  }

  /** The written keys that the rule spells out. */
  exactKeys(): MetadataKey[] {
    return fields
      .flatMap((field) => {
        const keys = (this.#globs.get(field) ?? []).map(([glob]) => glob).filter(isExact);
        return [...keys, ...this.#rename.keys()].map((key) => this.written(keyIn(field, key)));
      })
      .filter((key) => key !== false);
  }
}

/** The keys of an `identify` rule. */
export interface IdentityKeys {
  readonly id: MetadataKey;
  readonly name: MetadataKey;
  readonly namespace: MetadataKey;
  readonly kind: MetadataKey;
}

export function identityKeys({ prefix, label }: NonNullable<RuleSpec['identify']>): IdentityKeys {
  const annotation = (name: string): MetadataKey => keyIn('annotations', `${prefix}/${name}`);
  return {
    id: label ?? `${prefix}/id`,
    name: annotation('name'),
    namespace: annotation('namespace'),
    kind: annotation('kind'),
  };
}
