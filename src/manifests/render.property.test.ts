import { applyPatch } from 'diff';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { renderText } from '../library/render.ts';
import { unifiedDiff } from './files/diff.ts';
import { styledYaml } from './testing/styled-yaml.ts';
import { parseDocuments } from './yaml/documents.ts';
import { editDocument } from './yaml/edit.ts';
import { stringText } from './yaml/scalars.ts';
import { applySplices } from './yaml/splices.ts';

const key = fc.constantFrom('team', 'tier', 'example.com/cost', 'constructor', 'on', '2024');
const labelValue = fc.constantFrom('shop', 'web', '', 'yes', '007', '1e5', 'null', '1.2.3');
const annotationValue = fc.oneof(
  labelValue,
  fc.constantFrom(
    'one\ntwo\n',
    'one\ntwo',
    'kept\n\n',
    'a: b',
    "it's",
    '{"a": [1, 2]}',
    ' # x',
    'http://x/?a,b',
    'é😀',
  ),
);
const map = (value) => fc.dictionary(key, value, { maxKeys: 3, noNullPrototype: true });
const optionalMap = (value) => fc.option(map(value), { freq: 6 });
const metadata = fc.record(
  { labels: optionalMap(labelValue), annotations: optionalMap(annotationValue) },
  { requiredKeys: [], noNullPrototype: true },
);

const object = fc.tuple(metadata, metadata, fc.nat(4), fc.boolean()).map(([top, inner, shape, shared]) => {
  if (shape === 0)
    return { apiVersion: 'v1', kind: 'ConfigMap', data: { ...top.labels }, metadata: { name: 'web', ...top } };
  if (shape === 1) return { metadata: { ...top, name: 'web' }, apiVersion: 'v1', kind: 'Secret', copy: { ...top } };
  const labels = { app: 'web', ...(shared ? top.labels : {}) };
  const template = {
    metadata: shared ? { labels } : inner,
    spec: { volumes: [{ name: 'keys', secret: { defaultMode: 420 } }] },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'web', ...top, ...(shared && { labels }) },
    spec: { selector: { matchLabels: { app: 'web' } }, template },
  };
});
const document = fc.oneof(
  { arbitrary: object, weight: 4 },
  {
    arbitrary: fc.array(object, { maxLength: 3 }).map((items) => ({ apiVersion: 'v1', kind: 'List', items })),
    weight: 1,
  },
);

const stream = fc
  .tuple(fc.array(document, { minLength: 1, maxLength: 3 }), fc.integer({ min: 1, max: 2 ** 30 }))
  .map(([values, seed]) => {
    let state = seed;
    const pick = (choices: number) => {
      state = (state * 48271) % 2147483647;
      return state % choices;
    };
    const parts = values.map((value) => styledYaml(value, pick));
    let text = parts
      .map((part) => `${part.text}\n`)
      .join(['---\n', '--- # next\n', '...\n---\n', '---\n# empty\n---\n'][pick(4)]);
    if (pick(4) === 0 && !text.endsWith('\n\n')) text = text.slice(0, -1);
    if (pick(4) === 0) text = text.replaceAll('\n', '\r\n');
    return {
      text,
      values,
      comments: parts.flatMap((part) => part.comments),
      json: parts.length === 1 && parts[0].json,
    };
  });

const options = fc
  .record({
    labels: map(labelValue),
    annotations: map(annotationValue),
    remove: fc.oneof(fc.constant([]), fc.array(key, { maxLength: 5 })),
    includeTemplates: fc.boolean(),
  })
  .map(({ remove, ...set }) => ({
    ...set,
    removeLabels: remove.filter((name) => !Object.hasOwn(set.labels, name)),
    removeAnnotations: remove.filter((name) => !Object.hasOwn(set.annotations, name)),
  }));

/** Reads as kubectl does, with the library's own 1.1 schema. */
function read(text: string) {
  const documents = parseAllDocuments(text, { version: '1.1' });
  expect(documents.flatMap((parsed) => parsed.errors)).toEqual([]);
  return JSON.parse(JSON.stringify(documents.map((parsed) => parsed.toJS({ maxAliasCount: -1 })).filter(Boolean)));
}

function planned(values, asked) {
  const result = JSON.parse(JSON.stringify(values));
  for (const item of result.flatMap((value) => value.items ?? [value])) {
    for (const place of [item.metadata, asked.includeTemplates && item.spec?.template.metadata].filter(Boolean)) {
      for (const [field, removed] of [
        ['labels', asked.removeLabels],
        ['annotations', asked.removeAnnotations],
      ]) {
        if (Object.keys(asked[field]).length > 0) place[field] = { ...place[field], ...asked[field] };
        for (const name of place[field] ? removed : []) delete place[field][name];
      }
    }
  }
  return result;
}

const asJson = (value) =>
  JSON.stringify(
    value,
    (_, item) =>
      item && typeof item === 'object' && !Array.isArray(item) ? Object.fromEntries(Object.entries(item).sort()) : item,
    1,
  );

test('the output is the input plus exactly the planned keys, and a second run changes nothing', () => {
  fc.assert(
    fc.property(stream, options, ({ text, values, comments, json }, asked) => {
      expect(asJson(read(text))).toBe(asJson(values));
      const output = renderText(text, asked).text;
      expect(asJson(read(output))).toBe(asJson(planned(values, asked)));
      expect(renderText(output, asked)).toMatchObject({ text: output, changed: false });
      if (json) JSON.parse(output);
      if (text.includes('\r\n')) expect(output).not.toMatch(/(?<!\r)\n/);
      if (asked.removeLabels.length + asked.removeAnnotations.length === 0) {
        for (const comment of comments) expect(output).toContain(comment);
      }
    }),
    { seed: 1, numRuns: 400, endOnFailure: true },
  );
});

test('a new key only inserts text, and the diff applies', () => {
  fc.assert(
    fc.property(stream, ({ text }) => {
      const source = { name: 'a.yaml', text };
      const splices = parseDocuments(source).flatMap((parsed) => {
        const { value } = parsed.root;
        return value.metadata
          ? editDocument(parsed, { ...value, metadata: { ...value.metadata, added: { a: 'b' } } })
          : [];
      });
      fc.pre(splices.length > 0);
      if (!text.includes('*')) expect(splices.filter(({ start, end }) => start !== end)).toEqual([]);
      expect(applyPatch(text, unifiedDiff(source, splices), { autoConvertLineEndings: false })).toBe(
        applySplices(text, splices),
      );
    }),
    { seed: 2, numRuns: 150 },
  );
});

test('any string reads back the same in YAML 1.1 and 1.2, in a block and in a flow', () => {
  const awkward = fc.string({ unit: fc.constantFrom(...'0179_-+.:eExob #,?[{"\'~yn\t\n\u0085\u2028'), maxLength: 6 });
  fc.assert(
    fc.property(fc.oneof(awkward, awkward, fc.string({ unit: 'binary' })), (text) => {
      for (const version of ['1.1', '1.2'] as const) {
        const yaml = `block: ${stringText(text, false)}\nflow: {key: ${stringText(text, true)}}`;
        expect(parse(yaml, { version })).toEqual({ block: text, flow: { key: text } });
      }
    }),
    { seed: 3, numRuns: 3000 },
  );
});
