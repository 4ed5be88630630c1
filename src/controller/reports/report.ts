// What Heirloom puts in an OpenReports Report or ClusterReport.

import { apiVersion } from '../../api/names.ts';
import { reportLabel } from '../../api/reports.ts';
import type { InstalledPolicy } from '../../cluster/resources.ts';
import { describeProblem, type ObjectHandle, type Verdict } from '../../engine/index.ts';
import type { Discovery } from '../../kube/discovery.ts';
import { apiVersionOf, type KubeObject } from '../../kube/objects.ts';
import { digest } from '../../util/digest.ts';
import { child, textOf } from '../../util/json.ts';
import { nameStem } from '../name-stem.ts';
import { firstById } from '../policy/status-counts.ts';
import type { Failing } from './failures.ts';

/** With these limits a report stays under 500 kB, a third of what etcd stores. */
const mostResults = 200;
const longestMessage = 1000;
const source = 'heirloom';

/** What is remembered of a report in the cluster. */
export interface StoredReport {
  readonly namespace: string;
  readonly name: string;
  readonly fails: unknown;
  readonly owner: string | undefined;
  /** When each result was first seen, in seconds, by its fingerprint. */
  readonly since: ReadonlyMap<string, number>;
}

export interface Subject {
  readonly policy: InstalledPolicy;
  /** The value of `reportLabel`. */
  readonly reporter: string;
  readonly namespace: string;
  readonly failing: Failing;
}

/** The digest tells a MetadataPolicy from a cluster policy of that name, and a hub from a member's own Heirloom. */
export function reportName({ id, input }: InstalledPolicy, reporter: string): string {
  return `${source}-${nameStem(input.name)}-${digest(`${reporter} ${id}`).slice(0, 8)}`;
}

/** Policy Reporter tells results apart by much the same fields, so none of them holds a time or a count. */
function fingerprint(result: unknown): string {
  const fields = ['policy', 'rule', 'result', 'message'].map((field) => textOf(child(result, field)));
  const [resource] = [child(result, 'resources')].flat();
  return digest(JSON.stringify([...fields, child(resource, 'uid')]));
}

export function readReport(object: Pick<KubeObject, 'metadata'>): StoredReport {
  const { namespace = '', name, ownerReferences } = object.metadata;
  const results = [child(object, 'results') ?? []].flat();
  const seconds = (result: unknown): number => Number(child(child(result, 'timestamp'), 'seconds')) || 0;
  return {
    namespace,
    name,
    fails: child(child(object, 'summary'), 'fail'),
    owner: ownerReferences?.[0]?.uid,
    since: new Map(results.map((result) => [fingerprint(result), seconds(result)])),
  };
}

function resultOf({ object }: ObjectHandle, { requirement, finding }: Verdict, discovery: Discovery): object[] {
  if (!finding) return [];
  const { key, reason, message, remedy } = describeProblem(object, finding);
  const { type, namespace, name, uid } = object;
  const resource = discovery.find(type.group, type.kind);
  return [
    {
      source,
      category: 'Labels and annotations',
      policy: finding.policy,
      rule: key ?? `rules[${requirement.rule.index}]`,
      result: 'fail',
      scored: true,
      message: `${key ? `${key}: ` : ''}${message}. ${remedy}`.slice(0, longestMessage),
      properties: { reason, action: requirement.action },
      resources: [
        {
          apiVersion: resource && apiVersionOf(resource),
          kind: type.kind,
          namespace: namespace || undefined,
          name,
          uid,
        },
      ],
    },
  ];
}

/**
 * A policy's report for one namespace, or undefined if nothing fails there. It counts no passes, since every new pod
 * would then be a write.
 */
export function reportOf(subject: Subject, discovery: Discovery, stored: StoredReport | undefined, now: number) {
  const { policy, reporter, namespace, failing } = subject;
  const failed = (handle: ObjectHandle): Verdict[] =>
    (failing.get(handle) ?? []).filter(({ finding }) => finding?.policy === policy.id);
  const handles = [...failing.keys()].filter((handle) => failed(handle).length > 0);
  if (handles.length === 0) return undefined;
  const results = firstById(handles, mostResults)
    .flatMap((handle) => failed(handle).flatMap((verdict) => resultOf(handle, verdict, discovery)))
    .slice(0, mostResults)
    .map((result) => ({ ...result, timestamp: { seconds: stored?.since.get(fingerprint(result)) ?? now, nanos: 0 } }));
  const { kind, metadata } = policy.object;
  return {
    metadata: {
      name: reportName(policy, reporter),
      ...(namespace && { namespace }),
      labels: { [reportLabel]: reporter, 'app.kubernetes.io/managed-by': source },
      // The garbage collector removes it with the policy even while Heirloom is down. A member has no such owner.
      ...(reporter === '' && {
        ownerReferences: [{ apiVersion, kind: kind ?? '', name: metadata.name, uid: metadata.uid ?? '' }],
      }),
    },
    source,
    configuration: { limits: { maxResults: mostResults, statusFilter: ['fail'] } },
    summary: {
      pass: 0,
      fail: handles.reduce((sum, handle) => sum + failed(handle).length, 0),
      warn: 0,
      error: 0,
      skip: 0,
    },
    results,
  };
}
