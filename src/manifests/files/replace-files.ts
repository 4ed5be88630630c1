import * as fs from 'node:fs';
import { dirname, join } from 'node:path';

interface Replacement {
  readonly path: string;
  readonly bytes: Buffer;
  /** The file's state before it was read. */
  readonly stats: fs.Stats;
}

/**
 * Writes every new file beside the old one, and only then renames them into place: a full disk or a
 * read-only file changes nothing. Modes and owners are kept, and a symbolic link stays one.
 */
export function replaceFiles(replacements: readonly Replacement[]): void {
  const staged: { temporary: string; target: string }[] = [];
  try {
    for (const { path, bytes, stats } of replacements) {
      try {
        const target = fs.realpathSync.native(path);
        fs.accessSync(target, fs.constants.W_OK);
        const temporary = join(dirname(target), `.heirloom-${crypto.randomUUID()}.tmp`);
        staged.push({ temporary, target });
        fs.writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600, flush: true });
        // Only root can give a file away, as it must when a container edits a mounted checkout.
        if (fs.statSync(temporary).uid === 0 && stats.uid !== 0) fs.chownSync(temporary, stats.uid, stats.gid);
        fs.chmodSync(temporary, stats.mode);
        const now = fs.statSync(target);
        if (now.mtimeMs !== stats.mtimeMs || now.size !== stats.size) throw new Error('it changed while Heirloom ran');
      } catch (cause) {
        throw new Error(
          `${path}: cannot be replaced, and no file was changed: ${cause instanceof Error ? cause.message : cause}`,
        );
      }
    }
    for (const { temporary, target } of staged) fs.renameSync(temporary, target);
  } catch (error) {
    for (const { temporary } of staged) fs.rmSync(temporary, { force: true });
    throw error;
  }
}
