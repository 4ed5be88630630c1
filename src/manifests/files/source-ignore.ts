import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { decode } from '../yaml/encoding.ts';

/** The `.sourceignore` files that apply in a folder, nearest first. They have the form of `.gitignore`. */
export type IgnoreRules = readonly { readonly folder: string; readonly patterns: Ignore }[];

export function withRulesOf(folder: string, outer: IgnoreRules): IgnoreRules {
  const file = join(folder, '.sourceignore');
  if (!existsSync(file)) return outer;
  const patterns = ignore({ ignorecase: false, allowRelativePaths: true }).add(decode(file, readFileSync(file)).text);
  return [{ folder, patterns }, ...outer];
}

/** The rules from above a folder, up to the root of its Git repository, as Flux has them. */
export function rulesAbove(folder: string): IgnoreRules {
  const above: string[] = [];
  for (let at = resolve(folder); !existsSync(join(at, '.git')); at = dirname(at)) {
    if (dirname(at) === at) return [];
    above.unshift(dirname(at));
  }
  const rules = above.reduce<IgnoreRules>((outer, at) => withRulesOf(at, outer), []);
  // A folder that the user named is searched even if a rule above it ignores it.
  return rules.filter((rule) => !isIgnored([rule], folder, true));
}

export function isIgnored(rules: IgnoreRules, path: string, isFolder: boolean): boolean {
  for (const { folder, patterns } of rules) {
    const { ignored, unignored } = patterns.test(relative(folder, path).split(sep).join('/') + (isFolder ? '/' : ''));
    if (ignored || unignored) return ignored;
  }
  return false;
}
