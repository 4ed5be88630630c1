// The Pod Security Standards, as the API server applies them from Kubernetes 1.19 to 1.37. Each control has the name
// that the API server gives it in a warning.
import { parsePath } from '../api/path.ts';
import { child, isRecord } from '../util/json.ts';
import type { Labels } from './key.ts';
import { select } from './paths.ts';

const enforceLabel = 'pod-security.kubernetes.io/enforce';
const levels = ['privileged', 'baseline', 'restricted'];

export interface Standard {
  readonly level: string;
  /** `latest`, or as in `v1.30`. */
  readonly version: string;
}

/** What a namespace enforces. The cluster's default cannot be read, and is taken to be Kubernetes' own. */
export function standardOf(labels: Labels): Standard {
  return {
    level: labels.get(enforceLabel) ?? 'privileged',
    version: labels.get(`${enforceLabel}-version`) ?? 'latest',
  };
}

/** Whether the API server would check the existing pods, if a namespace went from one standard to the other. */
export function mayTighten(from: Standard, to: Standard): boolean {
  const [was, is] = [levels.indexOf(from.level), levels.indexOf(to.level)];
  return is > 0 && (is > was || from.version !== to.version);
}

/** For each allowed value, the minor version of Kubernetes from which it is allowed. */
type Allowed = ReadonlyMap<unknown, number>;

function allowed(byVersion: Record<number, string>): Allowed {
  return new Map(
    Object.entries(byVersion).flatMap(([minor, names]) =>
      names.split(' ').map((name) => [name, Number(minor)] as const),
    ),
  );
}

const capabilities = allowed({
  0: 'AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE SETFCAP SETGID SETPCAP SETUID SYS_CHROOT',
});
const profiles = allowed({ 0: 'RuntimeDefault Localhost' });
const seLinuxTypes = allowed({ 0: 'container_t container_init_t container_kvm_t', 31: 'container_engine_t' });
const volumeFields = allowed({
  0: 'name configMap csi downwardAPI emptyDir ephemeral image persistentVolumeClaim projected secret',
});
const sysctls = allowed({
  0: 'kernel.shm_rmid_forced net.ipv4.ip_local_port_range net.ipv4.ip_unprivileged_port_start net.ipv4.ping_group_range net.ipv4.tcp_syncookies',
  27: 'net.ipv4.ip_local_reserved_ports',
  29: 'net.ipv4.tcp_fin_timeout net.ipv4.tcp_keepalive_intvl net.ipv4.tcp_keepalive_probes net.ipv4.tcp_keepalive_time',
  32: 'net.ipv4.tcp_rmem net.ipv4.tcp_wmem',
  37: 'net.ipv4.tcp_notsent_lowat net.ipv4.tcp_slow_start_after_idle',
});
const handlerHosts = [
  'livenessProbe',
  'readinessProbe',
  'startupProbe',
  'lifecycle.postStart',
  'lifecycle.preStop',
].flatMap((handler) => [`${handler}.httpGet.host`, `${handler}.tcpSocket.host`]);
const appArmorPrefix = 'container.apparmor.security.beta.kubernetes.io/';

function at(holders: readonly unknown[], ...paths: string[]): unknown[] {
  return paths.map(parsePath).flatMap((path) => holders.flatMap((holder) => select(holder, path)));
}

/** The controls that a pod breaks. An API server knows no standard later than its own minor version. */
export function violations(pod: unknown, { level, version }: Standard, serverMinor = Infinity): string[] {
  const minor = Math.min(Number(/^v1\.(\d+)$/.exec(version)?.[1] ?? Infinity), serverMinor);
  const spec = at([pod], 'spec');
  const containers = at(spec, 'containers[*]', 'initContainers[*]', 'ephemeralContainers[*]');
  const contexts = at([...spec, ...containers], 'securityContext');
  const exceeds = (values: readonly unknown[], list: Allowed): boolean =>
    values.some((value) => value !== '' && !((list.get(value) ?? Number.NaN) <= minor));
  /** Whether some container has no such setting, and gets none from the pod. */
  const isUnset = (path: string): boolean =>
    containers.some((container) => at([...spec, container], `securityContext.${path}`).length === 0);
  const added = at(contexts, 'capabilities.add[*]');
  const annotations = at([pod], 'metadata.annotations').filter(isRecord).flatMap(Object.entries);

  const restricted = level === 'restricted';
  const restrictsLinux = restricted && !(minor >= 25 && at(spec, 'os.name').includes('windows'));
  const hasOwnUsers = minor >= 35 && at(spec, 'hostUsers').includes(false);
  const controls = {
    'allowPrivilegeEscalation != false':
      restrictsLinux &&
      containers.some((each) => !at([each], 'securityContext.allowPrivilegeEscalation').includes(false)),
    'forbidden AppArmor profile':
      exceeds(at(contexts, 'appArmorProfile.type'), profiles) ||
      annotations.some(
        ([key, value]) => key.startsWith(appArmorPrefix) && !/^(runtime\/default$|localhost\/|$)/.test(value),
      ),
    'non-default capabilities': !(restricted && minor >= 22) && exceeds(added, capabilities),
    'unrestricted capabilities':
      restrictsLinux &&
      minor >= 22 &&
      (added.some((name) => name !== 'NET_BIND_SERVICE') ||
        containers.some((each) => !at([each], 'securityContext.capabilities.drop[*]').includes('ALL'))),
    'host namespaces': at(spec, 'hostNetwork', 'hostPID', 'hostIPC').includes(true),
    'hostPath volumes': !restricted && at(spec, 'volumes[*]').some((volume) => child(volume, 'hostPath')),
    hostPort: at(containers, 'ports[*].hostPort').some(Boolean),
    'probe or lifecycle host': minor >= 34 && at(containers, ...handlerHosts).some(Boolean),
    privileged: at(contexts, 'privileged').includes(true),
    procMount: (restricted || !hasOwnUsers) && at(contexts, 'procMount').some((type) => type !== 'Default'),
    'restricted volume types':
      restricted && exceeds(at(spec, 'volumes[*]').filter(isRecord).flatMap(Object.keys), volumeFields),
    'runAsNonRoot != true':
      restricted && !hasOwnUsers && (at(contexts, 'runAsNonRoot').includes(false) || isUnset('runAsNonRoot')),
    'runAsUser=0': restricted && !hasOwnUsers && minor >= 23 && at(contexts, 'runAsUser').includes(0),
    seLinuxOptions:
      exceeds(at(contexts, 'seLinuxOptions.type'), seLinuxTypes) ||
      at(contexts, 'seLinuxOptions.user', 'seLinuxOptions.role').some(Boolean),
    seccompProfile:
      (restrictsLinux || !restricted) &&
      (exceeds(at(contexts, 'seccompProfile.type'), profiles) || (restricted && isUnset('seccompProfile'))),
    'forbidden sysctls': exceeds(at(contexts, 'sysctls[*].name'), sysctls),
    hostProcess: at(contexts, 'windowsOptions.hostProcess').includes(true),
  };
  return Object.entries(controls).flatMap(([name, isBroken]) => (isBroken ? name : []));
}
