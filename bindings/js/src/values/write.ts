// For each type, the function that checks a JavaScript value and writes its flat form.
import { isBytes, isInteger, writeAny } from "./any.ts";
import { Misfit, type Write, type Writer } from "./flat.ts";
import {
  generateItemsWriter,
  generateStructWriter,
  otherKeys,
  type WriteItems,
} from "./generate.ts";
import { flagNames, tagValue } from "./read.ts";
import { classOf, type Dictionary, isObject, isTag, isWide, storedObject } from "./tags.ts";
import type { Field, Kind, Type } from "./types.ts";

// ---- Leaves ----

/** A schema takes -0, which arithmetic easily leaves, for 0. */
function narrowWriter(size: 1 | 2 | 4, least: number, most: number, exact: boolean): Write {
  return (writer, value) => {
    const whole = exact ? isInteger(value) : Number.isInteger(value);
    if (!whole || (value as number) < least || (value as number) > most) {
      throw Misfit.of(value, `an integer from ${least} to ${most}`);
    }
    writer.u32(value as number);
    writer.at -= 4 - size;
  };
}

function writeWide(writer: Writer, value: unknown, signed: boolean, exact: boolean): void {
  if (
    Number.isSafeInteger(value) &&
    (signed || (value as number) >= 0) &&
    (!exact || isInteger(value))
  ) {
    writer.integer(value as number);
  } else if (
    typeof value === "bigint" &&
    value === (signed ? BigInt.asIntN(64, value) : BigInt.asUintN(64, value)) &&
    (!exact || isWide(value))
  ) {
    writer.bigint(value);
  } else {
    throw Misfit.of(value, `${signed ? "a signed" : "an unsigned"} 64-bit integer`);
  }
}

const writeExactInteger: Write = (writer, value) => {
  if (isInteger(value)) writer.integer(value);
  else writeWide(writer, value, true, true);
};

const writeSafeInteger: Write = (writer, value) => {
  if (!Number.isSafeInteger(value)) throw Misfit.of(value, "a safe integer");
  writer.integer(value as number);
};

const writeDate: Write = (writer, value) => {
  const time = classOf(value) === "Date" ? (value as Date).getTime() : Number.NaN;
  if (Number.isNaN(time)) throw Misfit.of(value, "a valid Date");
  writer.integer(time);
};

const writeI32: Write = (writer, value) => {
  if (typeof value !== "number" || (value | 0) !== value)
    throw Misfit.of(value, "a 32-bit integer");
  writer.u32(value);
};

const writeF32: Write = (writer, value) => {
  if (
    typeof value !== "number" ||
    (Math.abs(Math.fround(value)) === Infinity && Number.isFinite(value))
  ) {
    throw Misfit.of(value, "a number that an f32 can hold");
  }
  const at = writer.take(4);
  writer.view.setFloat32(at, value, true);
};

const writeExactF32: Write = (writer, value) => {
  if (typeof value !== "number" || !Object.is(Math.fround(value), value))
    throw Misfit.of(value, "an f32");
  writeF32(writer, value);
};

const leaves: { [K in Kind]?: Write } = {
  bool(writer, value) {
    if (typeof value !== "boolean") throw Misfit.of(value, "a boolean");
    writer.u8(value ? 1 : 0);
  },
  f64(writer, value) {
    if (typeof value !== "number") throw Misfit.of(value, "a number");
    writer.f64(value);
  },
  string(writer, value) {
    if (typeof value !== "string") throw Misfit.of(value, "a string");
    writer.string(value);
  },
  bytes(writer, value) {
    if (!isBytes(value)) throw Misfit.of(value, "a Uint8Array");
    writer.block(value.length, value);
  },
  any: writeAny,
};

function integerWriter({ kind, form, exact = false }: Type): Write {
  const signed = kind[0] === "i";
  const bits = Number(kind.slice(1));
  if (kind === "i32" && !exact) return writeI32;
  if (bits < 64) {
    const least = signed ? -(2 ** (bits - 1)) : 0;
    return narrowWriter((bits / 8) as 1 | 2 | 4, least, least + 2 ** bits - 1, exact);
  }
  if (exact && signed) return writeExactInteger;
  if (exact || form === "bigint") return (writer, value) => writeWide(writer, value, signed, exact);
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
  return (writer, value) => {
    writer.bigint(bitsOf(value));
    writer.at -= 8 - size;
  };
}

// ---- Containers ----

function checkObject(value: unknown): asserts value is Dictionary {
  if (!isObject(value)) throw Misfit.of(value, "an object");
}

