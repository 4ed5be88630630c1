// The libraries for CEL, regular expressions and CSV are large, so they are loaded only once a policy needs them.

import type { PolicySpec } from '../../api/policy.ts';
import { fields } from '../../model/key.ts';
import { Pool } from '../../util/pool.ts';
import type { Expression, Purpose } from './expression.ts';

type Parsers = typeof import('./libraries.ts');
type Specified = readonly { readonly spec: PolicySpec | undefined }[];

let loaded: Parsers | undefined;

function needsParsers({ tables, rules }: PolicySpec): boolean {
  const hasPattern = ({ require }: PolicySpec['rules'][number]): boolean =>
    fields.some((field) => Object.values(require?.[field] ?? {}).some(({ pattern }) => pattern));
  return (
    Boolean(tables) || rules.some((rule) => rule.derive ?? rule.tags ?? rule.require?.expression ?? hasPattern(rule))
  );
}

export function lacksParsers(policies: Specified): boolean {
  return !loaded && policies.some(({ spec }) => spec && needsParsers(spec));
}

/** A host awaits this before it gives policies to the engine. One that cannot wait imports `engine/eager.ts`. */
export async function loadParsers(policies: Specified): Promise<void> {
  if (lacksParsers(policies)) useParsers(await import('./libraries.ts'));
}

export function useParsers(libraries: Parsers): void {
  loaded = libraries;
}

export function parsers(): Parsers {
  if (!loaded) throw new Error('loadParsers must be called before a policy with expressions is compiled');
  return loaded;
}

const compiled = new Pool<Expression | string>(1024);

/** Returns the expression, or what is wrong with it and where. */
export function expressionOf(text: string, purpose: Purpose): Expression | string {
  return compiled.get(`${purpose} ${text}`, () => parsers().compileExpression(text, purpose));
}
