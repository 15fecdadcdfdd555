import { BinaryReader, BinaryWriter, WireType } from '@bufbuild/protobuf/wire';
import { isObject, LARGE_CONTENT_LENGTH, type Metadata, objectOf } from '#protocol';
import type { DecodeMeter } from './decode-meter.js';
import { joined, largeFile, largeText, lengthOf, type Piece } from './pieces.js';

/**
 * Protocol buffers straight to and from their JSON form, which is Rookery's own. Generated codecs do not serve:
 * - The SDK's lose `data: null` and `__proto__` keys, and recurse without a limit. It ships no descriptors.
 * - Those of `protoc-gen-es` build every message twice (`fromBinary`, then `toJson`), and cannot be stopped at
 *   `MAX_JSON_OBJECTS` while they read.
 */
export interface Codec {
  wireType: WireType;
  read(reader: BinaryReader, depthLeft: number, meter?: DecodeMeter): unknown;
  write(writer: BinaryWriter, value: never): unknown;
  /** The value's bytes, if it may hold a part's large content. A writer would copy that each time that it grew. */
  inPieces?(value: never): Piece[] | undefined;
}

export interface MessageCodec extends Codec {
  decode(bytes: Uint8Array, depthLeft: number, meter?: DecodeMeter): unknown;
  encode(value: unknown): Buffer;
  /** The same message with only this field, if it has it. */
  pick(field: string): MessageCodec;
}

/** A field's number and type. A repeated type is in brackets, and `map` marks entries keyed by strings. */
export type Field = [number: number, type: Codec | [Codec], kind?: 'map'];

const { Varint, Bit64, LengthDelimited } = WireType;

/** Unlike `Buffer.from(array)`, it copies nothing. */
const viewOf = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);

export const string: Codec = {
  wireType: LengthDelimited,
  read: (reader) => reader.string(true),
  // The writer would make room for three bytes a character.
  write: (writer, text: string) =>
    text.length < LARGE_CONTENT_LENGTH ? writer.string(text) : writer.bytes(Buffer.from(text)),
  inPieces: largeText,
};

export const bytes: Codec = {
  wireType: LengthDelimited,
  read: (reader) => viewOf(reader.bytes()).toString('base64'),
  write: (writer, base64: string) => writer.bytes(Buffer.from(base64, 'base64')),
  inPieces: largeFile,
};

export const bool: Codec = { wireType: Varint, read: (from) => from.bool(), write: (to, flag) => to.bool(flag) };
export const int32: Codec = { wireType: Varint, read: (from) => from.int32(), write: (to, value) => to.int32(value) };
const int64: Codec = { wireType: Varint, read: (from) => Number(from.int64()), write: (to, value) => to.int64(value) };
const double: Codec = { wireType: Bit64, read: (from) => from.double(), write: (to, value) => to.double(value) };

/** `names` is in the order of the numbers, from 1. It reads a number, which is valid in the JSON form too. */
export function enumeration(names: readonly string[]): Codec {
  return { ...int32, write: (writer, name: string) => writer.int32(names.indexOf(name) + 1) };
}

interface Form<Json> {
  /** It only wraps a value, and is no object or array in the JSON form. */
  isWrapper?: true;
  fromFields(fields: Metadata): Json;
  toFields(json: Json): object;
}

