import { namespaceNameLabel } from '../../api/names.ts';
import { formatPath, type Path, parsePath } from '../../api/path.ts';
import { locate } from '../../model/paths.ts';
import { type Selecting, selectorTable } from '../../model/selecting.ts';
import { type Selector, selectorFrom, selectorFromMap, selects } from '../../model/selectors.ts';
import { type GroupKind, isKind, kinds } from '../../model/type.ts';
import { workloads } from '../../model/workloads.ts';
import { append } from '../../util/collections.ts';
import { isRecord, type Location } from '../../util/json.ts';
import type { Report } from '../yaml/source.ts';
import { valueAt } from '../yaml/values.ts';
import { endpointSelectorFrom } from './cilium.ts';
import type { Draft } from './draft.ts';
import { describe } from './objects.ts';
import type { PlaceTable } from './places.ts';
import { LabelIndex, labelsOf, readable, type Selectable, selectablesOf } from './selectable.ts';

/** One selector of an object. It is undefined while it selects nothing, as when it is missing. */
interface Selection {
  readonly draft: Draft;
  readonly row: Selecting;
  readonly location: Location;
  readonly before: Selector | undefined;
  readonly after: Selector | undefined;
  readonly isEdited: boolean;
}

/** Where a selector looks: in one namespace, or in those that pass a test. `id` is the same if the places are. */
type Scope = { readonly id: string } & ({ readonly only: string } | { includes(namespace: string): boolean });

const everywhere: Scope = { id: '*', includes: () => true };
const clusterKinds = new Set(['Namespace', 'ClusterRole', 'PersistentVolume']);

/**
 * Warns of each selector in the table that would lose objects. Gaining them is a warning only for the guarded rows:
 * the others often select on a handed-down label on purpose.
 */
export function checkSelections(drafts: readonly Draft[], table: PlaceTable, report: Report): void {
  const changedKeys = new Set<string>();
  for (const draft of drafts) {
    for (const path of draft.changed) for (const key of draft.changedKeys(path)) changedKeys.add(key);
  }
  if (changedKeys.size === 0) return;
  let judge: Judge | undefined;
  for (const draft of drafts) {
    for (const selection of selectionsOf(draft)) {
      const { row, before, isEdited, location } = selection;
      // A workload's own selector changes with its template, and has its own warning.
      if (isEdited && row.guarded && workloads.some((workload) => isKind(workload, row))) continue;
      if (!isEdited && !before?.some(({ key }) => changedKeys.has(key))) continue;
      judge ??= new Judge(drafts, table);
      const verdict = judge.verdict(selection);
      if (!verdict) continue;
      const field = formatPath(location);
      report(draft.warning(location, field === 'spec.selector' ? verdict : `${field} ${verdict}`));
    }
  }
}

interface Row {
  readonly row: Selecting;
  readonly path: Path;
  /** The path up to its first list. Most objects have nothing there. */
  readonly stem: Location;
}

const rowsByKind = new Map<string, Row[]>();

