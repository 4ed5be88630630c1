// Random graphs of namespaces and owned objects, under random policies, through random histories.

import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { components } from '../util/components.ts';
import { policyId } from './policies/policy.ts';
import { expectFresh, field, inherit, key, onConflict, rarely, record, runs, sometimes } from './testing/arbitrary.ts';
import { Bench } from './testing/bench.ts';
import { link, object, parseRef, policy } from './testing/objects.ts';
import { Reference } from './testing/reference.ts';

const namespaces = ['n0', 'n1', 'n2', 'n3'].map((name) => `Namespace/${name}`);
const widgets = ['Widget/n1/w0', 'Widget/n1/w1', 'Gadget/n1/w2', 'Widget/n1/w3', 'Gadget/n2/w4'];
const refs = [...namespaces, ...widgets];
const keys = ['labels.a', 'labels.b', 'annotations.a', 'annotations.b'];
const parentLabel = 'heirloom.dev/parent';

// As with Flux, anything can hang below a Widget, its own namespace included.
const boss = link('boss', {
  parent: { kind: 'Widget' },
  child: { kind: '*' },
  match: [{ parent: 'metadata.name', child: "metadata.labels['heirloom.dev/boss']" }],
});

const value = fc.constantFrom('x', 'y', 'z', '');
const values = fc.dictionary(key, value, { maxKeys: 2, noNullPrototype: true });
const ref = fc.constantFrom(...refs);
const pick = sometimes(fc.nat(8), 2);
const place = record({ parent: fc.option(fc.nat(8), { nil: undefined }), second: pick, boss: sometimes(fc.nat(8)) });
const matcher = fc.constantFrom(
  { kind: 'Namespace' },
  { kind: '*' },
  { kind: 'Widget' },
  { kind: 'Gadget' },
  { name: 'n0' },
  { name: '*1' },
  { selector: { matchLabels: { b: 'x' } } },
  { namespaceSelector: { matchLabels: { a: 'x' } } },
);
const matchers = fc.array(matcher, { minLength: 1, maxLength: 2 });
// Each key reads only itself and the keys before it in `keys`, so no policies form a loop.
const derive = fc.constantFrom(
  { labels: { a: "labels.a + 'd'" } },
  { labels: { a: 'object.metadata.labels.b' } },
  { labels: { b: "labels.a + 'd'" } },
  { labels: { b: 'labels.a' }, annotations: { a: 'labels.b' } },
  { annotations: { b: "annotations.a + '-' + labels.b" } },
);
const rule = fc
  .tuple(
    fc.oneof(
      { arbitrary: record({ inherit }), weight: 6 },
      { arbitrary: record({ derive }), weight: 3 },
      { arbitrary: fc.tuple(field, key, value).map(([f, k, v]) => ({ set: { [f]: { [k]: v } } })), weight: 2 },
    ),
    record({ onConflict, fallback: rarely(6), to: sometimes(matchers), exclude: sometimes(matchers, 8) }),
  )
  .map((parts) => Object.assign({}, ...parts));
const name = fc.constantFrom('p', 'q', 'r', 'n1/t');
const spec = (wild) =>
  record({
    from: matchers,
    through: fc.oneof(
      fc.constant(['namespace', 'namespace-tree', 'owner', 'boss']),
      fc.shuffledSubarray(['namespace', 'namespace-tree', 'owner', 'boss'], { minLength: 1 }),
    ),
    priority: fc.nat(1),
    mode: wild ? rarely(8).map((dry) => (dry ? 'DryRun' : 'Enforce')) : fc.constant('Enforce'),
    rules: fc.array(rule, { minLength: 1, maxLength: 3 }),
  });

const lock = record({
  from: matchers,
  through: fc.constant(['namespace-tree', 'namespace']),
  rules: fc.tuple(
    record({ inherit, onConflict: fc.constantFrom('Overwrite', 'Exclusive'), locked: fc.constant(true) }),
  ),
});

