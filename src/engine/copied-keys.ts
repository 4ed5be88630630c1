// Finds where a controller has put a key of Heirloom's into a pod template or a selector.
import { formatPath, type Path } from '../api/path.ts';
import { fieldOf, fields, isLabel, type MetadataKey, nameOfKey } from '../model/key.ts';
import { type GroupKind, isKind, kinds } from '../model/type.ts';
import { isLedger } from './ledger/names.ts';
import { type Subject, valuesAt } from './match/read.ts';

const template = ['spec', 'template', 'metadata'];
const rolling = [kinds.deployment, kinds.statefulSet, { group: 'apps', kind: 'DaemonSet' }];
const service = { group: '', kind: 'Service' };

/** The maps in which a new key restarts pods or changes a selection. A workload's selector is part of its template's labels. */
export function copyPaths(type: GroupKind): string[][] {
  if (isKind(type, service)) return [['spec', 'selector']];
  return rolling.some((kind) => isKind(type, kind)) ? fields.map((field) => [...template, field]) : [];
}

/** The map in which an object has gained this key and value, if any. For a ledger key, any new value counts. */
export function whereCopied(
  before: Subject,
  after: Subject,
  key: MetadataKey,
  value: string | undefined,
): string | undefined {
  const holds = (map: Path): boolean => (map.at(-1) === 'selector' ? isLabel(key) : map.at(-1) === fieldOf(key));
  const map = copyPaths(after.object.type)
    .filter(holds)
    .find((path) => {
      const [was, is] = [before, after].map((subject) => valuesAt(subject, [...path, nameOfKey(key)])[0]);
      return is !== undefined && is !== was && (is === value || isLedger(key));
    });
  return map && formatPath(map);
}
