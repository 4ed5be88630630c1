// What Kubernetes does to a Deployment's labels and annotations, for the bench.

import { type Field, keyIn, nameOfKey } from '../../model/key.ts';
import { displacedKey, entryKey } from '../ledger/names.ts';
import type { Bench } from './bench.ts';
import { object, parseRef, type Strings } from './objects.ts';
import type { Store, Stored } from './store.ts';

const revisionKey = 'deployment.kubernetes.io/revision';
const manager = 'kube-controller-manager';

export interface TemplateMetadata {
  readonly labels: Strings;
  readonly annotations: Strings;
}

export function templateOf(stored: Stored): TemplateMetadata {
  const { metadata } = (stored.spec as { template: { metadata: Partial<TemplateMetadata> } }).template;
  const { 'pod-template-hash': _, ...labels } = metadata.labels ?? {};
  return { labels, annotations: metadata.annotations ?? {} };
}

const revisionOf = ({ metadata }: Stored): number => Number(metadata.annotations?.[revisionKey] ?? 0);
const textOf = ({ labels, annotations }: TemplateMetadata): string =>
  JSON.stringify([Object.entries(labels).sort(), Object.entries(annotations).sort()]);

/** Oldest revision first. */
export function replicaSetsOf(store: Store, deployment: string): string[] {
  const prefix = `${deployment.replace('Deployment', 'ReplicaSet')}-`;
  return [...store.objects.keys()]
    .filter((ref) => ref.startsWith(prefix))
    .sort((a, b) => revisionOf(store.get(a)) - revisionOf(store.get(b)));
}

/** Makes a ReplicaSet `NAME-N` and a pod `NAME-N` for each new template, and copies annotations. Old pods stay. */
function reconcile(store: Store, ref: string): void {
  const deployment = store.get(ref);
  const template = templateOf(deployment);
  const all = replicaSetsOf(store, ref);
  const current = all.find((each) => textOf(templateOf(store.get(each))) === textOf(template));
  const newestOther = Math.max(0, ...all.filter((each) => each !== current).map((each) => revisionOf(store.get(each))));
  const revision = String(Math.max(newestOther + 1, current ? revisionOf(store.get(current)) : 0));
  const annotations = { ...deployment.metadata.annotations, [revisionKey]: revision };
  if (current) {
    store.patch(current, { metadata: { annotations } }, manager);
  } else {
    const { namespace, name } = parseRef(ref);
    const hash = String(all.length + 1);
    const made = `${namespace}/${name}-${hash}`;
    const labels = { ...template.labels, 'pod-template-hash': hash };
    const selector = { matchLabels: { app: name, 'pod-template-hash': hash } };
    const spec = { selector, template: { metadata: { ...template, labels } } };
    store.create(object(`ReplicaSet/${made}`, labels, { annotations, owners: [ref], spec }), manager);
    const owners = [`ReplicaSet/${made}`];
    store.create(object(`Pod/${made}`, labels, { annotations: template.annotations, owners }), manager);
  }
  store.patch(ref, { metadata: { annotations: { [revisionKey]: revision } } }, manager);
}

/** Gives a bench the Deployment controller. Call it before adding a Deployment. */
export function withDeployments(bench: Bench): Bench {
  const { store } = bench;
  bench.react = (changed) => {
    const ref = changed.startsWith('ReplicaSet/') ? changed.replace(/^\w+(.*)-\d+$/, 'Deployment$1') : changed;
    if (ref.startsWith('Deployment/') && store.objects.has(ref)) reconcile(store, ref);
  };
  return bench;
}

/** Heirloom does all that it has to before the Deployment controller looks, as when its webhook is on. */
export function settleFirst(bench: Bench): Bench {
  const { react } = bench;
  const changed = new Set<string>();
  bench.react = (ref) => changed.add(ref);
  bench.settle().react = react;
  for (const ref of changed) react(ref);
  return bench;
}

/** `kubectl rollout undo`: the template and the annotations become the ReplicaSet's. Labels stay. */
export function rollBack(bench: Bench, ref: string, replicaSet: string): Bench {
  const [now, then] = [bench.store.get(ref), bench.store.get(replicaSet)];
  const replace = (old: Strings = {}, wanted: Strings = {}): object => ({
    ...Object.fromEntries(Object.keys(old).map((key) => [key, null])),
    ...wanted,
  });
  const annotations = { ...replace(now.metadata.annotations, then.metadata.annotations), [revisionKey]: undefined };
  const [from, to] = [templateOf(now), templateOf(then)];
  const metadata = { labels: replace(from.labels, to.labels), annotations: replace(from.annotations, to.annotations) };
  return bench.patch(ref, { metadata: { annotations }, spec: { template: { metadata } } }, 'kubectl');
}

/** Whether a Deployment carries the record that Heirloom has removed this key from it. */
export function recordsRemoval({ metadata }: Stored, field: Field, key: string): boolean {
  const record = (field === 'labels' ? displacedKey : entryKey)(keyIn(field, key), undefined);
  return metadata[field]?.[nameOfKey(record)] !== undefined;
}
