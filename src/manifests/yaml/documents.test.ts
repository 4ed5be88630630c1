import assert from 'node:assert';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cronJob, deployment, networkPolicy, service, statefulSet, stream } from '../testing/samples.ts';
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
const samples = [forms, deployment, networkPolicy, cronJob, statefulSet(), service('{app: web}')];

function outcome(read) {
  try {
    return read();
  } catch (error) {
    if (!error.position) throw error;
    return 'refused';
  }
}

function byLibrary(text: string) {
  const roots = [];
  new FullReader({ name: 'input', text }).read(0, text.length, (root) => root.value !== null && roots.push(root));
  return roots;
}

test.each(samples.flatMap((text) => [text, text.replaceAll('\n', '\r\n'), `---\n${text.trimEnd()}`]))(
  'the usual forms are simple: %#',
  (text) => {
    expect([readSimple(text, 0, text.length)]).toEqual(byLibrary(text));
  },
);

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
      fc.array(fc.constantFrom(forms, forms, forms, ...samples), { minLength: 1, maxLength: 2 }),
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
      const read = () => parseDocuments({ name: 'input', text }).map(({ root }) => root);
      assert.deepStrictEqual(
        outcome(read),
        outcome(() => byLibrary(text)),
      );
    }),
    { seed: 4, numRuns: 600 },
  );
});
