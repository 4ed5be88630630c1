// Writes a description of manifests (see template.ts) as a Helm template.
import { stringify } from 'yaml';
import { indented } from '../report/table.ts';
import { isRecord } from '../util/json.ts';
import { Choice, Expression, Loop, operandOf } from './template.ts';

type Lines = string[];

export function helmTemplate(documents: readonly unknown[]): string {
  const lines = expand(documents, (document) => ['---', ...block(document)]);
  return `${lines.join('\n')}\n`;
}

/** Writes a description of texts, one to a line. */
export function helmLines(prefix: string, texts: readonly unknown[]): string {
  return expand(texts, (text) => [`${prefix}{{ ${operandOf(text)} }}`]).join('\n');
}

/** The action that an expression makes, without the outer parentheses. */
function pipeline({ helm }: Expression): string {
  return helm.replace(/^\((.*)\)$/, '$1');
}

function choose(node: unknown, write: (branch: unknown) => Lines): Lines {
  if (node === undefined) return [];
  if (!(node instanceof Choice)) return write(node);
  const otherwise = node.ifNot === undefined ? [] : ['{{- else }}', ...choose(node.ifNot, write)];
  return [`{{- if ${pipeline(node.condition)} }}`, ...choose(node.ifSo, write), ...otherwise, '{{- end }}'];
}

/** Writes the items that a part of a list stands for. */
function expand(part: unknown, write: (item: unknown) => Lines): Lines {
  return choose(part, (node) => {
    if (Array.isArray(node)) return node.flatMap((item) => expand(item, write));
    if (!(node instanceof Loop)) return write(node);
    return [`{{- range ${node.variable} := ${pipeline(node.list)} }}`, ...expand(node.body, write), '{{- end }}'];
  });
}

function isPlain(node: unknown): boolean {
  if (node instanceof Expression || node instanceof Choice || node instanceof Loop) return false;
  if (Array.isArray(node)) return node.every((item) => !Array.isArray(item) && isPlain(item));
  return !isRecord(node) || Object.values(node).every(isPlain);
}

function plain(node: unknown): Lines {
  const yaml = stringify(node, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 });
  return yaml.replaceAll('{{', '{{ "{{" }}').slice(0, -1).split('\n');
}

function block(node: unknown): Lines {
  if (isPlain(node)) return plain(node);
  if (node instanceof Expression) return [`{{ toJson ${node.helm} }}`];
  if (Array.isArray(node)) return expand(node, listItem);
  return Object.entries(node as object).flatMap(([key, value]) => choose(value, (branch) => entry(key, branch)));
}

function listItem(node: unknown): Lines {
  const [first = '', ...rest] = block(node);
  return first.startsWith('{{-') ? ['-', ...indented([first, ...rest])] : [`- ${first}`, ...indented(rest)];
}

function entry(key: string, value: unknown): Lines {
  if (isPlain(value)) return plain({ [key]: value });
  return value instanceof Expression ? [`${key}: ${block(value)}`] : [`${key}:`, ...indented(block(value))];
}
