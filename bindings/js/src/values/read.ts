// For each type, the function that makes its JavaScript value from C's memory.
import { membersReader, readAny } from "./any.ts";
import { generateListReader, generateStructReader } from "./generate.ts";
import {
  Misfit,
  type Read,
  readBlock,
  readSigned,
  readString,
  readUnsigned,
  readWord,
  setMember,
} from "./memory.ts";
import { isTag, revive } from "./tags.ts";
import type { Field, Kind, Type } from "./types.ts";

const leaves: { [K in Kind]?: Read } = {
  bool: ({ view }, at) => view.getUint8(at) !== 0,
  i8: ({ view }, at) => view.getInt8(at),
  i16: ({ view }, at) => view.getInt16(at, true),
  i32: readWord,
  i64: readSigned,
  u8: ({ view }, at) => view.getUint8(at),
  u16: ({ view }, at) => view.getUint16(at, true),
  u32: ({ view }, at) => view.getUint32(at, true),
  u64: readUnsigned,
  f32: ({ view }, at) => view.getFloat32(at, true),
  f64: ({ view }, at) => view.getFloat64(at, true),
  bytes: readBlock,
  any: readAny,
};

const readSafeInteger: Read = (memory, at) => {
  const value = readSigned(memory, at);
  if (typeof value === "bigint") throw new Misfit(`${value} is too large for s.int; use s.i64`);
  return value;
};

function wideReader({ kind, form, exact }: Type): Read {
  if (exact) return leaves[kind]!;
  if (form === "Date") return (memory, at) => new Date(readSafeInteger(memory, at) as number);
  if (form !== "bigint") return readSafeInteger;
  if (kind === "i64") return ({ view }, at) => view.getBigInt64(at, true);
  return ({ view }, at) => view.getBigUint64(at, true);
}

/** For what starts with a pointer that may be null. */
function orNull(read: Read): Read {
  return (memory, at) => (readWord(memory, at) ? read(memory, at) : null);
}

/** A member's tag as the value of its type's element. */
export function tagValue(type: Type, { tag }: Field): bigint {
  return type.element!.type.kind === "u64" ? BigInt.asUintN(64, tag!) : tag!;
}

export function flagNames(type: Type, bits: bigint): string[] {
  const isSet = (tag: bigint) => tag !== 0n && (bits & tag) === tag;
  return type.fields!.filter((member) => isSet(tagValue(type, member))).map(({ name }) => name);
}

function enumReader(type: Type): Read {
  const read = leaves[type.element!.type.kind]!;
  const names = new Map<unknown, string>();
  for (const member of type.fields!.toReversed()) {
    const tag = tagValue(type, member);
    names.set(Number.isSafeInteger(Number(tag)) ? Number(tag) : tag, member.name);
  }
  return (memory, at) => names.get(read(memory, at));
}

function structReader({ fields, exact }: Type): Read {
  const names = fields!.map(({ name }) => name);
  const offsets = fields!.map(({ offset }) => offset!);
  const parts = fields!.map(({ holds }) => readerOf(holds!.type));
  if (exact && names.length === 1 && isTag(names[0]!))
    return (memory, at) => revive(names[0]!, parts[0]!(memory, at));
  return (
    generateStructReader(names, offsets, parts) ??
    ((memory, at) => {
      const object = {};
      for (let i = 0; i < names.length; i++)
        setMember(object, names[i]!, parts[i]!(memory, at + offsets[i]!));
      return object;
    })
  );
}

function dictionaryReader({ element, form, exact }: Type): Read {
  const { size, fields } = element!.type;
  const [key, value] = fields!.map(({ holds }) => readerOf(holds!.type)) as [Read, Read];
  const offset = fields![1]!.offset!;
  if (form === "object") return membersReader(size!, key, offset, value, exact ?? false);
  return (memory, at) => {
    const map = new Map();
    let entry = readWord(memory, at);
    for (let left = readWord(memory, at + 4); left > 0; left--, entry += size!)
      map.set(key(memory, entry), value(memory, entry + offset));
    return map;
  };
}

function listReader({ kind, element, form, limit }: Type): Read {
  const size = element!.type.size!;
  if (typeof form === "function")
    return (memory, at) => new form(readBlock(memory, at, size).buffer);
  const length = kind === "array" ? limit : undefined;
  const read = readerOf(element!.type);
  const readItems: Read =
    generateListReader(length, size, read) ??
    ((memory, at) => {
      const items = [];
      const first = length === undefined ? readWord(memory, at) : at;
      const count = length ?? readWord(memory, at + 4);
      for (let i = 0; i < count; i++) items.push(read(memory, first + i * size));
      return items;
    });
  return form === "Set" ? (memory, at) => new Set(readItems(memory, at) as unknown[]) : readItems;
}

function unionReader({ fields }: Type): Read {
  const parts = fields!.map(({ holds }) => holds && readerOf(holds.type));
  return (memory, at) => {
    const index = readWord(memory, at);
    const [{ name, offset }, read] = [fields![index]!, parts[index]];
    return read ? { [name]: read(memory, at + offset!) } : name;
  };
}

function makeReader(type: Type): Read {
  switch (type.kind) {
    case "i64":
    case "u64":
      return wideReader(type);
    case "enum":
      return enumReader(type);
    case "flags": {
      const read = leaves[type.element!.type.kind]!;
      return (memory, at) => flagNames(type, BigInt(read(memory, at) as number));
    }
    case "struct":
      return structReader(type);
    case "map":
      return type.form ? dictionaryReader(type) : listReader(type);
    case "array":
    case "list":
      return listReader(type);
    case "string":
      return type.nullable ? orNull(readString) : readString;
    case "optional": {
      const read = readerOf(type.element!.type);
      return orNull((memory, at) => read(memory, readWord(memory, at)));
    }
    case "union":
      return unionReader(type);
    default:
      return leaves[type.kind]!;
  }
}

export function readerOf(type: Type): Read {
  if (!type.read) {
    type.read = (memory, at) => type.read!(memory, at); // For the parts of a type that holds itself.
    try {
      type.read = makeReader(type);
    } catch (thrown) {
      delete type.read;
      throw thrown;
    }
  }
  return type.read;
}
