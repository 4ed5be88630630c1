// The main job, and the promises Reversible and Harmless, with the controller running throughout.
import { beforeAll, describe, expect, test } from 'vitest';
import { useCluster } from '../support/cluster.ts';
import { startController } from '../support/heirloom.ts';
import {
  configMap,
  crd,
  deployment,
  job,
  namespace,
  ownedBy,
  policy,
  refusingPolicy,
  secret,
  service,
  treePolicy,
} from '../support/objects.ts';
import {
  applyPolicy,
  countWrites,
  deletePolicy,
  installCrds,
  labelOn,
  metadataIn,
  problemsOf,
  readyOf,
  statusOf,
} from '../support/policies.ts';
import { startThirdPartyWebhook } from '../support/third-party-webhook.ts';

const cluster = useCluster();
const team = { inherit: { labels: ['team'] } };
const teamOf = (ref: string) => async () => (await cluster.labels(ref)).team;
let controller: Awaited<ReturnType<typeof startController>>;

beforeAll(async () => {
  const onlyInStorage = {
    type: 'object',
    properties: { spec: { type: 'object', properties: { size: { type: 'integer' } } } },
  };
  await cluster.apply(
    crd('Gadget', {
      versions: [
        { name: 'v2', schema: { openAPIV3Schema: { type: 'object' } } },
        { name: 'v1', schema: { openAPIV3Schema: onlyInStorage } },
      ],
    }),
  );
  await installCrds(cluster);
  controller = await startController(cluster);
});

