// Building blocks of the schemas. Each states its rule twice in one place: for zod, and, through `meta`, for
// the CRD. Every list, map and string is bounded, or the API server finds the CEL rules too costly.
import * as z from 'zod';
import {
  keyGlobPattern,
  keyPattern,
  keyProblem,
  keyRule,
  labelValuePattern,
  labelValueRule,
  maxKeyLength,
  subdomainPattern,
} from './keys.ts';
import { pathPattern, pathRule } from './path.ts';

export interface Constraint<T> {
  readonly message: string;
  readonly cel: string;
  readonly holds: (value: T) => boolean;
}

export function constrained<S extends z.ZodType>(schema: S, ...constraints: Constraint<z.output<S>>[]): S {
  const refined = constraints.reduce((result, { holds, message }) => result.refine(holds, message), schema);
  const validations = constraints.map(({ cel, message }) => ({ rule: cel, message }));
  return refined.meta({ ...schema.meta(), 'x-kubernetes-validations': validations });
}

/** Refuses `{}`, which is what the API server leaves of an object if all its fields are misspelt. */
export function filled<S extends z.ZodType<object>>(schema: S): S {
  return schema
    .refine((value) => Object.keys(value).length > 0, 'is empty: give at least one field, or leave it out')
    .meta({ ...schema.meta(), minProperties: 1 });
}

export function list<S extends z.ZodType>(item: S, most: number): z.ZodArray<S> {
  return z.array(item).min(1, 'is empty: give at least one item, or leave it out').max(most);
}

export function map<S extends z.ZodType>(keys: z.ZodString, values: S, most: number): z.ZodRecord<z.ZodString, S> {
  return filled(
    z
      .record(keys, values)
      .refine((value) => Object.keys(value).length <= most, `has more than ${most} keys`)
      .meta({ maxProperties: most }),
  );
}

export const key = z
  .string()
  .refine((text) => !keyProblem(text), keyRule)
  .meta({ pattern: keyPattern, maxLength: maxKeyLength });
export const keyGlob = z
  .string()
  .max(maxKeyLength)
  .regex(new RegExp(keyGlobPattern), 'a key glob is a label or annotation key in which "*" is any run of characters');
export const labelValue = z
  .string()
  .max(63, { error: labelValueRule, abort: true })
  .regex(new RegExp(labelValuePattern), {
    error: ({ input }) =>
      labelValueRule + (/\{\{|\$\{/.test(String(input)) ? '; to compute a value, use "derive"' : ''),
  });
export const subdomain = z
  .string()
  .max(253)
  .regex(new RegExp(subdomainPattern), 'must be a DNS name: lower-case letters, digits, "-" and "."');
export const path = z.string().max(512).regex(new RegExp(pathPattern), pathRule);
export const glob = z.string().min(1).max(253);

/** A map from label or annotation keys. */
export function keyed<S extends z.ZodType>(values: S): z.ZodRecord<z.ZodString, S> {
  const schema = map(key, values, 64);
  const validation = { rule: `self.all(k, k.matches('${keyPattern}'))`, message: keyRule };
  return schema.meta({ ...schema.meta(), 'x-kubernetes-validations': [validation] });
}

export const namesKeys: Constraint<{ labels?: unknown; annotations?: unknown }> = {
  message: 'give labels, annotations or both',
  cel: 'has(self.labels) || has(self.annotations)',
  holds: ({ labels, annotations }) => Boolean(labels ?? annotations),
};
