import { keyProblem } from '../api/keys.ts';
import { migrateManager } from '../api/names.ts';
import { isStale } from '../cluster/send.ts';
import { isNeverWritten, type Observed } from '../engine/index.ts';
import { ApiError, type Client, hasStatus } from '../kube/client.ts';
import { namespaces } from '../kube/core.ts';
import type { Discovery } from '../kube/discovery.ts';
import { describeObject } from '../model/type.ts';
import type { Gap } from '../oneshot/gaps.ts';
import { inParallel } from '../util/parallel.ts';
import { type Move, type MoveProblem, patchFor, planMove } from './labels-move.ts';
import { type Carrier, observe, survey } from './labels-survey.ts';
import type { Use } from './labels-uses.ts';

const mostKeys = 64;
const mostTries = 6;

export interface MigrationOptions {
  readonly keys: readonly string[];
  /** The only namespace to change. Uses are looked for everywhere, since a selector can reach other namespaces. */
  readonly namespace: string | undefined;
  readonly keepLabels: boolean;
  readonly dryRun: boolean;
  progress(step: 'reading' | 'writing', done: number, total: number): void;
}

export interface Migration {
  readonly dryRun: boolean;
  /** Objects that had one of the labels. */
  readonly found: number;
  readonly changes: readonly { object: string; copied: readonly string[]; removed: readonly string[] }[];
  /** The labels that could not be removed, because something uses them or may do so. */
  readonly kept: readonly string[];
  readonly uses: readonly Use[];
  readonly unseen: readonly Gap[];
  readonly problems: readonly (MoveProblem & { object: string })[];
}

/** Returns the keys without repeats. Throws if one cannot be moved. */
export function checkKeys(given: readonly string[]): string[] {
  const keys = [...new Set(given)];
  if (keys.length > mostKeys) throw new Error(`${keys.length} keys are too many: move up to ${mostKeys} in one run`);
  for (const key of keys) {
    const problem = keyProblem(key);
    if (problem) throw new Error(`"${key.slice(0, 100)}" is not a label key: ${problem}; give each key in full`);
    if (isNeverWritten(key)) throw new Error(`${key} is reserved: a controller steers by it, so it must stay a label`);
  }
  return keys;
}

/** Moves labels to annotations. Each object changes in one patch, so a run may be stopped anywhere and repeated. */
export async function migrateLabels(client: Client, options: MigrationOptions): Promise<Migration> {
  const { keys, namespace, keepLabels, dryRun, progress } = options;
  if (namespace) await checkNamespace(client, namespace);
  const { discovery, carriers, uses, unseen } = await survey(client, options);
  const isFree = (key: string): boolean =>
    unseen.length === 0 && !uses.some((use) => use.key === key && use.role === 'reader');
  const removable = new Set(keepLabels ? [] : keys.filter(isFree));
  const isCarried = (key: string): boolean => carriers.some(({ object }) => object.metadata.values.has(key));

  const plan = (object: Observed): Move => planMove(object, keys, removable);
  const moves = new Map<Carrier, Move | undefined>();
  await inParallel(carriers, 16, async (carrier) => {
    moves.set(carrier, dryRun ? plan(carrier.object) : await moveOne(client, discovery, carrier, plan));
    progress('writing', moves.size, carriers.length);
  });

  const done = carriers.flatMap((carrier) => {
    const move = moves.get(carrier);
    return move ? { ...move, object: describeObject(carrier.object) } : [];
  });
  return {
    dryRun,
    found: carriers.length,
    changes: done.filter(changesAnything).map(({ object, copied, removed }) => ({ object, copied, removed })),
    kept: keepLabels ? [] : keys.filter((key) => !removable.has(key) && isCarried(key)),
    uses,
    unseen,
    problems: done.flatMap(({ object, problems }) => problems.map((problem) => ({ object, ...problem }))),
  };
}

/** A list in a mistyped namespace is empty, which would pass for a finished migration. */
async function checkNamespace(client: Client, name: string): Promise<void> {
  await client.get(namespaces, { name }, { metadataOnly: true }).catch((error: unknown) => {
    if (hasStatus(error, 404)) throw new Error(`there is no namespace ${name}: check -n, and the context`);
    if (!hasStatus(error, 403)) throw error;
  });
}

function changesAnything({ copied, removed }: Move): boolean {
  return copied.length + removed.length > 0;
}

/** Returns what was done, or undefined if the object has gone. A refusal is reported, and stops no other object. */
async function moveOne(
  client: Client,
  discovery: Discovery,
  { resource, object: listed }: Carrier,
  plan: (object: Observed) => Move,
): Promise<Move | undefined> {
  let object = listed;
  for (let tries = 1; ; tries++) {
    let move = plan(object);
    try {
      if (tries > 1) {
        object = observe(await client.get(resource, object, { metadataOnly: true }), resource);
        if (object.deleting) return undefined;
        move = plan(object);
      }
      if (!changesAnything(move)) return move;
      const storage = await discovery.storageResource(resource);
      const options = { fieldManager: migrateManager, metadataOnly: true };
      const { metadata } = await client.mergePatch(storage, object, patchFor(move, object), options);
      const back = move.removed.filter((key) => Object.hasOwn(metadata.labels ?? {}, key));
      const message = 'the label came straight back, from a webhook or from a template; remove it there';
      return {
        ...move,
        removed: move.removed.filter((key) => !back.includes(key)),
        problems: [...move.problems, ...back.map((key) => ({ key, reason: 'Reverted' as const, message }))],
      };
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      if (isStale(error) && tries < mostTries) continue;
      if (!(error instanceof ApiError) || error.status === 401) throw error;
      const message = `${error.message.slice(0, 500)}; the object is unchanged: mend that, and run this again`;
      const touched = [...new Set([...move.copied, ...move.removed])];
      const refused = touched.map((key): MoveProblem => ({ key, reason: 'Refused', message }));
      return { ...move, copied: [], removed: [], problems: [...move.problems, ...refused] };
    }
  }
}