describe('a label on a namespace', () => {
  test('reaches child namespaces, workloads and running pods, follows, and leaves each object as it was', async () => {
    await cluster.create([
      namespace('shop'),
      namespace('shop-web', {}, 'shop'),
      deployment('shop-web/web'),
      configMap('shop-web/settings'),
    ]);
    await expect.poll(() => cluster.list('shop-web/pods')).toHaveLength(1);
    const [pod] = await cluster.list('shop-web/pods');
    const everything = () => metadataIn(cluster, ['shop', 'shop-web'], ['deploy', 'rs', 'pods', 'cm', 'sa']);
    await expect.poll(() => cluster.list('shop-web/cm')).toHaveLength(2);
    const before = await everything();
    const teams = async () => new Set(Object.values(await everything()).map(({ labels }) => labels.team));
    const writes = await countWrites(cluster);

    await applyPolicy(cluster, treePolicy('shop', [team]));
    await cluster.label('namespace/shop', { team: 'a' });
    await expect.poll(teams).toEqual(new Set(['a']));
    await cluster.label('namespace/shop', { team: 'b' });
    await expect.poll(teams).toEqual(new Set(['b']));
    await cluster.label('namespace/shop', { team: null });
    await expect.poll(everything).toEqual(before);

    await cluster.label('namespace/shop', { team: 'c' });
    await expect.poll(teams).toEqual(new Set(['c']));
    await cluster.label('namespace/shop-web', { 'heirloom.dev/parent': null });
    await expect.poll(() => labelOn(cluster, 'shop-web/pods', 'team')).toEqual([undefined]);
    await cluster.label('namespace/shop-web', { 'heirloom.dev/parent': 'shop' });
    await expect.poll(teams).toEqual(new Set(['c']));
    await deletePolicy(cluster, 'shop');
    await cluster.label('namespace/shop', { team: null });
    expect(await everything()).toEqual(before);

    expect((await cluster.list('shop-web/pods')).map(({ metadata }) => metadata.uid)).toEqual([pod.metadata.uid]);
    for (const { verb, patch, uri } of await writes()) {
      expect([verb, Object.keys(patch)]).toEqual(['patch', ['metadata']]);
      const { labels: _, annotations: __, ...conditions } = patch.metadata;
      expect(Object.keys(conditions).sort()).toEqual(['resourceVersion', 'uid']);
      expect(uri).toContain('fieldManager=heirloom');
    }
  });

  test('displaces an own value under Overwrite, which is back when the namespace leaves the tree', async () => {
    await cluster.apply([
      namespace('bank', { team: 'a' }),
      namespace('bank-guest', { team: 'own' }),
      configMap('bank-guest/c'),
    ]);
    await applyPolicy(cluster, treePolicy('bank', [{ ...team, onConflict: 'Overwrite' }]));
    const before = await cluster.labels('namespace/bank-guest');

    await cluster.label('namespace/bank-guest', { 'heirloom.dev/parent': 'bank' });
    await expect.poll(teamOf('bank-guest/cm/c')).toBe('a');
    expect(await teamOf('namespace/bank-guest')()).toBe('a');
    await cluster.label('namespace/bank-guest', { 'heirloom.dev/parent': null });
    await expect.poll(teamOf('bank-guest/cm/c')).toBe('own');
    expect(await cluster.labels('namespace/bank-guest')).toEqual(before);

    await deletePolicy(cluster, 'bank');
    expect(await cluster.labels('namespace/bank-guest')).toEqual(before);
  });

  test('reports an own value that stays under Keep, with counts, kinds and Events', async () => {
    await cluster.apply([namespace('keep', { team: 'a' }), configMap('keep/mine', { team: 'own' }), secret('keep/s')]);
    await applyPolicy(cluster, treePolicy('keep', [{ ...team, to: [{ name: 'mine' }, { kind: 'Secret' }] }]));
    await expect
      .poll(() => statusOf(cluster, 'keep'))
      .toMatchObject({
        observedGeneration: 1,
        counts: { sources: 1, written: 1, problems: 1 },
        kinds: [{ group: '', kind: 'Secret' }],
        problems: [
          {
            object: 'ConfigMap keep/mine',
            key: 'label team',
            reason: 'Conflict',
            remedy: expect.stringContaining('onConflict'),
          },
        ],
      });
    expect(await teamOf('keep/cm/mine')()).toBe('own');
    await expect.poll(() => cluster.kubectl('describe', 'cmp', 'keep')).toMatch(/Warning\s+Conflict/);
    expect(await cluster.kubectl('get', 'cmp', 'keep')).toMatch(
      /READY\s+MODE\s+SOURCES\s+REACHED\s+WRITTEN\s+PROBLEMS.*\nkeep\s+True\s+Enforce\s+1\s+\d+\s+1\s+1/,
    );
    await deletePolicy(cluster, 'keep');
  });

  test('is not written where it is excluded, nor on the excluded Namespace, nor in system namespaces', async () => {
    await cluster.apply([namespace('wide-in'), namespace('wide-out'), configMap('wide-in/c'), configMap('wide-out/c')]);
    const rule = {
      set: { labels: { wide: 'yes' } },
      to: [{ kind: 'Namespace' }, { kind: 'ConfigMap' }],
      exclude: [{ namespace: 'wide-out' }],
    };
    await applyPolicy(
      cluster,
      policy('wide', { from: [{ kind: 'Namespace' }], through: ['namespace'], rules: [rule] }),
    );
    const marked = [...(await cluster.list('namespaces', 'wide')), ...(await cluster.list('cm', 'wide'))];
    const namespaces = new Set(marked.map(({ metadata }) => metadata.namespace ?? metadata.name));
    expect(namespaces).toContain('wide-in');
    expect([...namespaces].filter((name) => /^kube-|wide-out/.test(name))).toEqual([]);
    await deletePolicy(cluster, 'wide');
  });
});