/** `form` is for the well-known types, whose JSON form is not an object of their fields. */
export function message<Json>(shape: Record<string, Field>, form?: Form<Json>): MessageCodec {
  const fields = Object.entries(shape).map(([name, [number, type, kind]]) => {
    const item = Array.isArray(type) ? type[0] : type;
    const isMap = kind === 'map';
    return { name, number, isMap, isList: isMap || Array.isArray(type), codec: isMap ? entryOf(item) : item };
  });
  const byNumber = new Map(fields.map((field) => [field.number, field]));

  function readFields(reader: BinaryReader, length: number, depthLeft: number, meter?: DecodeMeter): unknown {
    if (!form?.isWrapper) meter?.object();
    const end = reader.pos + length;
    const found: Metadata = {};
    while (reader.pos < end) {
      const [number, wireType] = reader.tag();
      const field = byNumber.get(number);
      if (field?.codec.wireType !== wireType) reader.skip(wireType, number);
      else if (field.isList) {
        meter?.member();
        ((found[field.name] ??= []) as unknown[]).push(field.codec.read(reader, depthLeft, meter));
      } else found[field.name] = field.codec.read(reader, depthLeft, meter);
    }
    if (reader.pos > end) throw new RangeError('A field runs past the end of its message');
    for (const { name, isMap } of fields) {
      const entries = isMap && (found[name] as [string, unknown][] | undefined);
      if (!entries) continue;
      meter?.map(entries);
      found[name] = objectOf(entries);
    }
    return form ? form.fromFields(found) : found;
  }

  /** With `pieces`, large content goes there, after all that the writer held before it. */
  function writeFields(writer: BinaryWriter, json: unknown, pieces?: Piece[]): BinaryWriter {
    const values = (form ? form.toFields(json as Json) : json) as Metadata;
    for (const { name, number, codec, isList, isMap } of fields) {
      const value = values[name];
      if (value === undefined) continue;
      const items = isMap ? definedEntries(value as Metadata) : isList ? (value as unknown[]) : [value];
      for (const item of items) {
        writer.tag(number, codec.wireType);
        const inner = pieces && codec.inPieces?.(item as never);
        if (inner) for (const piece of [writer.uint32(lengthOf(inner)).finish(), ...inner]) pieces.push(piece);
        else codec.write(writer, item as never);
      }
    }
    return writer;
  }

  function inPieces(json: unknown): Piece[] {
    const pieces: Piece[] = [];
    const rest = writeFields(new BinaryWriter(), json, pieces).finish();
    return [...pieces, rest];
  }

  return {
    wireType: LengthDelimited,
    decode: (encoded, ...limits) => readFields(new BinaryReader(encoded), encoded.length, ...limits),
    pick: (name) => message(shape[name] ? { [name]: shape[name] } : {}),
    encode: (json) => joined(inPieces(json)),
    inPieces: form ? undefined : inPieces,
    read: (reader, depthLeft, meter) => readFields(reader, reader.uint32(), depthLeft, meter),
    write: (writer, json) => writeFields(writer.fork(), json).join(),
  };
}

function definedEntries(map: Metadata): [string, unknown][] {
  return Object.entries(map).filter(([, value]) => value !== undefined);
}

function entryOf(item: Codec): Codec {
  return message<[unknown, unknown]>(
    { key: [1, string], value: [2, item] },
    {
      isWrapper: true,
      fromFields: ({ key = '', value = null }) => [key, value],
      toFields: ([key, value]) => ({ key, value }),
    },
  );
}

/** Reads nothing below the depth limit. What it gives is still too deep, so validation refuses it by name. */
export const value: Codec = {
  wireType: LengthDelimited,
  read: (reader, depthLeft, meter) =>
    depthLeft > 0 ? oneValue.read(reader, depthLeft - 1, meter) : (reader.bytes(), []),
  write: (writer, json) => oneValue.write(writer, json),
};

export const struct = message<object>(
  { fields: [1, value, 'map'] },
  { fromFields: ({ fields = {} }) => fields as object, toFields: (fields) => ({ fields }) },
);

const list = message<unknown>(
  { values: [1, [value]] },
  { fromFields: ({ values = [] }) => values, toFields: (values) => ({ values }) },
);

const oneValue = message<unknown>(
  {
    null: [1, int32],
    number: [2, double],
    string: [3, string],
    boolean: [4, bool],
    struct: [5, struct],
    list: [6, list],
  },
  {
    isWrapper: true,
    fromFields: (kinds) => kinds.number ?? kinds.string ?? kinds.boolean ?? kinds.struct ?? kinds.list ?? null,
    toFields(given) {
      // What a skill has just returned has not been through JSON yet, and may be a Date, say.
      const json = isObject(given) && typeof given.toJSON === 'function' ? (given.toJSON() as unknown) : given;
      if (json === null || json === undefined) return { null: 0 };
      return { [Array.isArray(json) ? 'list' : isObject(json) ? 'struct' : typeof json]: json };
    },
  },
);

export const timestamp = message<string>(
  { seconds: [1, int64], nanos: [2, int32] },
  {
    fromFields: ({ seconds = 0, nanos = 0 }) => new Date(Number(seconds) * 1000 + Number(nanos) / 1e6).toISOString(),
    toFields(text) {
      const ms = Date.parse(text);
      return { seconds: Math.floor(ms / 1000), nanos: (ms % 1000) * 1e6 };
    },
  },
);

export const empty = message({});
