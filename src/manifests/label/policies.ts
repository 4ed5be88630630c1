import { apiGroup } from '../../api/names.ts';
import { type LinkResource, type PolicyResource, parseResource, resourceSchema } from '../../api/parse.ts';
import { isRecord, type Location } from '../../util/json.ts';
import type { ParsedDocument } from '../yaml/documents.ts';
import { InputError, lineOf, type Position, type Report } from '../yaml/source.ts';
import { child, type Fields, text, valueAt } from '../yaml/values.ts';
import { type ReadBeside, readImports } from './import-reader.ts';
import { type CommonMetadata, type Importer, importerFor, isHelmValues } from './imports.ts';
import { describe, groupIn, type Part, positionOf } from './objects.ts';
import { refusal } from './refusal.ts';

/** What `--policy` files hold. */
export interface PolicySet {
  readonly policies: PolicyResource[];
  readonly links: LinkResource[];
  /** From kustomize and Flux, in the order in which they apply. Only `render` can use them. */
  readonly imports: CommonMetadata[];
  /** Where a field of one of these policies or links is written. */
  locate(resource: PolicyResource | LinkResource, field: Location): Position;
}

export const accepted =
  "a Heirloom policy or link, a kustomization, a LabelTransformer, an AnnotationsTransformer, or Flux's Kustomization or HelmRelease";

function isPolicy(value: unknown): boolean {
  return (
    groupIn(value) === apiGroup || /^(?:(?:Cluster)?MetadataPolicy|MetadataLink)$/.test(text(child(value, 'kind')))
  );
}

function itemsOf(value: Fields): unknown[] | undefined {
  return text(value.kind).endsWith('List') && Array.isArray(value.items) ? value.items : undefined;
}

/** Whether a document that a search turned up is meant as a policy, or lists one. */
export function holdsPolicy(value: unknown): boolean {
  if (!isRecord(value)) return false;
  return (
    itemsOf(value)?.some(holdsPolicy) ?? (isPolicy(value) || (!isHelmValues(value) && Boolean(importerFor(value))))
  );
}

/** Gathers policies from many documents. Each method throws an Error that gives file and line. */
export class PolicyReader {
  readonly set: PolicySet = {
    policies: [],
    links: [],
    imports: [],
    locate: (resource, field) => {
      const part = this.#parts.get(resource);
      if (!part) throw new Error(`${resource.kind} ${resource.metadata.name} was not read from these files`);
      return positionOf(part, field);
    },
  };
  readonly #parts = new Map<PolicyResource | LinkResource, Part>();
  readonly #report: Report;
  readonly #readBeside: ReadBeside | undefined;
  readonly #names = new Map<string, Position>();

  constructor(report: Report, readBeside?: ReadBeside) {
    this.#readBeside = readBeside;
    this.#report = report;
  }

  /** A file must hold a policy. Other objects in it, such as a HelmRelease's repository, are skipped with a notice. */
  addFile(name: string, documents: readonly ParsedDocument[]): void {
    for (const warning of documents.flatMap(({ warnings }) => warnings)) this.#report(warning);
    const others = documents.map((document) => ({ document, path: [] })).filter((part) => !this.add(part));
    if (documents.length === 0) throw new Error(`${name}: the file is empty; expected ${accepted}`);
    for (const part of others) {
      const what = text(child(part.document.root.value, 'kind')) || 'this document';
      if (others.length === documents.length)
        throw new InputError(positionOf(part), `${what} is not a policy; expected ${accepted}`);
      this.#report({ severity: 'notice', message: `skipped: ${what} is not a policy`, position: positionOf(part) });
    }
  }

  /** Returns whether there is a policy in the part. */
  add(part: Part): boolean {
    const value = valueAt(part.document.root.value, part.path);
    if (!isRecord(value)) return false;
    const items = itemsOf(value);
    if (items)
      return items.map((_, index) => this.add({ ...part, path: [...part.path, 'items', index] })).includes(true);
    const importer = importerFor(value);
    if (isPolicy(value)) this.#addResource(part, value);
    else if (importer) this.import(part, importer);
    else return false;
    return true;
  }

  import(part: Part, importer: Importer): void {
    this.set.imports.push(...readImports(part, importer, { report: this.#report, readBeside: this.#readBeside }));
  }

  #addResource(part: Part, value: unknown): void {
    const result = parseResource(value);
    if (!result.ok) throw refusal(part, result.issues, resourceSchema);
    const { resource } = result;
    const position = positionOf(part);
    const namespace = resource.kind === 'MetadataPolicy' ? (resource.metadata.namespace ?? '') : '';
    const name = describe({ kind: resource.kind, namespace, name: resource.metadata.name });
    const first = this.#names.get(name);
    if (first)
      throw new InputError(
        position,
        `${name} is already given at ${first.source.name}:${lineOf(first)}; rename or remove one`,
      );
    this.#names.set(name, position);
    this.#parts.set(resource, part);
    if (resource.kind === 'MetadataLink') this.set.links.push(resource);
    else this.set.policies.push(resource);
  }
}
