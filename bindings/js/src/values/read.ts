// For each type, the function that makes its JavaScript value from the flat form.
import { readAny, readMembers } from "./any.ts";
import { Misfit, type Read, type Reader, setMember } from "./flat.ts";
import { generateListReader, generateStructReader } from "./generate.ts";
import { isTag, revive } from "./tags.ts";
import type { Field, Kind, Type } from "./types.ts";

const NULL_STRING = 2 ** 32 - 1;

const leaves: { [K in Kind]?: Read } = {
  bool: (reader) => reader.u8() !== 0,
  i8: (reader) => reader.view.getInt8(reader.take(1)),
  i16: (reader) => reader.view.getInt16(reader.take(2), true),
  i32: (reader) => reader.view.getInt32(reader.take(4), true),
  i64: (reader) => reader.integer(true),
  u8: (reader) => reader.u8(),
  u16: (reader) => reader.view.getUint16(reader.take(2), true),
  u32: (reader) => reader.u32(),
  u64: (reader) => reader.integer(false),
  f32: (reader) => reader.view.getFloat32(reader.take(4), true),
  f64: (reader) => reader.f64(),
  string(reader) {
    const size = reader.u32();
    return size === NULL_STRING ? null : reader.text(size);
  },
  bytes: (reader) => reader.block(reader.u32()),
  any: readAny,
};

function readSafeInteger(reader: Reader): number {
  const value = reader.integer(true);
  if (typeof value === "bigint") throw new Misfit(`${value} is too large for s.int; use s.i64`);
  return value;
}

function wideReader({ kind, form, exact }: Type): Read {
  if (exact) return leaves[kind]!;
  if (form === "Date") return (reader) => new Date(readSafeInteger(reader));
  if (form !== "bigint") return readSafeInteger;
  if (kind === "i64") return (reader) => reader.view.getBigInt64(reader.take(8), true);
  return (reader) => reader.view.getBigUint64(reader.take(8), true);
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
  return (reader) => names.get(read(reader));
}

function structReader({ fields, exact }: Type): Read {
  const names = fields!.map(({ name }) => name);
  const parts = fields!.map(({ holds }) => readerOf(holds!.type));
  if (exact && names.length === 1 && isTag(names[0]!))
    return (reader) => revive(names[0]!, parts[0]!(reader));
  return (
    generateStructReader(names, parts) ??
    ((reader) => {
      const object = {};
      for (let i = 0; i < names.length; i++) setMember(object, names[i]!, parts[i]!(reader));
      return object;
    })
  );
}

function dictionaryReader({ element, form, exact }: Type): Read {
  const [key, value] = element!.type.fields!.map(({ holds }) => readerOf(holds!.type)) as [
    Read,
    Read,
  ];
  if (form === "object") return (reader) => readMembers(reader, key, value, exact ?? false);
  return (reader) => {
    const map = new Map();
    for (let left = reader.u32(); left > 0; left--) map.set(key(reader), value(reader));
    return map;
  };
}

function listReader({ kind, element, form, limit }: Type): Read {
  if (typeof form === "function") {
    return (reader) => new form(reader.block(reader.u32() * form.BYTES_PER_ELEMENT).buffer);
  }
  const length = kind === "array" ? limit : undefined;
  const read = readerOf(element!.type);
  const readItems =
    generateListReader(length, read) ??
    ((reader: Reader) => {
      const items = [];
      for (let left = length ?? reader.u32(); left > 0; left--) items.push(read(reader));
      return items;
    });
  return form === "Set" ? (reader) => new Set(readItems(reader) as unknown[]) : readItems;
}

function unionReader({ fields }: Type): Read {
  const parts = fields!.map(({ holds }) => holds && readerOf(holds.type));
  return (reader) => {
    const index = reader.u32();
    const [{ name }, read] = [fields![index]!, parts[index]];
    return read ? { [name]: read(reader) } : name;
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
      return (reader) => flagNames(type, BigInt(read(reader) as number));
    }
    case "struct":
      return structReader(type);
    case "map":
      return type.form ? dictionaryReader(type) : listReader(type);
    case "array":
    case "list":
      return listReader(type);
    case "optional": {
      const read = readerOf(type.element!.type);
      return (reader) => (reader.u8() ? read(reader) : null);
    }
    case "union":
      return unionReader(type);
    default:
      return leaves[type.kind]!;
  }
}

export function readerOf(type: Type): Read {
  if (!type.read) {
    type.read = (reader) => type.read!(reader); // For the parts of a type that holds itself.
    try {
      type.read = makeReader(type);
    } catch (thrown) {
      delete type.read;
      throw thrown;
    }
  }
  return type.read;
}
