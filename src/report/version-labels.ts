// A workload's version describes the pods that it is about to make. Handed down, it reaches the old ones too.
import type { Engine, ObjectHandle, Policy } from '../engine/index.ts';
import { isLabel } from '../model/key.ts';
import { refTo } from '../model/object-ref.ts';
import { isKind, kinds, objectType } from '../model/type.ts';
import { workloads } from '../model/workloads.ts';
import { someObjects } from './words.ts';

type Rule = Policy['rules'][number];

/** Meshes route by these labels, and monitoring compares releases by them. */
const versionLabels = [
  'version',
  'app.kubernetes.io/version',
  'service.istio.io/canonical-revision',
  'tags.datadoghq.com/version',
];

/** The kinds that have pods of two versions during a rollout. */
const rolling = workloads.filter(
  (each) => each.selectors && !isKind(each, kinds.replicaSet) && !isKind(each, kinds.replicationController),
);

export function versionCautions(engine: Engine, policy: Policy): string[] {
  if (!policy.through.includes('owner')) return [];
  return policy.rules.flatMap((rule) => {
    if (rule.content.kind !== 'inherit') return [];
    const written = new Set(
      versionLabels.flatMap((key) => [rule.handsOnAs(key) ?? [], rule.writes(key) ? key : []].flat()),
    );
    return [...written].flatMap((key) => {
      const sources = [...engine.objects()].filter(
        (handle) =>
          givesPods(rule, handle, key) &&
          engine.plan(handle).matches.some((match) => match.policy === policy && match.source),
      );
      if (sources.length === 0) return [];
      const from = someObjects(sources.map(({ object }) => refTo(object)));
      return `hands the label ${key} from ${from} to running pods. In a rollout the old pods get the new version too, and a mesh would send them its traffic. Write it only in the pod template, as examples/recipes/app-version.yaml does`;
    });
  });
}

/** Whether a rule would write a workload's label on its pods, if the workload is a source. */
function givesPods(rule: Rule, { object: { type }, ownership, templates }: ObjectHandle, key: string): boolean {
  if (!isLabel(key) || !rolling.some((each) => isKind(type, each))) return false;
  const pod = objectType(type.cluster, kinds.pod.group, kinds.pod.kind);
  const isWhollyExcluded = rule.exclude.some(
    (each) => each.matchesType(pod) && Object.keys(each.spec).every((field) => field === 'kind' || field === 'group'),
  );
  if (isWhollyExcluded || !(rule.to?.some((each) => each.matchesType(pod)) ?? true)) return false;
  // Under Keep, a pod that is born with the label keeps it.
  if (rule.spec.onConflict === 'Keep' && templates.some((each) => each.get(key) !== undefined)) return false;
  const holders = rule.storedAt ? templates : [ownership];
  return rule.sourcesOf(key).some((read) => holders.some((each) => each.present(read) !== undefined));
}
