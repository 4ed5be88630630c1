// The files that `install --values` names.
import { statSync } from 'node:fs';
import { issuesOf } from '../api/parse.ts';
import { defaultValues, overlay, type Values, valuesSchema } from '../install/values.ts';
import { readDocuments } from '../manifests/files/read.ts';
import { refusal } from '../manifests/label/refusal.ts';
import type { Context } from './context.ts';

/** Lays each file over the defaults and the files before it. Throws with the file and line of each fault. */
export async function readValues(paths: readonly string[], context: Context): Promise<Values> {
  let values: Values = defaultValues;
  for (const path of paths) {
    if (statSync(path, { throwIfNoEntry: false })?.isDirectory())
      throw new Error(`--values ${path}: this is a folder; name a file`);
    const stdin = path === '-' ? context.stdin : undefined;
    for await (const { documents } of readDocuments([path], { stdin })) {
      // A failed export would otherwise put back every default, and with it every right.
      if (documents.length === 0) throw new Error(`--values ${path}: it is empty; for the defaults, write {} in it`);
      for (const document of documents) {
        const result = valuesSchema.safeParse(overlay(values, document.root.value));
        if (!result.success) throw refusal({ document, path: [] }, result.error.issues.flatMap(issuesOf), valuesSchema);
        values = result.data;
      }
    }
  }
  return values;
}
