// Cuts the body of a watch into events.
import { StringDecoder } from 'node:string_decoder';
import type { Status } from './errors.ts';
import type { KubeObject } from './objects.ts';
import { decodeEvent, protobufType } from './protobuf.ts';

export type WatchEvent =
  { type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK'; object: KubeObject } | { type: 'ERROR'; object: Status };

/** Gives the events that a chunk completes; undefined stands for one that cannot be read. */
export type EventReader = (chunk: Buffer) => (WatchEvent | undefined)[];

export function eventReader(contentType: string): EventReader {
  return contentType.startsWith(protobufType) ? frameReader() : lineReader();
}

/** The parser's own message is dropped, since it would quote the object. */
function attempt<T>(parse: (input: T) => unknown, input: T): WatchEvent | undefined {
  try {
    return parse(input) as WatchEvent;
  } catch {
    return undefined;
  }
}

function lineReader(): EventReader {
  const decoder = new StringDecoder();
  let partial = '';
  return (chunk) => {
    const lines = decoder.write(chunk).split('\n');
    lines[0] = partial + lines[0];
    partial = lines.pop() ?? '';
    return lines.filter(Boolean).map((line) => attempt(JSON.parse, line));
  };
}

/** Each frame follows its length, in four bytes. */
function frameReader(): EventReader {
  let partial: Buffer | undefined;
  return (chunk) => {
    const bytes = partial ? Buffer.concat([partial, chunk]) : chunk;
    const events: (WatchEvent | undefined)[] = [];
    let start = 0;
    while (start + 4 <= bytes.length) {
      const end = start + 4 + bytes.readUInt32BE(start);
      if (end > bytes.length) break;
      events.push(attempt(decodeEvent, bytes.subarray(start + 4, end)));
      start = end;
    }
    partial = start < bytes.length ? bytes.subarray(start) : undefined;
    return events;
  };
}
