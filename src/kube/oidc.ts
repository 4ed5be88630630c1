// The `oidc` auth provider, which is the only one that kubectl still has.
import { accessSync, constants, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { parseDocument, visit } from 'yaml';
import { pause } from '../util/waiting.ts';
import { bearer, Credentials } from './credentials.ts';
import { errorCode } from './errors.ts';
import type { Tokens } from './issuer.ts';
import { parseKubeconfig, type Section } from './kubeconfig.ts';

/** As kubectl, allow for a clock that is a little behind the server's. */
const earlyMs = 10_000;
/** The hub and its members may share a user, so connections take turns, and only the first finds the token expired. */
let lastTurn: Promise<unknown> = Promise.resolve();

function configOf(user: Section): Section {
  const provider = user.section('auth-provider');
  const config = provider.section('config');
  if (provider.text('name') !== 'oidc')
    throw user.error("this auth-provider is not supported; use the provider's credential plugin (exec)");
  if (!config.has('id-token') && !config.has('refresh-token'))
    throw config.error('there is no id-token and no refresh-token; log in again');
  return config;
}

/** When to replace a token. One that does not say is left for the server to judge. */
function dueAt(token: string | undefined): number {
  if (!token) return 0;
  try {
    const { exp } = JSON.parse(Buffer.from(token.split('.')[1] ?? '', 'base64url').toString());
    if (typeof exp === 'number') return exp * 1000 - earlyMs;
  } catch {
    // It is not a JWT.
  }
  return Number.POSITIVE_INFINITY;
}

/**
 * A user's ID token, refreshed when it expires. New tokens are saved in the kubeconfig, because many issuers accept a
 * refresh token only once, and kubectl would be logged out. `others` gives the user's client certificate.
 */
export function oidcCredentials(
  { user, name }: { readonly user: Section; readonly name: string },
  others: Credentials,
  env: Readonly<Record<string, string | undefined>>,
): Credentials {
  let config = configOf(user);
  const file = user.file ?? '';

  /** kubectl, or a new login, may have replaced the tokens meanwhile. */
  const reread = (): void => {
    try {
      const present = parseKubeconfig(readFileSync(file, 'utf8'), file).users.get(name);
      if (present) config = configOf(present);
    } catch {
      // The file is being replaced, or has gone. The last tokens may still be good.
    }
  };

  const currentToken = async (closed: AbortSignal): Promise<string> => {
    reread();
    const [token, refreshToken] = [config.text('id-token'), config.text('refresh-token')];
    if (!refreshToken || Date.now() < dueAt(token)) return token ?? '';
    // The refresh token is not spent unless its successor can be saved.
    await whileLocked(file, user, () => accessSync(file, constants.W_OK));
    const tokens = await (await import('./issuer.ts')).refresh(config, env, closed);
    await whileLocked(file, user, () => save(file, refreshToken, tokens));
    return tokens['id-token'];
  };

  return new Credentials(async (closed) => {
    const turn = lastTurn.then(() => currentToken(closed));
    lastTurn = turn.catch(() => {});
    const token = await turn;
    const credential = await others.current(closed);
    const expiresAt = Math.min(Math.max(dueAt(token), Date.now() + 1000), credential.expiresAt ?? Infinity);
    return { ...credential, authorization: bearer(config, token), expiresAt };
  });
}

/** Takes kubectl's lock on the file, waiting up to two seconds for it. */
async function whileLocked(file: string, user: Section, change: () => void): Promise<void> {
  const lock = `${file}.lock`;
  for (let attempt = 1; ; attempt++) {
    try {
      writeFileSync(lock, '', { flag: 'wx' });
      try {
        return change();
      } finally {
        rmSync(lock);
      }
    } catch (error) {
      const held = errorCode(error) === 'EEXIST';
      const remedy = held ? `delete ${lock} if no kubectl is running` : 'make the file and its folder writable';
      if (!held || attempt === 20) throw user.error(`cannot save a refreshed token (${errorCode(error)}); ${remedy}`);
      await pause(100);
    }
  }
}

/** Replaces the tokens of every user that has the spent one. The file keeps its comments, its mode and its links. */
function save(file: string, spent: string, tokens: Tokens): void {
  const text = readFileSync(file, 'utf8');
  const document = parseDocument(text, { merge: true, uniqueKeys: false });
  visit(document, {
    Map(_, map) {
      if (String(map.get('refresh-token')) !== spent) return;
      for (const [key, token] of Object.entries(tokens)) map.set(key, token);
    },
  });
  const isJson = text.trimStart().startsWith('{');
  writeFileSync(
    file,
    isJson ? `${JSON.stringify(document, null, 2)}\n` : document.toString({ lineWidth: 0, indentSeq: false }),
  );
}