describe('a policy', () => {
  test('in DryRun says what would change, writes nothing, and holds what it wrote', async () => {
    await cluster.apply([namespace('dry', { team: 'a' }), secret('dry/s')]);
    const rules = [{ ...team, to: [{ kind: 'Secret' }] }];
    await applyPolicy(cluster, treePolicy('dry', rules, { mode: 'DryRun' }));
    expect(await statusOf(cluster, 'dry')).toMatchObject({
      counts: { wouldChange: 1, written: 0 },
      changes: [{ object: 'Secret dry/s', key: 'label team', action: 'add', value: 'a' }],
    });
    expect(await teamOf('dry/secret/s')()).toBeUndefined();

    await applyPolicy(cluster, treePolicy('dry', rules));
    expect(await statusOf(cluster, 'dry')).not.toHaveProperty('changes');
    await applyPolicy(cluster, treePolicy('dry', rules, { mode: 'DryRun' }));
    await cluster.label('namespace/dry', { team: null });
    await expect
      .poll(() => statusOf(cluster, 'dry'))
      .toMatchObject({ counts: { held: 1 }, changes: [{ action: 'withdraw' }] });
    expect(await teamOf('dry/secret/s')()).toBe('a');
    await deletePolicy(cluster, 'dry');
    expect(await teamOf('dry/secret/s')()).toBeUndefined();
  });

  test("with Retain leaves its values as the objects' own, which no later policy takes for Heirloom's", async () => {
    await cluster.apply([namespace('stay', { team: 'a' }), deployment('stay/web', { team: 'old' })]);
    await cluster.annotate('namespace/stay', { note: 'n' });
    const rules = [{ inherit: { labels: ['team'], annotations: ['note'] }, onConflict: 'Overwrite' }];
    await applyPolicy(cluster, treePolicy('stay', rules, { onDelete: 'Retain' }));
    await expect.poll(() => labelOn(cluster, 'stay/pods', 'team')).toEqual(['a']);
    await deletePolicy(cluster, 'stay');

    await cluster.label('namespace/stay', { team: null });
    await applyPolicy(cluster, treePolicy('stay', [team]));
    await deletePolicy(cluster, 'stay');
    for (const kind of ['deploy', 'rs', 'pods']) {
      const [{ metadata }] = await cluster.list(`stay/${kind}`);
      expect(metadata).toMatchObject({ labels: { team: 'a' }, annotations: { note: 'n' } });
      expect(JSON.stringify([metadata.labels, metadata.annotations])).not.toContain('heirloom.dev');
    }
  });

  test('that is invalid says which field and why, holds what it wrote, and stops no other', async () => {
    await cluster.apply([
      namespace('bad', { team: 'a' }),
      secret('bad/s'),
      namespace('good', { team: 'g' }),
      secret('good/s'),
    ]);
    await applyPolicy(cluster, treePolicy('bad', [team]));
    await cluster.apply(
      treePolicy('bad', [{ set: { labels: { 'pod-template-hash': 'x' } } }], { through: ['namespace', 'ownr'] }),
    );
    await expect.poll(() => readyOf(cluster, 'bad')).toMatchObject({ status: 'False', reason: 'InvalidPolicy' });
    expect((await problemsOf(cluster, 'bad')).map(({ message }) => message)).toEqual([
      expect.stringMatching(/^spec.through\[1\]: there is no link named ownr.*owner/),
      expect.stringMatching(/^spec.rules\[0\].set.labels.pod-template-hash: .*reserved/),
    ]);
    await applyPolicy(cluster, treePolicy('good', [team]));
    expect([await teamOf('bad/secret/s')(), await teamOf('good/secret/s')()]).toEqual(['a', 'g']);
    await Promise.all([deletePolicy(cluster, 'bad'), deletePolicy(cluster, 'good')]);
    expect(await teamOf('bad/secret/s')()).toBeUndefined();
  });

  test('has its finalizer and its record of a kind before the first write to that kind', async () => {
    await cluster.apply([namespace('first', { team: 'a' }), secret('first/s')]);
    await applyPolicy(cluster, treePolicy('first', [{ ...team, to: [{ kind: 'Secret' }] }]));

    const writes = (await cluster.writesBy('heirloom/')).filter(({ status }) => status === 200);
    const written = writes.findIndex(({ object }) => object === 'first/secrets/s');
    expect(written).toBeGreaterThan(0);
    const earlier = writes.slice(0, written).filter(({ object }) => object === 'clustermetadatapolicies/first');
    expect(earlier.flatMap(({ patch }) => patch.status?.kinds ?? [])).toEqual([{ group: '', kind: 'Secret' }]);
    expect(earlier.flatMap(({ patch }) => patch.metadata.finalizers ?? [])).toHaveLength(1);
    await deletePolicy(cluster, 'first');
  });

  test('counts all its problems, lists the first 20, and is Ready all the same', async () => {
    const secrets = Array.from({ length: 25 }, (_, index) => secret(`many/s${index}`, { team: 'own' }));
    await cluster.create([namespace('many', { team: 'a' }), ...secrets]);
    await applyPolicy(cluster, treePolicy('many', [{ ...team, to: [{ kind: 'Secret' }] }]));
    await expect
      .poll(() => statusOf(cluster, 'many'))
      .toMatchObject({ conditions: [{ status: 'True' }], counts: { problems: 25 } });
    expect(await problemsOf(cluster, 'many')).toHaveLength(20);
    await deletePolicy(cluster, 'many');
  });

  test('with a locked rule is not Ready while there is no webhook', async () => {
    const rule = { ...team, onConflict: 'Overwrite', locked: true };
    await cluster.apply(treePolicy('unguarded', [rule], { through: ['namespace-tree'] }));
    await expect
      .poll(() => readyOf(cluster, 'unguarded'))
      .toMatchObject({
        status: 'False',
        reason: 'NeedsWebhook',
        message: expect.stringContaining('--webhook-address'),
      });
    await deletePolicy(cluster, 'unguarded');
  });

  const everything = [{ kind: '*' }];
  test.each([
    [
      'a matcher that is pruned to nothing',
      { rules: [{ set: { labels: { a: 'b' } }, to: [{ kinds: ['Pod'] }] }] },
      /to\[0\].*at least 1 properties/,
    ],
    ['an empty list', { rules: [{ set: { labels: { a: 'b' } }, to: [] }] }, /at least 1 items/],
    ['an empty selector', { from: [{ selector: {} }] }, /selector.*at least 1 properties/],
    [
      'a selector without values',
      { from: [{ selector: { matchExpressions: [{ key: 'a', operator: 'In' }] } }] },
      /need values/,
    ],
    ['a bad key', { rules: [{ set: { labels: { 'a b': 'c' } } }] }, /a key is/],
    ['a bad value', { rules: [{ set: { labels: { a: 'b c' } } }] }, /labels.a.*should match/],
    [
      'two actions in a rule',
      { through: ['owner'], rules: [{ ...team, set: { labels: { a: 'b' } } }] },
      /exactly one of/,
    ],
    ['inherit with no link', { rules: [team] }, /inherit needs through/],
    ['a lock under Keep', { through: ['namespace'], rules: [{ ...team, locked: true }] }, /locked needs/],
    [
      'a lock through owners',
      { through: ['owner'], rules: [{ ...team, locked: true, onConflict: 'Overwrite' }] },
      /locked allows only/,
    ],
  ])('with %s is refused by the API server', async (_, spec, message) => {
    const draft = policy('refused', { from: everything, rules: [{ set: { labels: { a: 'b' } } }], ...spec });
    await expect(cluster.create(draft)).rejects.toThrow(message);
  });

  test('is described by kubectl explain', async () => {
    await expect
      .poll(() => cluster.kubectl('explain', 'cmp.spec.rules.onConflict').catch(String))
      .toContain('Overwrite: an offer displaces it');
  });
});

