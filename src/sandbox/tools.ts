import { realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { cached, cacheFolder } from './cache.ts';
import { runChild } from './child.ts';
import { findConda, type InstallOptions, installFromConda } from './conda.ts';
import { findOnPath, isProgram } from './programs.ts';
import type { ReleaseSites } from './releases.ts';

/** The paths of the programs that make a control plane. */
export interface Tools {
  readonly etcd: string;
  readonly apiServer: string;
  readonly controllerManager: string;
  readonly kubectl: string;
}

interface ToolOptions extends InstallOptions {
  /** Default: this machine, as Node names it. */
  readonly machine?: { readonly platform: string; readonly arch: string };
  /** Default: the official sites. */
  readonly sites?: ReleaseSites;
}

const defaultVersion = '1.34';
const oldestMinor = 30;
const programs = ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kubectl'];
const goArchitectures = new Map([
  ['x64', 'amd64'],
  ['arm64', 'arm64'],
  ['ppc64', 'ppc64le'],
  ['s390x', 's390x'],
]);
const useExistingCluster = [
  'Heirloom also runs against any cluster that you have (kind, minikube, Docker Desktop):',
  '  heirloom install --crds-only',
  '  kubectl apply -f examples/company',
  '  heirloom run',
].join('\n');

/** Looks in HEIRLOOM_TOOLS, on PATH and in the cache; else installs from conda-forge or the official releases. */
export async function ensureTools(options: ToolOptions): Promise<Tools> {
  const { env, machine = process } = options;
  if (machine.platform === 'win32') throw new Error(`the sandbox needs WSL on Windows.\n${useExistingCluster}`);
  const chosen = chosenVersion(env.HEIRLOOM_KUBERNETES_VERSION);
  if (env.HEIRLOOM_TOOLS) return await fromSetting(resolve(env.HEIRLOOM_TOOLS), chosen, options);
  const onPath = await fromPath(chosen, options);
  if (onPath) return onPath;

  const version = chosen ?? defaultVersion;
  const entry = `kubernetes-${version}-${machine.platform}-${machine.arch}`;
  return toolsIn(await cached(env, entry, programs, (prefix) => install(version, prefix, options)));
}

function chosenVersion(setting: string | undefined): string | undefined {
  if (!setting) return undefined;
  const version = /^v?(1\.\d{1,3}(?:\.\d{1,3})?)$/.exec(setting)?.[1];
  if (version !== undefined && suits(version, undefined)) return version;
  throw new Error(
    `HEIRLOOM_KUBERNETES_VERSION is "${setting}". Give a version from 1.${oldestMinor} on, such as 1.34 or 1.34.3.`,
  );
}

function suits(version: string, chosen: string | undefined): boolean {
  return chosen === undefined ? Number(version.split('.')[1]) >= oldestMinor : `${version}.`.startsWith(`${chosen}.`);
}

async function versionOf(program: string, { env, signal }: ToolOptions): Promise<string> {
  const output = await runChild(program, [program, '--version'], { env, signal });
  return /Kubernetes v(\d+\.\d+\.\d+)/.exec(output)?.[1] ?? 'unknown';
}

function toolsIn(folder: string): Tools {
  return {
    etcd: join(folder, 'etcd'),
    apiServer: join(folder, 'kube-apiserver'),
    controllerManager: join(folder, 'kube-controller-manager'),
    kubectl: join(folder, 'kubectl'),
  };
}

async function fromSetting(folder: string, chosen: string | undefined, options: ToolOptions): Promise<Tools> {
  const missing = programs.filter((program) => !isProgram(join(folder, program)));
  if (missing.length > 0) {
    throw new Error(`HEIRLOOM_TOOLS names ${folder}, which lacks ${missing.join(', ')}. Add them, or unset it.`);
  }
  const tools = toolsIn(folder);
  const version = await versionOf(tools.apiServer, options);
  if (suits(version, chosen)) return tools;
  const wanted = chosen
    ? `HEIRLOOM_KUBERNETES_VERSION asks for ${chosen}`
    : `the oldest that works is 1.${oldestMinor}`;
  throw new Error(`HEIRLOOM_TOOLS holds Kubernetes ${version}, but ${wanted}. Name another folder, or unset it.`);
}

async function fromPath(chosen: string | undefined, options: ToolOptions): Promise<Tools | undefined> {
  const apiServer = findOnPath('kube-apiserver', options.env);
  if (apiServer === undefined) return undefined;
  // What came with the server is preferred: the first kubectl on PATH may be a wrapper, or of a distant version.
  const [etcd, controllerManager, kubectl] = ['etcd', 'kube-controller-manager', 'kubectl'].map((program) => {
    const beside = join(dirname(realpathSync(apiServer)), program);
    return isProgram(beside) ? beside : findOnPath(program, options.env);
  });
  if (!etcd || !controllerManager || !kubectl) return undefined;
  for (const server of [apiServer, controllerManager]) {
    if (!suits(await versionOf(server, options).catch(() => 'unknown'), chosen)) return undefined;
  }
  return { etcd, apiServer, controllerManager, kubectl };
}

async function install(version: string, prefix: string, options: ToolOptions): Promise<void> {
  const { env, machine = process, progress, signal, sites } = options;
  const failures: string[] = [];
  const failed = async (error: unknown) => {
    signal?.throwIfAborted();
    failures.push(error instanceof Error ? error.message : String(error));
    await rm(prefix, { recursive: true, force: true });
  };
  progress(`Kubernetes ${version} is fetched once, and kept in ${cacheFolder(env)}`);

  const conda = findConda(env);
  if (conda !== undefined) {
    const specs = [`kubernetes-server=${version}`, `kubernetes-client=${version}`, 'etcd'];
    try {
      return await installFromConda(conda, specs, prefix, options);
    } catch (error) {
      await failed(error);
      progress('The install from conda-forge failed');
    }
  }

  const architecture = machine.platform === 'linux' ? goArchitectures.get(machine.arch) : undefined;
  if (architecture === undefined) {
    failures.push(`Kubernetes publishes no server programs for ${machine.platform} on ${machine.arch}.`);
  } else {
    const { downloadReleases } = await import('./releases.ts');
    try {
      return await downloadReleases({ version, architecture, sites }, prefix, options);
    } catch (error) {
      await failed(error);
    }
  }
  const remedy = `Set HEIRLOOM_TOOLS to a folder that holds ${programs.join(', ')}.`;
  throw new Error([`cannot install Kubernetes ${version}.`, ...failures, remedy, useExistingCluster].join('\n'));
}
