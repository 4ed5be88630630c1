import { pod } from '../support/objects.ts';

const secure = {
  allowPrivilegeEscalation: false,
  capabilities: { drop: ['ALL'] },
  runAsNonRoot: true,
  seccompProfile: { type: 'RuntimeDefault' },
};
const context = (changes: object) => ({ container: { securityContext: { ...secure, ...changes } } });
const sysctl = (name: string) => ({ spec: { securityContext: { sysctls: [{ name, value: '1' }] } } });
const volume = (source: object) => ({ spec: { volumes: [{ name: 'data', ...source }] } });

/** How each pod departs from one that meets the restricted standard. */
const departures = {
  secure: {},
  plain: { container: { securityContext: undefined } },
  'plain-too': { container: { securityContext: undefined } },
  'plain-init': { spec: { initContainers: [{ name: 'init', image: 'init' }] } },
  'set-on-pod': {
    ...context({ runAsNonRoot: undefined, seccompProfile: undefined }),
    spec: { securityContext: { runAsNonRoot: true, seccompProfile: secure.seccompProfile } },
  },
  escalates: context({ allowPrivilegeEscalation: true }),
  'may-be-root': context({ runAsNonRoot: false }),
  root: context({ runAsUser: 0 }),
  unconfined: context({ seccompProfile: { type: 'Unconfined' } }),
  'app-armor': context({ appArmorProfile: { type: 'Unconfined' } }),
  binds: context({ capabilities: { drop: ['ALL'], add: ['NET_BIND_SERVICE'] } }),
  chowns: context({ capabilities: { drop: ['ALL'], add: ['CHOWN'] } }),
  'net-admin': context({ capabilities: { drop: ['ALL'], add: ['NET_ADMIN'] } }),
  'se-linux-user': context({ seLinuxOptions: { user: 'root' } }),
  'se-linux-engine': context({ seLinuxOptions: { type: 'container_engine_t' } }),
  'proc-mount': { ...context({ procMount: 'Unmasked' }), spec: { hostUsers: false } },
  'host-network': { spec: { hostNetwork: true } },
  'host-port': { container: { ports: [{ containerPort: 80, hostPort: 80 }] } },
  'probe-host': { container: { readinessProbe: { tcpSocket: { host: 'localhost', port: 80 } } } },
  'host-path': volume({ hostPath: { path: '/data' } }),
  nfs: volume({ nfs: { server: 'localhost', path: '/data' } }),
  'empty-dir': volume({ emptyDir: {} }),
  'sysctl-safe': sysctl('net.ipv4.tcp_syncookies'),
  'sysctl-later': sysctl('net.ipv4.tcp_keepalive_time'),
  'sysctl-unsafe': sysctl('kernel.msgmax'),
  windows: { container: { securityContext: { runAsNonRoot: true } }, spec: { os: { name: 'windows' } } },
};

/** Pods on both sides of the controls of the Pod Security Standards. */
export function insecurePods(namespace: string) {
  return Object.entries(departures).map(([name, { container, spec }]) => ({
    ...pod(`${namespace}/${name}`),
    spec: { containers: [{ name: 'main', image: 'app', securityContext: secure, ...container }], ...spec },
  }));
}
