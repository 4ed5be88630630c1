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
