// The faults. Each waits for proof that it has bitten, and returns once its cause is gone.
import { expect } from 'vitest';
import { compactEtcd } from '../test/cluster/fault-proxy.ts';
import { widgetDefinition } from './estate.ts';
import { type Fault, isObjectWrite, type Replica, type Rig } from './rig.ts';

/** How many answers with this status the replicas have had. */
async function answers(rig: Rig, status: number) {
  const counts = rig.replicas.map((replica) => replica.metric(`heirloom_api_requests_total{status="${status}"}`));
  return (await Promise.all(counts)).reduce((sum, count) => sum + count);
}

async function provoke(rig: Rig, status: number, count: number, cause: () => unknown) {
  const before = await answers(rig, status);
  await cause();
  await rig.estate.flood();
  await rig.until(async () => (await answers(rig, status)) >= before + count);
}

/** Does something to a replica while one of its writes is on the way. False if it has lost the lead meanwhile. */
async function inMidWrite(rig: Rig, replica: Replica, action: () => Promise<unknown>) {
  let done: Promise<unknown> | undefined;
  replica.proxy.before(() => (done ??= action()), { when: isObjectWrite, times: 1 });
  await rig.estate.flood();
  await rig.until(async () => done !== undefined || (await rig.other(replica).leads()));
  replica.proxy.heal();
  await done;
  return done !== undefined;
}

async function freezeLeader(rig: Rig) {
  const leader = await rig.leader();
  const successor = rig.other(leader);
  let frozen = false;
  const freeze = async () => {
    frozen = true;
    await leader.process.kill('SIGSTOP');
  };
  leader.proxy.before(freeze, { when: isObjectWrite, times: 1 });
  await rig.estate.flood();
  await rig.until(() => successor.leads());
  leader.proxy.heal();
  // On a starved machine the lead can change hands before the write.
  if (!frozen) return await freezeLeader(rig);
  // What it was about to write is now out of date.
  await rig.estate.flood();
  await rig.changes(3);
  await leader.process.kill('SIGCONT');
  await rig.until(async () => !(await leader.leads()));
}

async function killLeader(rig: Rig) {
  const { recruit } = rig;
  do {
    while ((await rig.leader()) !== recruit) await freezeLeader(rig);
  } while (!(await inMidWrite(rig, recruit, () => recruit.process.kill())));
  await rig.until(() => rig.veteran.leads());
  await recruit.start();
}

function storm(status: number): Fault {
  return (rig) =>
    provoke(rig, status, 25, () => {
      const retryAfter = status === 429 ? 1 : undefined;
      for (const proxy of rig.proxies) proxy.refuse(status, { retryAfter, when: () => rig.random() < 0.7 });
    });
}

async function loseAnswers(rig: Rig) {
  await provoke(rig, 409, 5, () => {
    for (const proxy of rig.proxies) proxy.loseAnswers({ when: isObjectWrite, times: 20 });
  });
}

async function restartApiServer(rig: Rig) {
  await rig.estate.flood();
  await rig.cluster.plane.stopApiServer();
  for (const { process } of rig.replicas) expect((await fetch(`${process.healthUrl}/healthz`)).status).toBe(200);
  await rig.cluster.plane.startApiServer();
}

async function compact(rig: Rig) {
  const isConfigMaps = ({ url }) => url.startsWith('/api/v1/configmaps');
  const isList = (request) => isConfigMaps(request) && request.url.includes('limit=500');
  // The watches are kept waiting until the history that they ask for has gone.
  const compacted = rig.changes(6).then(() => compactEtcd(rig.cluster));
  for (const proxy of rig.proxies) {
    proxy.requests.length = 0;
    proxy.before(() => compacted, { when: isConfigMaps });
    proxy.drop();
  }
  await compacted;
  await rig.until(() => rig.proxies.every(({ requests }) => requests.some(isList)));
}

async function silence(rig: Rig) {
  for (const proxy of rig.proxies) proxy.silence();
  await rig.estate.flood();
  await rig.changes(5);
}

/** A token cannot be had for less than ten minutes. One that is bound to an object ends with it, with the same 401. */
async function expireToken(rig: Rig) {
  await provoke(rig, 401, 5, () => rig.cluster.remove(rig.tokenAnchor));
  await rig.renewToken();
}

