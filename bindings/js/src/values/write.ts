// For each type, the function that checks a JavaScript value and writes it into C's memory.
import type { Pointer } from "../native/engine.ts";
import { isBytes, isInteger, writeAny } from "./any.ts";
import { generateListWriter, generateStructWriter, otherKeys, type Place } from "./generate.ts";
import { Misfit, type Write, type Writer } from "./memory.ts";
import { flagNames, tagValue } from "./read.ts";
import { classOf, type Dictionary, isObject, isTag, isWide, storedObject } from "./tags.ts";
import type { Field, Kind, Type } from "./types.ts";

// ---- Leaves ----

/** A schema takes -0, which arithmetic easily leaves, for 0. */
function narrowWriter(size: 1 | 2 | 4, least: number, most: number, exact: boolean): Write {
  return (writer, value, at) => {
    const whole = exact ? isInteger(value) : Number.isInteger(value);
    if (!whole || (value as number) < least || (value as number) > most) {
      throw Misfit.of(value, `an integer from ${least} to ${most}`);
    }
    writer.bits(at, value as number, size);
  };
}

function writeWide(
  writer: Writer,
  value: unknown,
  at: Pointer,
  signed: boolean,
  exact: boolean,
): void {
  if (
    Number.isSafeInteger(value) &&
    (signed || (value as number) >= 0) &&
    (!exact || isInteger(value))
  ) {
    writer.integer(at, value as number);
  } else if (
    typeof value === "bigint" &&
    value === (signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value)) &&
    (!exact || isWide(value))
  ) {
    writer.bits(at, value, 8);
  } else {
    throw Misfit.of(value, `${signed ? "a signed" : "an unsigned"} 64-bit integer`);
  }
}

const writeExactInteger: Write = (writer, value, at) => {
  if (isInteger(value)) writer.integer(at, value);
  else writeWide(writer, value, at, true, true);
};

const writeSafeInteger: Write = (writer, value, at) => {
  if (!Number.isSafeInteger(value)) throw Misfit.of(value, "a safe integer");
  writer.integer(at, value as number);
};

const writeDate: Write = (writer, value, at) => {
  const time = classOf(value) === "Date" ? (value as Date).getTime() : Number.NaN;
  if (Number.isNaN(time)) throw Misfit.of(value, "a valid Date");
  writer.integer(at, time);
};

const writeI32: Write = (writer, value, at) => {
  if (typeof value !== "number" || (value | 0) !== value)
    throw Misfit.of(value, "a 32-bit integer");
  writer.i32(at, value);
};

const writeF32: Write = (writer, value, at) => {
  if (
    typeof value !== "number" ||
    (Math.abs(Math.fround(value)) === Infinity && Number.isFinite(value))
  ) {
    throw Misfit.of(value, "a number that an f32 can hold");
  }
  writer.view.setFloat32(at, value, true);
};

const writeExactF32: Write = (writer, value, at) => {
  if (typeof value !== "number" || !Object.is(Math.fround(value), value))
    throw Misfit.of(value, "an f32");
  writeF32(writer, value, at);
};

const leaves: { [K in Kind]?: Write } = {
  bool(writer, value, at) {
    if (typeof value !== "boolean") throw Misfit.of(value, "a boolean");
    writer.view.setUint8(at, value ? 1 : 0);
  },
  f64(writer, value, at) {
    if (typeof value !== "number") throw Misfit.of(value, "a number");
    writer.view.setFloat64(at, value, true);
  },
  any: writeAny,
};

/** A type that a C game stored may have a limit. */
function checkCount(count: number, limit: number | undefined): void {
  if (limit && count > limit) throw new Misfit(`its length of ${count} is over ${limit}`);
}

function stringWriter({ nullable, limit }: Type): Write {
  return (writer, value, at) => {
    if (typeof value === "string") checkCount(writer.string(at, value), limit);
    else if (value !== null || !nullable) throw Misfit.of(value, "a string");
  };
}

function bytesWriter({ limit }: Type): Write {
  return (writer, value, at) => {
    if (!isBytes(value)) throw Misfit.of(value, "a Uint8Array");
    checkCount(value.length, limit);
    writer.block(at, value);
  };
}

