import { builtInKinds, type KnownKind } from '../../model/built-in-kinds.ts';
import { isRecord } from '../../util/json.ts';
import { nearest } from '../../util/nearest.ts';
import { groupIn, positionOf, toolIn } from '../label/objects.ts';
import type { ParsedDocument } from '../yaml/documents.ts';
import { InputError } from '../yaml/source.ts';
import { child, type Fields, text } from '../yaml/values.ts';

/**
 * Refuses a document that is plainly meant as a manifest, and lacks one of its three top keys. Many other files have two
 * of them, so the third must be misspelt, or the rest must be that of one of Kubernetes' own kinds.
 */
export function refuseIfBroken(document: ParsedDocument): void {
  const { value } = document.root;
  if (!isRecord(value)) return;
  const has = { apiVersion: text(value.apiVersion), kind: text(value.kind), metadata: isRecord(value.metadata) };
  const missing = Object.entries(has).flatMap(([key, found]) => (found ? [] : [key]));
  const [key] = missing;
  if (!key || missing.length > 1 || toolIn(value) || text(value.kind).endsWith('List')) return;
  const refusal = (field: string, cause: string) => new InputError(positionOf({ document, path: [] }, [field]), cause);
  const slip = Object.keys(value).find((other) => nearest(other, [key]));
  if (slip) throw refusal(slip, `${slip}: unknown field, in a manifest with no ${key}; did you mean ${key}?`);
  if (isBuiltIn(value))
    throw refusal(key, `this manifest has no ${key}; add it, or list the file in .sourceignore if it is no manifest`);
}

function isBuiltIn(value: Fields): boolean {
  // The assertions of KUTTL and Chainsaw are parts of objects, most often of their status or of an Event.
  if ('status' in value || value.kind === 'Event') return false;
  const isNamed = child(value.metadata, 'name') !== undefined;
  const isOfGroup = ({ group }: KnownKind) => (group ? group === groupIn(value) : value.apiVersion === 'v1');
  if (!value.kind) return isNamed && builtInKinds.some(isOfGroup);
  const named = builtInKinds.filter(({ kind }) => kind === value.kind);
  return value.apiVersion ? named.some(isOfGroup) : isNamed && named.length > 0;
}
