import { printable } from '../../util/printable.ts';
import { type Includes, labelManifests, namedPairs } from '../label/label.ts';
import { groupIn, isLocalConfig } from '../label/objects.ts';
import { joinTexts, splicesFor } from '../label/output.ts';
import type { ParsedDocument } from '../yaml/documents.ts';
import { encode } from '../yaml/encoding.ts';
import { type Remark, remarkText } from '../yaml/source.ts';
import { applySplices } from '../yaml/splices.ts';
import { child } from '../yaml/values.ts';
import { unifiedDiff } from './diff.ts';
import type { Environment } from './kustomization.ts';
import { type Input, readInputs } from './read.ts';
import { replaceFiles } from './replace-files.ts';

/** The command line of `heirloom render`. */
export interface RenderFlags extends Includes {
  readonly label?: readonly (readonly [string, string])[];
  readonly annotation?: readonly (readonly [string, string])[];
  readonly removeLabel?: readonly string[];
  readonly removeAnnotation?: readonly string[];
  readonly policy?: readonly string[];
  readonly with?: readonly string[];
  readonly namespace?: string;
  readonly inPlace?: boolean;
  readonly check?: boolean;
  readonly dryRun?: boolean;
}

interface RenderStreams {
  readonly stdin: AsyncIterable<Buffer | string> & { readonly isTTY?: boolean };
  readonly stdout: { write(text: string): unknown; readonly isTTY?: boolean };
  readonly stderr: { write(text: string): unknown };
  readonly env: Environment;
}

/** Runs the command, and returns whether `--check` found differences or findings. Nothing is written until all input has passed. */
export async function runRender(
  given: readonly string[],
  flags: RenderFlags,
  streams: RenderStreams,
): Promise<boolean> {
  const paths = given.length > 0 ? given : ['-'];
  const [policyPaths, contextPaths] = [flags.policy ?? [], flags.with ?? []];
  const stdinUses = [...paths, ...policyPaths, ...contextPaths].filter((path) => path === '-').length;
  if (flags.inPlace && paths.includes('-')) throw new Error('--in-place edits files: name a file or a folder');
  if (stdinUses > 1) throw new Error('standard input can be read only once: name files for the rest');
  if (given.length === 0 && streams.stdin.isTTY) throw new Error('name a file or a folder, or pipe manifests in');

  const remarks: Remark[] = [];
  const report = (remark: Remark) => {
    remarks.push(remark);
  };
  const say = (line: string) => streams.stderr.write(`${printable(line)}\n`);
  const named = {
    labels: namedPairs('labels', flags.label ?? [], flags.removeLabel ?? []),
    annotations: namedPairs('annotations', flags.annotation ?? [], flags.removeAnnotation ?? []),
  };
  const reading = { ...(stdinUses > 0 && { stdin: streams.stdin }), env: streams.env, report };
  const context = (await readInputs(contextPaths, reading)).flatMap((input) => input.manifests);
  const editsFiles = Boolean(flags.inPlace || flags.check || flags.dryRun);
  const inputs = await readInputs(paths, reading, editsFiles ? 'edit' : 'build');
  const manifests = inputs.flatMap((input) => input.manifests);
  const call = editsFiles ? undefined : resourceListOf(inputs);
  // The schemas and the engine take longer to load than a small folder takes to label.
  const reader =
    call || policyPaths.length > 0
      ? await (await import('./read-policies.ts')).policyReaderFor(policyPaths, reading)
      : undefined;
  const handDown = call || reader?.set.policies.length ? (await import('../label/hand-down.ts')).handDown : undefined;
  const labelling = { ...flags, named, policies: reader?.set, handDown, context, report };
  const printRemarks = () =>
    streams.stderr.write(remarks.map((remark) => `${remark.severity}: ${printable(remarkText(remark))}\n`).join(''));

  if (call && reader) {
    const { answer } = await import('./krm.ts');
    answer({ document: call, manifests, reader, remarks }, labelling, (reply) => streams.stdout.write(reply));
    printRemarks();
    return false;
  }

  // A post-renderer may be given nothing, but a check that passes on nothing hides a failure earlier in the pipe.
  if (manifests.length === 0 && (given.length > 0 || editsFiles))
    report({ severity: 'warning', message: `no Kubernetes objects in ${given.join(', ') || 'standard input'}` });
  const splices = splicesFor(labelManifests(manifests, labelling));
  printRemarks();
  const results = inputs.map((input) => ({ ...input, splices: splices.get(input.source) ?? [] }));
  const changed = results.filter((result) => result.splices.length > 0);
  const files = `${changed.length} of ${inputs.length} ${inputs.length === 1 ? 'file' : 'files'}`;

  if (flags.check || flags.dryRun) {
    const diff = changed.map((result) => unifiedDiff(result.source, result.splices)).join('');
    streams.stdout.write(streams.stdout.isTTY ? diff.replace(/[^\r\n\t]+/g, printable) : diff);
    if (changed.length > 0) say(`${files} would change`);
    return flags.check === true && (changed.length > 0 || remarks.some(({ isFinding }) => isFinding));
  }
  if (flags.inPlace) {
    const replacements = changed.map(({ source, splices, stats }) => {
      if (!stats) throw new Error(`${source.name}: --in-place edits only regular files`);
      return { path: source.name, bytes: encode(source, applySplices(source.text, splices)), stats };
    });
    replaceFiles(replacements);
    say(`${files} changed`);
  } else {
    const texts = results.filter(isPrinted).map(({ source, splices }) => applySplices(source.text, splices));
    streams.stdout.write(joinTexts(texts));
  }
  return false;
}

/** A file of nothing but local-config is left out like any other that is not for a cluster. */
function isPrinted({ stats, manifests }: Input): boolean {
  return !stats || manifests.length === 0 || !manifests.every(isLocalConfig);
}

/** The document that makes a run a KRM function call: a `ResourceList` that is all of its input. */
function resourceListOf(inputs: readonly Input[]): ParsedDocument | undefined {
  const [document, ...others] = inputs.length === 1 && !inputs[0]?.stats ? (inputs[0]?.documents ?? []) : [];
  const value = document?.root.value;
  const isCall = child(value, 'kind') === 'ResourceList' && groupIn(value) === 'config.kubernetes.io';
  return isCall && others.length === 0 ? document : undefined;
}