describe('harmlessness', () => {
  test('no tracking key reaches a child under "*"', async () => {
    const tracking = {
      'app.kubernetes.io/instance': 'x',
      'argocd.argoproj.io/instance': 'x',
      'kustomize.toolkit.fluxcd.io/name': 'x',
      'helm.sh/chart': 'x',
    };
    await cluster.apply([namespace('star', { ...tracking, team: 'a' }), secret('star/s')]);
    await applyPolicy(cluster, treePolicy('star', [{ inherit: { labels: ['*'] } }]));
    expect(await cluster.labels('star/secret/s')).toEqual({ team: 'a' });
    await deletePolicy(cluster, 'star');
  });

  test("a label that would make a Job's pod match a Service is withheld, until the Service goes", async () => {
    await cluster.apply([
      namespace('sel', { team: 'a', tier: 'web' }),
      service('sel/front', { tier: 'web' }),
      job('sel/batch'),
    ]);
    await applyPolicy(cluster, treePolicy('sel', [{ inherit: { labels: ['team', 'tier'] } }]));
    await expect.poll(() => labelOn(cluster, 'sel/pods', 'team')).toEqual(['a']);
    expect(await labelOn(cluster, 'sel/pods', 'tier')).toEqual([undefined]);
    await expect
      .poll(() => problemsOf(cluster, 'sel'))
      .toMatchObject([
        { reason: 'SelectorGuard', key: 'label tier', message: expect.stringContaining('Service sel/front') },
      ]);
    await cluster.remove('sel/service/front');
    await expect.poll(() => labelOn(cluster, 'sel/pods', 'tier')).toEqual(['web']);

    // Now a selector comes to depend on the key. It is left, and the deleted policy says why it waits.
    await cluster.apply(service('sel/later', { tier: 'web' }));
    await expect.poll(teamOf('sel/service/later')).toBe('a');
    await cluster.remove('cmp/sel');
    await expect.poll(() => labelOn(cluster, 'sel/pods', 'team')).toEqual([undefined]);
    await expect
      .poll(() => statusOf(cluster, 'sel'))
      .toMatchObject({
        conditions: [{ reason: 'Withdrawing' }],
        problems: [{ reason: 'SelectorGuard', message: expect.stringContaining('Service sel/later') }],
      });
    expect(await labelOn(cluster, 'sel/pods', 'tier')).toEqual(['web']);
    await cluster.remove('sel/service/later');
    await expect.poll(() => cluster.exists('cmp/sel')).toBe(false);
    expect(await labelOn(cluster, 'sel/pods', 'tier')).toEqual([undefined]);
  });

  test('an annotation meant for one Service reaches only that one', async () => {
    await cluster.apply([
      namespace('lb'),
      service('lb/inner', { a: 'b' }),
      service('lb/outer', { a: 'b' }, { type: 'LoadBalancer' }),
    ]);
    const rule = {
      set: { annotations: { 'lb.example.com/internal': 'true' } },
      to: [{ kind: 'Service', fields: { 'spec.type': 'LoadBalancer' } }],
    };
    await applyPolicy(cluster, treePolicy('lb', [rule]));
    expect(await cluster.annotations('lb/service/outer')).toHaveProperty(['lb.example.com/internal'], 'true');
    expect(await cluster.annotations('lb/service/inner')).toEqual({});
    await cluster.patch('lb/service/outer', { spec: { type: 'ClusterIP' } });
    await expect.poll(() => cluster.annotations('lb/service/outer')).toEqual({});

    await applyPolicy(cluster, treePolicy('lb', [{ ...rule, to: [{ kind: 'Service', name: 'inner' }] }]));
    expect(await cluster.annotations('lb/service/inner')).toHaveProperty(['lb.example.com/internal'], 'true');
    expect(await cluster.annotations('lb/service/outer')).toEqual({});
    await deletePolicy(cluster, 'lb');
  });

  test('a custom resource keeps the fields that only its storage version has, and passes values on', async () => {
    await cluster.apply(namespace('crd'));
    const [gadget] = await cluster.create({
      apiVersion: 'example.com/v1',
      kind: 'Gadget',
      metadata: { name: 'g', namespace: 'crd', labels: { team: 'a' } },
      spec: { size: 3 },
    });
    await cluster.apply(configMap('crd/part', {}, ownedBy(gadget)));
    await applyPolicy(
      cluster,
      policy('crd', {
        from: [{ kind: 'Gadget' }],
        through: ['owner'],
        rules: [team, { set: { labels: { seen: 'yes' } } }],
      }),
    );
    const { body } = await cluster.request('GET', '/apis/example.com/v1/namespaces/crd/gadgets/g');
    expect(body).toMatchObject({ metadata: { labels: { seen: 'yes' } }, spec: { size: 3 } });
    expect(await teamOf('crd/cm/part')()).toBe('a');
    await deletePolicy(cluster, 'crd');
  });

  test('an object that is too large, or that is refused, is reported, and all others are written', async () => {
    const messageExpression = "'frozen, so no ' + object.metadata.?annotations.?note.orValue('')";
    await cluster.apply(
      refusingPolicy('frozen', { resources: ['configmaps'], resourceNames: ['frozen'] }, { messageExpression }),
    );
    const nearlyFull = { annotations: { big: 'x'.repeat(256 * 1024 - 20) } };
    await cluster.apply([
      namespace('odd'),
      configMap('odd/frozen'),
      configMap('odd/plain'),
      configMap('odd/full', {}, nearlyFull),
    ]);
    await expect
      .poll(() => cluster.label('odd/cm/frozen', { n: String(Date.now()) }).catch(String))
      .toContain('frozen, so no');

    await applyPolicy(
      cluster,
      treePolicy('odd', [{ set: { annotations: { note: 'confidential' } }, to: [{ kind: 'ConfigMap' }] }]),
    );
    expect(await cluster.annotations('odd/cm/plain')).toHaveProperty('note', 'confidential');
    await expect
      .poll(() => problemsOf(cluster, 'odd'))
      .toMatchObject([
        { object: 'ConfigMap odd/frozen', reason: 'WriteRefused', message: expect.stringContaining('frozen, so no') },
        { object: 'ConfigMap odd/full', reason: 'TooLarge' },
      ]);
    expect(controller.logs()).not.toContain('confidential');

    await cluster.remove('validatingadmissionpolicybinding/frozen');
    await expect.poll(() => cluster.annotations('odd/cm/frozen')).toHaveProperty('note');
    await deletePolicy(cluster, 'odd');
  });

  test("an object that another's webhook refuses is reported, whatever the status, and all others are written", async () => {
    // A webhook chooses the status, even one that otherwise means that the object has changed or gone.
    const codes = [400, 403, 404, 409, 500];
    await cluster.create([namespace('veto'), secret('veto/plain'), ...codes.map((code) => secret(`veto/${code}`))]);
    let strict = true;
    const webhook = {
      namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': 'veto' } },
      rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['UPDATE'], resources: ['secrets'] }],
    };
    await startThirdPartyWebhook(cluster, 'Validating', webhook, ({ name }) =>
      strict && name !== 'plain'
        ? { allowed: false, status: { code: Number(name), message: 'vetoed' } }
        : { allowed: true },
    );
    await expect
      .poll(() => cluster.label('veto/secret/400', { n: String(Date.now()) }).catch(String))
      .toContain('vetoed');

    await applyPolicy(cluster, treePolicy('veto', [{ set: { labels: { team: 'a' } }, to: [{ kind: 'Secret' }] }]));
    expect(await teamOf('veto/secret/plain')()).toBe('a');
    await expect
      .poll(() => problemsOf(cluster, 'veto'))
      .toMatchObject(
        codes.map((code) => ({ object: `Secret veto/${code}`, message: expect.stringContaining('vetoed') })),
      );
    strict = false;
    await deletePolicy(cluster, 'veto');
  });

  test('a corrupt ledger, or one of a newer version, loses no label', async () => {
    await cluster.apply([namespace('led', { team: 'a' }), secret('led/corrupt'), secret('led/newer')]);
    await applyPolicy(cluster, treePolicy('led', [{ ...team, to: [{ kind: 'Secret' }] }]));
    const ledger = 'ledger.heirloom.dev/secret';
    const sound = await cluster.annotations('led/secret/corrupt');
    await cluster.annotate('led/secret/corrupt', { [ledger]: '{"v":1,"lab' });
    await cluster.annotate('led/secret/newer', { [ledger]: '{"v":99}' });
    await expect.poll(() => cluster.annotations('led/secret/corrupt')).toEqual(sound);
    await deletePolicy(cluster, 'led');
    expect((await cluster.get('led/secret/newer')).metadata).toMatchObject({
      labels: { team: 'a' },
      annotations: { [ledger]: '{"v":99}' },
    });
  });
});

