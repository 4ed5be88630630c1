import { join } from 'node:path';
import { cached } from '../../src/sandbox/cache.ts';
import { runChild } from '../../src/sandbox/child.ts';
import { findConda, installFromConda } from '../../src/sandbox/conda.ts';
import { findOnPath } from '../../src/sandbox/programs.ts';
import { ensureTools, type Tools } from '../../src/sandbox/tools.ts';

const options = { env: process.env, progress: (line: string) => void process.stderr.write(`${line}\n`) };
let tools: Promise<Tools> | undefined;

/** The paths of etcd, kube-apiserver, kube-controller-manager and kubectl, found as the sandbox finds them. */
export function kubernetesTools(): Promise<Tools> {
  tools ??= ensureTools(options);
  return tools;
}

/** The path of a program from conda-forge, installed once: `condaTool('kubernetes-helm=3', 'helm')`. */
export async function condaTool(spec: string, program: string): Promise<string> {
  const entry = `${encodeURIComponent(spec.replaceAll('=', '-'))}-${process.platform}-${process.arch}`;
  const bin = await cached(process.env, entry, [program], async (prefix) => {
    const conda = findConda(process.env);
    if (!conda) throw new Error(`This test needs ${spec} from conda-forge. Put micromamba, mamba or conda on PATH.`);
    await installFromConda(conda, [spec], prefix, options);
  });
  return join(bin, program);
}

/** Unpacks Debian's promtool in the folder $0. Installing the package would start a server. */
const unpackPromtool = `
  mkdir -p "$0/lists/partial" && cd "$0"
  apt() { apt-get -o Dir::State::Lists="$0/lists" -o Dir::Cache="$0" "$@"; }
  apt update
  # Before Debian 13, it was a part of prometheus.
  apt download promtool || apt download prometheus
  dpkg-deb --extract ./*.deb unpacked && mkdir bin && mv unpacked/usr/bin/promtool bin
  rm -r lists unpacked ./*.deb`;

/** The path of promtool, which conda-forge's Prometheus lacks. */
export async function promtool(): Promise<string> {
  const onPath = findOnPath('promtool', process.env);
  if (onPath) return onPath;
  const bin = await cached(
    process.env,
    `promtool-${process.platform}-${process.arch}`,
    ['promtool'],
    async (prefix) => {
      if (!findOnPath('apt-get', process.env))
        throw new Error("This test needs Prometheus's promtool. Put it on PATH.");
      await runChild('apt-get', ['sh', '-ec', unpackPromtool, prefix], options);
    },
  );
  return join(bin, 'promtool');
}

/** Turns on Node's permission model, which stands in for a read-only file system. */
export const permissionFlag = process.versions.node.startsWith('20.') ? '--experimental-permission' : '--permission';
