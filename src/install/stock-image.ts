// Runs Heirloom with no image of its own: the program travels in ConfigMaps, and the official Node image unpacks it.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import type { KubeObject } from '../kube/objects.ts';
import { type InstallSettings, labelsFor } from './manifests.ts';

export const stockImage =
  'docker.io/library/node:22.22.2-alpine@sha256:8ea2348b068a9544dae7317b4f3aafcdc032df1647bb7d768a05a5cad1a7683f';

/** The Dockerfile's flags, which it explains. */
const nodeFlags = [
  '--max-semi-space-size=8',
  '--heap-growing-percent=15',
  '--initial-old-space-size=64',
  '--no-parallel-scavenge',
  '--no-allocation-site-pretenuring',
  '--liftoff-only',
  '--max-inlined-bytecode-size-cumulative=200',
];

/**
 * A ConfigMap could hold 1 MiB. But `kubectl apply` and Argo CD copy an object into an annotation, which holds 256 KiB,
 * and base64 adds a third.
 */
const partBytes = 180_000;
const workingDir = '/opt/heirloom';

/** Its first argument is the bundle's digest. It stands where a script's path would, so the program skips it. */
const loader = `const fs = require('node:fs');
const parts = fs.readdirSync('bundle').filter((name) => name.startsWith('part-')).sort();
const bundle = Buffer.concat(parts.map((name) => fs.readFileSync('bundle/' + name)));
if (require('node:crypto').createHash('sha256').update(bundle).digest('hex') !== process.argv[1]) {
  console.error('error: the ConfigMaps heirloom-bundle-* are not those that were installed: delete them, and install again');
  process.exit(2);
}
fs.mkdirSync('program/chunks', { recursive: true });
for (const [path, text] of JSON.parse(require('node:zlib').gunzipSync(bundle))) fs.writeFileSync('program/' + path, text);
import('./program/heirloom.js');
`;

/** The program's files, as gzipped JSON. A checkout may also hold chunks of earlier builds, which nothing imports. */
export function packProgram(dist: string): Buffer {
  const read = (path: string): string => readFileSync(join(dist, path), 'utf8');
  const chunks = readdirSync(join(dist, 'chunks')).sort();
  const files = new Map(['heirloom.js', 'THIRD-PARTY-LICENSES.txt'].map((path) => [path, read(path)]));
  for (const text of files.values()) {
    for (const name of chunks)
      if (!files.has(`chunks/${name}`) && text.includes(name)) files.set(`chunks/${name}`, read(`chunks/${name}`));
  }
  return gzipSync(JSON.stringify([['package.json', '{"type":"module"}'], ...files]));
}

interface PodSpec {
  volumes?: { readonly projected?: { readonly sources: { readonly configMap?: { readonly name: string } }[] } }[];
  containers: { volumeMounts?: object[] }[];
}

/** Adds the bundle's ConfigMaps, and has each Deployment run it. Their names hold its digest, so another rolls the pods. */
export function withBundle(
  objects: readonly KubeObject[],
  bundle: Buffer,
  { namespace, values }: InstallSettings,
): KubeObject[] {
  const digest = createHash('sha256').update(bundle).digest('hex');
  const parts = Array.from({ length: Math.ceil(bundle.length / partBytes) }, (_, index) => {
    const number = String(index).padStart(3, '0');
    const metadata = { name: `heirloom-bundle-${digest.slice(0, 12)}-${number}`, namespace, labels: labelsFor(values) };
    const binaryData = { [`part-${number}`]: bundle.toString('base64', index * partBytes, (index + 1) * partBytes) };
    return { apiVersion: 'v1', kind: 'ConfigMap', metadata, immutable: true, binaryData };
  });
  const volumes = [
    { name: 'bundle', projected: { sources: parts.map(({ metadata }) => ({ configMap: { name: metadata.name } })) } },
    { name: 'program', emptyDir: { medium: 'Memory', sizeLimit: '32Mi' } },
  ];
  const mounts = volumes.map(({ name }) => ({ name, mountPath: `${workingDir}/${name}` }));
  const command = ['node', ...nodeFlags, '--eval', loader, digest];

  const running = (object: KubeObject): KubeObject => {
    if (object.kind !== 'Deployment') return object;
    const copy = structuredClone(object);
    const pod = (copy.spec as { template: { spec: PodSpec } }).template.spec;
    pod.volumes = [...volumes, ...(pod.volumes ?? [])];
    for (const container of pod.containers)
      Object.assign(container, { workingDir, command, volumeMounts: [...mounts, ...(container.volumeMounts ?? [])] });
    return copy;
  };
  return [...parts, ...objects.map(running)];
}

/** The names of the bundle's ConfigMaps that a pod needs. */
export function bundleOf(pod: KubeObject): string[] {
  const sources = ((pod.spec as PodSpec).volumes ?? []).flatMap(({ projected }) => projected?.sources ?? []);
  return sources.flatMap(({ configMap }) => configMap?.name ?? []);
}
