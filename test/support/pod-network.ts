// There is no kube-proxy and no kubelet, so this plays both. The API server sends all its calls to Services through a
// tunnel, as it does with Konnectivity, and the tunnel leads to the controllers that stand for the pods.
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { createScratch } from '../../src/sandbox/scratch.ts';
import type { Cluster } from './cluster.ts';
import { freePort, startController } from './heirloom.ts';

interface Pod {
  readonly namespace: string;
  readonly labels: Record<string, string>;
  /** The webhook's entry in the container's `ports`. */
  readonly containerPort: { name: string; containerPort: number };
  /** Where it listens on loopback. */
  readonly port: number;
}

/** Call it at the top of a file, and give `apiServerFlags` to the cluster that `clusterOf` returns. */
export async function usePodNetwork(clusterOf: () => Cluster) {
  const pods = new Set<Pod>();
  const sockets = new Set<Socket>();
  let turn = 0;
  let blocked = false;

  /** The pods behind a Service's `IP:PORT`, by its selector and its `targetPort`. */
  async function podsBehind(address: string) {
    return (await clusterOf().list('services')).flatMap(({ metadata, spec }) => {
      const target = spec.ports.find(({ port }) => `${spec.clusterIP}:${port}` === address)?.targetPort;
      return [...pods].filter(
        ({ namespace, labels, containerPort }) =>
          namespace === metadata.namespace &&
          [containerPort.name, containerPort.containerPort].includes(target) &&
          Object.entries(spec.selector).every(([key, value]) => labels[key] === value),
      );
    });
  }

  const tunnel = createServer().on('connect', async ({ url }, socket: Socket) => {
    sockets.add(socket.on('error', () => {}).on('close', () => sockets.delete(socket)));
    const established = 'HTTP/1.1 200 OK\r\n\r\n';
    if (blocked) return socket.resume().write(established);
    const behind = await podsBehind(url).catch(() => []);
    if (behind.length === 0) return socket.end('HTTP/1.1 503 No pod is behind this address\r\n\r\n');
    const pod = connect(behind[turn % behind.length].port, '127.0.0.1');
    pod.on('error', () => socket.destroy());
    socket.on('close', () => pod.destroy()).write(established);
    socket.pipe(pod).pipe(socket);
  });

  const scratch = await createScratch();
  const configuration = join(scratch.path, 'egress.json');
  const udsName = join(scratch.path, 'tunnel');
  await once(tunnel.listen(udsName), 'listening');
  writeFileSync(
    configuration,
    JSON.stringify({
      apiVersion: 'apiserver.k8s.io/v1beta1',
      kind: 'EgressSelectorConfiguration',
      egressSelections: [
        { name: 'cluster', connection: { proxyProtocol: 'HTTPConnect', transport: { uds: { udsName } } } },
      ],
    }),
  );
  /** Ends the open connections, so that the next call takes a handshake, with the next pod. */
  const hangUp = () => {
    turn++;
    return Promise.all([...sockets].map((socket) => once(socket.destroy(), 'close')));
  };
  afterAll(() => Promise.all([hangUp(), tunnel.close(), scratch.remove()]));

  return {
    apiServerFlags: [
      `--egress-selector-config-file=${configuration}`,
      '--enable-aggregator-routing=false',
      // So even the addresses that the API server asks the tunnel for are loopback.
      '--service-cluster-ip-range=127.96.0.0/16',
    ],
    hangUp,

    /** While it is blocked, all that the API server sends is dropped, as by a firewall. */
    async block(yes: boolean) {
      blocked = yes;
      await hangUp();
    },

    /** Runs the installed Deployment's arguments under its service account, and puts that behind the Service. */
    async startPod(namespace: string, more: string[] = []) {
      const { metadata, spec } = (await clusterOf().get(`${namespace}/deploy/heirloom`)).spec.template;
      const [{ args, ports }] = spec.containers;
      const listensOn = Number(args.find((arg) => arg.startsWith('--webhook-address=')).split(':')[1]);
      const containerPort = ports.find((each) => each.containerPort === listensOn);
      const pod = { namespace, labels: metadata.labels, containerPort, port: await freePort() };
      const controller = await startController(await clusterOf().asServiceAccount(namespace, spec.serviceAccountName), [
        ...args.slice(1).filter((arg) => !/^--\w+-address=/.test(arg)),
        `--webhook-address=127.0.0.1:${pod.port}`,
        ...more,
      ]);
      pods.add(pod);
      const stop = () => {
        pods.delete(pod);
        return controller.stop();
      };
      return { ...controller, port: pod.port, stop };
    },
  };
}
