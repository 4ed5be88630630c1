import { type ParsedDocument, parseDocuments } from '../yaml/documents.ts';
import type { Layout } from '../yaml/layout.ts';
import { InputError, lineOf, lineStart, type Source } from '../yaml/source.ts';

/** An action of Go's or Jinja's templates, a Jinja comment, or an ERB tag. */
const action = /\{\{[\s\S]{0,999}?\}\}|\{%[\s\S]{0,999}?%\}|\{#[\s\S]{0,999}?#\}|<%[\s\S]{0,999}?%>/g;
const yttComment = /(?<=^|\s)#@(?: |(?:if|for|def|end|load)\b|[\w-]+\/[\w-])/g;

/**
 * Whether a text fails to parse because it is a template: with its actions taken out, that fault is gone. A broken
 * manifest that merely holds a template, as an alert's text does, fails as before.
 */
export function failsAtTemplate({ position }: InputError): boolean {
  const { name, text } = position.source;
  // ytt's branches often set one key twice. In column 0, or just above the fault, its code is not part of a string.
  const above = text.slice(0, lineStart(text, position.offset)).trimEnd();
  if (/^#@/m.test(text) || /^ *#@/.test(above.slice(lineStart(above, above.length)))) return true;
  if (text.search(action) < 0) return false;
  const plain = text
    .replace(action, (found) => `\0${found.replace(/[^\n]/g, '')}`)
    .replace(/^[ \t\0]+(?=\r?$)/gm, '')
    .replaceAll('\0', 'x');
  try {
    parseDocuments({ name, text: plain });
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return lineOf(error.position) !== lineOf(position);
  }
}

/** Whether a text has ytt's code in its comments. Code inside a string is only data. */
export function isYttTemplate({ text }: Source, documents: readonly ParsedDocument[]): boolean {
  const roots = documents.map(({ root }) => root);
  for (const { index } of text.matchAll(yttComment)) if (!isInScalar(roots, index)) return true;
  return false;
}

function isInScalar(nodes: readonly Layout[], offset: number): boolean {
  const node = nodes.find(({ start, end }) => start <= offset && offset < end);
  return node !== undefined && (node.type === 'scalar' || isInScalar(node.children, offset));
}
