import { groupOf } from '../../model/type.ts';
import { isRecord, type Location } from '../../util/json.ts';
import type { ParsedDocument } from '../yaml/documents.ts';
import { layoutAt } from '../yaml/layout.ts';
import type { Position, Report } from '../yaml/source.ts';
import { child, type Fields, fieldsAt, text, valueAt } from '../yaml/values.ts';
import { type Tool, toolOf } from './tools.ts';

/** A document, or a part of one. */
export interface Part {
  readonly document: ParsedDocument;
  /** From the document's root. */
  readonly path: Location;
}

/** A Kubernetes object and where it is written. Its path is empty, unless it is an item of a list. */
export interface Manifest extends Part {
  readonly object: Fields;
  /** An item of a typed list, as the API server prints it, takes these two from the list. */
  readonly apiVersion: string;
  readonly kind: string;
  readonly group: string;
  readonly name: string;
  /** Empty if the manifest names none. */
  readonly namespace: string;
}

export const notAnObject = 'not a Kubernetes object (no apiVersion and kind)';

export function groupIn(value: unknown): string {
  return groupOf(text(child(value, 'apiVersion')));
}

/** The tool whose configuration a document is. Score's has no kind. */
export function toolIn(value: unknown): Tool | undefined {
  return toolOf(text(child(value, 'apiVersion')), { group: groupIn(value), kind: text(child(value, 'kind')) });
}

/** SOPS signs every value of a file, so that any edit makes it undecryptable. */
export function isEncrypted(value: unknown): boolean {
  return Object.hasOwn(fieldsAt(value, ['sops']), 'mac');
}

const annotation = ({ object }: Manifest, key: string) => valueAt(object, ['metadata', 'annotations', key]);

/** kustomize and kpt read such an object, and leave it out of what they deploy. */
export function isLocalConfig(manifest: Manifest): boolean {
  const value = annotation(manifest, 'config.kubernetes.io/local-config');
  return value !== undefined && String(value) !== 'false';
}

export function isHook(manifest: Manifest): boolean {
  return annotation(manifest, 'helm.sh/hook') !== undefined;
}

/** A custom kind may end in `List` and have `items`, but then it has a name. */
function isList(value: Fields, kind: string): boolean {
  if (!kind.endsWith('List') || !(Array.isArray(value.items) || value.items == null)) return false;
  const metadata = fieldsAt(value, ['metadata']);
  return (kind === 'List' && value.apiVersion === 'v1') || !(metadata.name || metadata.generateName);
}

/** The objects of a document, with lists opened at any depth. Anything else is reported and left as it is. */
export function objectsOf(document: ParsedDocument, report: Report): Manifest[] {
  const found: Manifest[] = [];
  const visit = (value: unknown, path: Location, listed?: { apiVersion: string; kind: string }): void => {
    const apiVersion = text(child(value, 'apiVersion')) || listed?.apiVersion;
    const kind = text(child(value, 'kind')) || listed?.kind;
    const tool = apiVersion && toolOf(apiVersion, { group: groupOf(apiVersion), kind: kind ?? '' });
    const skip = (why: string) =>
      report({ severity: 'notice', message: `left as it is: ${why}`, position: positionOf({ document, path }) });

    if (Array.isArray(value) && value.every((item) => text(child(item, 'kind')) && child(item, 'apiVersion'))) {
      for (const [index, item] of value.entries()) visit(item, [...path, index]);
    } else if (isEncrypted(value)) skip('encrypted with SOPS');
    else if (tool) skip(`${tool.tool}'s own configuration`);
    else if (!isRecord(value) || !apiVersion || !kind) skip(notAnObject);
    else if (isList(value, kind)) {
      const itemType = kind === 'List' || kind === 'ResourceList' ? undefined : { apiVersion, kind: kind.slice(0, -4) };
      const items: unknown[] = Array.isArray(value.items) ? value.items : [];
      for (const [index, item] of items.entries()) visit(item, [...path, 'items', index], itemType);
    } else if (!isRecord(value.metadata)) skip('not a Kubernetes object (no metadata)');
    else {
      const name = String(value.metadata.name ?? value.metadata.generateName ?? '');
      const namespace = String(value.metadata.namespace ?? '');
      found.push({ object: value, apiVersion, kind, group: groupOf(apiVersion), name, namespace, document, path });
    }
  };
  for (const warning of document.warnings) report(warning);
  visit(document.root.value, []);
  return found;
}

/** Where a field of an object is written, or the nearest part of its path that is. */
export function positionOf({ document, path }: Part, field: Location = []): Position {
  return { source: document.source, offset: layoutAt(document.root, [...path, ...field]).keyStart, within: path };
}

/** `Deployment shop/web` */
export function describe({ kind, namespace, name }: Pick<Manifest, 'kind' | 'namespace' | 'name'>): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}
