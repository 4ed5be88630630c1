import { isUtf8 } from 'node:buffer';
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { InputError, limits, type Source } from './source.ts';

/** A text, and how to turn it back into the bytes that it came from. */
export interface Decoded extends Source {
  readonly encoding: 'utf-8' | 'utf-16le' | 'utf-16be';
  readonly byteOrderMark: boolean;
}

/** Reads a stream or a file, and stops as soon as it is past the limit. */
export async function readBytes(name: string, chunks: AsyncIterable<Buffer | string>): Promise<Buffer> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunks) {
    const part = typeof chunk === 'string' ? Buffer.from(chunk) : chunk;
    size += part.length;
    checkSize(name, size);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

export function checkSize(name: string, bytes: number): void {
  if (bytes > limits.fileBytes)
    throw new Error(`${name}: larger than the limit of ${limits.fileBytes / 2 ** 20} MiB; split it`);
}

/** As kubectl does: UTF-8, unless a byte-order mark says UTF-16. */
export function decode(name: string, bytes: Buffer): Decoded {
  const marked = getBOMEncoding(bytes);
  const encoding = marked ?? 'utf-8';
  const text = new TextDecoder(encoding).decode(bytes);
  const source = { name, text, encoding, byteOrderMark: marked !== null };
  if (encoding === 'utf-8' ? isUtf8(bytes) : encode(source, text).equals(bytes)) return source;
  const position = { source, offset: Math.max(0, text.indexOf('\ufffd')) };
  throw new InputError(position, `this is not ${encoding.toUpperCase()} text; save the file as UTF-8`);
}

export function encode({ encoding, byteOrderMark }: Decoded, text: string): Buffer {
  const bytes = Buffer.from(byteOrderMark ? `\ufeff${text}` : text, encoding === 'utf-8' ? 'utf8' : 'utf16le');
  return encoding === 'utf-16be' ? bytes.swap16() : bytes;
}
