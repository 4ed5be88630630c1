import { anyField, type MatcherSpec } from '../../api/matcher.ts';
import { type Path, parsePath } from '../../api/path.ts';
import { isBuiltIn } from '../../model/built-in.ts';
import { compileGlob, type Test } from '../../model/glob.ts';
import type { Labels } from '../../model/key.ts';
import { namespaceOf } from '../../model/object-ref.ts';
import { type Selector, selectorFrom, selects } from '../../model/selectors.ts';
import type { TypePattern } from '../../model/type.ts';
import { isPresent, type Subject, valuesAt } from './read.ts';

/** The labels of the namespace that a subject is in, or is. Undefined if the engine does not have that Namespace. */
export type NamespaceLabels = (subject: Subject) => Labels | undefined;

const anything: Test = () => true;

function optionalGlob(glob: string | undefined): Test {
  return glob === undefined ? anything : compileGlob(glob);
}

export class Matcher {
  readonly spec: MatcherSpec;
  /** The paths that `fields` reads. */
  readonly paths: readonly Path[];
  readonly #cluster: Test;
  readonly #group: Test;
  readonly #kind: Test;
  readonly #name: Test;
  readonly #namespace: Test;
  readonly #selector: Selector;
  readonly #namespaceSelector: Selector;
  readonly #fields: readonly (readonly [Path, Test | undefined])[];

  constructor(spec: MatcherSpec, defaultCluster?: string) {
    this.spec = spec;
    this.#cluster = optionalGlob(spec.cluster ?? defaultCluster);
    const group = optionalGlob(spec.group);
    this.#group = spec.builtIn === undefined ? group : (name) => isBuiltIn(name) === spec.builtIn && group(name);
    this.#kind = optionalGlob(spec.kind);
    this.#name = optionalGlob(spec.name);
    this.#namespace = optionalGlob(spec.namespace);
    this.#selector = selectorFrom(spec.selector);
    this.#namespaceSelector = selectorFrom(spec.namespaceSelector);
    this.#fields = Object.entries(spec.fields ?? {}).map(([path, glob]) => [
      parsePath(path),
      glob === anyField ? undefined : compileGlob(glob),
    ]);
    this.paths = this.#fields.map(([path]) => path);
  }

  /** Whether an object of this type, or of some type that the pattern covers, could match. */
  matchesType({ cluster, group, kind }: TypePattern): boolean {
    return (
      (kind === undefined || this.#kind(kind)) && (group === undefined || this.#group(group)) && this.#cluster(cluster)
    );
  }

  matches(subject: Subject, namespaceLabels: NamespaceLabels): boolean {
    const { object } = subject;
    if (!this.matchesType(object.type) || !this.#name(object.name)) return false;
    if (this.spec.namespace !== undefined) {
      const namespace = namespaceOf(object);
      if (!namespace || !this.#namespace(namespace)) return false;
    }
    if (!selects(this.#selector, subject.ownership)) return false;
    if (!this.#fields.every(([path, test]) => (test ? valuesAt(subject, path).some(test) : isPresent(subject, path))))
      return false;
    if (!this.spec.namespaceSelector) return true;
    const labels = namespaceLabels(subject);
    return labels !== undefined && selects(this.#namespaceSelector, labels);
  }
}

export function matchesAny(matchers: readonly Matcher[], subject: Subject, namespaceLabels: NamespaceLabels): boolean {
  return matchers.some((matcher) => matcher.matches(subject, namespaceLabels));
}

export function usesNamespaceSelector(matchers: readonly Matcher[]): boolean {
  return matchers.some(({ spec }) => spec.namespaceSelector);
}
