// Values of no known shape, as an svs_any.
import type { Pointer } from "../native/engine.ts";
import {
  type Memory,
  Misfit,
  type Read,
  readBlock,
  readSigned,
  readString,
  readUnsigned,
  readWord,
  setMember,
  type Writer,
} from "./memory.ts";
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

// An svs_any has its kind, then its contents. An svs_any_member has its key, then its value.
export const [ANY_CONTENTS, ANY_SIZE, MEMBER_VALUE, MEMBER_SIZE] = [8, 16, 8, 24];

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

function writeList(writer: Writer, items: unknown[], at: Pointer): void {
  const count = items.length;
  const first = writer.list(at, count, ANY_SIZE);
  let i = 0;
  try {
    for (; i < count; i++) writeAny(writer, items[i], first + i * ANY_SIZE);
  } catch (thrown) {
    throw Misfit.within(thrown, i);
  }
}

function writeObject(writer: Writer, object: Dictionary, at: Pointer): void {
  const keys = sampled(writer, Object.keys(object));
  let member = writer.list(at, keys.length, MEMBER_SIZE);
  for (const key of keys) {
    writer.key(member, key);
    try {
      writeAny(writer, object[key], member + MEMBER_VALUE);
    } catch (thrown) {
      throw Misfit.within(thrown, key);
    }
    member += MEMBER_SIZE;
  }
}

export function writeAny(writer: Writer, value: unknown, at: Pointer): void {
  if (--writer.untypedLeft < 0) throw new Misfit("it has too many values");
  const contents = at + ANY_CONTENTS;
  if (isInteger(value)) {
    writer.i32(at, INT);
    writer.integer(contents, value);
  } else if (typeof value === "number") {
    writer.i32(at, FLOAT);
    writer.view.setFloat64(contents, value, true);
  } else if (typeof value === "string") {
    writer.i32(at, STRING);
    writer.string(contents, value);
  } else if (typeof value === "boolean") {
    writer.i32(at, BOOL);
    writer.i32(contents, Number(value));
  } else if (value === null) {
    writer.i32(at, NULL);
  } else if (typeof value === "bigint" && isWide(value)) {
    writer.i32(at, value < 2n ** 63n ? INT : UINT);
    writer.bits(contents, value, 8);
  } else if (isBytes(value)) {
    writer.i32(at, BYTES);
    writer.block(contents, value);
  } else {
    writer.descend();
    writer.i32(at, Array.isArray(value) ? LIST : OBJECT);
    if (Array.isArray(value)) writeList(writer, sampled(writer, value), contents);
    else writeObject(writer, storedObject(value), contents);
    writer.depth--;
  }
}

/** Reads a list of members as an object or, with `tags`, as the value that it is the tagged form of. */
export function membersReader(
  size: number,
  readKey: Read,
  valueOffset: number,
  readValue: Read,
  tags: boolean,
): Read {
  return (memory, at) => {
    const count = readWord(memory, at + 4);
    const object = {};
    for (let i = 0, member = readWord(memory, at); i < count; i++, member += size) {
      const key = (readKey(memory, member) ?? "") as string;
      const value = readValue(memory, member + valueOffset);
      if (tags && count === 1 && isTag(key)) return revive(key, value);
      setMember(object, key, value);
    }
    return object;
  };
}

const readObject = membersReader(MEMBER_SIZE, readString, MEMBER_VALUE, readAny, true);

export function readAny(memory: Memory, at: Pointer): unknown {
  const contents = at + ANY_CONTENTS;
  switch (readWord(memory, at)) {
    case NULL:
      return null;
    case BOOL:
      return memory.bytes[contents] !== 0;
    case INT:
      return readSigned(memory, contents);
    case UINT:
      return readUnsigned(memory, contents);
    case FLOAT:
      return memory.view.getFloat64(contents, true);
    case STRING:
      return readString(memory, contents);
    case BYTES:
      return readBlock(memory, contents);
    case OBJECT:
      return readObject(memory, contents);
  }
  const items = [];
  const first = readWord(memory, contents);
  const count = readWord(memory, contents + 4);
  for (let i = 0; i < count; i++) items.push(readAny(memory, first + i * ANY_SIZE));
  return items;
}
