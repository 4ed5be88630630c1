import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve, sep } from 'node:path';
import { ingredientsOf, kustomizationIn } from './kustomization.ts';
import { type IgnoreRules, isIgnored, rulesAbove, withRulesOf } from './source-ignore.ts';

/** A file to read, or a folder to build. `named` is false for what a search turned up. */
export interface Found {
  readonly type: 'file' | 'kustomization' | 'stdin';
  readonly path: string;
  readonly named: boolean;
}

interface SearchOptions {
  /** Whether a folder with a kustomization is searched like any other, instead of being built. */
  readonly enterKustomizations: boolean;
  skip(path: string, why: string): void;
}

const neverEntered = new Set(['.git', '.github', '.circleci', 'node_modules']);
const manifestName = /\.(?:ya?ml|json)$/i;
const template = "a Helm chart's templates; pipe `helm template` to heirloom instead";

function isChartTemplates(folder: string): boolean {
  return basename(folder) === 'templates' && existsSync(join(dirname(folder), 'Chart.yaml'));
}

function inChartTemplates(path: string): boolean {
  for (let at = resolve(path); dirname(at) !== at; at = dirname(at)) if (isChartTemplates(at)) return true;
  return false;
}

/** What the paths hold, each thing once: in the order given, and by name within a folder. `-` is standard input. */
export function search(paths: readonly string[], { enterKustomizations, skip }: SearchOptions): Found[] {
  const found = new Map<string, Found>();
  const ingredients = new Set<string>();
  const add = (type: Found['type'], path: string, named: boolean) => {
    // A pipe, as from `<(…)`, has no real path.
    const key = type === 'stdin' || statSync(path).isFIFO() ? path : realpathSync.native(path);
    if (!found.has(key)) found.set(key, { type, path, named });
  };
  const enter = (folder: string, outer: IgnoreRules, root: string): void => {
    const kustomization = kustomizationIn(folder);
    if (kustomization && !enterKustomizations) {
      add('kustomization', folder, false);
      return;
    }
    for (const file of kustomization ? ingredientsOf(kustomization) : []) ingredients.add(file);
    const rules = withRulesOf(folder, outer);
    for (const entry of readdirSync(folder, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const path = join(folder, entry.name);
      if (neverEntered.has(entry.name) || path === kustomization || isIgnored(rules, path, entry.isDirectory()))
        continue;
      if (entry.isDirectory()) {
        if (isChartTemplates(path)) skip(path, template);
        else enter(path, rules, root);
      } else if (entry.isSymbolicLink()) {
        const target = existsSync(path) ? statSync(path) : undefined;
        const inside = target && realpathSync.native(path).startsWith(root);
        if (inside && target.isFile() && manifestName.test(path)) add('file', path, false);
        else if (!inside && (manifestName.test(path) || target?.isDirectory()))
          skip(path, 'a link that leads out of the folder');
      } else if (entry.isFile() && manifestName.test(path)) add('file', path, false);
    }
  };
  for (const path of paths) {
    if (path === '-') add('stdin', path, true);
    else if (!existsSync(path)) throw new Error(`${path}: no such file or folder`);
    else if (inChartTemplates(path)) skip(path, template);
    else if (statSync(path).isDirectory()) enter(path, rulesAbove(path), join(realpathSync.native(path), sep));
    else add('file', path, true);
  }
  return [...found.values()].filter(({ path, named }) => {
    if (named || !ingredients.has(resolve(path))) return true;
    skip(path, "a kustomization's patch or data");
    return false;
  });
}
