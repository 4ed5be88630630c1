import assert from 'node:assert';
import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { cronJob, deployment, networkPolicy, service, statefulSet, stream } from '../testing/samples.ts';
import { LayoutBuilder } from './builder.ts';
import { parseDocuments } from './documents.ts';
import { FullReader } from './full-yaml.ts';
import { readSimple } from './simple-yaml.ts';

const forms = `# Source: chart/templates/all.yaml
kind: "Config\\tMap\\""   # why
'it''s': 'a: b'
empty:
commented: # nothing

  # between
args:
- --flag=a#b
- http://example.com:80/a b
-   name: a
    value: -1

- [a, "b", {c: [], d: 0644}, -x]
script: |
  one: 1

    # two
note:
  - |-
    a
  - key: |
      b
    on: { a: yes , "b": x:y }
`;
const anchors = `base: &base
  a: &one 1
  list: &list
  - &item
    b: *one
  - *item
  - &flow {c: &two [2], d: *two}
  none: &none
again: &one "two
lines"
merged:
  <<: [*base, *flow]
  a: *one
  a: *one
wrapped: [
  # why
  'it''s

', {"e":"\\u00e9\\'",
f: --g},
]
`;
const json = `{
\t"items": [{"a": [1, -2.5e3, null], "b": {}}, {"c" : "\\"\\/"}],
\t"kind":"List"
}
{"next":true}`;
/** The library reads these entries, and the quick reader those round them. */
const mixed = `items:
- first: 1
  a: plain and
    wrapped
  b: >-
    folded

  c: !!str &tagged 1
  ? d
  : - e
  f:
    below
- - nested
  - [g: h, -, !!str i, {j}]
- k: |+
    kept

  l: "m"#n
  o: *tagged
...
`;
const samples = [anchors, json, mixed, forms, deployment, networkPolicy, cronJob, statefulSet(), service('{app: web}')];

function outcome(read) {
  try {
    return read();
  } catch (error) {
    if (!error.position) throw error;
    return 'refused';
  }
}

function readers(text: string) {
  const builder = new LayoutBuilder({ name: 'input', text });
  return [builder, new FullReader(builder)] as const;
}

const byLibrary = (text: string) =>
  readers(text)[1]
    .read(0, text.length)
    .filter(({ root }) => root.value !== null);

test.each(
  samples
    .flatMap((text) => [text, text.replaceAll('\n', '\r\n'), `---\n${text.trimEnd()}`])
    .filter((text) => !text.startsWith('---\n{')),
)('the library reads only the unusual entries: %#', (text) => {
  const [builder, library] = readers(text);
  const readPart = vi.spyOn(library, 'readPart');
  expect(readSimple(builder, library, 0, text.length)).toEqual(byLibrary(text));
  expect(readPart).toHaveBeenCalledTimes(text.includes('!!str') ? 7 : 0);
});

test('however a text is damaged, it is read or refused as the library alone would', () => {
  const piece = fc.constantFrom(
    ...' \n\t:-#"\'\\|>[]{},?&*!%@`~.a0\u00a0\u2028\u0085\ufeff',
    ...[
      '',
      '',
      '  ',
      ': ',
      '- ',
      ' #',
      '\n\n',
      '\n  ',
      '\r\n',
      '\n---\n',
      '\n--- ',
      '\n...\n',
      '|\n',
      '|+',
      '<<',
      'a: b\n',
    ],
    ...['\n%YAML 1.2\n', '__proto__', '\n# c\n', '\n      # c\n', ':\n', '\n- ', '\n   \n'],
  );
  const edit = fc.tuple(fc.noBias(fc.nat(2000)), fc.nat(3), piece);
  const texts = fc
    .tuple(
      fc.array(fc.constantFrom(forms, forms, anchors, mixed, mixed, ...samples), { minLength: 1, maxLength: 2 }),
      fc.array(edit, { minLength: 1, maxLength: 3 }),
    )
    .map(([parts, edits]) =>
      edits.reduce(
        (text, [place, cut, added]) => {
          const at = place % (text.length + 1);
          return text.slice(0, at) + added + text.slice(at + cut);
        },
        stream(...parts),
      ),
    )
    .filter((text) => !/\r(?!\n)/.test(text));
  fc.assert(
    fc.property(texts, (text) => {
      const expected = outcome(() => byLibrary(text));
      assert.deepStrictEqual(
        outcome(() => parseDocuments({ name: 'input', text })),
        expected,
      );
      // In a large document, the quick reader's refusal is final. The library lets a stray byte-order mark hide a fault.
      if (outcome(() => readSimple(...readers(text), 0, text.length)) === 'refused' && !text.includes('\ufeff'))
        assert.equal(expected, 'refused');
    }),
    { seed: 4, numRuns: 1000 },
  );
});