function integerWriter({ kind, form, exact = false }: Type): Write {
  const signed = kind[0] === "i";
  const bits = Number(kind.slice(1));
  if (kind === "i32" && !exact) return writeI32;
  if (bits < 64) {
    const least = signed ? -(2 ** (bits - 1)) : 0;
    return narrowWriter((bits / 8) as 1 | 2 | 4, least, least + 2 ** bits - 1, exact);
  }
  if (exact && signed) return writeExactInteger;
  if (exact || form === "bigint")
    return (writer, value, at) => writeWide(writer, value, at, signed, exact);
  return form === "Date" ? writeDate : writeSafeInteger;
}

function lookUp<T>(
  fields: readonly Field[],
  meaning: (field: Field, index: number) => T,
): (name: unknown) => T {
  const meanings = new Map<unknown, T>(fields.map((field, i) => [field.name, meaning(field, i)]));
  const names =
    fields
      .slice(0, 12)
      .map(({ name }) => name)
      .join(", ") + (fields.length > 12 ? "..." : "");
  return (name) => {
    if (!meanings.has(name)) throw Misfit.of(name, `one of ${names}`);
    return meanings.get(name)!;
  };
}

function memberWriter(type: Type): Write {
  const size = Number(type.element!.type.kind.slice(1)) / 8;
  const tagOf = lookUp(type.fields!, (member) => tagValue(type, member));
  const flagsOf = (names: unknown) => {
    if (!Array.isArray(names)) throw Misfit.of(names, "an array of names");
    const bits = names.reduce((all: bigint, name) => all | tagOf(name), 0n);
    if (type.exact && String(flagNames(type, bits)) !== String(names)) throw otherKeys();
    return bits;
  };
  const bitsOf = type.kind === "enum" ? tagOf : flagsOf;
  return (writer, value, at) => writer.bits(at, bitsOf(value), size);
}

// ---- Containers ----

function checkObject(value: unknown): asserts value is Dictionary {
  if (!isObject(value)) throw Misfit.of(value, "an object");
}

function checkArray(value: unknown): asserts value is unknown[] {
  if (!Array.isArray(value)) throw Misfit.of(value, "an array");
}

function fieldWriter({ holds, initial }: Field): Write {
  const write = writerOf(holds!.type);
  return initial
    ? (writer, value, at) => write(writer, value === undefined ? initial.value : value, at)
    : write;
}

function writePart(
  write: Write,
  writer: Writer,
  value: unknown,
  at: Pointer,
  step: string | number,
): void {
  try {
    write(writer, value, at);
  } catch (thrown) {
    throw Misfit.within(thrown, step);
  }
}

function structWriter({ fields, exact = false }: Type): Write {
  const names = fields!.map(({ name }) => name);
  const offsets = fields!.map(({ offset }) => offset!);
  const parts = fields!.map(fieldWriter);
  const write: Write =
    generateStructWriter(names, offsets, parts, exact, checkObject) ??
    ((writer, value, at) => {
      checkObject(value);
      const keys = exact ? Object.keys(value) : names;
      if (keys.length !== names.length) throw otherKeys();
      for (let i = 0; i < names.length; i++) {
        const name = names[i]!;
        if (keys[i] !== name) throw otherKeys();
        const inherited = !Object.hasOwn(value, name) && name in Object.prototype;
        writePart(parts[i]!, writer, inherited ? undefined : value[name], at + offsets[i]!, name);
      }
    });
  const tagged = exact && names.length === 1 && isTag(names[0]!);
  return tagged ? (writer, value, at) => write(writer, storedObject(value), at) : write;
}

function placeOf({ kind, element, limit }: Type): Place {
  const size = element!.type.size!;
  if (kind === "array") {
    return (_, count, at) => {
      if (count !== limit) throw new Misfit(`it has ${count} elements, not ${limit}`);
      return at;
    };
  }
  return (writer, count, at) => {
    checkCount(count, limit);
    return writer.list(at, count, size);
  };
}