function rowsOf(type: GroupKind): Row[] {
  const id = `${type.group}/${type.kind}`;
  const rows =
    rowsByKind.get(id) ??
    selectorTable
      .filter((row) => isKind(row, type))
      .map((row) => ({ row, path: parsePath(row.path), stem: row.path.replace(/\[.*/, '').split('.') }));
  rowsByKind.set(id, rows);
  return rows;
}

function* selectionsOf(draft: Draft): Generator<Selection> {
  for (const { row, path, stem } of rowsOf(draft.manifest)) {
    if (!valueAt(draft.object, stem)) continue;
    for (const { location } of path.length > stem.length ? locate(draft.object, path) : [{ location: stem }]) {
      const [old, now] = [valueAt(draft.manifest.object, location), valueAt(draft.object, location)];
      const before = read(row, old);
      const after = now === old ? before : read(row, now);
      const isEdited = now !== old && JSON.stringify(before) !== JSON.stringify(after);
      yield { draft, row, location, before, after, isEdited };
    }
  }
}

function read({ form }: Selecting, value: unknown): Selector | undefined {
  if (!isRecord(value)) return undefined;
  if (form === 'endpoints') return endpointSelectorFrom(value).pods;
  if (form === 'selector') return selectorFrom(value);
  return Object.keys(value).length > 0 ? selectorFromMap(value) : undefined;
}

/** Compares what selectors select before and after. Many objects have the same selector, so each answer is kept. */
class Judge {
  readonly #drafts: readonly Draft[];
  readonly #table: PlaceTable;
  readonly #byNamespace = new Map<string, Draft[]>();
  readonly #namespaces = new Map<string, Selectable>();
  readonly #indexes = new Map<string, Record<'before' | 'after', LabelIndex>>();
  readonly #verdicts = new Map<string, string>();

  constructor(drafts: readonly Draft[], table: PlaceTable) {
    this.#drafts = drafts;
    this.#table = table;
    for (const draft of drafts) append(this.#byNamespace, draft.manifest.namespace, draft);
    for (const each of selectablesOf(kinds.namespace, drafts, table))
      this.#namespaces.set(each.draft.manifest.name, each);
  }

  /** Empty if there is nothing to say. */
  verdict(selection: Selection): string {
    const { row, before, after, isEdited } = selection;
    const scope = this.#scopeOf(selection);
    const question = JSON.stringify([row.selects, row.guarded, scope.id, before, after]);
    let verdict = this.#verdicts.get(question);
    if (verdict !== undefined) return verdict;
    const [was, is] = [this.#selected(selection, scope, 'before'), this.#selected(selection, scope, 'after')];
    const [lost, gained] = [only(was, is), row.guarded && only(is, was)];
    verdict = [lost && `would no longer select ${lost}`, gained && `would also select ${gained}`]
      .filter(Boolean)
      .join(', and ');
    if (!verdict && isEdited && is.size === 0)
      verdict = 'would select by other labels, and what it selects is not in the input; give that the same labels';
    this.#verdicts.set(question, verdict);
    return verdict;
  }

  #selected(selection: Selection, scope: Scope, when: 'before' | 'after'): Set<Selectable> {
    const selector = selection[when];
    const all = selection.row.selects.flatMap((type) =>
      selector ? [...this.#index(type, 'only' in scope ? scope.only : undefined)[when].matching(selector)] : [],
    );
    return new Set('only' in scope ? all : all.filter(({ draft }) => scope.includes(draft.manifest.namespace)));
  }

  #index(type: GroupKind, namespace: string | undefined): Record<'before' | 'after', LabelIndex> {
    const id = JSON.stringify([type, namespace]);
    const known = this.#indexes.get(id);
    if (known) return known;
    const drafts = namespace === undefined ? this.#drafts : (this.#byNamespace.get(namespace) ?? []);
    const all = selectablesOf(type, drafts, this.#table);
    const indexes = { before: new LabelIndex(all, 'before'), after: new LabelIndex(all, 'after') };
    this.#indexes.set(id, indexes);
    return indexes;
  }

  #scopeOf({ draft: { manifest, object }, row, location }: Selection): Scope {
    const beside = (path?: string) => path && valueAt(object, [...location.slice(0, -1), ...path.split('.')]);
    if (row.selects.every(({ kind }) => clusterKinds.has(kind)) || beside(row.namespaces?.any) === true)
      return everywhere;
    const listed = beside(row.namespaces?.names);
    const names: unknown[] = Array.isArray(listed) ? listed : [];
    const inKeys = row.form === 'endpoints' ? endpointSelectorFrom(valueAt(object, location)).namespaces : [];
    const selector = inKeys.length > 0 ? inKeys : read(row, beside(row.namespaces?.selector));
    if (names.length === 0 && !selector)
      return row.clusterWide ? everywhere : { id: `=${manifest.namespace}`, only: manifest.namespace };
    const includes = (name: string): boolean => {
      // Two objects that name no namespace will go to the same one, which may be any.
      if (name === '') return manifest.namespace === '';
      return names.includes(name) || (selector !== undefined && this.#maySelect(selector, name));
    };
    return { id: JSON.stringify([names, selector, manifest.namespace === '']), includes };
  }

  /** Of a namespace that is not in the input, only the name is known. */
  #maySelect(selector: Selector, name: string): boolean {
    const known = this.#namespaces.get(name);
    if (known) return selects(selector, readable(labelsOf(known, 'before')));
    return selects(
      selector.filter(({ key }) => key === namespaceNameLabel),
      new Map([[namespaceNameLabel, name]]),
    );
  }
}

function only(these: ReadonlySet<Selectable>, those: ReadonlySet<Selectable>): string {
  const names = [...these].filter((each) => !those.has(each)).map(({ draft }) => describe(draft.manifest));
  return names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
}
