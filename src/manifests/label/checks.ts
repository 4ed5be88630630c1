import { maxAnnotationBytes } from '../../api/keys.ts';
import { formatPath } from '../../api/path.ts';
import { fields } from '../../model/key.ts';
import { isKind, kinds } from '../../model/type.ts';
import type { Location } from '../../util/json.ts';
import type { Report } from '../yaml/source.ts';
import { child, type Fields, valueAt } from '../yaml/values.ts';
import type { Draft } from './draft.ts';
import { type PlaceTable, selectorOf } from './places.ts';

const immutable = 'immutable: if this one is on a cluster, it must be recreated';

/** Refuses what the API server would refuse, and warns of what it would refuse on an object that is already there. */
export function checkDraft(draft: Draft, table: PlaceTable, report: Report): void {
  if (draft.changed.length === 0) return;
  const places = table.of(draft.manifest);
  for (const template of places.podTemplates) checkOwnSelector(draft, template);
  for (const path of draft.changed) {
    if (path.at(-1) === 'annotations') checkAnnotationBytes(draft, path);
    checkStrings(draft, path, report);
    if (path[0] === 'spec' && path[1] === 'selector' && selectorOf(path).length === 2)
      checkSelector(draft, path, places.podTemplates.length > 0, report);
  }
  if (isKind(kinds.statefulSet, draft.manifest))
    for (const claim of places.claimTemplates) checkClaim(draft, claim, report);
}

function checkStrings(draft: Draft, path: Location, report: Report): void {
  const values = draft.after(path);
  for (const key of Object.keys(values)) {
    if (typeof values[key] === 'string' || values[key] === null) continue;
    const field = [...path, key];
    report(draft.warning(field, `${formatPath(field)} is not a string, which Kubernetes refuses; quote it`));
  }
}

function checkSelector(draft: Draft, path: Location, isWorkload: boolean, report: Report): void {
  const keys = draft.changedKeys(path).join(', ');
  if (!keys) return;
  if (Object.keys(draft.after(path)).length === 0 && !draft.after(selectorOf(path)).matchExpressions)
    throw draft.error(path, `removing ${keys} would leave its selector empty; add another label first`);
  if (isWorkload) report(draft.warning(path, `the selector changes (${keys}). A workload's selector is ${immutable}`));
}

function checkClaim(draft: Draft, claim: Location, report: Report): void {
  if (fields.some((field) => draft.changedKeys([...claim, field]).length > 0))
    report(draft.warning(claim, `a claim template changes. It is ${immutable}`));
}

/** A workload keeps its selector beside its template, in the custom kinds too. */
function checkOwnSelector(draft: Draft, template: Location): void {
  const labels = [...template, 'labels'];
  const selector = draft.after([...template.slice(0, -2), 'selector']);
  const expressions: unknown[] = Array.isArray(selector.matchExpressions) ? selector.matchExpressions : [];
  for (const key of draft.changedKeys(labels)) {
    const value = child(draft.after(labels), key);
    const required = valueAt(selector, ['matchLabels', key]) ?? child(selector, key);
    const inExpression = expressions.some((item) => child(item, 'key') === key);
    if (!inExpression && (required === undefined || required === value)) continue;
    const edit = value === undefined ? `remove ${key}` : `set ${key}=${value}`;
    const movable = !inExpression && draft.manifest.group !== 'batch';
    const remedy = movable ? 'use another key, or change the selector too with --include-selectors' : 'use another key';
    throw draft.error(
      [...labels, key],
      `refusing to ${edit} in the pod template, because the selector uses ${key}; ${remedy}`,
    );
  }
}

function checkAnnotationBytes(draft: Draft, path: Location): void {
  const size = (annotations: Fields) =>
    Object.entries(annotations).reduce((sum, [key, value]) => sum + Buffer.byteLength(`${key}${value}`), 0);
  const bytes = size(draft.after(path));
  if (bytes <= maxAnnotationBytes || bytes <= size(draft.before(path))) return;
  throw draft.error(
    path,
    `its annotations would take ${bytes} bytes, and Kubernetes allows ${maxAnnotationBytes}; shorten or remove one`,
  );
}
