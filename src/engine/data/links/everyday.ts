// A MetadataLink may have one of these names, and then takes the bundled link's place. Add new links here.
import { kinds } from '../../../model/type.ts';
import { statefulSetClaims } from '../../links/builtin.ts';
import { composedResources } from '../../links/crossplane.ts';
import { declaredJoin } from '../../links/declared.ts';
import { helmRelease } from '../../links/helm.ts';
import { projectNamespaces } from '../../links/rancher.ts';
import { namedInPod, scaling, selectingPods, service, serviceIngresses } from '../../links/workloads.ts';
import { annotation, type BundledLinks, label } from './form.ts';

const inContainers = (...paths: string[]): string[] =>
  ['containers', 'initContainers'].flatMap((list) => paths.map((path) => `${list}[*].${path}`));

const clusterApi = 'cluster.x-k8s.io';

export const everydayLinks: BundledLinks = {
  helm: [helmRelease('Secret'), helmRelease('ConfigMap')],
  uses: [
    namedInPod({ group: '', kind: 'ConfigMap' }, [
      'volumes[*].configMap.name',
      'volumes[*].projected.sources[*].configMap.name',
      ...inContainers('envFrom[*].configMapRef.name', 'env[*].valueFrom.configMapKeyRef.name'),
    ]),
    namedInPod(kinds.secret, [
      'volumes[*].secret.secretName',
      'volumes[*].projected.sources[*].secret.name',
      'volumes[*].csi.nodePublishSecretRef.name',
      'imagePullSecrets[*].name',
      ...inContainers('envFrom[*].secretRef.name', 'env[*].valueFrom.secretKeyRef.name'),
    ]),
    namedInPod(kinds.claim, ['volumes[*].persistentVolumeClaim.claimName']),
    { ...statefulSetClaims, needsAgreement: true },
    namedInPod({ group: '', kind: 'ServiceAccount' }, ['serviceAccountName']),
  ],
  attached: [
    selectingPods(service),
    selectingPods({ group: 'policy', kind: 'PodDisruptionBudget' }),
    serviceIngresses,
    scaling({ group: 'autoscaling', kind: 'HorizontalPodAutoscaler' }, 'spec.scaleTargetRef'),
    scaling({ group: 'autoscaling.k8s.io', kind: 'VerticalPodAutoscaler' }, 'spec.targetRef'),
    scaling({ group: 'keda.sh', kind: 'ScaledObject' }, 'spec.scaleTargetRef'),
  ],
  capsule: [
    {
      parent: { group: 'capsule.clastix.io', kind: 'Tenant' },
      child: kinds.namespace,
      match: [{ parent: 'metadata.name', child: label('capsule.clastix.io/tenant') }],
    },
  ],
  rancher: [projectNamespaces],
  'cluster-api': [
    {
      ...declaredJoin({
        parent: { group: clusterApi, kind: 'Cluster' },
        child: { kind: '*' },
        match: [
          { parent: 'metadata.namespace', child: 'metadata.namespace' },
          { parent: 'metadata.name', child: label(`${clusterApi}/cluster-name`) },
        ],
      }),
      // A Cluster may carry its own name in that label.
      accepts: (parent, child) => parent.object.id !== child.object.id,
    },
    {
      parent: { group: clusterApi, kind: 'Machine' },
      child: { group: '', kind: 'Node', cluster: '*' },
      match: [
        { parent: 'metadata.namespace', child: annotation(`${clusterApi}/cluster-namespace`) },
        { parent: 'metadata.name', child: annotation(`${clusterApi}/machine`) },
      ],
    },
  ],
  crossplane: [
    {
      parent: { builtIn: false },
      child: { builtIn: false },
      match: [
        { parent: 'kind', child: 'spec.claimRef.kind' },
        { parent: 'metadata.namespace', child: 'spec.claimRef.namespace' },
        { parent: 'metadata.name', child: 'spec.claimRef.name' },
      ],
    },
    composedResources,
  ],
};
