import { everyItem, type Path, parsePath } from '../../api/path.ts';
import type { TemplatePathSpec } from '../../api/policy.ts';
import { compileGlob } from '../../model/glob.ts';
import { workloads } from '../../model/workloads.ts';
import { isRecord, type Location } from '../../util/json.ts';
import { fieldsAt, valueAt } from '../yaml/values.ts';
import type { Manifest } from './objects.ts';

/** Where one object has labels, besides its top-level metadata. A missing template or selector is not listed. */
interface Places {
  /** Maps that hold `labels` and `annotations`. */
  readonly podTemplates: readonly Location[];
  readonly otherTemplates: readonly Location[];
  readonly claimTemplates: readonly Location[];
  /** Label maps with which the object selects its own pods. */
  readonly selectors: readonly Location[];
}

type Patterns = Record<keyof Places, Path[]>;

const nowhere: Places = { podTemplates: [], otherTemplates: [], claimTemplates: [], selectors: [] };
const serviceSelector = ['spec', 'selector'];
const selectorOnly: Places = { ...nowhere, selectors: [serviceSelector] };

function isService({ group, kind }: Manifest): boolean {
  return group === '' && kind === 'Service';
}

/** The bundled table of workloads, and the policies' `templatePaths`. */
export class PlaceTable {
  readonly #kinds = new Map<string, Patterns>();
  readonly #found = new Map<Manifest, Places>();
  readonly #templatePaths: readonly TemplatePathSpec[];

  constructor(templatePaths: readonly TemplatePathSpec[]) {
    this.#templatePaths = templatePaths;
  }

  of(manifest: Manifest): Places {
    const known = this.#found.get(manifest);
    if (known) return known;
    const places = this.#find(manifest);
    this.#found.set(manifest, places);
    return places;
  }

  #patterns({ group, kind }: Manifest): Patterns {
    const known = this.#kinds.get(`${group}/${kind}`);
    if (known) return known;
    const bundled = workloads.find((workload) => workload.group === group && workload.kind === kind);
    const extra = this.#templatePaths.filter(
      (entry) => compileGlob(entry.kind)(kind) && compileGlob(entry.group ?? '*')(group),
    );
    const parse = (paths: readonly string[] = []) => [...new Set(paths)].map(parsePath);
    const patterns = {
      podTemplates: parse([...(bundled?.podTemplates ?? []), ...extra.map(({ path }) => path)]),
      otherTemplates: parse(bundled?.otherTemplates),
      claimTemplates: parse(bundled?.claimTemplates),
      selectors: parse(bundled?.selectors),
    };
    this.#kinds.set(`${group}/${kind}`, patterns);
    return patterns;
  }

  #find(manifest: Manifest): Places {
    const { object } = manifest;
    const selects = (path: Location) => Object.keys(fieldsAt(object, selectorOf(path))).length > 0;
    if (isService(manifest)) return selects(serviceSelector) ? selectorOnly : nowhere;
    const patterns = this.#patterns(manifest);
    if (patterns.podTemplates.length === 0) return nowhere;
    const existing = (place: keyof Places) =>
      patterns[place]
        .flatMap((pattern) => expand(object, pattern))
        .filter((path) => isRecord(valueAt(object, path.slice(0, -1))));
    const podTemplates = existing('podTemplates');
    return {
      podTemplates,
      otherTemplates: existing('otherTemplates'),
      claimTemplates: existing('claimTemplates'),
      // A Rollout that refers to a Deployment selects pods that it cannot label.
      selectors: podTemplates.length > 0 ? existing('selectors').filter(selects) : [],
    };
  }
}

/** The whole selector that a label map is part of. */
export function selectorOf(path: Location): Location {
  return path.at(-1) === 'matchLabels' ? path.slice(0, -1) : path;
}

function expand(object: unknown, pattern: Path): Location[] {
  if (pattern.every((step) => step !== everyItem)) return [pattern];
  let paths: Location[] = [[]];
  for (const step of pattern) {
    paths = paths.flatMap((path) => {
      if (step !== everyItem) return [[...path, step]];
      const list = valueAt(object, path);
      return Array.isArray(list) ? list.map((_, index) => [...path, index]) : [];
    });
  }
  return paths;
}