function dictionaryWriter(type: Type): Write {
  const { size, fields } = type.element!.type;
  const [writeKey, writeValue] = fields!.map(fieldWriter) as [Write, Write];
  const place = placeOf(type);
  const writeEntries = <K>(writer: Writer, keys: K[], itemOf: (key: K) => unknown, at: Pointer) => {
    let entry = place(writer, keys.length, at);
    for (const key of keys) {
      writeKey(writer, key, entry);
      const step = typeof key === "number" ? key : String(key);
      writePart(writeValue, writer, itemOf(key), entry + fields![1]!.offset!, step);
      entry += size!;
    }
  };
  if (type.form === "Map") {
    return (writer, value, at) => {
      if (classOf(value) !== "Map") throw Misfit.of(value, "a Map");
      const map = value as Map<unknown, unknown>;
      writeEntries(writer, [...map.keys()], (key) => map.get(key), at);
    };
  }
  return (writer, value, at) => {
    const object = type.exact ? storedObject(value) : value;
    checkObject(object);
    writeEntries(writer, Object.keys(object), (key) => object[key], at);
  };
}

function listWriter(type: Type): Write {
  const { element, form, exact, key } = type;
  const size = element!.type.size!;
  if (typeof form === "function") {
    return (writer, value, at) => {
      if (classOf(value) !== form.name) throw Misfit.of(value, `a ${form.name}`);
      writer.block(at, value as Float32Array, size);
    };
  }
  const [write, place] = [writerOf(element!.type), placeOf(type)];
  const writeItems: Write =
    generateListWriter(size, write, place, checkArray) ??
    ((writer, items, at) => {
      checkArray(items);
      const count = items.length;
      const first = place(writer, count, at);
      for (let i = 0; i < count; i++) writePart(write, writer, items[i], first + i * size, i);
    });
  if (form === "Set") {
    return (writer, value, at) => {
      if (classOf(value) !== "Set") throw Misfit.of(value, "a Set");
      writeItems(writer, [...(value as Set<unknown>)], at);
    };
  }
  if (!exact || !key) return writeItems;
  // C would refuse a repeated key only once it is too late for another guess.
  return (writer, value, at) => {
    writeItems(writer, value, at);
    const rows = value as Dictionary[];
    if (new Set(rows.map((row) => row[key])).size < rows.length) throw otherKeys();
  };
}

function optionalWriter({ element, exact }: Type): Write {
  const write = writerOf(element!.type);
  const size = element!.type.size!;
  return (writer, value, at) => {
    if (value === null || (value === undefined && !exact)) return;
    const held = writer.take(size);
    writer.i32(at, held);
    write(writer, value, held);
  };
}

function unionWriter({ fields }: Type): Write {
  const caseOf = lookUp(fields!, ({ holds, offset }, index) => ({
    index,
    offset,
    write: holds && writerOf(holds.type),
  }));
  return (writer, value, at) => {
    const names = isObject(value) ? Object.keys(value) : [value];
    if (names.length !== 1)
      throw new Misfit(`it has ${names.length} keys; a union's value has one`);
    const name = names[0] as string;
    const { index, offset, write } = caseOf(name);
    if (!write !== (name === value))
      throw Misfit.of(value, write ? `{ ${name}: ... }` : `"${name}"`);
    writer.i32(at, index);
    if (write) writePart(write, writer, (value as Dictionary)[name], at + offset!, name);
  };
}

function makeWriter(type: Type): Write {
  switch (type.kind) {
    case "f32":
      return type.exact ? writeExactF32 : writeF32;
    case "string":
      return stringWriter(type);
    case "bytes":
      return bytesWriter(type);
    case "enum":
    case "flags":
      return memberWriter(type);
    case "struct":
      return structWriter(type);
    case "map":
      return type.form ? dictionaryWriter(type) : listWriter(type);
    case "array":
    case "list":
      return listWriter(type);
    case "optional":
      return optionalWriter(type);
    case "union":
      return unionWriter(type);
    default:
      return leaves[type.kind] ?? integerWriter(type);
  }
}

export function writerOf(type: Type): Write {
  if (!type.write) {
    // For the parts of a type that holds itself, and so could be given a value that does.
    type.write = (writer, value, at) => {
      writer.descend();
      type.write!(writer, value, at);
      writer.depth--;
    };
    try {
      type.write = makeWriter(type);
    } catch (thrown) {
      delete type.write;
      throw thrown;
    }
  }
  return type.write;
}
