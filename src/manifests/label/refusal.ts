import * as z from 'zod';
import type { Issue } from '../../api/parse.ts';
import { formatPath } from '../../api/path.ts';
import type { Location } from '../../util/json.ts';
import { nearest } from '../../util/nearest.ts';
import { printable } from '../../util/printable.ts';
import { located } from '../yaml/source.ts';
import { child, fieldsAt, valueAt } from '../yaml/values.ts';
import { type Part, positionOf } from './objects.ts';

/** An error with one line for each issue. An unknown field comes first, since it often causes the others. */
export function refusal(part: Part, issues: readonly Issue[], schema: z.ZodType): Error {
  const shape = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  const isUnknown = (issue: Issue) => issue.message === 'unknown field';
  const sorted = issues.toSorted((a, b) => Number(isUnknown(b)) - Number(isUnknown(a)));
  const lines = sorted.slice(0, 20).map((issue) => {
    const value = valueAt(part.document.root.value, [...part.path, ...issue.path]);
    let message = issue.message
      .replace(/^Invalid input: /, '')
      .replace(/^expected .*, received undefined$/, 'is required')
      .replace(/^expected .*, received null$/, 'has no value; give it one')
      .replace(/^expected (?:record|object)/, 'expected a map');
    if (isUnknown(issue)) message += suggestField(shape, issue.path);
    else if (/expected string/.test(message) && typeof value !== 'object') message += '; put the value in quotes';
    return printable(located(positionOf(part, issue.path), `${formatPath(issue.path) || 'the document'}: ${message}`));
  });
  if (issues.length > lines.length) lines.push(`and ${issues.length - lines.length} more`);
  return new Error(lines.join('\n'));
}

/** The end of a message about the unknown field at `path`: the likeliest field of a JSON Schema, or all of them. */
function suggestField(schema: unknown, path: Location): string {
  let shapes = alternatives(schema);
  for (const step of path.slice(0, -1)) {
    shapes = shapes.flatMap((shape) =>
      alternatives(typeof step === 'number' ? child(shape, 'items') : child(child(shape, 'properties'), step)),
    );
  }
  const typed = String(path.at(-1));
  const names = [...new Set(shapes.flatMap((shape) => Object.keys(fieldsAt(shape, ['properties']))))].filter(
    (name) => name !== typed,
  );
  if (names.length === 0) return '';
  const near = nearest(typed, names);
  return near ? `; did you mean ${near}?` : `; the fields here are ${names.join(', ')}`;
}

function alternatives(shape: unknown): unknown[] {
  const choices = child(shape, 'oneOf') ?? child(shape, 'anyOf');
  return Array.isArray(choices) ? choices.flatMap(alternatives) : [shape];
}
