import { functionArguments } from '../label/imports.ts';
import { type Labelling, labelManifests } from '../label/label.ts';
import { type Manifest, positionOf } from '../label/objects.ts';
import { wantedValues } from '../label/output.ts';
import type { PolicyReader } from '../label/policies.ts';
import type { ParsedDocument } from '../yaml/documents.ts';
import { editDocument } from '../yaml/edit.ts';
import { InputError, type Remark } from '../yaml/source.ts';
import { applySplices } from '../yaml/splices.ts';
import { child, type Fields, fieldsAt, text, valueAt, withValue } from '../yaml/values.ts';

/** The annotations by which kustomize and kpt track an object through a function. */
function isOrchestratorKey(key: string): boolean {
  return /^(?:[^/]*\.)?config\.(?:kubernetes|k8s)\.io\//.test(key);
}

/** Reads the call's `functionConfig`. If there are flags, it may be of any kind: kustomize needs one to name the function. */
function addFunctionConfig(reader: PolicyReader, document: ParsedDocument, hasFlags: boolean): void {
  const part = { document, path: ['functionConfig'] };
  const config = fieldsAt(document.root.value, part.path);
  if (reader.add(part)) return;
  if (config.kind === 'ConfigMap' && (config.data || !hasFlags)) reader.import(part, functionArguments);
  else if (!hasFlags) {
    throw new InputError(
      positionOf(part),
      'functionConfig must be a policy, or a ConfigMap whose data is the labels to set',
    );
  }
}

type Result = Omit<Remark, 'severity'> & { readonly severity: Remark['severity'] | 'error' };

/** The reply: the call's own text, with its items as wanted and the results added. */
function reply(
  document: ParsedDocument,
  wanted: unknown,
  results: readonly Result[],
  manifests: readonly Manifest[],
): string {
  const byPath = new Map<unknown, Manifest>(manifests.map((manifest) => [manifest.path, manifest]));
  const added = results.map(({ message, severity, position }) => {
    const manifest = byPath.get(position?.within);
    return { message, severity: severity === 'notice' ? 'info' : severity, ...(manifest && references(manifest)) };
  });
  const earlier = child(wanted, 'results');
  const value =
    added.length > 0 ? withValue(wanted, ['results'], [...(Array.isArray(earlier) ? earlier : []), ...added]) : wanted;
  return applySplices(document.source.text, editDocument(document, value));
}

function references({ apiVersion, kind, name, namespace, object }: Manifest): Fields {
  const annotations = valueAt(object, ['metadata', 'annotations']);
  const path = text(
    child(annotations, 'internal.config.kubernetes.io/path') ?? child(annotations, 'config.kubernetes.io/path'),
  );
  return { resourceRef: { apiVersion, kind, name, ...(namespace && { namespace }) }, ...(path && { file: { path } }) };
}

/** A call of the function, and the remarks that have been made so far. */
export interface Call {
  readonly document: ParsedDocument;
  readonly manifests: readonly Manifest[];
  readonly reader: PolicyReader;
  readonly remarks: readonly Remark[];
}

/** Writes the reply. After an error the reply has the items unchanged, and the error is thrown again. */
export function answer(
  { document, manifests, reader, remarks }: Call,
  labelling: Labelling,
  write: (text: string) => void,
): void {
  try {
    const { labels, annotations } = labelling.named;
    const { policies, imports } = reader.set;
    addFunctionConfig(reader, document, labels.size + annotations.size + policies.length + imports.length > 0);
    const drafts = labelManifests(manifests, labelling);
    for (const draft of drafts) {
      const path = ['metadata', 'annotations'];
      const key = draft.changedKeys(path).find(isOrchestratorKey);
      if (key)
        throw draft.error([...path, key], `a function must not change the annotation ${key}; leave that key out`);
    }
    write(reply(document, wantedValues(drafts).get(document) ?? document.root.value, remarks, manifests));
  } catch (error) {
    const message = error instanceof Error ? error.message : String(error);
    const position = error instanceof InputError ? error.position : undefined;
    write(reply(document, document.root.value, [...remarks, { severity: 'error', message, position }], manifests));
    throw error;
  }
}
