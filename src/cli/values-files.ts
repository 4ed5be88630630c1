// The files that `install --values` names.
import { issuesOf } from '../api/parse.ts';
import { overlay, type Values, valuesSchema } from '../install/values.ts';
import { readDocuments } from '../manifests/files/read.ts';
import { refusal } from '../manifests/label/refusal.ts';
import type { Context } from './context.ts';

/** Lays each file over the values so far. Throws with the file and line of each fault. */
export async function readValues(defaults: Values, paths: readonly string[], context: Context): Promise<Values> {
  let values = defaults;
  for (const path of paths) {
    for await (const { found, documents } of readDocuments(
      [path],
      { stdin: path === '-' ? context.stdin : undefined },
      true,
    )) {
      if (!found.named) throw new Error(`--values ${path}: this is a folder; name a file`);
      for (const document of documents) {
        const result = valuesSchema.safeParse(overlay(values, document.root.value));
        if (!result.success) throw refusal({ document, path: [] }, result.error.issues.flatMap(issuesOf), valuesSchema);
        values = result.data;
      }
    }
  }
  return values;
}
