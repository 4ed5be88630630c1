// The example company, as the cluster has it now.
import { apiVersion, fieldManager } from '../api/names.ts';
import type { PolicyStatus } from '../api/status.ts';
import type { ControlPlane } from './control-plane.ts';
import { probe } from './probe.ts';

export interface Item {
  readonly metadata: {
    readonly name: string;
    readonly namespace?: string;
    readonly labels?: Readonly<Record<string, string>>;
    readonly managedFields?: readonly {
      readonly manager?: string;
      readonly fieldsV1?: { readonly 'f:metadata'?: { readonly 'f:labels'?: object } };
    }[];
  };
  readonly spec?: { readonly replicas?: number };
  readonly status?: Pick<PolicyStatus, 'conditions'>;
}

export interface Company {
  readonly namespaces: readonly Item[];
  /** Deployments and StatefulSets. */
  readonly workloads: readonly Item[];
  readonly pods: readonly Item[];
  readonly policies: readonly Item[];
}

export async function readCompany({ url, ca, token }: ControlPlane, signal: AbortSignal): Promise<Company> {
  const list = async (path: string): Promise<Item[]> =>
    JSON.parse(await probe(url + path, { ca, token, signal })).items;
  // Policies are read first, so that the other lists already show what the policies report as applied.
  return {
    policies: await list(`/apis/${apiVersion}/clustermetadatapolicies`),
    namespaces: await list('/api/v1/namespaces'),
    workloads: [...(await list('/apis/apps/v1/deployments')), ...(await list('/apis/apps/v1/statefulsets'))],
    pods: await list('/api/v1/pods'),
  };
}

/** The keys of the labels that the API server says Heirloom wrote. */
export function handedDown({ metadata }: Item): string[] {
  return (metadata.managedFields ?? [])
    .filter(({ manager }) => manager === fieldManager)
    .flatMap(({ fieldsV1 }) => Object.keys(fieldsV1?.['f:metadata']?.['f:labels'] ?? {}))
    .filter((field) => field.startsWith('f:'))
    .map((field) => field.slice('f:'.length));
}

/** Every policy is Ready, and every pod has been made and, if there is a policy, labelled. */
export function isSettled({ policies, workloads, pods }: Company): boolean {
  const replicas = workloads.reduce((sum, { spec }) => sum + (spec?.replicas ?? 1), 0);
  return (
    policies.every((policy) =>
      policy.status?.conditions?.some((each) => each.type === 'Ready' && each.status === 'True'),
    ) &&
    pods.length >= replicas &&
    (policies.length === 0 || pods.every((pod) => handedDown(pod).length > 0))
  );
}
