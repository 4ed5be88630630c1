import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** In PEM. */
interface Pair {
  readonly cert: string;
  readonly key: string;
}

/** A certificate that is its own authority, for a user of this name or a server on 127.0.0.1. */
export function selfSigned(name: string): Pair {
  return create(name, ['-addext', 'subjectAltName=IP:127.0.0.1']);
}

/** A certificate for this host name. It may sign others in its turn. */
export function signedBy(issuer: Pair, host: string): Pair {
  return create(host, ['-addext', `subjectAltName=DNS:${host}`, '-CA', 'issuer'], issuer.cert + issuer.key);
}

function create(name: string, options: readonly string[], issuer = ''): Pair {
  const cwd = mkdtempSync(join(tmpdir(), 'heirloom-certificate-'));
  try {
    writeFileSync(join(cwd, 'issuer'), issuer);
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert';
    execFileSync('openssl', [...request.split(' '), '-subj', `/CN=${name}`, ...options], { cwd, stdio: 'pipe' });
    return { cert: readFileSync(join(cwd, 'cert'), 'utf8'), key: readFileSync(join(cwd, 'key'), 'utf8') };
  } finally {
    rmSync(cwd, { recursive: true });
  }
}
