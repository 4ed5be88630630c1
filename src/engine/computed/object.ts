// The variable `object`: an object as its authors left it.
import type { Path } from '../../api/path.ts';
import { fieldOf, fields, nameOfKey } from '../../model/key.ts';
import { isRecord, type Location } from '../../util/json.ts';
import type { Ownership } from '../ledger/ownership.ts';
import type { Subject } from '../match/read.ts';

type Fields = Map<string, unknown>;

/** CEL needs a `Map` for a key such as `constructor`, and tells a whole number by its being a `bigint`. */
function converted(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(converted);
  if (!isRecord(value)) return Number.isInteger(value) ? BigInt(value as number) : value;
  return new Map(Object.entries(value).flatMap(([key, each]) => (each === undefined ? [] : [[key, converted(each)]])));
}

/** Objects share their bodies, and a body can be large. */
const bodies = new WeakMap<object, Fields>();

function bodyOf(body: unknown): Fields {
  if (!isRecord(body)) return new Map();
  const known = bodies.get(body) ?? (converted(body) as Fields);
  bodies.set(body, known);
  return known;
}

/** A copy in which the map at a location has more fields. Only the maps and lists on the way are copied. */
function extended(holder: unknown, [step, ...rest]: Location, more: Iterable<readonly [string, unknown]>): unknown {
  if (typeof step === 'number')
    return Array.isArray(holder) ? holder.map((item, at) => (at === step ? extended(item, rest, more) : item)) : holder;
  const map: Fields = new Map(holder instanceof Map ? holder : []);
  if (step !== undefined) return map.set(step, extended(map.get(step), rest, more));
  for (const [key, value] of more) map.set(key, value);
  return map;
}

function ownFields(ownership: Ownership): [string, Fields][] {
  const own = [...ownership.ownValues()];
  return fields.map((field) => [
    field,
    new Map(own.filter(([key]) => fieldOf(key) === field).map(([key, value]) => [nameOfKey(key), value])),
  ]);
}

export function objectVariable({ object, ownership, templates }: Subject, paths: readonly Path[]): unknown {
  const { type, name, namespace, uid } = object;
  const isRead = (location: Location): boolean =>
    paths.some((path) => path.every((step, at) => at >= location.length || step === location[at]));
  const identity = Object.entries({ name, namespace, uid }).filter(([, value]) => value !== '');
  const metadata = fields.some((field) => isRead(['metadata', field])) ? ownFields(ownership) : [];
  let result = extended(bodyOf(object.body), ['metadata'], [...identity, ...metadata]);
  object.templates.forEach(({ location }, index) => {
    const template = templates[index];
    if (template && isRead(location)) result = extended(result, location, ownFields(template));
  });
  return (result as Fields).set('kind', type.kind);
}
