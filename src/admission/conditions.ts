// Match conditions, in CEL. The API server evaluates them, so they hold while the webhook is down.
import { apiGroup, fieldManager, parentLabel, restoreManager } from '../api/names.ts';
import type { Path } from '../api/path.ts';
import { clusterPolicies } from '../cluster/resources.ts';
import type { KeyPattern, LockInputs } from '../engine/index.ts';
import { type Field, fields } from '../model/key.ts';
import type { GroupKind } from '../model/type.ts';
import { append } from '../util/collections.ts';

export const managers: readonly string[] = [fieldManager, restoreManager];

/** A JSON string is a CEL string too. */
const quote = (text: string): string => JSON.stringify(text);

export function anyOf(terms: readonly string[]): string {
  const distinct = [...new Set(terms)];
  return distinct.length === 0 ? 'false' : `(${distinct.join(' || ')})`;
}

function regex(globs: readonly string[], run = '.*'): string {
  const escaped = (text: string): string => text.replace(/[^\w/-]/gu, (c) => `\\x{${c.codePointAt(0)?.toString(16)}}`);
  return `(?:${[...new Set(globs)].map((glob) => glob.split('*').map(escaped).join(run)).join('|')})`;
}

/** Tests the key in the variable `k`, which may start with `prefix`. */
function keyTest(patterns: readonly KeyPattern[], prefix = ''): string {
  const byExceptions = new Map<string, KeyPattern[]>();
  for (const pattern of patterns) append(byExceptions, JSON.stringify(pattern.except), pattern);
  const matches = (globs: readonly string[]): string => `k.matches(${quote(`^${prefix}${regex(globs)}$`)})`;
  return anyOf(
    [...byExceptions.values()].map((group) => {
      const except = group[0]?.except ?? [];
      return matches(group.map(({ glob }) => glob)) + (except.length > 0 ? ` && !${matches(except)}` : '');
    }),
  );
}

function mapOf(object: string, field: Field): string {
  return `${object}.metadata.?${field}.orValue({})`;
}

const directions = [
  ['object', 'oldObject'],
  ['oldObject', 'object'],
] as const;

/** Whether a key that passes the test is added, changed or removed. The test is given the key's value. */
function keyChanges(field: Field, test: (value: string) => string, ways = [...directions]): string {
  const sides = ways.map(([from, to]) => {
    const [here, there] = [mapOf(from, field), mapOf(to, field)];
    return `${here}.exists(k, (!(k in ${there}) || ${there}[k] != ${here}[k]) && ${test(`${here}[k]`)})`;
  });
  return `${mapChanges(field)} && ${anyOf(sides)}`;
}

function mapChanges(field: Field): string {
  return `${mapOf('object', field)} != ${mapOf('oldObject', field)}`;
}

/** A list on the way is compared whole. */
export function pathChanges(path: Path): string {
  const end = path.findIndex((step) => typeof step !== 'string');
  const steps = (end < 0 ? path : path.slice(0, end)).map((step) => `[?${quote(String(step))}]`).join('');
  return `object${steps} != oldObject${steps}`;
}

export const metadataChanges = anyOf(fields.map(mapChanges));

/** A ledger could hide a key behind an escape, so one that has any counts as naming every key. */
function ledgerChanges(keys: readonly KeyPattern[]): string {
  const names = quote(
    `"${regex(
      keys.map(({ glob }) => glob),
      '[^"]*',
    )}"|\\\\u`,
  );
  const own = `k == 'ledger.${apiGroup}/' + request.kind.kind.lowerAscii()`;
  const alone = keys.some(({ field }) => field === 'annotations')
    ? [`k.matches('^ledger[.]heirloom[.]dev/[0-9a-f]{24}$')`]
    : [];
  return keyChanges('annotations', (value) => `${anyOf([own, ...alone])} && ${value}.matches(${names})`);
}

const entries = (object: string): string => `${object}.metadata.?managedFields.orValue([])`;
const applies = (entry: string): string => `${entry}.?operation.orValue('') == 'Apply'`;

