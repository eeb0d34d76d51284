// Values of no known shape, as an svs_any.
import { Misfit, type Reader, setMember, type Writer } from "./flat.ts";
import { classOf, type Dictionary, isTag, isWide, revive, storedObject } from "./tags.ts";

/** In the order of `svs_any_kind`. */
export const anyKinds = [
  "null",
  "bool",
  "i64",
  "u64",
  "f64",
  "string",
  "bytes",
  "list",
  "object",
] as const;
const [NULL, BOOL, INT, UINT, FLOAT, STRING, BYTES, LIST, OBJECT] = [0, 1, 2, 3, 4, 5, 6, 7, 8];

// More than the 200 keys past which C takes an object for a dictionary.
const SAMPLE = 256;

export function isInteger(value: unknown): value is number {
  return Number.isSafeInteger(value) && (value !== 0 || 1 / value > 0);
}

export function isBytes(value: unknown): value is Uint8Array {
  return ArrayBuffer.isView(value) && classOf(value) === "Uint8Array";
}

function sampled<T>(writer: Writer, items: T[]): T[] {
  if (!writer.sampling || items.length <= SAMPLE) return items;
  writer.cut = true;
  const stride = (items.length - 1) / (SAMPLE - 1);
  return Array.from({ length: SAMPLE }, (_, i) => items[Math.round(i * stride)]!);
}

function writeList(writer: Writer, items: unknown[]): void {
  const count = items.length;
  writer.u8(LIST);
  writer.u32(count);
  let i = 0;
  try {
    for (; i < count; i++) writeAny(writer, items[i]);
  } catch (thrown) {
    throw Misfit.within(thrown, i);
  }
}

function writeObject(writer: Writer, object: Dictionary): void {
  const keys = sampled(writer, Object.keys(object));
  writer.u8(OBJECT);
  writer.u32(keys.length);
  for (const key of keys) {
    writer.key(key);
    try {
      writeAny(writer, object[key]);
    } catch (thrown) {
      throw Misfit.within(thrown, key);
    }
  }
}

export function writeAny(writer: Writer, value: unknown): void {
  if (--writer.untypedLeft < 0) throw new Misfit("it has too many values");
  if (isInteger(value)) {
    writer.u8(INT);
    writer.integer(value);
  } else if (typeof value === "number") {
    writer.u8(FLOAT);
    writer.f64(value);
  } else if (typeof value === "string") {
    writer.u8(STRING);
    writer.string(value);
  } else if (typeof value === "boolean") {
    writer.u8(BOOL);
    writer.u8(Number(value));
  } else if (value === null) {
    writer.u8(NULL);
  } else if (typeof value === "bigint" && isWide(value)) {
    writer.u8(value < 2n ** 63n ? INT : UINT);
    writer.bigint(value);
  } else if (isBytes(value)) {
    writer.u8(BYTES);
    writer.block(value.length, value);
  } else {
    writer.descend();
    if (Array.isArray(value)) writeList(writer, sampled(writer, value));
    else writeObject(writer, storedObject(value));
    writer.depth--;
  }
}

/** An object of `count` members, or the value that it is the tagged form of. */
export function readMembers(
  reader: Reader,
  readKey: (reader: Reader) => unknown,
  readValue: (reader: Reader) => unknown,
  tags: boolean,
): unknown {
  const count = reader.u32();
  const object = {};
  for (let i = 0; i < count; i++) {
    const key = (readKey(reader) ?? "") as string;
    if (tags && count === 1 && isTag(key)) return revive(key, readValue(reader));
    setMember(object, key, readValue(reader));
  }
  return object;
}

const readKey = (reader: Reader) => reader.key();

export function readAny(reader: Reader): unknown {
  switch (reader.u8()) {
    case NULL:
      return null;
    case BOOL:
      return reader.u8() !== 0;
    case INT:
      return reader.integer(true);
    case UINT:
      return reader.integer(false);
    case FLOAT:
      return reader.f64();
    case STRING:
      return reader.text(reader.u32());
    case BYTES:
      return reader.block(reader.u32());
    case OBJECT:
      return readMembers(reader, readKey, readAny, true);
  }
  const items = [];
  for (let left = reader.u32(); left > 0; left--) items.push(readAny(reader));
  return items;
}
