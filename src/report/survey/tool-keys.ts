// Tells the keys that people choose from those that Kubernetes and tools set for themselves.
import { ReservedKeys } from '../../engine/index.ts';
import { anyGlob } from '../../model/glob.ts';

const reserved = new ReservedKeys([]);

/** These are under a reserved prefix, but people choose their values. */
const isChosen = anyGlob([
  'app.kubernetes.io/name',
  'app.kubernetes.io/component',
  'app.kubernetes.io/part-of',
  'pod-security.kubernetes.io/*',
]);

/** A rule may copy these, but they are a tool's settings or its bookkeeping. */
const isSetting = anyGlob([
  'chart',
  'heritage',
  'release',
  'checksum/*',
  'prometheus.io/*',
  ...[
    'argoproj.io',
    'cert-manager.io',
    'cilium.io',
    'fluxcd.io',
    'gke.io',
    'istio.io',
    'k8s.aws',
    'kyverno.io',
    'linkerd.io',
    'openshift.io',
    'projectcalico.org',
    'stakater.com',
    'velero.io',
    'x-k8s.io',
  ].flatMap((domain) => [`${domain}/*`, `*.${domain}/*`]),
]);

export function isReserved(key: string): boolean {
  return reserved.reservation(key, '*', false) !== undefined;
}

export function isToolKey(key: string): boolean {
  return !isChosen(key) && (isReserved(key) || isSetting(key));
}
