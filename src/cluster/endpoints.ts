import { createServer, type Server } from 'node:http';
import type { Server as NetServer } from 'node:net';
import { messageOf } from '../util/message.ts';

export interface Address {
  /** Empty for every interface. */
  readonly host: string;
  readonly port: number;
}

export type Page = () => Promise<{ readonly status: number; readonly body: string; readonly type?: string }>;

/** Starts listening, or throws an error that names the flag to change. */
export function listen(server: NetServer, { host, port }: Address, flag: string): Promise<void> {
  return new Promise((resolve, reject) => {
    server.once('error', (error) =>
      reject(new Error(`${flag}: cannot listen on ${host}:${port} (${messageOf(error)}): choose another address`)),
    );
    server.listen({ port, host: host || undefined }, resolve);
  });
}

/** Serves health checks or metrics. */
export async function servePages(address: Address, flag: string, pages: ReadonlyMap<string, Page>): Promise<Server> {
  const notFound: Page = async () => ({ status: 404, body: 'not found\n' });
  const server = createServer(async (request, response) => {
    const page = pages.get(request.url?.split('?')[0] ?? '') ?? notFound;
    const { status, body, type } = await page().catch((error) => ({
      status: 500,
      body: `${messageOf(error)}\n`,
      type: undefined,
    }));
    response.writeHead(status, { 'content-type': type ?? 'text/plain; charset=utf-8' }).end(body);
  });
  await listen(server, address, flag);
  return server;
}
