import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { InputError, type Report } from '../yaml/source.ts';
import { child } from '../yaml/values.ts';
import { ChartData, inChartTemplates, isChartTemplates } from './charts.ts';
import { Ingredients } from './ingredients.ts';
import { generatingFields, kustomizationIn, readKustomization } from './kustomization.ts';
import { type IgnoreRules, isIgnored, rulesAbove, withRulesOf } from './source-ignore.ts';
import { failsAtTemplate } from './templates.ts';

/** A file to read, or a folder to build. `named` is false for what a search turned up. */
export interface Found {
  readonly type: 'file' | 'kustomization' | 'stdin';
  readonly path: string;
  readonly named: boolean;
}

/**
 * What becomes of a folder with a kustomization. It is built, or it is searched like any other: for manifests to edit,
 * or for files of another sort.
 */
export type Kustomizations = 'build' | 'edit' | 'search';

export const skipper = (report: Report) => (path: string, why: string) =>
  report({ severity: 'notice', message: `${path}: skipped: ${why}` });

export const unrendered = 'a template; render it first';

const neverEntered = new Set(['.git', '.github', '.circleci', 'node_modules']);
const manifestName = /\.(?:ya?ml|json)$/i;
const template = "a Helm chart's templates; pipe `helm template` to heirloom instead";

/** What the paths hold, each thing once: in the order given, and by name within a folder. `-` is standard input. */
export function search(paths: readonly string[], kustomizations: Kustomizations, report: Report): Found[] {
  const skip = skipper(report);
  const found = new Map<string, Found>();
  const ingredients = new Ingredients(kustomizations !== 'search');
  const add = (type: Found['type'], path: string, named: boolean) => {
    // A pipe, as from `<(…)`, has no real path.
    const key = type === 'stdin' || statSync(path).isFIFO() ? path : realpathSync.native(path);
    if (!found.has(key)) found.set(key, { type, path, named });
  };
  /** Returns whether the kustomization's folder is to be searched. */
  const takeKustomization = (file: string, folder: string): boolean => {
    const named = paths.includes(folder);
    let value: unknown;
    try {
      value = readKustomization(file);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      if (failsAtTemplate(error)) {
        const knowsPatches = ingredients.addTemplate(file, error.position.source);
        if (knowsPatches) skip(file, unrendered);
        else skip(folder, `its kustomization is ${unrendered}`);
        return knowsPatches;
      }
      // kustomize says itself what is wrong with a file that it builds.
      if (kustomizations !== 'build') throw error;
    }
    ingredients.add(file, value);
    if (kustomizations === 'build') {
      if (named || child(value, 'kind') !== 'Component') add('kustomization', folder, false);
      else skip(folder, 'a kustomize Component, which is built only as part of another kustomization');
      return false;
    }
    const fields = kustomizations === 'edit' ? generatingFields(value).join(', ') : '';
    const remedy = 'label them in the kustomization, or run render on what kustomize builds';
    if (fields)
      report({ severity: 'notice', message: `${file}: the objects from ${fields} are not covered; ${remedy}` });
    return true;
  };
  const enter = (folder: string, outer: IgnoreRules, root: string): void => {
    const kustomization = kustomizationIn(folder);
    if (kustomization && !takeKustomization(kustomization, folder)) return;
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
  const files = [...found].filter(([, { type }]) => type === 'file');
  if (kustomizations !== 'search') {
    const folders = paths.filter((path) => path !== '-' && statSync(path).isDirectory());
    if (files.length > 0) for (const folder of folders) ingredients.addAround(folder, kustomizations === 'edit');
  }
  const charts = new ChartData();
  for (const [key, { path, named }] of files) {
    if (named) continue;
    const user = ingredients.userOf(key);
    const chart = kustomizations !== 'search' && !ingredients.isResource(key) && charts.userOf(path);
    if (user) skip(path, `a patch or other input of ${relative('.', user)}`);
    else if (chart) skip(path, `data of the Helm chart in ${relative('.', chart) || '.'}`);
    else continue;
    found.delete(key);
  }
  return [...found.values()];
}
