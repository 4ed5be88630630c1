import { printable } from '../util/printable.ts';

/** The body of a refusal, and of a watch's ERROR event. */
export interface Status {
  code?: number;
  reason?: string;
  message?: string;
  details?: { retryAfterSeconds?: number; causes?: StatusCause[] };
}

export interface StatusCause {
  reason?: string;
  message?: string;
  field?: string;
}

/** The API server answered, and refused. */
export class ApiError extends Error {
  override readonly name = 'ApiError';
  readonly status: number;
  /** Such as `NotFound`, `Conflict` or `Forbidden`; empty if the server gave none. */
  readonly reason: string;
  readonly causes: readonly StatusCause[];
  readonly retryAfterMs: number | undefined;

  constructor(status: number, body: Status, retryAfterMs?: number) {
    super(printable(body.message || `the API server answered ${status}`));
    this.status = status;
    this.reason = body.reason ?? '';
    this.causes = body.details?.causes ?? [];
    const seconds = body.details?.retryAfterSeconds;
    this.retryAfterMs = retryAfterMs ?? (typeof seconds === 'number' ? seconds * 1000 : undefined);
  }
}

export function hasStatus(error: unknown, ...statuses: number[]): error is ApiError {
  return error instanceof ApiError && statuses.includes(error.status);
}

/**
 * - `refused`: nothing was sent, and trying again may help.
 * - `dropped`, `timeout`: the request may have been carried out.
 * - `unusable`: trying again at once will not help.
 */
export type ConnectionFault = 'refused' | 'dropped' | 'timeout' | 'unusable';

/** No usable answer came. The message is one line: server, cause and remedy. */
export class ConnectionError extends Error {
  override readonly name = 'ConnectionError';
  readonly fault: ConnectionFault;

  constructor(server: string, fault: ConnectionFault, cause: string, remedy: string) {
    super(printable(`cannot reach the cluster at ${server}: ${cause}; ${remedy}`));
    this.fault = fault;
  }
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : '';
}

const droppedCodes = /^(ECONNRESET|ECONNABORTED|EPIPE|UND_ERR_(SOCKET|INFO|RES_CONTENT_LENGTH_MISMATCH))$/;
const checkCluster = 'check that it is running, and that the kubeconfig and context are the right ones';
const checkNetwork = 'check the network and any proxy, then try again';

/** Puts a socket, TLS or HTTP failure in the user's terms. */
export function explainFailure(server: string, error: Error): ConnectionError {
  if (error instanceof ConnectionError) return error;
  const code = errorCode(error);
  const explained = (fault: ConnectionFault, cause: string, remedy: string) =>
    new ConnectionError(server, fault, cause, remedy);

  if (code === 'ECONNREFUSED') return explained('refused', 'connection refused', checkCluster);
  if (code === 'EHOSTUNREACH' || code === 'ENETUNREACH') return explained('refused', 'no route to it', checkNetwork);
  if (code === 'EAI_AGAIN') return explained('refused', 'the name server did not answer', checkNetwork);
  if (code === 'ENOTFOUND') return explained('unusable', 'no such host', checkCluster);
  if (code === 'ETIMEDOUT') return explained('timeout', 'the connection timed out', checkNetwork);
  // undici reports an answer that ends too soon as a fault of the protocol.
  if (droppedCodes.test(code) || error.message.includes('Invalid EOF state')) {
    return explained('dropped', 'the connection was dropped', checkNetwork);
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return explained('unusable', 'its certificate is for another name', 'correct the server, or set tls-server-name');
  }
  if (/^ERR_SSL_(WRONG_VERSION|PACKET_LENGTH)/.test(code)) {
    return explained('unusable', 'it does not speak TLS', "check the server's scheme and port");
  }
  if (/^ERR_SSL_.*ALERT/.test(code)) {
    return explained('unusable', `it refused the TLS handshake (${code})`, 'check the client certificate');
  }
  if (/CERT|SIGNATURE|ISSUER/.test(code)) {
    const cause = `its certificate is not trusted (${error.message.split(';')[0]})`;
    return explained('unusable', cause, "check the cluster's certificate-authority");
  }
  return explained('unusable', error.message.split('\n')[0] || code, checkCluster);
}

/** For `catch`: an answer with one of these statuses gives undefined, and any other error is thrown again. */
export function unlessStatus(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (!hasStatus(error, ...statuses)) throw error;
  };
}
