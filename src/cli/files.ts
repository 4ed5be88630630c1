// The files that `--policy` and `--with` name, for the commands that read a cluster.

import { apiGroup } from '../api/names.ts';
import type { PolicyResource } from '../api/parse.ts';
import { formatPath } from '../api/path.ts';
import { type Inputs, LinkCatalogue, linkIssues, policyIssues, ReservedKeys } from '../engine/index.ts';
import type { Discovery } from '../kube/discovery.ts';
import { asError } from '../kube/errors.ts';
import type { KubeObject } from '../kube/objects.ts';
import type { PolicySet, Position } from '../manifests/index.ts';
import { groupOf } from '../model/type.ts';
import { metadataProblem } from '../oneshot/overlay.ts';
import type { Terminal } from '../report/terminal.ts';
import type { Context } from './context.ts';
import type { SnapshotFlags } from './flags.ts';

interface Files {
  readonly set?: PolicySet | undefined;
  readonly overlays?: KubeObject[];
  /** Throws if the files' policies and links cannot work beside the installed ones. */
  readonly check?: (inputs: Inputs) => void;
  /** Throws, with file and line, if a `--with` object is of a kind that the cluster does not serve. */
  readonly checkKinds?: (discovery: Discovery) => void;
}

export async function readFiles(flags: SnapshotFlags, context: Context, terminal: Terminal): Promise<Files> {
  const paths = [...(flags.policy ?? []), ...(flags.with ?? [])];
  if ([...paths, ...(flags.from ?? [])].filter((path) => path === '-').length > 1)
    throw new Error('standard input can be read only once');
  if (paths.length === 0) return {};
  const { located, readObjects, readPolicies, remarkText } = await import('../manifests/index.ts');
  const options: Parameters<typeof readObjects>[1] = {
    stdin: paths.includes('-') ? context.stdin : undefined,
    env: context.env,
    report: (remark) => terminal.warn(remarkText(remark), remark.severity),
  };
  const kinds = new Map<KubeObject, Position>();
  const overlays = (flags.with ? await readObjects(flags.with, options, kinds) : []) as unknown as KubeObject[];
  // This happens when the command that feeds `--with -` has failed.
  if (flags.with && overlays.length === 0)
    terminal.warn(`--with: there is no object in ${flags.with.join(', ').replace(/^-$/, 'standard input')}`);
  for (const object of overlays) {
    const { apiVersion, kind, metadata } = object;
    const problem = metadataProblem(object);
    if (problem) throw new Error(`--with: Kubernetes would refuse ${kind} ${metadata.name}: ${problem}`);
    if (groupOf(apiVersion) === apiGroup)
      terminal.warn(`--with does not put ${kind} ${metadata?.name} in force; give its file with --policy`);
  }
  const checkKinds = (discovery: Discovery): void => {
    for (const [object, position] of kinds) {
      const problem = kindProblem(object, discovery);
      if (problem) throw new Error(`--with: ${located(position, problem)}`);
    }
  };
  if (!flags.policy) return { overlays, checkKinds };

  const set = await readPolicies(flags.policy, options);
  if (set.imports.length > 0)
    throw new Error('--policy: only "heirloom render" takes kustomize and Flux files; write a ClusterMetadataPolicy');
  if (set.policies.length + set.links.length === 0)
    throw new Error(`--policy: there is no policy in ${flags.policy.join(', ')}`);
  const homeOf = ({ kind, metadata }: PolicyResource): string | undefined =>
    kind === 'MetadataPolicy' ? (metadata.namespace ?? flags.namespace ?? 'default') : undefined;
  // A policy in a file may follow an installed link, so it can be checked only once the links have been read.
  const check = ({ links }: Inputs): void => {
    const catalogue = new LinkCatalogue(links, false);
    const reserved = new ReservedKeys(flags.reservedKey ?? []);
    const lines = [...set.links, ...set.policies].flatMap((resource) => {
      const issues =
        resource.kind === 'MetadataLink'
          ? linkIssues(resource.metadata.name, resource.spec)
          : policyIssues(resource.spec, catalogue, reserved, homeOf(resource));
      return issues.map(({ path, message }) => located(set.locate(resource, path), `${formatPath(path)}: ${message}`));
    });
    if (lines.length > 0) throw new Error(lines.join('\n'));
  };
  return { set, overlays, check, checkKinds };
}

function kindProblem({ apiVersion, kind }: KubeObject, discovery: Discovery): string | undefined {
  if (discovery.find(groupOf(apiVersion), kind)) return undefined;
  try {
    const known = discovery.resolve(kind);
    const meant = `${known.kind} in ${known.group ? `${known.group}/` : ''}${known.version}`;
    return `the cluster has no kind ${kind} in ${apiVersion}; did you mean ${meant}?`;
  } catch (error) {
    return asError(error).message;
  }
}
