import { once } from 'node:events';
import type { Server } from 'node:http';
import { defaultHubName } from '../../api/names.ts';
import { type Page, servePages } from '../../cluster/endpoints.ts';
import { Metrics } from '../../cluster/metrics.ts';
import { clusterPolicies } from '../../cluster/resources.ts';
import { Controller } from '../../controller/controller.ts';
import { addGauges } from '../../controller/gauges.ts';
import { type Client, hasStatus } from '../../kube/client.ts';
import { systemClock } from '../../util/clock.ts';
import { createLogger } from '../../util/log.ts';
import { version } from '../../version.ts';
import { connect } from '../connection.ts';
import type { Context } from '../context.ts';
import { admission } from './admission.ts';
import { leadership } from './leadership.ts';
import { members } from './members.ts';
import type { RunFlags, Running } from './part.ts';

/** Leadership comes last, so that nothing is written until the other parts have started. */
const parts = [members, admission, leadership];

/** Fails with one clear line if there is no cluster, or no policy could ever be read. */
async function checkCluster(client: Client, signal: AbortSignal): Promise<void> {
  try {
    await client.list(clusterPolicies, { metadataOnly: true, pageSize: 1, signal, timeoutMs: 15_000 }).next();
  } catch (error) {
    if (hasStatus(error, 403))
      throw new Error(
        `${(error as Error).message}; run as the service account that "heirloom install" makes, or bind this user to the ClusterRole and Role heirloom`,
      );
    if (!hasStatus(error, 404)) throw error;
    throw new Error(
      `${client.connection.server} has no ${clusterPolicies.kind} kind: run "heirloom install --crds-only" first`,
    );
  }
}

/** Runs the controller and its parts until a signal stops it. */
export async function serve(flags: RunFlags, context: Context): Promise<void> {
  const signal = context.stopSignal();
  const metrics = new Metrics();
  const client = await connect(flags, context, {
    qps: flags.qps || undefined,
    onAttempt: (_, status) => metrics.requested(status),
  });
  const log = createLogger(flags.logLevel, context.stderr);
  const servers: Server[] = [];
  const running: Running[] = [];
  let controller: Controller | undefined;
  let started = false;

  const isReady = (): boolean =>
    started && !signal.aborted && controller?.ready === true && running.every((part) => part.ready?.() ?? true);
  const health = new Map<string, Page>([
    ['/healthz', async () => ({ status: 200, body: 'ok\n' })],
    ['/readyz', async () => (isReady() ? { status: 200, body: 'ok\n' } : { status: 503, body: 'not ready\n' })],
  ]);
  const { registry } = metrics;
  const metricsPage: Page = async () => ({ status: 200, body: await registry.metrics(), type: registry.contentType });
  const scrape = new Map([['/metrics', metricsPage]]);

  try {
    await checkCluster(client, signal);
    const { healthAddress, metricsAddress } = flags;
    const together = JSON.stringify(healthAddress) === JSON.stringify(metricsAddress);
    const pages = together ? new Map([...health, ...scrape]) : health;
    if (healthAddress) servers.push(await servePages(healthAddress, '--health-address', pages));
    if (metricsAddress && !together) servers.push(await servePages(metricsAddress, '--metrics-address', scrape));

    log.info({ version, shard: flags.shard, server: client.connection.server }, 'starting');
    const settings = {
      namespace: flags.namespace,
      reservedKeys: flags.reservedKey ?? [],
      hubName: flags.hubName ?? defaultHubName,
    };
    const { shard, concurrency, silenceSeconds } = flags;
    const watch = silenceSeconds ? { silenceMs: silenceSeconds * 1000 } : {};
    controller = new Controller({ client, settings, shard, concurrency, clock: systemClock, log, metrics, watch });
    addGauges(metrics, controller);
    for (const part of parts) {
      const one = await part(flags, { context, controller, client, log, metrics });
      if (one) running.push(one);
    }
    started = true;
    if (!signal.aborted) await once(signal, 'abort');
    log.info({}, 'stopping');
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    await controller?.drain();
    for (const part of running.reverse()) await part.stop();
    await (controller ? controller.close() : client.close());
    for (const server of servers) server.close().closeAllConnections();
  }
}
