import '../engine/eager.ts';
import { handDown } from '../manifests/label/hand-down.ts';
import { labelManifests, namedPairs } from '../manifests/label/label.ts';
import { objectsOf } from '../manifests/label/objects.ts';
import { splicesFor } from '../manifests/label/output.ts';
import { PolicyReader } from '../manifests/label/policies.ts';
import { parseDocuments } from '../manifests/yaml/documents.ts';
import { checkSize } from '../manifests/yaml/encoding.ts';
import { type Remark, remarkText, type Source } from '../manifests/yaml/source.ts';
import { applySplices } from '../manifests/yaml/splices.ts';
import type { Rendered, RenderOptions } from './types.ts';

/** Labels the manifests in a text, with no I/O. Bad input throws an Error that gives the line and the cause. */
export function renderText(text: string, options: RenderOptions = {}): Rendered {
  const remarks: Remark[] = [];
  const report = (remark: Remark) => remarks.push(remark);
  const objectsIn = (source: Source) => parseDocuments(source).flatMap((document) => objectsOf(document, report));
  const named = {
    labels: namedPairs('labels', Object.entries(options.labels ?? {}), options.removeLabels ?? []),
    annotations: namedPairs('annotations', Object.entries(options.annotations ?? {}), options.removeAnnotations ?? []),
  };
  const reader = new PolicyReader(report);
  for (const [index, policy] of (options.policies ?? []).entries()) {
    const name = `policies[${index}]`;
    reader.addFile(name, parseDocuments(sourceOf(name, policy)));
  }
  const context = (options.with ?? []).flatMap((other, index) => objectsIn(sourceOf(`with[${index}]`, other)));
  const source = sourceOf(options.name ?? 'input', text);
  const labelling = { ...options, named, policies: reader.set, handDown, context, report };
  const drafts = labelManifests(objectsIn(source), labelling);
  const splices = splicesFor(drafts).get(source) ?? [];
  const texts = (severity: Remark['severity']) =>
    remarks.filter((remark) => remark.severity === severity).map(remarkText);
  return {
    text: text.slice(0, text.length - source.text.length) + applySplices(source.text, splices),
    changed: splices.length > 0,
    warnings: texts('warning'),
    notices: texts('notice'),
  };
}

function sourceOf(name: string, text: string): Source {
  checkSize(name, text.length);
  return { name, text: text.replace(/^\ufeff/, '') };
}
