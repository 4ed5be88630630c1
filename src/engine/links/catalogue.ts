import type { LinkSpec } from '../../api/link.ts';
import type { MatcherSpec } from '../../api/matcher.ts';
import type { Issue } from '../../api/parse.ts';
import { parsePath } from '../../api/path.ts';
import { isKind, kinds } from '../../model/type.ts';
import { clusterLinks } from '../data/links/clusters.ts';
import { coreLinks } from '../data/links/core.ts';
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

const bundled = new Map(Object.entries({ ...coreLinks, ...operatorLinks, ...tenancyLinks, ...clusterLinks }));

export const bundledLinkNames: readonly string[] = [...bundled.keys(), identityLink];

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
  if (bundledLinkNames.includes(name)) {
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

/** The bundled links and the user's. */
export class LinkCatalogue {
  readonly #declared = new Map<string, LinkSpec | undefined>();
  readonly #compiled = new Map<string, readonly Join[]>([[identityLink, []]]);

  constructor(links: readonly LinkInput[], files: boolean) {
    for (const { name, spec } of links)
      this.#declared.set(name, spec && linkIssues(name, spec).length === 0 ? spec : undefined);
    if (files) this.#compiled.set('owner', [ownerByName]);
  }

  /** Why a policy cannot follow this link, if it cannot. */
  problem(name: string): string | undefined {
    if (bundledLinkNames.includes(name) || this.#declared.get(name)) return undefined;
    if (this.#declared.has(name)) return `the MetadataLink ${name} is not valid: its status says why`;
    return `there is no link named ${name}: create a MetadataLink of that name, or use one of ${bundledLinkNames.join(', ')}`;
  }

  joins(name: string): readonly Join[] {
    let joins = this.#compiled.get(name);
    if (!joins) {
      const written = bundled.get(name) ?? this.#declared.get(name)?.joins ?? [];
      joins = written.map((join) => ('match' in join ? declaredJoin(join) : join));
      this.#compiled.set(name, joins);
    }
    return joins;
  }
}