/** A `wild` history has cycles, missing parents, locks and DryRun. */
function history(wild) {
  const step = (op, fields = {}) => record({ op: fc.constant(op), ...fields });
  const edit = step('edit', { ref, field, key, value: fc.option(value, { freq: 3 }) });
  const steps = fc.oneof(
    edit,
    edit,
    edit,
    step('move', { ref, place }),
    step('move', { ref, place }),
    step('skip', { ref, key: fc.option(key) }),
    step('apply', { name, spec: spec(wild) }),
    step('end', { name }),
    step('restore', { ref: fc.option(ref) }),
    step('restart'),
    step('lag', { seen: fc.subarray(refs), work: fc.nat(6), steps: fc.nat(40) }),
    ...(wild
      ? [step('toggle', { ref }), step('toggle', { ref }), step('apply', { name: fc.constant('l'), spec: lock })]
      : []),
  );
  return record({
    start: fc.tuple(...refs.map(() => record({ labels: values, annotations: values, place }))),
    policies: fc.array(record({ name, spec: spec(wild) }), { minLength: 1, maxLength: 3 }),
    rounds: fc.array(fc.array(steps, { minLength: 1, maxLength: 4 }), { maxLength: 6 }),
  });
}

/** Plays a history, and keeps its own record of what users have put on each object. */
class Player {
  own = new Map();

  constructor(wild, { start, policies }, settings = {}) {
    this.bench = new Bench(settings);
    this.store = this.bench.store;
    this.wild = wild;
    this.bench.paused = true;
    this.bench.links = [boss];
    refs.forEach((ref, index) => {
      this.create(ref, start[index]);
      this.move({ ref, place: start[index].place });
    });
    for (const each of policies) this.apply(each);
  }

  create(ref, { labels = {}, annotations = {} }) {
    this.bench.add(object(ref, labels, { annotations }));
    const pairs = Object.entries({ labels, annotations }).flatMap(([field, map]) =>
      Object.entries(map).map(([key, value]) => [`${field}.${key}`, value]),
    );
    this.own.set(ref, new Map(pairs));
  }

  edit({ ref, field, key, value }) {
    const present = this.store.objects.get(ref)?.metadata[field]?.[key] ?? null;
    const metadataKey = field === 'labels' ? key : `@${key}`;
    const last = this.bench.writes
      .flatMap((write) => (write.ref === ref ? write.changes : []))
      .findLast((change) => change.key === metadataKey);
    // Putting back what Heirloom left, before it has noticed the first edit, leaves nothing to notice.
    if (!this.own.has(ref) || present === value || (last?.entry && (last.to ?? null) === value)) return;
    this.bench.patch(ref, { metadata: { [field]: { [key]: value } } });
    if (value === null) this.own.get(ref).delete(`${field}.${key}`);
    else this.own.get(ref).set(`${field}.${key}`, value);
  }

  skip({ ref, key }) {
    if (this.own.has(ref)) this.bench.annotate(ref, { 'heirloom.dev/skip': key });
  }

  move({ ref, place }) {
    if (!this.own.has(ref)) return;
    const choose = (all, index) => {
      const allowed = this.wild ? all : all.filter((each) => refs.indexOf(each) < refs.indexOf(ref));
      return index === undefined ? undefined : allowed[index % allowed.length];
    };
    const nameOf = (chosen) => (chosen ? parseRef(chosen).name : null);
    const bosses = widgets.filter((each) => each.startsWith('Widget'));
    this.bench.label(ref, { 'heirloom.dev/boss': nameOf(choose(bosses, place.boss)) });
    if (namespaces.includes(ref)) {
      this.bench.label(ref, { [parentLabel]: nameOf(choose(namespaces, place.parent)) });
      return;
    }
    const peers = widgets.filter((each) => parseRef(each).namespace === parseRef(ref).namespace);
    const owners = new Set([choose(peers, place.parent), choose(peers, place.second)].filter(Boolean));
    this.bench.patch(ref, { metadata: { ownerReferences: this.store.ownerReferences([...owners]) } });
  }

