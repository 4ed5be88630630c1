import { append } from '../../util/collections.ts';
import type { Report } from '../yaml/source.ts';
import type { Draft } from './draft.ts';
import { describe } from './objects.ts';
import { isService, type PlaceTable, serviceSelector } from './places.ts';
import { PodIndex, type Pods, podsOf } from './pods.ts';

/** Warns of each Service that would select other pods than it did. */
export function checkServices(drafts: readonly Draft[], table: PlaceTable, report: Report): void {
  const byNamespace = new Map<string, Draft[]>();
  for (const draft of drafts) append(byNamespace, draft.manifest.namespace, draft);
  for (const neighbours of byNamespace.values()) {
    const services = neighbours.filter((draft) => isService(draft.manifest));
    if (services.length === 0) continue;
    const all = podsOf(neighbours, table);
    if (!mayChange(services, all)) continue;
    const before = new PodIndex(all, ({ draft, labels }) => draft.before(labels));
    const after = new PodIndex(all, ({ draft, labels }) => draft.after(labels));
    const verdicts = new Map<string, string>();
    for (const service of services) {
      const selectors = [service.before(serviceSelector), service.after(serviceSelector)] as const;
      const question = JSON.stringify(selectors);
      const [was, is] = [before.matching(selectors[0]), after.matching(selectors[1])];
      const verdict = verdicts.get(question) ?? difference(was, is, service.changedKeys(serviceSelector).length > 0);
      verdicts.set(question, verdict);
      if (verdict) report(service.warning(serviceSelector, verdict));
    }
  }
}

/** A quick test that spares most runs the search: did a selector change, or a label that a selector reads? */
function mayChange(services: readonly Draft[], all: readonly Pods[]): boolean {
  const read = new Set<string>();
  for (const service of services) {
    if (service.changedKeys(serviceSelector).length > 0) return true;
    for (const key of Object.keys(service.before(serviceSelector))) read.add(key);
  }
  return all.some(({ draft, labels }) => draft.changedKeys(labels).some((key) => read.has(key)));
}

function difference(was: ReadonlySet<Pods>, is: ReadonlySet<Pods>, selectorChanged: boolean): string {
  const only = (these: ReadonlySet<Pods>, those: ReadonlySet<Pods>) => {
    const names = [...these].filter((pods) => !those.has(pods)).map(({ draft }) => describe(draft.manifest));
    return names.length > 3 ? `${names.slice(0, 3).join(', ')} and ${names.length - 3} more` : names.join(', ');
  };
  const [lost, gained] = [only(was, is), only(is, was)];
  const parts = [lost && `would no longer select ${lost}`, gained && `would also select ${gained}`].filter(Boolean);
  if (parts.length === 0 && selectorChanged && is.size === 0) {
    return 'its selector changes, and the pods that it selects are not in the input; give them the same labels';
  }
  return parts.join(', and ');
}
