import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '../../util/json.ts';
import { type ParsedDocument, parseDocuments } from './documents.ts';
import { type Layout, mergedFields, mergeKey, resolved } from './layout.ts';
import type { Entry, Style } from './new-text.ts';
import { InputError, lineStart, nextLineStart } from './source.ts';
import {
  applySplices,
  blockIndent,
  changeBlockMap,
  changeFlowMap,
  flowIndent,
  replaceValue,
  type Splice,
} from './splices.ts';
import type { Fields } from './values.ts';

/**
 * The smallest edits that make a document's text mean `wanted`, in order. A part of `wanted` that is the very object
 * that was parsed is known to be unchanged, and is skipped.
 */
export function editDocument(document: ParsedDocument, wanted: unknown): Splice[] {
  if (wanted === document.root.value) return [];
  const editor = new Editor(document);
  editor.reconcile(document.root, document.root, wanted);
  const splices = editor.splices.sort((a, b) => a.start - b.start || a.end - b.end);
  if (document.hasAliases || !editor.onlyAdded) verify(document, splices, wanted);
  return splices;
}

const gone = Symbol('gone');

class Editor {
  readonly splices: Splice[] = [];
  /** True while every edit is a new entry. */
  onlyAdded = true;
  readonly #style: Style;
  readonly #hasAliases: boolean;
  /** What each edited anchor now means. An alias that must not follow it is written out. */
  readonly #anchors = new Map<Layout, unknown>();

  constructor(document: ParsedDocument) {
    this.#style = styleOf(document);
    this.#hasAliases = document.hasAliases;
  }

  reconcile(node: Layout, parent: Layout, wanted: unknown): void {
    if (node.type === 'alias') {
      if (!isDeepStrictEqual(this.#meaning(node), wanted)) this.#replace(node, parent, wanted);
      return;
    }
    if (node.value === wanted && (node.type === 'scalar' || !this.#hasAliases)) return;
    if (node.marked && node.value !== wanted) this.#anchors.set(node, wanted);
    const fills = this.#style.json && node.children.length === 0;
    if (node.type === 'map' && isRecord(wanted) && !fills) this.#map(node, wanted);
    else if (node.type === 'list' && Array.isArray(wanted) && wanted.length === node.children.length) {
      for (const [index, item] of node.children.entries()) this.reconcile(item, node, wanted[index]);
    } else if (!isDeepStrictEqual(node.value, wanted)) this.#replace(node, parent, wanted);
  }

  /** What a node's text means after the edits so far, if it is left as it is. */
  #meaning(node: Layout): unknown {
    const target = resolved(node);
    return this.#anchors.has(target) ? this.#anchors.get(target) : node.value;
  }

  #replace(node: Layout, parent: Layout, wanted: unknown): void {
    this.#forget(node);
    this.splices.push(...replaceValue(node, parent, wanted, this.#style));
  }

  #forget(node: Layout): void {
    this.onlyAdded = false;
    if (node.marked) this.#anchors.set(node, gone);
    if (node.type !== 'alias') for (const inner of node.children) this.#forget(inner);
  }

  #map(map: Layout, wanted: Fields): void {
    const removed = new Set<Layout>();
    const written = new Set(map.children.map((entry) => entry.key));
    let inherited: Fields = {};
    for (const entry of map.children) {
      if (entry.key === mergeKey) inherited = { ...inherited, ...this.#merge(entry, map, wanted, written) };
      else if (Object.hasOwn(wanted, entry.key)) this.reconcile(entry, map, wanted[entry.key]);
      else {
        removed.add(entry);
        this.#forget(entry);
      }
    }
    const added = Object.keys(wanted)
      .filter(
        (key) =>
          !written.has(key) && !(Object.hasOwn(inherited, key) && isDeepStrictEqual(inherited[key], wanted[key])),
      )
      .map((key): Entry => [key, wanted[key]]);
    if (removed.size + added.length === 0) return;
    for (const splice of (map.flow ? changeFlowMap : changeBlockMap)(map, removed, added, this.#style)) {
      this.splices.push(splice);
    }
  }

  /** Leaves a `<<` alone if new entries can override the values that it merges in. Returns what it merges in. */
  #merge(entry: Layout, map: Layout, wanted: Fields, written: ReadonlySet<unknown>): Fields {
    const parts = entry.type === 'list' ? entry.children : [entry];
    const brought = mergedFields(parts.flatMap((part) => this.#meaning(part)));
    const fits = ([key, value]: [string, unknown]) =>
      Object.hasOwn(wanted, key) &&
      (written.has(key) || typeof wanted[key] === 'string' || isDeepStrictEqual(wanted[key], value));
    if (brought && parts.every((part) => part.type === 'alias') && Object.entries(brought).every(fits)) return brought;

    const kept = (fields: unknown) =>
      Object.fromEntries(
        Object.entries(mergedFields(fields) ?? {})
          .filter(([key]) => Object.hasOwn(wanted, key))
          .map(([key, value]) => [key, written.has(key) ? value : wanted[key]]),
      );
    this.reconcile(entry, map, Array.isArray(entry.value) ? entry.value.map(kept) : kept(entry.value));
    return kept(entry.value);
  }
}

function styleOf({ source: { text }, root }: ParsedDocument): Style {
  const [first] = root.children;
  const json = root.flow && first !== undefined && text[first.keyStart] === '"';
  const compact = json && first.start === first.keyEnd + 1;
  // One-line documents take no new lines, so the search for a line break stays inside the document.
  const body = text.slice(root.start, root.end);
  const newline = body[body.indexOf('\n') - 1] === '\r' ? '\r\n' : '\n';
  let unit = (root.flow && first && flowIndent(text, first)) || '  ';
  const nested = root.flow ? undefined : root.children.find((entry) => entry.type === 'map' && !entry.flow);
  if (nested?.children[0]) {
    unit = blockIndent(text, nested.children[0]).slice(blockIndent(text, nested).length) || unit;
  }
  return { text, json, compact, newline, unit };
}

/** YAML has more forms than the editor knows, so all but the plainest edits are parsed again and checked. */
function verify({ source, root, warnings }: ParsedDocument, splices: readonly Splice[], wanted: unknown): void {
  const { text } = source;
  const start = root.flow ? root.start : lineStart(text, root.start);
  let end = root.flow ? root.end : nextLineStart(text, root.end - 1);
  // Blank lines and comments that follow can become part of a block scalar.
  while (!root.flow && end < text.length && /^\s*(?:#|$)/.test(text.slice(end, nextLineStart(text, end)))) {
    end = nextLineStart(text, end);
  }
  try {
    const [result] = parseDocuments({ name: source.name, text: applySplices(text, splices, start, end) }, wanted);
    if (result && result.warnings.length <= warnings.length && isDeepStrictEqual(result.root.value, wanted)) return;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
  }
  throw new InputError(
    { source, offset: splices[0]?.start ?? root.start },
    'this YAML cannot be edited without changing its meaning; write the labels and annotations as plain "key: value" lines',
  );
}
