import { dirname, resolve } from 'node:path';
import { parseDocument } from 'yaml';
import { printable } from '../util/printable.ts';

/** One mapping of a kubeconfig. Its errors name the place and never quote a value, which may be a credential. */
export class Section {
  readonly place: string;
  /** The kubeconfig that holds it. */
  readonly file: string | undefined;
  readonly #fields: Readonly<Record<string, unknown>>;

  constructor(place: string, value: unknown, file?: string) {
    this.place = place;
    this.file = file;
    const fields = value ?? {};
    if (typeof fields !== 'object' || Array.isArray(fields)) throw this.error('expected a mapping');
    this.#fields = fields as Record<string, unknown>;
  }

  error(problem: string): Error {
    return new Error(printable(`${this.place}: ${problem}`));
  }

  keys(): string[] {
    return Object.keys(this.#fields);
  }

  raw(key: string): unknown {
    return this.#fields[key] ?? undefined;
  }

  has(key: string): boolean {
    return (this.raw(key) ?? '') !== '';
  }

  /** An empty string counts as absent, as it does for kubectl. */
  text(key: string): string | undefined {
    const value = this.raw(key) ?? '';
    if (typeof value === 'object') throw this.error(`${key} must be a string`);
    return String(value) || undefined;
  }

  flag(key: string): boolean {
    const value = this.raw(key) ?? false;
    if (typeof value !== 'boolean') throw this.error(`${key} must be true or false`);
    return value;
  }

  /** A path is relative to the kubeconfig that holds it. */
  path(key: string): string | undefined {
    const path = this.text(key);
    return path && resolve(dirname(this.file ?? '.'), path);
  }

  /** A base64 field, decoded. */
  data(key: string): string | undefined {
    const text = this.text(key);
    if (text && !/^[\w+/=\s-]+$/.test(text)) throw this.error(`${key} must be base64`);
    return text && Buffer.from(text, 'base64').toString();
  }

  texts(key: string): string[] {
    return this.#list(key).map((item) => {
      if (typeof item === 'object') throw this.error(`${key} must be a list of strings`);
      return String(item);
    });
  }

  section(key: string, place = `${this.place}, ${key}`): Section {
    return new Section(place, this.raw(key), this.file);
  }

  sections(key: string): Section[] {
    return this.#list(key).map((item, index) => new Section(`${this.place}, ${key}[${index}]`, item, this.file));
  }

  #list(key: string): unknown[] {
    const value = this.raw(key) ?? [];
    if (!Array.isArray(value)) throw this.error(`${key} must be a list`);
    return value;
  }
}

export interface Kubeconfig {
  /** What to call it in an error. */
  readonly place: string;
  readonly currentContext: string | undefined;
  readonly contexts: ReadonlyMap<string, Section>;
  readonly clusters: ReadonlyMap<string, Section>;
  readonly users: ReadonlyMap<string, Section>;
}

export function parseKubeconfig(text: string, file?: string): Kubeconfig {
  const place = file ? `kubeconfig ${file}` : 'kubeconfig';
  const root = new Section(place, parseQuietly(text, place), file);
  const named = (entry: string) => {
    const entries = new Map<string, Section>();
    for (const item of root.sections(`${entry}s`)) {
      const name = item.text('name') ?? '';
      if (entries.has(name)) throw root.error(`two ${entry}s are named "${name}"; remove or rename one`);
      entries.set(name, item.section(entry, `${place}, ${entry} "${name}"`));
    }
    return entries;
  };
  return {
    place,
    currentContext: root.text('current-context'),
    contexts: named('context'),
    clusters: named('cluster'),
    users: named('user'),
  };
}

/** The parser's own messages quote the source. */
function parseQuietly(text: string, place: string): unknown {
  let line: number | undefined;
  try {
    const document = parseDocument(text, { logLevel: 'error', merge: true, uniqueKeys: false });
    if (document.errors.length === 0) return document.toJS();
    line = document.errors[0]?.linePos?.[0].line;
  } catch {
    // An unknown alias, or too many: reported below, without a line.
  }
  throw new Error(printable(`${place}${line ? `, line ${line}` : ''}: not valid YAML; correct it, or get a new copy`));
}

/** As in kubectl, the first file to set the current context, or to name an entry, wins it whole. */
export function mergeKubeconfigs(configs: readonly Kubeconfig[]): Kubeconfig {
  const merged = (part: 'contexts' | 'clusters' | 'users') =>
    new Map(configs.toReversed().flatMap((config) => [...config[part]]));
  return {
    place: configs.map((config) => config.place).join(' and ') || 'kubeconfig',
    currentContext: configs.find((config) => config.currentContext)?.currentContext,
    contexts: merged('contexts'),
    clusters: merged('clusters'),
    users: merged('users'),
  };
}