test("a Deployment's rollback loses no own value, and the copies on its ReplicaSets are taken back", async () => {
  await cluster.apply([
    namespace('roll', { team: 'a' }),
    deployment('roll/web', { team: 'own' }, { annotations: { note: 'own' } }),
  ]);
  await cluster.annotate('namespace/roll', { note: 'first' });
  const rule = {
    inherit: { labels: ['team'], annotations: ['note'] },
    onConflict: 'Overwrite',
    to: [{ kind: 'Deployment' }],
  };
  await applyPolicy(cluster, treePolicy('roll', [rule]));
  const notes = async () => (await cluster.list('roll/rs')).map(({ metadata }) => metadata.annotations.note).sort();
  await expect.poll(notes).toEqual(['first']);

  await cluster.kubectl('-n', 'roll', 'set', 'image', 'deploy/web', 'main=example.com/app:2');
  await cluster.annotate('namespace/roll', { note: 'second' });
  await expect.poll(notes).toEqual(['own', 'second']);
  await cluster.kubectl('-n', 'roll', 'rollout', 'undo', 'deploy/web');
  await expect
    .poll(() => cluster.annotations('roll/deploy/web'))
    .toMatchObject({ note: 'second', 'deployment.kubernetes.io/revision': '3' });

  await deletePolicy(cluster, 'roll');
  const left = await metadataIn(cluster, ['roll'], ['deploy', 'rs']);
  expect(left['roll/Deployment/web']).toMatchObject({ labels: { team: 'own' }, annotations: { note: 'own' } });
  expect(JSON.stringify(left)).not.toContain('heirloom.dev');
  await expect.poll(notes).toEqual(['own', 'own']);
});

test('it serves metrics, logs JSON, and stops cleanly on SIGTERM', async () => {
  expect(await controller.metrics()).toMatch(/^heirloom_writes_total\{result="written"\} [1-9]/m);
  expect(await controller.stop()).toEqual({ status: 0, signal: null });
  const lines = controller
    .logs()
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(lines.at(-1)).toMatchObject({ level: 'info', msg: 'stopping' });
});
