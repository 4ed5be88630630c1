import { isKind } from '../../model/type.ts';
import { workloads } from '../../model/workloads.ts';
import type { Manifest } from '../label/objects.ts';
import { type ParsedDocument, parseDocuments } from '../yaml/documents.ts';
import type { Layout } from '../yaml/layout.ts';
import { InputError, lineOf, lineStart, type Source } from '../yaml/source.ts';
import { valueAt } from '../yaml/values.ts';

/** An action of Go's or Jinja's templates, a Jinja comment, or an ERB tag. A string in an action may hold `}}`. */
const action =
  /\{\{(?:"[^"\n]*"|[^"]){0,999}?\}\}|\{\{[\s\S]{0,999}?\}\}|\{%[\s\S]{0,999}?%\}|\{#[\s\S]{0,999}?#\}|<%[\s\S]{0,999}?%>/g;
/** What Alertmanager, Argo Workflows and Kyverno give the templates that they fill in on a cluster. */
const clusterData =
  /^\{\{[- ]*(?:\.(?:Common|Group)(?:Labels|Annotations)|(?:in|out)puts\.parameters|workflow\.parameters|request\.object)\b/;
const firstVariable = /^\{\{(?:[^"'`$]|"[^"]*")*(\$\w+)/;
const declaration = /\$\w+(?= *(?:, *\$\w+ *)?:=)/g;

/** Stands for the result of an action. */
export const placeholder = 'TEMPLATED';

/**
 * A text with its template actions taken out, line for line. Those that are for a program on the cluster stay, since they
 * are the manifest's data. One sign of them is a variable that the file never declares, such as an alert's `$labels`.
 */
export function withoutActions({ name, text }: Source): Source {
  const declared = new Set(text.match(declaration));
  const isData = (found: string) => {
    const variable = firstVariable.exec(found)?.[1];
    return variable ? !declared.has(variable) : clusterData.test(found);
  };
  const plain = text
    .replace(action, (found) => (isData(found) ? found : `\0${found.replace(/[^\n]/g, '')}`))
    .replace(/^[ \t\0]+(?=\r?$)/gm, '')
    .replaceAll('\0', placeholder);
  return { name, text: plain };
}

/**
 * Whether a text fails to parse because it is a template: with its actions taken out, that fault is gone. A broken
 * manifest that merely holds a template, as an alert's text does, fails as before.
 */
export function failsAtTemplate({ position }: InputError): boolean {
  const { text } = position.source;
  // ytt's branches often set one key twice. In column 0, or just above the fault, its code is not part of a string.
  const above = text.slice(0, lineStart(text, position.offset)).trimEnd();
  const isOutside = (offset: number) =>
    lineStart(text, offset) === offset || lineStart(text, offset) === lineStart(above, above.length);
  if (yttCodeIn(text).some(isOutside)) return true;
  if (text.search(action) < 0) return false;
  try {
    parseDocuments(withoutActions(position.source));
    return true;
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return lineOf(error.position) !== lineOf(position);
  }
}

/** Whether a quoted action stands for a whole map of metadata, as in Ansible's `labels: "{{ labels }}"`. */
export function hasTemplatedMetadata(documents: readonly ParsedDocument[], manifests: readonly Manifest[]): boolean {
  const isTemplated = (object: unknown, metadata: string[]) =>
    [metadata, [...metadata, 'labels'], [...metadata, 'annotations']].some((path) => {
      const value = valueAt(object, path);
      return typeof value === 'string' && value.trimStart().search(action) === 0;
    });
  const templatesOf = (manifest: Manifest) =>
    workloads.find((workload) => isKind(workload, manifest))?.podTemplates ?? [];
  return (
    documents.some(({ root }) => isTemplated(root.value, ['metadata'])) ||
    manifests.some((manifest) =>
      ['metadata', ...templatesOf(manifest)].some((path) => isTemplated(manifest.object, path.split('.'))),
    )
  );
}

const yttComment = /(?<=^|\s)#@(.*)/g;
const yttStatement =
  /^\s*(?:load\(|(?:if|for)\/end\b.*:)|^(?:overlay|data|schema|assert|library|yaml|text|template)\/[a-z]/;
const yttBlock = /^\s*(?:(?:if|elif) .*|else|for .* in .*|def \w+\(.*):\s*(?:#.*)?$/;
const yttEnd = /#@ *end *(?:#.*)?$/m;
/** The start of an expression. In prose, a word is followed by another or by a colon. */
const yttExpression = /^ +(?:["'[{(]|not |-?\w[\w.]*(?:[([]| *(?:[-+*/%<>|]|[=!]=|$)| (?:if|or|and|in) ))/;

/** Where a text has ytt's code. People also begin ordinary comments with `#@`, so that alone is not enough. */
function yttCodeIn(text: string): number[] {
  if (!text.includes('#@')) return [];
  const hasEnd = yttEnd.test(text);
  const isCode = (code: string, offset: number) =>
    yttStatement.test(code) ||
    (hasEnd && yttBlock.test(code)) ||
    (yttExpression.test(code) && standsForValue(text, offset));
  return [...text.matchAll(yttComment)]
    .filter(({ 1: code = '', index }) => isCode(code, index))
    .map(({ index }) => index);
}

/** Whether a comment follows a key, a dash or `---` that has no value, on its line or below it. */
function standsForValue(text: string, offset: number): boolean {
  const before = text.slice(lineStart(text, offset), offset);
  const nextLine = /\n( *)([^\s#].*)/g;
  nextLine.lastIndex = offset;
  const [, indent = '', next = '---'] = nextLine.exec(text) ?? [];
  if (/^--- +$/.test(before)) return next.startsWith('---');
  if (/^[ -]*- +$/.test(before)) return indent.length <= before.lastIndexOf('-');
  if (!/^[^#]*: +$/.test(before)) return false;
  const column = before.search(/[^ -]/);
  return indent.length < column || (indent.length === column && !/^-(?: |$)/.test(next));
}

/** Whether a text has ytt's code in its comments. Code inside a string is only data. */
export function isYttTemplate({ text }: Source, documents: readonly ParsedDocument[]): boolean {
  const roots = documents.map(({ root }) => root);
  return yttCodeIn(text).some((offset) => !isInScalar(roots, offset));
}

function isInScalar(nodes: readonly Layout[], offset: number): boolean {
  const node = nodes.find(({ start, end }) => start <= offset && offset < end);
  return node !== undefined && (node.type === 'scalar' || isInScalar(node.children, offset));
}
