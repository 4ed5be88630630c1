import { installName } from './names.ts';
import { optional, unless } from './template.ts';
import { value } from './values.ts';

/** The user of the image. OpenShift refuses any ID that it has not chosen itself. */
const userId = unless(value('openshift'), 65532);

/** A pod that runs Heirloom's image under its account, at the `restricted` Pod Security level. */
export function podSpec(container: object): object {
  return {
    serviceAccountName: installName,
    securityContext: {
      runAsNonRoot: true,
      runAsUser: userId,
      runAsGroup: userId,
      seccompProfile: { type: 'RuntimeDefault' },
    },
    containers: [
      {
        name: installName,
        image: value('image'),
        env: optional(value('extraEnv')),
        volumeMounts: optional(value('extraVolumeMounts')),
        ...container,
        resources: optional(value('resources')),
        securityContext: {
          allowPrivilegeEscalation: false,
          readOnlyRootFilesystem: true,
          capabilities: { drop: ['ALL'] },
        },
        terminationMessagePolicy: 'FallbackToLogsOnError',
      },
    ],
    volumes: optional(value('extraVolumes')),
    imagePullSecrets: optional(value('imagePullSecrets')),
    priorityClassName: optional(value('priorityClassName')),
    nodeSelector: optional(value('nodeSelector')),
    tolerations: optional(value('tolerations')),
    affinity: optional(value('affinity')),
  };
}
