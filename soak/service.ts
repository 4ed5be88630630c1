// What a Service does for the webhooks: one loopback address, whose connections go to the replicas in turn.
import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { pipeline } from 'node:stream';

export async function startService(ports: readonly number[]) {
  let turn = 0;
  /** A replica that has been killed refuses the connection, which then goes to the next one. */
  const forward = (incoming: Socket, [port, ...others]: number[]) => {
    if (port === undefined) return void incoming.destroy();
    const outgoing = connect({ port, host: '127.0.0.1', noDelay: true });
    const tryNext = () => forward(incoming, others);
    outgoing.once('error', tryNext).once('connect', () => {
      outgoing.off('error', tryNext);
      pipeline(incoming, outgoing, incoming, () => outgoing.destroy());
    });
  };
  const server = createServer({ noDelay: true }, (incoming) => {
    const first = turn++ % ports.length;
    incoming.on('error', () => {});
    forward(incoming, [...ports.slice(first), ...ports.slice(0, first)]);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `https://127.0.0.1:${server.address().port}`, close: () => server.close() };
}
