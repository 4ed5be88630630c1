// Metadata-only answers in Kubernetes' protobuf form, which costs both ends a fraction of what JSON does. They are read
// into exactly the objects that JSON would have given. The field numbers are those of apimachinery's generated.proto.
import protobuf, { type Reader } from 'protobufjs/minimal.js';

export const protobufType = 'application/vnd.kubernetes.protobuf';

type Read = (reader: Reader) => unknown;
type Target = Record<string, unknown>;
/** By field number: what reads the field into its message. */
type Fields = Readonly<Record<number, (reader: Reader, target: Target) => void>>;

function fill(reader: Reader, fields: Fields, end: number): Target {
  const target: Target = {};
  while (reader.pos < end) {
    const tag = reader.uint32();
    const field = fields[tag >>> 3];
    if (field) field(reader, target);
    else reader.skipType(tag & 7);
  }
  return target;
}

function message(fields: Fields): (reader: Reader) => Target {
  return (reader) => fill(reader, fields, reader.uint32() + reader.pos);
}

/** Protobuf sends the empty values that JSON leaves out. */
function one(name: string, read: Read): Fields[number] {
  return (reader, target) => {
    const value = read(reader);
    if (value !== '' && value !== undefined) target[name] = value;
  };
}

function many(name: string, read: Read): Fields[number] {
  return (reader, target) => {
    target[name] ??= [];
    (target[name] as unknown[]).push(read(reader));
  };
}

function textMap(name: string): Fields[number] {
  return (reader, target) => {
    const end = reader.uint32() + reader.pos;
    let [key, value] = ['', ''];
    while (reader.pos < end) {
      if (reader.uint32() >>> 3 === 1) key = reader.string();
      else value = reader.string();
    }
    target[name] ??= {};
    (target[name] as Target)[key] = value;
  };
}

/**
 * Returns the same value for the same bytes, so callers must never change it. This saves work, since similar objects
 * arrive together.
 */
function shared(read: Read): Read {
  const byLength = new Map<number, { readonly bytes: Buffer; readonly value: unknown }>();
  return (reader) => {
    const { buf, pos: start } = reader;
    const end = reader.uint32() + reader.pos;
    let last = byLength.get(end - start);
    if (last?.bytes.compare(buf, start, end) !== 0) {
      reader.pos = start;
      last = { value: read(reader), bytes: Buffer.from(buf.subarray(start, end)) };
      if (byLength.size === 256) byLength.clear();
      byLength.set(end - start, last);
    }
    reader.pos = end;
    return last.value;
  };
}

const text: Read = (reader) => reader.string();
const bytes: Read = (reader) => reader.bytes();
const flag: Read = (reader) => reader.bool();
const number: Read = (reader) => {
  const { high, low } = reader.int64();
  return high * 2 ** 32 + (low >>> 0);
};
const nonZero: Read = (reader) => number(reader) || undefined;

const timeMessage = message({ 1: one('seconds', number) });
const time = shared((reader) => {
  const { seconds } = timeMessage(reader);
  return typeof seconds === 'number' ? new Date(seconds * 1000).toISOString().replace('.000', '') : undefined;
});

const fieldsMessage = message({ 1: one('json', text) });
const fieldsV1 = shared((reader) => {
  const { json } = fieldsMessage(reader);
  return typeof json === 'string' ? JSON.parse(json) : undefined;
});

const ownerReference = message({
  1: one('kind', text),
  3: one('name', text),
  4: one('uid', text),
  5: one('apiVersion', text),
  6: one('controller', flag),
  7: one('blockOwnerDeletion', flag),
});

const managedFieldsEntry = message({
  1: one('manager', text),
  2: one('operation', text),
  3: one('apiVersion', text),
  4: one('time', time),
  6: one('fieldsType', text),
  7: one('fieldsV1', fieldsV1),
  8: one('subresource', text),
});

const objectMeta = message({
  1: one('name', text),
  2: one('generateName', text),
  3: one('namespace', text),
  4: one('selfLink', text),
  5: one('uid', text),
  6: one('resourceVersion', text),
  7: one('generation', nonZero),
  8: one('creationTimestamp', time),
  9: one('deletionTimestamp', time),
  10: one('deletionGracePeriodSeconds', number),
  11: textMap('labels'),
  12: textMap('annotations'),
  13: many('ownerReferences', shared(ownerReference)),
  14: many('finalizers', text),
  17: many('managedFields', shared(managedFieldsEntry)),
});

const partialObject: Fields = { 1: one('metadata', objectMeta) };
const listMeta = message({ 2: one('resourceVersion', text), 3: one('continue', text) });
const cause = message({ 1: one('reason', text), 2: one('message', text), 3: one('field', text) });
const details = message({ 4: many('causes', cause), 5: one('retryAfterSeconds', nonZero) });

const kinds = new Map<unknown, Fields>([
  ['PartialObjectMetadata', partialObject],
  ['PartialObjectMetadataList', { 1: one('metadata', listMeta), 2: many('items', message(partialObject)) }],
  ['Status', { 3: one('message', text), 4: one('reason', text), 5: one('details', details), 6: one('code', number) }],
]);

/** `k8s` and a zero byte, before every object. */
const magic = 0x6b387300;
const envelope: Fields = { 1: one('type', message({ 2: one('kind', text) })), 2: one('raw', bytes) };
const event: Fields = { 1: one('type', text), 2: one('object', message({ 1: one('raw', bytes) })) };

function decode(buffer: unknown, fields: Fields | undefined): Target {
  if (!(buffer instanceof Buffer) || !fields) throw new Error('not an answer that was asked for');
  return fill(protobuf.Reader.create(buffer), fields, buffer.length);
}

/** An object's metadata, a list of them, or a Status. Throws on anything else. */
export function decodeObject(buffer: Buffer): object {
  if (buffer.readUInt32BE() !== magic) throw new Error('not a Kubernetes object');
  const { type, raw } = decode(buffer.subarray(4), envelope);
  const { kind } = type as Target;
  const object = decode(raw, kinds.get(kind));
  object.kind = kind;
  return object;
}

/** One frame of a watch, without its length. */
export function decodeEvent(frame: Buffer): object {
  const { type, object } = decode(frame, event);
  return { type, object: decodeObject((object as Target).raw as Buffer) };
}
