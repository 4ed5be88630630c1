import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

interface ProbeOptions {
  readonly ca?: string;
  readonly token?: string;
  /** Makes the request a POST. */
  readonly body?: string;
  readonly signal?: AbortSignal;
}

/** One request to a server of the sandbox, never through a proxy. Returns the body; any status but 200 throws. */
export async function probe(url: string, { ca, token, body, signal }: ProbeOptions = {}): Promise<string> {
  const response = await new Promise<http.IncomingMessage>((resolve, reject) => {
    const request = (url.startsWith('https:') ? https : http).request(url, {
      method: body === undefined ? 'GET' : 'POST',
      headers: token === undefined ? {} : { authorization: `Bearer ${token}` },
      agent: false,
      timeout: 5_000,
      ca,
      signal,
    });
    request.on('timeout', () => request.destroy(new Error(`${url} did not answer`)));
    request.on('response', resolve).on('error', reject).end(body);
  });
  const answer = await text(response);
  if (response.statusCode !== 200) throw new Error(`${url} answered ${response.statusCode}`);
  return answer;
}