function fieldWriter({ holds, initial }: Field): Write {
  const write = writerOf(holds!.type);
  return initial
    ? (writer, value) => write(writer, value === undefined ? initial.value : value)
    : write;
}

function writePart(write: Write, writer: Writer, value: unknown, step: string | number): void {
  try {
    write(writer, value);
  } catch (thrown) {
    throw Misfit.within(thrown, step);
  }
}

function structWriter({ fields, exact = false }: Type): Write {
  const names = fields!.map(({ name }) => name);
  const parts = fields!.map(fieldWriter);
  const write: Write =
    generateStructWriter(names, parts, exact, checkObject) ??
    ((writer, value) => {
      checkObject(value);
      const keys = exact ? Object.keys(value) : names;
      if (keys.length !== names.length) throw otherKeys();
      for (let i = 0; i < names.length; i++) {
        const name = names[i]!;
        if (keys[i] !== name) throw otherKeys();
        const inherited = !Object.hasOwn(value, name) && name in Object.prototype;
        writePart(parts[i]!, writer, inherited ? undefined : value[name], name);
      }
    });
  const tagged = exact && names.length === 1 && isTag(names[0]!);
  return tagged ? (writer, value) => write(writer, storedObject(value)) : write;
}

function dictionaryWriter({ element, form, exact }: Type): Write {
  const [writeKey, writeValue] = element!.type.fields!.map(fieldWriter) as [Write, Write];
  const writeEntry = (writer: Writer, key: unknown, value: unknown) => {
    writeKey(writer, key);
    writePart(writeValue, writer, value, typeof key === "number" ? key : String(key));
  };
  if (form === "Map") {
    return (writer, value) => {
      if (classOf(value) !== "Map") throw Misfit.of(value, "a Map");
      const map = value as Map<unknown, unknown>;
      writer.u32(map.size);
      for (const [key, item] of map) writeEntry(writer, key, item);
    };
  }
  return (writer, value) => {
    const object = exact ? storedObject(value) : value;
    checkObject(object);
    const keys = Object.keys(object);
    writer.u32(keys.length);
    for (const key of keys) writeEntry(writer, key, object[key]);
  };
}

function listWriter({ kind, element, form, limit }: Type): Write {
  if (typeof form === "function") {
    return (writer, value) => {
      if (classOf(value) !== form.name) throw Misfit.of(value, `a ${form.name}`);
      writer.block((value as Float32Array).length, value as Float32Array);
    };
  }
  const write = writerOf(element!.type);
  const writeItems: WriteItems =
    generateItemsWriter(write) ??
    ((writer, items, count) => {
      for (let i = 0; i < count; i++) writePart(write, writer, items[i], i);
    });
  return (writer, value) => {
    if (form === "Set" && classOf(value) !== "Set") throw Misfit.of(value, "a Set");
    const items = form === "Set" ? [...(value as Set<unknown>)] : value;
    if (!Array.isArray(items)) throw Misfit.of(items, "an array");
    if (kind !== "array") writer.u32(items.length);
    else if (items.length !== limit)
      throw new Misfit(`it has ${items.length} elements, not ${limit}`);
    writeItems(writer, items, items.length);
  };
}

function optionalWriter({ element, exact }: Type): Write {
  const write = writerOf(element!.type);
  return (writer, value) => {
    const none = value === null || (value === undefined && !exact);
    writer.u8(none ? 0 : 1);
    if (!none) write(writer, value);
  };
}

function unionWriter({ fields }: Type): Write {
  const caseOf = lookUp(fields!, ({ holds }, index) => ({
    index,
    write: holds && writerOf(holds.type),
  }));
  return (writer, value) => {
    const names = isObject(value) ? Object.keys(value) : [value];
    if (names.length !== 1)
      throw new Misfit(`it has ${names.length} keys; a union's value has one`);
    const name = names[0] as string;
    const { index, write } = caseOf(name);
    if (!write !== (name === value))
      throw Misfit.of(value, write ? `{ ${name}: ... }` : `"${name}"`);
    writer.u32(index);
    if (write) writePart(write, writer, (value as Dictionary)[name], name);
  };
}

function makeWriter(type: Type): Write {
  switch (type.kind) {
    case "f32":
      return type.exact ? writeExactF32 : writeF32;
    case "string":
      if (!type.nullable) return leaves.string!;
      return (writer, value) => (value === null ? writer.u32(-1) : leaves.string!(writer, value));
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
    type.write = (writer, value) => {
      writer.descend();
      type.write!(writer, value);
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
