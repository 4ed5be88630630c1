// On random clusters, plan, explain, audit, the map and the status agree with each other and with what sync does.
// The estates share nothing, so one run of a command covers them all.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { runs } from '../../src/engine/testing/arbitrary.ts';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import { countWrites, installCrds, readyOf, statusOf } from '../support/policies.ts';
import { build, estate, keys } from './agree-estates.ts';
import { oneShot } from './one-shot.ts';

const cluster = useCluster({ controllerManager: false });
const { json } = oneShot(cluster);
const { numRuns: estates, seed } = runs(5);
const rounds = 2;
/** Each explanation takes a run of the program, so a round asks for only this many. */
const explained = Math.ceil(estates * 0.8);
const kinds = ['namespaces', 'configmaps', 'deployments', 'pods', 'services', 'serviceaccounts'];
const fields = ['labels', 'annotations'];
const template = 'spec.template.metadata';

beforeAll(() => installCrds(cluster));

const nameOf = ({ kind, namespace, name }) => `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
const placeOf = (object, { field, key, template }) =>
  `${nameOf(object)}: ${field.slice(0, -1)} ${key}${template ? ` in ${template}` : ''}`;
const isOurs = ({ namespace, name }) => /^e\d+-/.test(namespace || name);
const sorted = (lines) => [...new Set(lines)].sort();
const problemLines = (problems) =>
  sorted(problems.map(({ object, key, reason }) => `${nameOf(object)}: ${key} ${reason}`));

const listAll = async () =>
  (await Promise.all(kinds.map((kind) => cluster.list(kind)))).flat().filter(({ metadata }) => isOurs(metadata));

/** The estates' objects, and the value in each of their places, as the API server has them. */
async function read() {
  const stored = await listAll();
  const values = {};
  const objects = stored.map(({ kind, metadata, spec }) => {
    const object = { kind, namespace: metadata.namespace, name: metadata.name };
    for (const [path, holder] of [
      [undefined, metadata],
      [template, spec?.template?.metadata],
    ])
      for (const field of fields)
        for (const key of keys)
          if (holder?.[field]?.[key] !== undefined)
            values[placeOf(object, { field, key, template: path })] = holder[field][key];
    return object;
  });
  return { objects, values };
}

/** The values once these changes are made. Each change must start from the value that is there. */
function changed(values, changes) {
  const after = { ...values };
  for (const change of changes.filter(({ key }) => keys.includes(key))) {
    const place = placeOf(change.object, change);
    expect(change.from, place).toBe(after[place]);
    if (change.to === undefined) delete after[place];
    else after[place] = change.to;
  }
  return after;
}

/** Each note on the map, with its indexes looked up. */
function notesOn(map) {
  return map.objects.flatMap(({ kind, namespace, name, notes }) =>
    notes.map((index) => {
      const note = map.notes[index];
      const object = { kind: map.kinds[kind].kind, namespace, name };
      const place = placeOf(object, { ...map.keys[note.key], template: note.template });
      const [value, present] = [note.value, note.pending ? note.pending.present : note.value].map(
        (at) => map.values[at],
      );
      return { ...note, ...map.keys[note.key], object, place, value, present };
    }),
  );
}

const audit = () => json(`audit --require-label ${keys.join()} --kind ${kinds.join()}`);
const findingLines = ({ findings }, wanted) =>
  sorted(
    findings
      .filter(({ finding, object }) => isOurs(object) && wanted(finding))
      .map((each) => `${placeOf(each.object, each)} ${each.finding}`),
  );
/** The values that are held themselves, and do not just come from one that is. */
const heldIn = ({ findings }) => findings.filter(({ finding, heldOn }) => finding === 'Held' && !heldOn);
const isProblem = (finding) => finding !== 'Missing' && finding !== 'Held';
const missingLines = ({ objects, values }) =>
  sorted(
    objects
      .flatMap((object) => keys.map((key) => placeOf(object, { field: 'labels', key })))
      .flatMap((place) => (place in values ? [] : `${place} Missing`)),
  );

/** What the rounds have met, so that a generator that has become too tame is noticed. */
const met = new Set<string>();

async function checkViewsAgainstSync() {
  const before = await read();
  const [plan, audited, map] = await Promise.all([json('plan'), audit(), json(`map --key ${keys.join()}`)]);
  const allNotes = notesOn(map).filter(({ object }) => isOurs(object));
  const notes = allNotes.filter(({ key }) => keys.includes(key));
  const notable = [...audited.findings.filter(({ finding }) => finding !== 'Missing'), ...plan.changes];
  const oneOfEach = [...new Map(notable.map((each) => [each.finding ?? each.action, each.object])).values()];
  const asked = [...oneOfEach, ...fc.sample(fc.constantFrom(...before.objects), { numRuns: explained, seed })].slice(
    0,
    explained,
  );
  const explanations = [];
  for (const { kind, namespace, name } of asked)
    explanations.push(
      await json(`explain ${kind}/${name} --key ${keys.join()} ${namespace ? `-n ${namespace}` : ''}`.trim()),
    );
  expect(await read(), 'no view writes').toEqual(before);

  const synced = await json('sync');
  const after = await read();
  expect(synced.failures).toEqual([]);
  expect(after.values, 'sync reports what it did').toEqual(changed(before.values, synced.changes));
  expect(synced.waiting.map(({ policy }) => policy)).toEqual(plan.waiting.map(({ policy }) => policy));

  expect(
    findingLines(audited, (finding) => finding === 'Missing'),
    'audit',
  ).toEqual(missingLines(before));
  expect(findingLines(audited, isProblem), 'audit').toEqual(problemLines(synced.problems));

  const onMap = notes.filter(({ present }) => present !== undefined).map(({ place, present }) => [place, present]);
  const atTop = Object.entries(before.values).filter(([place]) => / label \w+$/.test(place));
  expect(before.values, 'all that the map shows is there').toMatchObject(Object.fromEntries(onMap));
  expect(onMap, 'the map shows every label').toEqual(expect.arrayContaining(atTop));
  const stopped = new Set(
    synced.problems.filter(({ withheld }) => withheld).map(({ object, withheld }) => placeOf(object, withheld)),
  );
  for (const { place, value } of notes.filter((note) => !stopped.has(note.place)))
    expect(value, `map: ${place}`).toBe(after.values[place]);
  for (const note of notes) expect(map.values[note.after], `map: ${note.place}`).toBe(after.values[note.place]);
  expect(map.written, 'map').toBe(synced.totals.objects);
  const marked = allNotes.flatMap(({ place, problems }) => problems.map(({ reason }) => `${place} ${reason}`));
  expect(sorted(marked), 'map').toEqual(problemLines(synced.problems));
  const held = allNotes.filter(({ state }) => state === 'held').map(({ place }) => `${place} Held`);
  expect(sorted(held), 'map').toEqual(findingLines({ findings: heldIn(audited) }, () => true));

  for (const { object, keys: said } of explanations) {
    for (const each of said) {
      const place = placeOf(object, each);
      expect([each.present, each.after], `explain: ${place}`).toEqual([before.values[place], after.values[place]]);
      const note = notes.find((other) => other.place === place);
      if (note) expect([each.value, each.from?.policy], `explain: ${place}`).toEqual([note.value, note.from?.policy]);
    }
    const problems = said.flatMap((each) => each.problems).map((problem) => ({ ...problem, object }));
    expect(problemLines(problems), 'explain').toEqual(
      problemLines(
        synced.problems.filter(
          (each) => nameOf(each.object) === nameOf(object) && keys.includes(each.key.split(' ')[1]),
        ),
      ),
    );
  }

  // A plan shows the changes that would wait for approval too.
  const approved = plan.waiting.length > 0 ? await json('sync --approve') : synced;
  expect((await read()).values, 'plan').toEqual(changed(before.values, plan.changes));
  expect(problemLines(approved.problems), 'plan').toEqual(problemLines(plan.problems));
  for (const { finding, action } of notable) met.add(finding ?? action);
}

async function checkStatus() {
  const writes = await countWrites(cluster);
  const controller = await startController(cluster);
  const [plan, audited, map] = await Promise.all([json('plan'), audit(), json('map')]);
  expect(plan.changes).toEqual([]);
  const annotations = (await listAll()).map(({ metadata, spec }) =>
    Object.values({ ...metadata.annotations, ...spec?.template?.metadata.annotations }).join(),
  );
  const objectsIn = (items) => new Set(items.map(({ object }) => nameOf(object))).size;
  const standings = map.objects.flatMap(({ standing }) => map.standings[standing].policies);

  for (const { metadata, spec } of await cluster.list('clustermetadatapolicies')) {
    const its = (items) => items.filter(({ policy }) => policy === metadata.name);
    const expected =
      spec.mode === 'DryRun'
        ? { wouldChange: objectsIn(its(plan.ifEnforced.changes).filter(({ from, to }) => from !== to)) }
        : {
            sources: its(standings).filter(({ source }) => source).length,
            reached: its(standings).length,
            written: annotations.filter((text) => text.includes(`"policy":"${metadata.name}"`)).length,
            held: objectsIn(its(heldIn(audited))),
            problems: its(plan.problems).length,
          };
    await expect.poll(() => readyOf(cluster, metadata.name)).toBeDefined();
    await expect
      .poll(async () => (await statusOf(cluster, metadata.name)).counts, { message: metadata.name })
      .toMatchObject(expected);
    const { problems = [] } = await statusOf(cluster, metadata.name);
    const planned = its(spec.mode === 'DryRun' ? plan.ifEnforced.problems : plan.problems);
    expect(problemLines(planned), metadata.name).toEqual(
      expect.arrayContaining(problems.map(({ object, key, reason }) => `${object}: ${key} ${reason}`)),
    );
  }
  await controller.stop();
  expect(await writes(), 'the controller has nothing to add').toEqual([]);
}

test(
  `every view agrees with sync, on ${estates} random estates that change under their policies`,
  async () => {
    const histories = fc.sample(fc.array(estate, { minLength: rounds, maxLength: rounds }), {
      numRuns: estates,
      seed,
      unbiased: true,
    });
    for (let round = 0; round < rounds; round++) {
      await Promise.all(histories.map((states, index) => build(cluster, `e${index}`, states[round])));
      await checkViewsAgainstSync();
    }
    await checkStatus();
    if (seed === 1)
      expect([...met]).toEqual(
        expect.arrayContaining([
          'add',
          'update',
          'displace',
          'withdraw',
          'Conflict',
          'SelectorGuard',
          'Held',
          'AwaitingApproval',
        ]),
      );
  },
  60_000 * estates,
);
