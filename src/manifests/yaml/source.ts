import { printable } from '../../util/printable.ts';

/** A text and the name that messages give it. */
export interface Source {
  readonly name: string;
  readonly text: string;
}

/** A point in a source. */
export interface Position {
  readonly source: Source;
  readonly offset: number;
  /** The `path` array of the manifest that it lies in. It is compared by identity. */
  readonly within?: unknown;
}

/** Input past these is refused. An API server stores no object over about 1.5 MiB. */
export const limits = {
  fileBytes: 128 * 2 ** 20,
  documentCharacters: 32 * 2 ** 20,
  depth: 200,
  /** Values that the aliases of one file may stand for. */
  aliasedValues: 1_000_000,
};

/** Past this many characters, a text is read in ways that save memory. */
export const isLarge = (characters: number): boolean => characters > 2 ** 20;

const lineStarts = new WeakMap<Source, number[]>();

/** The line of a position, counted from 1. */
export function lineOf({ source, offset }: Position): number {
  let starts = lineStarts.get(source);
  if (!starts) {
    starts = [0];
    for (let at = source.text.indexOf('\n'); at >= 0; at = source.text.indexOf('\n', at + 1)) starts.push(at + 1);
    lineStarts.set(source, starts);
  }
  let [low, high] = [0, starts.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `file:line: message`, the form that editors and CI logs link. */
export function located(position: Position, message: string): string {
  return `${position.source.name}:${lineOf(position)}: ${message}`;
}

/** A fault in the input, with its file and line. */
export class InputError extends Error {
  readonly position: Position;

  constructor(position: Position, cause: string) {
    super(printable(located(position, cause)));
    this.position = position;
  }
}

export function lineStart(text: string, offset: number): number {
  return offset === 0 ? 0 : text.lastIndexOf('\n', offset - 1) + 1;
}

/** Where the line's content ends, before its line break. */
export function lineEnd(text: string, offset: number): number {
  const at = text.indexOf('\n', offset);
  if (at < 0) return text.length;
  return at > offset && text[at - 1] === '\r' ? at - 1 : at;
}

export function nextLineStart(text: string, offset: number): number {
  return text.indexOf('\n', offset) + 1 || text.length;
}

/** A warning is about the result. A notice is about input that was passed over. */
export interface Remark {
  readonly severity: 'warning' | 'notice';
  readonly message: string;
  readonly position?: Position;
  /** Set if an object fails a requirement. */
  readonly isFinding?: boolean;
}

export type Report = (remark: Remark) => void;

export const silent: Report = () => {};

export function remarkText({ message, position }: Remark): string {
  return position ? located(position, message) : message;
}
