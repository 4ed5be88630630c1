import { expect, test } from 'vitest';
import { compileExpression } from './cel.ts';

function outcome(text, labels = {}) {
  const expression = compileExpression(text, 'value');
  if (typeof expression === 'string') return expression;
  const variables = {
    labels: new Map(Object.entries(labels)),
    annotations: new Map(),
    object: new Map(),
    tables: new Map(),
  };
  const { outcome: result } = expression.evaluate(variables);
  return result.value ?? result.message ?? result.kind;
}

test.each([
  ["slug(' Jane Doe <jane@example.com> ')", 'jane-doe-jane-example.com'],
  ["first(labels, ['none', 'empty', 'name'])", 'shop-prod'],
  ["labels.name.split('-')[1]", 'prod'],
  ["labels.name.matches('^shop-') ? 1 : 2", '1'],
  ["labels.?none.orValue('x')", 'x'],
  ['labels.none', 'nothing'],
  ['labels.?none', 'nothing'],
])('%s gives %s', (text, expected) => {
  expect(outcome(text, { name: 'shop-prod', empty: '' })).toBe(expected);
});

test('a long slug fits a label, and differs when the text does', () => {
  const [a, b] = ['a', 'b'].map((end) => outcome('slug(labels.text)', { text: 'x'.repeat(80) + end }));
  expect([a.length, a === b]).toEqual([63, false]);
});

test.each([
  ['team', 'column 1'],
  ['labels.team +', 'column 14'],
  ['labels[labels.key]', 'name the key'],
  ['object.metadata.resourceVersion', 'changes with each write'],
  ["labels.a.matches('(')", 'RE2'],
  ['labels.example.com/team', "labels['example.com/team']"],
  ['{{ team }}', 'read a label as labels.team'],
  ['labels.team.lower()', 'lowerAscii'],
  ['[1, 2]', 'must give a string'],
])('%s does not compile', (text, message) => {
  expect(outcome(text)).toContain(message);
});

test('an expression stops at the cost limit, and a pattern does not backtrack', () => {
  const ten = '[0,1,2,3,4,5,6,7,8,9]';
  const nested = [...'abcdefgh'].reduce((inner, name) => `${ten}.all(${name}, ${inner})`, 'true');
  expect(outcome(nested)).toContain('costs more than the limit');
  expect(outcome("labels.a.matches('(a+)+b')", { a: 'a'.repeat(63) })).toBe('false');
});
