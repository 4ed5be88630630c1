import type { LinkSpec } from '../../api/link.ts';
import type { MatcherSpec } from '../../api/matcher.ts';
import type { Issue } from '../../api/parse.ts';
import { type Path, parsePath } from '../../api/path.ts';
import { isKind, kinds } from '../../model/type.ts';
import { clusterLinks } from '../data/links/clusters.ts';
import { coreLinks } from '../data/links/core.ts';
import { everydayLinks } from '../data/links/everyday.ts';
import { operatorLinks } from '../data/links/operators.ts';
import { tenancyLinks } from '../data/links/tenancy.ts';
import { isInMetadata } from '../match/read.ts';
import { ownerByName } from './builtin.ts';
import { declaredJoin } from './declared.ts';
import type { Join } from './join.ts';

export interface LinkInput {
  readonly name: string;
  /** Undefined if the link could not be parsed. */
  readonly spec: LinkSpec | undefined;
}

/** This link's joins come from the policies' `identify` rules. */
export const identityLink = 'identity';

const reserved = { ...coreLinks, ...operatorLinks, ...tenancyLinks, ...clusterLinks };
const bundled = new Map(Object.entries({ ...reserved, ...everydayLinks }));

export const bundledLinkNames: readonly string[] = [...bundled.keys(), identityLink];

/** No MetadataLink may have one of these names. One with the name of another bundled link takes its place. */
export const reservedLinkNames: readonly string[] = [...Object.keys(reserved), identityLink];

/** Refuses paths that would read a Secret's data. A glob that merely covers Secrets finds nothing there. */
export function secretIssues(matcher: MatcherSpec, paths: readonly string[], at: Issue['path']): Issue[] {
  if (matcher.kind === undefined || !isKind(matcher, kinds.secret)) return [];
  return paths
    .filter((path) => !isInMetadata(parsePath(path)))
    .map((path) => ({
      path: at,
      message: `${path} lies outside a Secret's metadata, which is all that Heirloom reads of one`,
    }));
}

export function linkIssues(name: string, spec: LinkSpec): Issue[] {
  if (reservedLinkNames.includes(name)) {
    return [{ path: ['metadata', 'name'], message: `${name} is a bundled link: give this one another name` }];
  }
  return spec.joins.flatMap((join, index) =>
    (['parent', 'child'] as const).flatMap((side) => {
      const matched = side === 'parent' && join.each ? [join.each] : join.match.map((match) => match[side]);
      const paths = [...matched, ...Object.keys(join[side].fields ?? {})];
      return secretIssues(join[side], paths, ['spec', 'joins', index, side]);
    }),
  );
}

/** The names under which Kubernetes keeps maps. In a status, a selector is usually text. */
const mapField = /^(labels|annotations|matchLabels|data|selector|[a-z]+Selector)$/;

/** What is valid in a link, but matches nothing. */
export function linkWarnings(spec: LinkSpec): Issue[] {
  const isMap = (path: Path): boolean =>
    path[0] !== 'status' && mapField.test(String(path.at(-1))) && !mapField.test(String(path.at(-2)));
  return spec.joins.flatMap(({ match }, index) =>
    match.flatMap((pair, at) => {
      const side = (['parent', 'child'] as const).find((each) => !pair.selector && isMap(parsePath(pair[each])));
      if (!side) return [];
      const message = `${pair[side]} is usually a map, and a map equals nothing. To match a selector with labels, add "selector: Parent" or "selector: Child" for the side that has the selector; to compare one entry, name its key`;
      return { path: ['spec', 'joins', index, 'match', at, side], message };
    }),
  );
}

/** The bundled links and the user's. */
export class LinkCatalogue {
  readonly #declared = new Map<string, LinkSpec | undefined>();
  readonly #compiled = new Map<string, readonly Join[]>([[identityLink, []]]);

  constructor(links: readonly LinkInput[], files: boolean) {
    for (const { name, spec } of links.filter((link) => !reservedLinkNames.includes(link.name)))
      this.#declared.set(name, spec && linkIssues(name, spec).length === 0 ? spec : undefined);
    if (files) this.#compiled.set('owner', [ownerByName]);
  }

  isBundled(name: string): boolean {
    return bundledLinkNames.includes(name) && !this.#declared.has(name);
  }

  /** Why a policy cannot follow this link, if it cannot. */
  problem(name: string): string | undefined {
    if (this.isBundled(name) || this.#declared.get(name)) return undefined;
    if (this.#declared.has(name)) return `the MetadataLink ${name} is not valid: its status says why`;
    return `there is no link named ${name}: create a MetadataLink of that name, or use one of ${bundledLinkNames.join(', ')}`;
  }

  /** What is valid in a MetadataLink, but matches nothing. */
  warnings(name: string): Issue[] {
    const spec = this.#declared.get(name);
    return spec ? linkWarnings(spec) : [];
  }

  joins(name: string): readonly Join[] {
    let joins = this.#compiled.get(name);
    if (!joins) {
      const written = (this.isBundled(name) ? bundled.get(name) : this.#declared.get(name)?.joins) ?? [];
      joins = written.map((join) => ('match' in join ? declaredJoin(join) : join));
      this.#compiled.set(name, joins);
    }
    return joins;
  }
}
