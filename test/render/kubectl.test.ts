import { expect, test } from 'vitest';
import { renderText } from '../../src/library/render.ts';
import { parseDocuments } from '../../src/manifests/yaml/documents.ts';
import { kubernetesTools } from '../support/tools.ts';
import { workspace } from './workspace.ts';

/** Entries that YAML's specification forbids, or that readers disagree on. Each starts in column 4. */
const entries = [
  "a: 'one line\n\n'",
  'a: "one\ntwo"',
  'a: "one\\\ntwo"',
  'a: "one\\\n\n  two"',
  'a: "one\n\ttwo"',
  "a: 'one\n# two\nb: three'",
  'a: "one"# why',
  "a: 'one'# why",
  'a: |# why\n      one',
  'a: "it\\\'s \\\\\'"',
  'a: "\\ \\\t\\0\\a\\e\\N\\_\\L\\P\\x41\\u00e9\\U0001F600"',
  'a: one\n    a: one',
  'a: [\n"one",\n"two"\n]',
  'a: [\n    one,\n    two\n    ]',
  'a: [one\ntwo, "three\nfour"]',
  'a: [\n\tone,\n\ttwo]',
  'a: {\nb: 1,\nc: [\n2]\n}',
  'a: [one]# why',
  'a: [# why\none,# why\n"two"# why\n]',
  'a: [cat, -]',
  "a:\n    - 'one\n'\n    - [\ntwo]",
  'a: {b: c, b: c}\n    a: {b: c}',
  'a: &a {b: c, d: e}\n    f:\n      <<: *a\n      <<: {d: g}',
];

const note = (index: number, spec: string, metadata = '') =>
  `apiVersion: example.com/v1\nkind: Note\nspec:\n  text:\n    ${spec}\nmetadata:\n  name: n${index}\n${metadata}`;

const valuesIn = (text: string) => parseDocuments({ name: 'input', text }).map(({ root }) => root.value);

/** What kubectl reads in each text, with this label added. */
async function byKubectl(texts: string[], label: string) {
  const { run } = workspace({ 'all.yaml': texts.join('---\n') });
  const args = ['label', '--local', '--overwrite', '-f', 'all.yaml', label, '-o', 'json'];
  const { stdout, stderr } = await run((await kubernetesTools()).kubectl, args);
  expect(stderr).toBe('');
  return JSON.parse(`[${stdout.replaceAll('\n}\n{', '\n},{')}]`);
}

test('what kubectl reads is read the same, and labelled the same', async () => {
  const texts = entries.flatMap((entry, index) => [
    note(index, entry),
    note(index, entry).replaceAll('\n', '\r\n'),
    // A tag leaves the whole document to the library.
    `!!map\n${note(index, entry)}`,
    // Here the entry is in the map that is edited.
    ...(/^a: ["'|o]/.test(entry) ? [note(index, '{}', `  annotations:\n    ${entry}\n`)] : []),
  ]);
  const rendered = texts.map(
    (text) => renderText(text, { labels: { team: 'shop' }, annotations: { note: 'new' } }).text,
  );
  const expected = await byKubectl(texts, 'team=shop');
  for (const { metadata } of expected) metadata.annotations = { ...metadata.annotations, note: 'new' };
  expect(rendered.flatMap(valuesIn)).toEqual(expected);
  expect(await byKubectl(rendered, 'absent-')).toEqual(expected);
});

test('each such value can be replaced and removed', async () => {
  const texts = entries
    .filter((entry) => /^a: ["'|o]/.test(entry))
    .map((entry, index) => note(index, '{}', `  annotations:\n    ${entry}\n    z: last\n`));
  const after = async (options) => {
    const objects = await byKubectl(
      texts.map((text) => renderText(text, options).text),
      'absent-',
    );
    return objects.map(({ metadata }) => metadata.annotations);
  };
  expect(await after({ annotations: { a: 'new' } })).toEqual(texts.map(() => ({ a: 'new', z: 'last' })));
  expect(await after({ removeAnnotations: ['a'] })).toEqual(texts.map(() => ({ z: 'last' })));
});
