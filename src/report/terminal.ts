import picocolors from 'picocolors';
import { printable } from '../util/printable.ts';

export type Palette = ReturnType<typeof picocolors.createColors>;

export interface Style {
  readonly colours: Palette;
  /** List every object, and fold nothing. */
  readonly all: boolean;
}

interface Stream {
  readonly isTTY?: boolean;
  readonly columns?: number;
  write(text: string): unknown;
}

interface Streams {
  readonly stdout: Stream;
  readonly stderr: Stream;
  readonly env: Readonly<Record<string, string | undefined>>;
}

function paletteFor(stream: Stream, { NO_COLOR, FORCE_COLOR, TERM }: Streams['env']): Palette {
  const forced = Boolean(FORCE_COLOR) && FORCE_COLOR !== '0';
  return picocolors.createColors(!NO_COLOR && (forced || (stream.isTTY === true && TERM !== 'dumb')));
}

const barWidth = 24;

/** A command's two outputs. Results go to stdout; remarks, and a line of progress on a terminal, go to stderr. */
export class Terminal {
  /** For standard output. Make users' text `printable` before colouring it. */
  readonly colours: Palette;
  readonly #streams: Streams;
  readonly #remarkColours: Palette;
  readonly #redraws: boolean;
  #status = '';

  constructor({ stdout, stderr, env }: Streams) {
    this.#streams = { stdout, stderr, env };
    this.colours = paletteFor(stdout, env);
    this.#remarkColours = paletteFor(stderr, env);
    this.#redraws = stderr.isTTY === true && env.TERM !== 'dumb';
  }

  style(all = false): Style {
    return { colours: this.colours, all };
  }

  print(text: string): void {
    this.clear();
    this.#streams.stdout.write(text);
  }

  warn(message: string, severity: 'warning' | 'notice' = 'warning'): void {
    this.clear();
    const colour = severity === 'warning' ? this.#remarkColours.yellow : this.#remarkColours.dim;
    this.#streams.stderr.write(`${colour(`${severity}:`)} ${printable(message)}\n`);
  }

  /** Replaces the line of progress. It is shown only on a terminal. */
  status(line: string): void {
    const fitted = line.slice(0, (this.#streams.stderr.columns || 80) - 1);
    if (!this.#redraws || fitted === this.#status) return;
    this.#status = fitted;
    this.#streams.stderr.write(`\r${fitted}\u001b[K`);
  }

  /** Redrawn only as the percentage moves. */
  bar(label: string, done: number, total: number): void {
    const share = total === 0 ? 1 : done / total;
    const bar = '█'.repeat(Math.round(share * barWidth)).padEnd(barWidth, '░');
    this.status(`${label} ${bar} ${Math.floor(share * 100)}% of ${total.toLocaleString('en')} objects`);
  }

  clear(): void {
    this.status('');
  }
}