/** The parents go out of sight while their children can still be written: nothing may be taken back. */
async function withdrawPermission(rig: Rig) {
  const { rules } = await rig.cluster.get('clusterrole/heirloom');
  const allButNamespaces = {
    ...rules[0],
    resources: ['configmaps', 'widgets', 'pods', 'replicasets', 'deployments', 'services'],
  };
  await provoke(rig, 403, 5, async () => {
    await rig.cluster.patch('clusterrole/heirloom', { rules: [allButNamespaces, ...rules.slice(1)] });
    for (const proxy of rig.proxies) proxy.drop();
  });
  await rig.until(async () => (await rig.veteran.metric('heirloom_kinds{state="failed"}')) > 0);
  await rig.changes(5);
  await rig.cluster.patch('clusterrole/heirloom', { rules });
}

async function reinstallCrd(rig: Rig) {
  const { cluster, estate } = rig;
  const ref = `crd/${widgetDefinition.metadata.name}`;
  await estate.inTurn(async () => {
    estate.widgets = false;
    estate.forgetWidgets();
  });
  await estate.flood();
  await cluster.remove(ref);
  await rig.until(async () => !(await cluster.exists(ref)));
  await rig.changes(3);
  await cluster.apply(widgetDefinition);
  await estate.inTurn(() => estate.addWidgets());
  estate.widgets = true;
}

/** This deletes the policy too, whose finalizer holds the CRD until everything is taken back. */
async function reinstallOwnCrd(rig: Rig) {
  const ref = 'crd/clustermetadatapolicies.heirloom.dev';
  await rig.cluster.remove(ref);
  await rig.until(async () => !(await rig.cluster.exists(ref)));
  await rig.estate.inTurn(async () => expect(await rig.estate.differences(false)).toEqual([]));
  await rig.crowd?.settles("the tenant's", rig.eventually);
  await rig.install();
  await rig.applyPolicies();
}

async function deadAggregatedApi(rig: Rig) {
  const { cluster, estate } = rig;
  const [group, version] = ['metrics.example.com', 'v1'];
  const service = { namespace: 'default', name: 'absent' };
  await cluster.apply({
    apiVersion: 'apiregistration.k8s.io/v1',
    kind: 'APIService',
    metadata: { name: `${version}.${group}` },
    spec: { group, version, service, groupPriorityMinimum: 100, versionPriority: 100 },
  });
  await rig.until(async () => (await cluster.request('GET', `/apis/${group}/${version}`)).status === 503);
  // A replica must start, and all else must stay in step, while it is dead.
  await rig.recruit.process.stop();
  await Promise.all([rig.recruit.start(), estate.flood()]);
  await estate.inTurn(() => rig.settles(true));
  await cluster.remove(`apiservice/${version}.${group}`);
}

async function deleteNamespace(rig: Rig) {
  const name = await rig.estate.inTurn(() => rig.estate.addDoomedNamespace());
  let deleted: Promise<unknown> | undefined;
  const remove = () => (deleted ??= rig.cluster.remove(`namespace/${name}`));
  const when = (request) => isObjectWrite(request) && request.url.includes(`/${name}/`);
  for (const proxy of rig.proxies) proxy.before(remove, { when });
  await rig.cluster.label(`namespace/${name}`, { team: name });
  await rig.until(() => deleted);
}

/**
 * The soak causes all of these, and `npm test` those marked `inTests`. `quiet: false` marks the one fault that is a
 * reason to write objects that have not changed. The soak causes those marked `once` at its start only. Two of them end
 * a process, which would hide a leak, and the third has every object written twice.
 */
export const faults: { name: string; run: Fault; quiet?: boolean; inTests?: boolean; once?: boolean }[] = [
  { name: 'the leader frozen past its lease, then resumed', run: freezeLeader, inTests: true },
  { name: 'kill -9 of the leader in mid-write', run: killLeader, inTests: true, once: true },
  { name: 'etcd compacted under a watch', run: compact, inTests: true },
  { name: 'connections that go silent', run: silence },
  { name: 'a storm of 429', run: storm(429) },
  { name: 'a storm of 500', run: storm(500) },
  { name: 'writes whose answers are lost', run: loseAnswers },
  { name: 'a token that expires', run: expireToken },
  { name: 'a permission taken away and given back', run: withdrawPermission, inTests: true },
  { name: 'a CRD deleted and reinstalled', run: reinstallCrd },
  { name: "Heirloom's own CRD deleted and reinstalled", run: reinstallOwnCrd, quiet: false, once: true },
  { name: 'a dead aggregated API', run: deadAggregatedApi, once: true },
  { name: 'a namespace deleted in mid-write', run: deleteNamespace },
  { name: 'the API server restarted', run: restartApiServer },
];
