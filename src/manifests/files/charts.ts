import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';

const isChart = (folder: string) => existsSync(join(folder, 'Chart.yaml'));

export function isChartTemplates(folder: string): boolean {
  return basename(folder) === 'templates' && isChart(dirname(folder));
}

export function inChartTemplates(path: string): boolean {
  for (let at = resolve(path); dirname(at) !== at; at = dirname(at)) if (isChartTemplates(at)) return true;
  return false;
}

interface Chart {
  readonly folder: string;
  /** Match paths from the chart's folder. */
  readonly data: readonly RegExp[];
}

const values = /^(?:values[^/]*|ci\/[^/]*values\.ya?ml)$/;
const filesCall = /\.Files\.(?:Get|GetBytes|Glob|Lines)\s+(?:\(\s*printf\s+)?"([^"]+)"/g;
const wildcards: Readonly<Record<string, string>> = {
  '**': '.*',
  '%s': '.*',
  '*': '[^/]*',
  '?': '[^/]',
};

/** The files that Helm charts use as data: their values, and what their templates read. Helm itself installs `crds`. */
export class ChartData {
  readonly #charts = new Map<string, Chart | undefined>();

  /** The folder of the chart that uses a file. */
  userOf(path: string): string | undefined {
    const chart = this.#chartAt(dirname(resolve(path)));
    if (!chart) return undefined;
    const name = relative(chart.folder, path).replaceAll(sep, '/');
    return !name.startsWith('crds/') && chart.data.some((pattern) => pattern.test(name)) ? chart.folder : undefined;
  }

  #chartAt(folder: string): Chart | undefined {
    if (!this.#charts.has(folder)) {
      const outer = () => (dirname(folder) === folder ? undefined : this.#chartAt(dirname(folder)));
      this.#charts.set(
        folder,
        isChart(folder) ? { folder, data: [values, ...readBy(join(folder, 'templates'))] } : outer(),
      );
    }
    return this.#charts.get(folder);
  }
}

function readBy(templates: string): RegExp[] {
  if (!existsSync(templates)) return [];
  return readdirSync(templates, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .flatMap((entry) => [...readFileSync(join(entry.parentPath, entry.name), 'utf8').matchAll(filesCall)])
    .map(([, glob = '']) => new RegExp(`^${patternOf(glob)}$`));
}

/** In Helm's globs, unlike a shell's, `**` crosses folders even in the middle of a name. */
function patternOf(glob: string): string {
  return glob.replace(/\{([^{}]*)\}|\*\*|%s|[^\w/]/g, (found, choices?: string) =>
    choices === undefined ? (wildcards[found] ?? `\\${found}`) : `(?:${choices.split(',').map(patternOf).join('|')})`,
  );
}
