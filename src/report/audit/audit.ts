import { namespaceOf, type ObjectRef } from '../../model/object-ref.ts';
import type { Forecast, Moment } from '../../oneshot/forecast.ts';
import { hasKey, isCounted, type RequiredKey, type Selection, selectedObjects } from '../coverage.ts';
import { type Finding, findingsOf } from './findings.ts';
import { missing } from './missing.ts';

/** How many objects of one kind in one namespace have one required key. A Namespace counts as in itself. */
export interface Coverage extends Omit<ObjectRef, 'name'>, RequiredKey {
  objects: number;
  covered: number;
}

export interface Audit {
  /** The names of the required keys. */
  readonly required: readonly string[];
  readonly requiredKeys: readonly RequiredKey[];
  /** The namespaces that were left out, as names or globs. */
  readonly exempt: readonly string[];
  /** The number of objects whose coverage was counted. */
  readonly objects: number;
  readonly coverage: readonly Coverage[];
  readonly findings: readonly Finding[];
}

export interface AuditRequest extends Selection {
  readonly moment: Moment;
  readonly required: readonly RequiredKey[];
}

export function audit(forecast: Forecast, request: AuditRequest): Audit {
  const { moment, required: requiredKeys, exempt = [] } = request;
  const required = [...new Set(requiredKeys.map(({ key }) => key))];
  const coverage = new Map<string, Coverage>();
  const findings: Finding[] = [];
  let objects = 0;

  for (const handle of selectedObjects(forecast.snapshot, request)) {
    findings.push(...findingsOf(forecast, moment, handle, required));
    if (!isCounted(forecast.snapshot, handle, request)) continue;
    objects++;
    const { cluster, group, kind, id } = handle.object.type;
    const namespace = namespaceOf(handle.object);
    for (const [index, each] of requiredKeys.entries()) {
      const rowId = `${id} ${namespace} ${index}`;
      const row = coverage.get(rowId) ?? { cluster, namespace, group, kind, ...each, objects: 0, covered: 0 };
      coverage.set(rowId, row);
      row.objects++;
      if (hasKey(forecast.at(moment, handle), each)) row.covered++;
      else findings.push(missing(forecast, handle, each));
    }
  }
  return { required, requiredKeys, exempt, objects, coverage: [...coverage.values()], findings };
}
