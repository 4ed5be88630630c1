import * as z from 'zod';
import { resourceSchema } from './parse.ts';
import { policyTestSchema } from './policy-test.ts';

/** One schema for the three kinds and for test files. It is draft 7, which is what editors' YAML support reads. */
export function editorSchema(): object {
  const schema = z.union([...resourceSchema.options, policyTestSchema]).meta({ title: 'Heirloom' });
  return z.toJSONSchema(schema, {
    io: 'input',
    target: 'draft-7',
    unrepresentable: 'any',
    override({ jsonSchema }) {
      for (const keyword of Object.keys(jsonSchema))
        if (keyword.startsWith('x-kubernetes-')) delete jsonSchema[keyword];
    },
  });
}
