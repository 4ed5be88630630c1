import { lineOf, lineStart, nextLineStart, type Source } from '../yaml/source.ts';
import { applySplices, type Splice } from '../yaml/splices.ts';

const contextLines = 3;

/** Lines `from` up to `to`, counted from 0, become `lines`. */
interface Change {
  from: number;
  to: number;
  lines: string[];
}

const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** A unified diff that `patch -p0` applies. It is made from the edits, since comparing two texts is quadratic. */
export function unifiedDiff(source: Source, splices: readonly Splice[]): string {
  const old = splitLines(source.text);
  const hunks: Change[][] = [];
  for (const change of changedLines(source, splices)) {
    const hunk = hunks.at(-1);
    if (hunk && change.from - (hunk.at(-1)?.to ?? 0) <= 2 * contextLines) hunk.push(change);
    else hunks.push([change]);
  }
  const out = [`--- ${source.name}\n+++ ${source.name}\n`];
  const print = (mark: string, lines: string[]) => {
    for (const line of lines) out.push(mark, line.endsWith('\n') ? line : `${line}\n\\ No newline at end of file\n`);
  };
  let shift = 0;
  for (const hunk of hunks) {
    const from = Math.max(0, (hunk[0]?.from ?? 0) - contextLines);
    const to = Math.min(old.length, (hunk.at(-1)?.to ?? 0) + contextLines);
    const growth = hunk.reduce((sum, change) => sum + change.lines.length - (change.to - change.from), 0);
    out.push(`@@ -${from + 1},${to - from} +${from + shift + 1},${to - from + growth} @@\n`);
    let at = from;
    for (const change of hunk) {
      print(' ', old.slice(at, change.from));
      print('-', old.slice(change.from, change.to));
      print('+', change.lines);
      at = change.to;
    }
    print(' ', old.slice(at, to));
    shift += growth;
  }
  return out.join('');
}

function changedLines(source: Source, splices: readonly Splice[]): Change[] {
  const { text } = source;
  const runs: { start: number; end: number; splices: Splice[] }[] = [];
  for (const splice of splices) {
    let run = runs.at(-1);
    if (!run || (splice.start >= run.end && run.end < text.length)) {
      run = { start: lineStart(text, splice.start), end: 0, splices: [] };
      runs.push(run);
    }
    if (splice.end >= run.end) run.end = nextLineStart(text, splice.end);
    run.splices.push(splice);
  }
  return runs.map((run) => {
    const before = splitLines(text.slice(run.start, run.end));
    const after = splitLines(applySplices(text, run.splices, run.start, run.end));
    const shorter = Math.min(before.length, after.length);
    let [head, tail] = [0, 0];
    while (head < shorter && before[head] === after[head]) head++;
    while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
    const first = lineOf({ source, offset: run.start }) - 1;
    return { from: first + head, to: first + before.length - tail, lines: after.slice(head, after.length - tail) };
  });
}
