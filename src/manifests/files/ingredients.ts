import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseDocuments } from '../yaml/documents.ts';
import { InputError } from '../yaml/source.ts';
import { child } from '../yaml/values.ts';
import { kustomizationIn, listIn, readKustomization, readYaml } from './kustomization.ts';

/** The files that kustomizations use as patches, data or settings. They may look like manifests, and are not. */
export class Ingredients {
  /** The kustomization that uses each file, by real paths. */
  readonly #users = new Map<string, string>();
  /** The kustomizations that have been read, and the folders above which they have been looked for. */
  readonly #read = new Set<string>();
  readonly #withPlugins: boolean;

  /** The settings of plugins are no manifests, but they may be policies. */
  constructor(withPlugins: boolean) {
    this.#withPlugins = withPlugins;
  }

  userOf(realPath: string): string | undefined {
    return this.#users.get(realPath);
  }

  /** `value` is what the kustomization file holds. */
  add(kustomization: string, value: unknown): void {
    if (this.#read.has(resolve(kustomization))) return;
    this.#read.add(resolve(kustomization));
    const folder = dirname(kustomization);
    const plugins = ['transformers', 'generators', 'validators'].flatMap((field) => listIn(value, field));
    const use = (path: string) => {
      if (existsSync(path)) this.#users.set(realpathSync.native(path), kustomization);
    };
    const settings = this.#withPlugins ? settingsIn(plugins, folder, use, new Set()) : [];
    // A plugin finds its files beside the kustomization that runs it, wherever its own settings are.
    for (const name of [value, ...settings].flatMap(filesNamedBy)) use(resolve(folder, name));
  }

  /**
   * Adds the kustomizations above a folder. With `wholeRepository`, also every other in its Git repository, since
   * Flux lets one use a patch from anywhere in it. These are not the user's input, so a broken one is passed over.
   */
  addAround(folder: string, wholeRepository: boolean): void {
    const add = (at: string) => {
      const kustomization = kustomizationIn(at);
      if (kustomization && !this.#read.has(kustomization))
        unlessUnreadable(() => this.add(kustomization, readKustomization(kustomization)));
    };
    const walk = (at: string): void => {
      for (const entry of unlessUnreadable(() => readdirSync(at, { withFileTypes: true })) ?? []) {
        if (entry.isDirectory() && !/^\.|^node_modules$/.test(entry.name)) walk(join(at, entry.name));
        else if (/^kustomization/i.test(entry.name)) add(at);
      }
    };
    for (let at = resolve(folder); !this.#read.has(at); at = dirname(at)) {
      this.#read.add(at);
      add(at);
      if (!existsSync(join(at, '.git'))) continue;
      if (wholeRepository) walk(at);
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
