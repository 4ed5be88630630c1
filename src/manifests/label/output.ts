import type { ParsedDocument } from '../yaml/documents.ts';
import { editDocument } from '../yaml/edit.ts';
import type { Source } from '../yaml/source.ts';
import type { Splice } from '../yaml/splices.ts';
import { child, type Fields } from '../yaml/values.ts';
import type { Draft } from './draft.ts';

/** The value that each document with a changed object is to have. */
export function wantedValues(drafts: readonly Draft[]): Map<ParsedDocument, unknown> {
  const wanted = new Map<ParsedDocument, unknown>();
  // Each list is copied once, however many of its items change.
  const copies = new Set<unknown>();
  const put = (value: unknown, draft: Draft, depth: number): unknown => {
    const step = draft.manifest.path[depth];
    if (step === undefined) return draft.object;
    const copy: object = copies.has(value)
      ? Object(value)
      : Array.isArray(value)
        ? [...value]
        : { ...(value as Fields) };
    copies.add(copy);
    return Object.assign(copy, { [step]: put(child(copy, step), draft, depth + 1) });
  };
  for (const draft of drafts) {
    const { document } = draft.manifest;
    if (draft.changed.length > 0) wanted.set(document, put(wanted.get(document) ?? document.root.value, draft, 0));
  }
  return wanted;
}

/** The sorted edits of each source that has any. */
export function splicesFor(drafts: readonly Draft[]): Map<Source, Splice[]> {
  const bySource = new Map<Source, Splice[]>();
  for (const [document, wanted] of wantedValues(drafts)) {
    const splices = bySource.get(document.source) ?? [];
    for (const splice of editDocument(document, wanted)) splices.push(splice);
    if (splices.length > 0) bySource.set(document.source, splices);
  }
  return bySource;
}

/** Joins texts into one YAML stream. One text is returned as it is. */
export function joinTexts(texts: readonly string[]): string {
  if (texts.length === 1) return texts.join('');
  const parts = texts.map((text, index) => {
    const newline = /^[^\n]*\r\n/.test(text) ? '\r\n' : '\n';
    const first = /^[^\s#].*/m.exec(text)?.[0] ?? '';
    let lead = `---${newline}`;
    if (first.startsWith('%')) lead = index > 0 ? `...${newline}` : '';
    // A stream that begins with a brace is taken for JSON, in which `---` is an error.
    else if (/^---(?:\s|$)/.test(text) || (index === 0 && !/^\s*[{[]/.test(text))) lead = '';
    return lead + text + (text === '' || text.endsWith('\n') ? '' : newline);
  });
  return parts.join('');
}
