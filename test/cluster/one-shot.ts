// For the tests of the commands that read a cluster once.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Cluster } from '../support/cluster.ts';
import { heirloom } from '../support/heirloom.ts';

export function oneShot(cluster: Cluster) {
  const run = (args: string, as: { kubeconfig: string } = cluster) => heirloom(args.split(/ +/), { cluster: as });
  return {
    run,
    /** Runs with `-o json`, and adds the document's fields to the result. */
    async json(args: string, as: { kubeconfig: string } = cluster) {
      const result = await run(`${args} -o json`, as);
      if (!result.stdout) throw new Error(`heirloom ${args} printed nothing: ${result.stderr}`);
      return { ...result, ...JSON.parse(result.stdout) };
    },
    /** The path of a new file with this text or object. */
    file(content: string | object) {
      const path = join(cluster.plane.folder, `${randomUUID()}.yaml`);
      writeFileSync(path, typeof content === 'string' ? content : JSON.stringify(content, undefined, 2));
      return path;
    },
  };
}

export function object(kind: string, path: string, labels: object = {}, rest: object = {}) {
  const [name, namespace] = path.split('/').reverse();
  return { apiVersion: 'v1', kind, ...rest, metadata: { name, namespace, labels, ...rest.metadata } };
}

/** As in `add ConfigMap shop/a team=web`, sorted. */
export function lines(changes): string[] {
  return changes
    .map(({ action, object: { kind, namespace, name }, key, to, template }) =>
      [action, kind, namespace ? `${namespace}/${name}` : name, to === undefined ? key : `${key}=${to}`, template ?? []]
        .flat()
        .join(' '),
    )
    .sort();
}
