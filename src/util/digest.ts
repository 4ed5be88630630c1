import { createHash } from 'node:crypto';

/** Ledgers store digests, so neither the length nor the algorithm may change. */
export const digestLength = 24;

export function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, digestLength);
}
