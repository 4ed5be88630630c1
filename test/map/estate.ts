import { Engine } from '../../src/engine/engine.ts';
import { treePolicy } from '../../src/engine/testing/objects.ts';

/** 20,000 objects and more: 8 divisions of 5 teams of 5 namespaces, each with 10 Deployments of 7 pods. */
export function largeEstate(): Engine {
  const engine = new Engine();
  engine.configure({ policies: [treePolicy('cost', [{ inherit: { labels: ['team', 'cost-center'] } }])], links: [] });
  let serial = 0;
  const put = (kind, namespace, name, labels, owner?) => {
    const apiVersion = ['Deployment', 'ReplicaSet'].includes(kind) ? 'apps/v1' : 'v1';
    const uid = `uid-${serial++}`;
    const metadata = { name, namespace, uid, labels, ownerReferences: owner && [owner] };
    engine.upsert(engine.project({ apiVersion, kind, metadata }));
    return { apiVersion, kind, name, uid, controller: true };
  };
  const divisions = ['retail', 'data', 'platform', 'media', 'logistics', 'finance', 'research', 'support'];
  for (const [index, division] of divisions.entries()) {
    put('Namespace', undefined, division, { 'cost-center': `cc-${index + 1}00` });
    for (const area of ['web', 'core', 'mobile', 'batch', 'tools']) {
      const team = `${division}-${area}`;
      put('Namespace', undefined, team, { 'heirloom.dev/parent': division, ...(team !== 'data-batch' && { team }) });
      for (const stage of ['dev', 'test', 'staging', 'canary', 'prod']) {
        const space = `${team}-${stage}`;
        put('Namespace', undefined, space, { 'heirloom.dev/parent': team });
        for (let app = 0; app < 10; app++) {
          const own = space === 'media-web-prod' && app === 3 ? { team: 'legacy' } : {};
          put('ConfigMap', space, `app-${app}`, own);
          const deployment = put('Deployment', space, `app-${app}`, {});
          const replicas = put('ReplicaSet', space, `app-${app}-5d8f`, {}, deployment);
          for (let pod = 0; pod < 7; pod++) put('Pod', space, `app-${app}-5d8f-${pod}`, {}, replicas);
        }
      }
    }
  }
  return engine;
}

const areas = `fraud search checkout ledger identity pricing catalog loyalty returns shipping billing invoicing risk
  wallet reviews promotions inventory routing support analytics messaging consent tax payouts onboarding gifting
  media forecasting partners tooling`.split(/\s+/);
export const longName = (area: string) => `customer-platform-engineering-${area}`;

/** The manifests of about 3,000 objects in 34 teams, 30 of which differ only at the end of a long name. */
export function longNamedCompany(): object[] {
  const objects: object[] = [];
  const put = (apiVersion, kind, namespace, name, { labels = {}, owner = undefined, ...rest } = {}) => {
    objects.push({
      apiVersion,
      kind,
      metadata: { name, namespace, labels, ownerReferences: owner && [owner] },
      ...rest,
    });
    return { apiVersion, kind, name, controller: true };
  };
  const fill = (space: string, labels: object, apps: number) => {
    put('v1', 'Namespace', undefined, space, { labels });
    for (const name of ['web', 'web-admin', 'api', 'worker', 'cache', 'export', 'events'].slice(0, apps)) {
      const app = { app: name };
      const deployment = put('apps/v1', 'Deployment', space, name, { labels: app });
      const owner = put('apps/v1', 'ReplicaSet', space, `${name}-5d8f7c`, { labels: app, owner: deployment });
      for (const pod of ['b7k2x', 'm4q9z', 't8w3n', 'x2c6v'].slice(0, 2 + ((space.length + name.length) % 3)))
        put('v1', 'Pod', space, `${name}-5d8f7c-${pod}`, { labels: app, owner });
      put('v1', 'Service', space, name, { spec: { selector: app } });
      put('v1', 'ConfigMap', space, name);
    }
    put('v1', 'PersistentVolumeClaim', space, 'data');
  };
  for (const [index, team] of ['payments', 'payments-eu', 'storefront', 'data', ...areas.map(longName)].entries()) {
    put('v1', 'Namespace', undefined, team, { labels: { team } });
    for (const env of ['prod', 'staging', 'dev'].slice(0, index < 24 ? 3 : 2))
      fill(`${team}-${env}`, { 'heirloom.dev/parent': team, env }, Math.max(2, 7 - Math.floor(index / 6)));
  }
  fill('shop', { team: 'storefront', env: 'prod' }, 3);
  fill('legacy-reports', { Team: 'Data' }, 5);
  fill('hackathon', { env: 'dev' }, 3);
  put('v1', 'ConfigMap', 'shop', 'borrowed', { labels: { team: 'payments' } });
  put('v1', 'Secret', 'shop', 'sh.helm.release.v1.web.v1', { labels: { owner: 'helm' } });
  put('kafka.strimzi.io/v1beta2', 'Kafka', 'shop', 'orders');
  // This Service would gain the pod if it had a team, so the selector guard withholds that.
  put('v1', 'Service', 'shop', 'canary', { spec: { selector: { track: 'canary', team: 'storefront' } } });
  put('v1', 'Pod', 'shop', 'canary', { labels: { track: 'canary' } });
  return objects;
}

/** Hands `team` down, derives a cost centre from a table that lacks one team, and requires `env` of Deployments. */
export function companyPolicy(spec = {}): object {
  const teams = ['payments', 'payments-eu', 'storefront', ...areas.map(longName)];
  const csv = ['Team,Cost Center', ...teams.map((team, index) => `${team},cc-${4700 + (index % 6)}`)].join('\n');
  return {
    apiVersion: 'heirloom.dev/v1alpha1',
    kind: 'ClusterMetadataPolicy',
    metadata: { name: 'cost' },
    spec: {
      from: [{ kind: 'Namespace' }],
      through: ['namespace-tree', 'namespace', 'owner'],
      tables: [{ name: 'teams', csv }],
      rules: [
        { inherit: { labels: ['team', 'env'] } },
        {
          derive: { labels: { 'example.com/cost-center': 'tables.teams[labels.team].cost_center' } },
          to: [{ kind: 'Pod' }],
        },
        { require: { labels: { env: { oneOf: ['dev', 'staging', 'prod'] } } }, to: [{ kind: 'Deployment' }] },
      ],
      ...spec,
    },
  };
}
