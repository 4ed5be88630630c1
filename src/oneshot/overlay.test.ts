import { expect, test } from 'vitest';
import { asIfApplied, metadataProblem } from './overlay.ts';

const namespace = (metadata: object) => ({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'a', ...metadata } });

test('keys are merged, and go if they are null or were applied last time', () => {
  const applied = JSON.stringify(namespace({ labels: { dropped: '1', kept: '1' } }));
  const live = namespace({
    uid: 'live',
    labels: { dropped: '1', kept: '1', nulled: '1', others: '1' },
    annotations: { 'kubectl.kubernetes.io/last-applied-configuration': applied },
  });
  const { metadata } = asIfApplied(live, namespace({ uid: 'stale', labels: { kept: '2', nulled: null } }), 'new');
  expect(metadata.labels).toEqual({ kept: '2', others: '1', 'kubernetes.io/metadata.name': 'a' });
  expect(metadata.uid).toBe('live');
  expect(metadata.managedFields.at(-1).fieldsV1['f:metadata']['f:labels']).toEqual({ 'f:kept': {} });
});

test('a new object gets the UID that it is given', () => {
  expect(asIfApplied(undefined, namespace({}), 'new').metadata.uid).toBe('new');
});

test('a new namespace gets the label that the API server would give it, and another kind does not', () => {
  expect(asIfApplied(undefined, namespace({}), 'new').metadata.labels).toEqual({ 'kubernetes.io/metadata.name': 'a' });
  expect(asIfApplied(undefined, { ...namespace({}), kind: 'Secret' }, 'new').metadata.labels).toBeUndefined();
});

test.each([
  [{ labels: { team: 5 } }, 'metadata.labels.team: a value must be a string; quote it'],
  [{ annotations: { 'a.io/on': true } }, "metadata.annotations['a.io/on']: a value must be a string"],
  [{ labels: { team: 'a b' } }, 'metadata.labels.team: a label value is'],
  [{ labels: { 'a b': 'c' } }, 'a key is'],
  [{ labels: ['team'] }, 'metadata.labels: give a map'],
])('%j could not be applied', (metadata, problem) => {
  expect(metadataProblem(namespace(metadata))).toContain(problem);
});

test.each([{}, { labels: null }, { labels: { gone: null, empty: '' } }, { annotations: { 'Example.com/a': 'b c' } }])(
  '%j could',
  (metadata) => expect(metadataProblem(namespace(metadata))).toBeUndefined(),
);