function ownedBy(entry: string, field: Field): string {
  return `${entry}[?'fieldsV1'][?'f:metadata'][?'f:${field}'].orValue({})`;
}

export const hasApplier = `${entries('object')}.exists(e, ${applies('e')})`;

/**
 * Whether a manager gains or loses a claim on a key, or on the note of that key. Either can change who owns the value.
 * So can an applier's claim on a ledger, which shows that the applier only has a copy.
 */
function ownershipChanges(field: Field, patterns: readonly KeyPattern[]): string {
  const same = 'e.?manager == h.?manager && e.?operation == h.?operation';
  const changes = (of: Field, test: string): string[] =>
    directions.map(([from, to]) => {
      const kept = `${entries(to)}.exists(e, ${same} && k in ${ownedBy('e', of)})`;
      return `${entries(from)}.exists(h, ${ownedBy('h', of)}.exists(k, ${test} && !${kept}))`;
    });
  const mayBeHandedDown = directions.map(
    ([side]) =>
      `${entries(side)}.exists(e, e.?manager.orValue('') == ${quote(fieldManager)}) || ` +
      `${mapOf(side, 'annotations')}.exists(k, k.startsWith('ledger.${apiGroup}/'))`,
  );
  return `${anyOf(mayBeHandedDown)} && ${anyOf([
    ...changes(field, keyTest(patterns, 'f:(?:.*:)?')),
    ...changes('annotations', `${applies('h')} && k.startsWith('f:ledger.${apiGroup}/')`),
  ])}`;
}

const isDisplacedLabel = (): string => `k.startsWith('displaced.${apiGroup}/')`;

/** The name of a displaced label is a digest, so only the webhook can tell whether it belongs to a locked key. */
export const dropsDisplacedLabel = keyChanges('labels', isDisplacedLabel, [directions[1]]);

export function lockInputsChange({ keys, witnessed, paths }: LockInputs): string {
  const inField = (patterns: readonly KeyPattern[], build: (field: Field, here: KeyPattern[]) => string): string[] =>
    fields.flatMap((field) => {
      const here = patterns.filter((pattern) => pattern.field === field);
      return here.length > 0 ? [build(field, here)] : [];
    });
  return anyOf([
    ...inField(keys, (field, here) => keyChanges(field, () => keyTest(here))),
    ...(keys.length > 0 ? [ledgerChanges(keys), keyChanges('labels', isDisplacedLabel, [directions[0]])] : []),
    ...inField(witnessed, ownershipChanges),
    ...paths.map(pathChanges),
  ]);
}

/** One test for each kind. Kinds with the same test share it, which keeps the expression short. */
export function byKind(tests: readonly (readonly [GroupKind, string])[]): string {
  const kinds = new Map<string, string[]>();
  for (const [{ group, kind }, test] of tests) if (test !== 'false') append(kinds, test, `${group}/${kind}`);
  return anyOf(
    [...kinds].map(
      ([test, names]) => `(request.kind.group + '/' + request.kind.kind) in ${JSON.stringify(names)} && ${test}`,
    ),
  );
}

/** Tests both user and manager: anyone can use any manager's name, and outside a pod the user may be a person's. */
export function notOwnWrite(user: string): string {
  const manager = `request.options.?fieldManager.orValue('') in ${JSON.stringify(managers)}`;
  return `!(request.userInfo.username == ${quote(user)} && ${manager})`;
}

export function mayNotUpdate(policy: string): string {
  return `!authorizer.group(${quote(apiGroup)}).resource(${quote(clusterPolicies.plural)}).name(${quote(policy)}).check('update').allowed()`;
}

const parentOf = (object: string): string => `${mapOf(object, 'labels')}[?${quote(parentLabel)}].orValue('')`;

export const getsNewParent = `${parentOf('object')} != '' && (request.operation == 'CREATE' || ${parentOf('object')} != ${parentOf('oldObject')})`;