  toggle({ ref }) {
    if (this.own.delete(ref)) this.bench.remove(ref);
    else this.create(ref, {});
  }

  apply({ name, spec }) {
    this.bench.configure([...this.bench.policies.filter((each) => policyId(each) !== name), policy(name, spec)]);
  }

  end({ name }) {
    this.bench.deletePolicy(name);
  }

  /** With a new UID, to which the owner references are then mended. */
  restore({ ref }) {
    for (const each of this.own.keys()) {
      const stored = this.store.get(each);
      if (ref === null || ref === each) this.store.restore(each, stored, { uid: `${stored.metadata.uid}+` });
    }
    for (const each of this.own.keys()) {
      const { namespace, ownerReferences = [] } = this.store.get(each).metadata;
      const owners = ownerReferences.map(({ kind, name }) => `${kind}/${namespace}/${name}`);
      this.bench.patch(each, { metadata: { ownerReferences: this.store.ownerReferences(owners) } });
    }
  }

  restart() {
    this.bench.restart();
  }

  /** Heirloom sees only some of what has happened, and acts on that. */
  lag({ seen, work, steps }) {
    for (const ref of seen) this.bench.deliver(ref);
    for (let done = 0; done < work; done++) this.bench.work();
    this.bench.step(steps);
  }

  present(ref) {
    const { metadata } = this.store.get(ref);
    return keys.map((key) => metadata[key.split('.')[0]]?.[key.split('.')[1]]);
  }

  /** The graph with users' values only, for the reference. */
  things() {
    const things = new Map(refs.map((ref) => [ref, { ...parseRef(ref), own: new Map(this.own.get(ref)) }]));
    for (const [ref, thing] of things) {
      const { labels, annotations, ownerReferences = [] } = this.store.get(ref).metadata;
      const find = (...found) => found.flatMap((each) => things.get(each) ?? []);
      thing.own.set('annotations.heirloom.dev/skip', annotations['heirloom.dev/skip']);
      thing.parents = {
        namespace: find(`Namespace/${thing.namespace}`),
        'namespace-tree': find(`Namespace/${labels[parentLabel]}`),
        owner: find(...ownerReferences.map(({ kind, name }) => `${kind}/${thing.namespace}/${name}`)),
        boss: find(`Widget/n1/${labels['heirloom.dev/boss']}`),
      };
    }
    return things;
  }

  play(rounds, check) {
    for (const round of [[], ...rounds]) {
      for (const step of round) this[step.op](step);
      const before = this.bench.writes.length;
      this.bench.settle();
      expectFresh(this.bench);
      check(this.bench.writes.slice(before));
    }
  }

  expectReference() {
    const things = this.things();
    const parents = (thing) => Object.values(thing.parents).flat();
    expect(components(things.values(), parents)).toHaveLength(refs.length);
    const reference = new Reference(this.bench.policies, keys);
    for (const [ref, thing] of things)
      expect([ref, this.present(ref)]).toEqual([ref, keys.map((key) => reference.value(thing, key))]);
  }

  /** Settles, and approves until nothing waits. One approval can uncover more, as when a value is given back. */
  approveAll() {
    for (let times = 0; times < 10; times++) {
      const waiting = this.bench.settle().brake.policies.filter(({ id }) => this.bench.pending(id));
      if (waiting.length === 0) return;
      for (const { id } of waiting) this.bench.approve(id);
    }
    throw new Error('changes still wait');
  }

  expectRestored() {
    for (const each of this.bench.policies) this.bench.deletePolicy(policyId(each));
    this.approveAll();
    for (const [ref, own] of this.own) {
      expect([ref, this.present(ref)]).toEqual([ref, keys.map((key) => own.get(key))]);
      const { labels, annotations } = this.store.get(ref).metadata;
      expect(Object.keys({ ...labels, ...annotations }).filter((key) => key.includes('.heirloom.dev'))).toEqual([]);
    }
  }
}

