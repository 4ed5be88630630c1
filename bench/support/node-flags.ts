import { readFileSync } from 'node:fs';

/** The flags with which the image starts Node. */
export const nodeFlags: string[] = JSON.parse(
  /^ENTRYPOINT (.*)$/m.exec(readFileSync('Dockerfile', 'utf8'))?.[1] ?? '',
).slice(1, -1);
