import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseDocuments } from '../yaml/documents.ts';
import { InputError, type Source } from '../yaml/source.ts';
import { child } from '../yaml/values.ts';
import { kustomizationIn, listIn, readKustomization, readYaml } from './kustomization.ts';
import { placeholder, withoutActions } from './templates.ts';

/** The files that kustomizations use as patches, data or settings. They may look like manifests, and are not. */
export class Ingredients {
  /** The kustomization that uses each file, by real paths. */
  readonly #users = new Map<string, string>();
  /** The same for the settings of plugins, which stay settings even where a kustomization lists them as resources. */
  readonly #settings = new Map<string, string>();
  readonly #resources = new Set<string>();
  /** The folders below which kustomizations have been looked for. */
  readonly #walked = new Set<string>();
  /** The kustomizations that have been read, and the folders above which they have been looked for. */
  readonly #read = new Set<string>();
  readonly #withPlugins: boolean;

  /** The settings of plugins are no manifests, but they may be policies. */
  constructor(withPlugins: boolean) {
    this.#withPlugins = withPlugins;
  }

  /** A file that is also a resource is deployed as it stands, so it is a manifest. */
  userOf(realPath: string): string | undefined {
    return this.#settings.get(realPath) ?? (this.isResource(realPath) ? undefined : this.#users.get(realPath));
  }

  isResource(realPath: string): boolean {
    return this.#resources.has(realPath);
  }

  /** Adds a kustomization that is a template. Returns false if only rendering it would tell which files it uses. */
  addTemplate(kustomization: string, source: Source): boolean {
    const value = unlessUnreadable(() => parseDocuments(withoutActions(source)))?.[0]?.root.value;
    if (value === undefined) return false;
    this.add(kustomization, value);
    return ![...filesNamedBy(value), ...pluginsOf(value)].some((name) => String(name).includes(placeholder));
  }

  /** `value` is what the kustomization file holds. */
  add(kustomization: string, value: unknown): void {
    if (this.#read.has(resolve(kustomization))) return;
    this.#read.add(resolve(kustomization));
    const folder = dirname(kustomization);
    const real = (names: unknown[]) =>
      names
        .map((name) => resolve(folder, String(name)))
        .filter(existsSync)
        .map((path) => realpathSync.native(path));
    for (const path of real(listIn(value, 'resources'))) this.#resources.add(path);
    const use = (path: string) => this.#settings.set(path, kustomization);
    const settings = this.#withPlugins ? settingsIn(pluginsOf(value), folder, use, new Set()) : [];
    // A plugin finds its files beside the kustomization that runs it, wherever its own settings are.
    for (const path of real([value, ...settings].flatMap(filesNamedBy))) this.#users.set(path, kustomization);
  }

  /**
   * Adds the kustomizations above a folder, in the folders beside it, and one level inside those. With `wholeRepository`,
   * also every other in its Git repository, since Flux lets one use a patch from anywhere in it. These are not the user's
   * input, so a broken one is passed over.
   */
  addAround(folder: string, wholeRepository: boolean): void {
    const add = (at: string) => {
      const kustomization = kustomizationIn(at);
      if (kustomization && !this.#read.has(kustomization))
        unlessUnreadable(() => this.add(kustomization, readKustomization(kustomization)));
    };
    const walk = (at: string, depth: number): void => {
      for (const entry of unlessUnreadable(() => readdirSync(at, { withFileTypes: true })) ?? []) {
        if (/^kustomization/i.test(entry.name) && !entry.isDirectory()) add(at);
        else if (depth > 0 && entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name))
          walk(join(at, entry.name), depth - 1);
      }
    };
    const parent = dirname(resolve(folder));
    if (!this.#walked.has(parent) && !existsSync(join(folder, '.git'))) {
      this.#walked.add(parent);
      walk(parent, 2);
    }
    for (let at = resolve(folder); !this.#read.has(at); at = dirname(at)) {
      this.#read.add(at);
      add(at);
      if (!existsSync(join(at, '.git'))) continue;
      if (wholeRepository) walk(at, Infinity);
      return;
    }
  }
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof InputError || (error instanceof Error && 'syscall' in error)) return undefined;
    throw error;
  }
}

function pluginsOf(kustomization: unknown): unknown[] {
  return ['transformers', 'generators', 'validators'].flatMap((field) => listIn(kustomization, field));
}

/** The settings of plugins. Each entry is YAML itself, a file, or a folder whose kustomization lists such files. */
function settingsIn(entries: unknown[], folder: string, use: (path: string) => void, seen: Set<string>): unknown[] {
  const read = (entry: string): unknown[] => {
    if (entry.includes('\n')) return parseDocuments({ name: folder, text: entry }).map(({ root }) => root.value);
    const path = realpathSync.native(resolve(folder, entry));
    if (seen.has(path)) return [];
    seen.add(path);
    const inner = kustomizationIn(path);
    if (inner) return settingsIn(listIn(readKustomization(inner), 'resources'), path, use, seen);
    use(path);
    return readYaml(path).map(({ root }) => root.value);
  };
  return entries.flatMap((entry) => (typeof entry === 'string' && unlessUnreadable(() => read(entry))) || []);
}

/** A kustomization and a plugin's settings name their files in the same ways. */
function filesNamedBy(value: unknown): string[] {
  const lists = (...fields: string[]) => fields.flatMap((field) => listIn(value, field));
  const patches = lists('patches', 'patchesJson6902', 'patchesStrategicMerge', 'replacements', 'paths');
  const data = [value, ...lists('configMapGenerator', 'secretGenerator')].flatMap((each) => listIn(each, 'files'));
  return [
    ...[child(value, 'path'), ...patches.map((patch) => child(patch, 'path') ?? patch)],
    // A generator's file may have its key before it.
    ...data.map((name) => String(name).replace(/^.*?=/, '')),
  ].filter((name) => typeof name === 'string');
}