/** A second write is allowed only after one that restores, or around a tenant's. */
function expectQuiet(writes) {
  if (writes.some(({ tenant }) => tenant)) return;
  const written = writes.filter(({ manager }) => manager === 'heirloom').map(({ ref }) => ref);
  const restored = writes.filter(({ manager }) => manager !== 'heirloom').map(({ ref }) => ref);
  for (const list of [written, restored]) expect(list).toEqual([...new Set(list)]);
}

function playTame(story) {
  const player = new Player(false, story);
  player.play(story.rounds, (writes) => {
    player.expectReference();
    expectQuiet(writes);
  });
  player.expectRestored();
}

test('without cycles or missing parents, every history ends at the values of the reference', () => {
  fc.assert(fc.property(history(false), playTame), runs(20));
}, 600_000);

function playWild(story, mostInOneStep) {
  const player = new Player(true, story, { mostInOneStep });
  player.play(story.rounds, expectQuiet);
  player.expectRestored();
}

test('with them, every history comes to rest where a new engine would, and all is given back', () => {
  fc.assert(fc.property(history(true), fc.constantFrom(undefined, undefined, 1, 3), playWild), runs(20));
}, 600_000);

/** Every policy has the same limit. It knows which objects may change freely: those with drift or an approval. */
class BrakedPlayer extends Player {
  static maxChanges = 2;
  edited = new Set();
  approvedIn = new Set();

  apply({ name, spec }) {
    super.apply({ name, spec: { ...spec, safety: { maxChanges: BrakedPlayer.maxChanges } } });
  }

  edit(step) {
    super.edit(step);
    this.edited.add(`${step.ref} ${step.field === 'labels' ? '' : '@'}${step.key}`);
  }

  approve({ name, namespace }) {
    this.bench.approve(name, [namespace]);
    this.approvedIn.add(namespace);
  }

  expectWithinLimit(writes) {
    const isApproved = (ref) => this.approvedIn.has(parseRef(ref).namespace || parseRef(ref).name);
    const counts = (ref, { key, from, to }) =>
      from !== undefined && from !== to && !key.includes('heirloom.dev') && !this.edited.has(`${ref} ${key}`);
    const changed = writes.filter(({ ref, changes }) => !isApproved(ref) && changes.some((each) => counts(ref, each)));
    const most = BrakedPlayer.maxChanges * this.bench.policies.length;
    expect(new Set(changed.map(({ ref }) => ref)).size).toBeLessThanOrEqual(most);
  }
}

function playBraked(story, pauses) {
  const player = new BrakedPlayer(false, story);
  const { bench } = player;
  [[], ...story.rounds].forEach((round, index) => {
    const { approval, restart, all } = pauses[index];
    const before = bench.writes.length;
    if (approval) player.approve(approval);
    if (restart) bench.restart();
    // A restart begins the minute's count afresh, so here it comes only before a round's changes.
    for (const step of round) if (step.op !== 'restart') player[step.op](step);
    player.expectWithinLimit(bench.settle().writes.slice(before));
    bench.now += 30_000;
    if (!all) return;
    player.approveAll();
    player.expectReference();
    player.approvedIn.clear();
  });
  player.approveAll();
  player.expectReference();
  expectFresh(bench);
  player.expectRestored();
}

test('with a brake, no history writes past the limit unapproved, and approval ends at the same values', () => {
  const approval = sometimes(record({ name, namespace: fc.constantFrom('n0', 'n1', 'n2') }), 3);
  const between = fc.array(record({ approval, restart: rarely(3), all: rarely(5) }), { minLength: 7, maxLength: 7 });
  fc.assert(fc.property(history(false), between, playBraked), runs(20));
}, 600_000);

test.each(parse(readFileSync(new URL('testing/histories.yaml', import.meta.url), 'utf8')))(
  'those properties hold when $name',
  (story) => {
    if (story.play === 'tame') playTame(story);
    else if (story.play === 'braked') playBraked(story, story.pauses);
    else playWild(story, story.mostInOneStep);
  },
);
