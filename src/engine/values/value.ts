import type { MetadataKey } from '../../model/key.ts';
import type { Node } from '../links/graph.ts';
import type { Rule } from '../policies/rule.ts';

/** A value, with where it started. It travels down unchanged, so every object below shares it. */
export interface Value {
  readonly value: string;
  /** `stored` is under a rule's `at`; `identity` is a source's ID, name, namespace or kind. */
  readonly origin: 'own' | 'stored' | 'set' | 'held' | 'identity' | 'derived';
  /** The key that it had at its source. */
  readonly key: MetadataKey;
  /** The object on which it was read, or from which a derived value's first input comes. A `set` value has none. */
  readonly source: Node | undefined;
  /** The rule that sets it, if one does. */
  readonly rule: Rule | undefined;
  /** The object on which it was computed, if it was. */
  readonly on?: Node;
}

export function valueOn(source: Node, key: MetadataKey, value: string, origin: Value['origin']): Value {
  return { value, origin, key, source, rule: undefined };
}

export function sameValue(a: Value, b: Value): boolean {
  return (
    a === b ||
    (a.value === b.value &&
      a.origin === b.origin &&
      a.key === b.key &&
      a.source === b.source &&
      a.rule === b.rule &&
      a.on === b.on)
  );
}
