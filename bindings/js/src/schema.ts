// Schemas: optional descriptions of what is saved, from which TypeScript infers the types.
import { SavestoneError } from "./results.ts";
import type { Field, Holder, Kind, Type, TypedArrayClass } from "./values/types.ts";

declare const described: unique symbol;

export class Schema<T = unknown> {
  declare readonly [described]: T;
  readonly #resolve: () => Type;
  /** @internal */
  readonly field: Pick<Field, "was" | "initial">;

  /** @internal */
  constructor(resolve: () => Type, field: Pick<Field, "was" | "initial"> = {}) {
    this.#resolve = resolve;
    this.field = field;
  }

  /** @internal */
  get type(): Type {
    return this.#resolve();
  }

  /** As a field: the names that it had in older saves. */
  was(...names: string[]): Schema<T> {
    return new Schema(this.#resolve, { ...this.field, was: names });
  }

  /** As a field: its value where a save, or an object that is put, lacks it. Otherwise that is zero or empty. */
  initial(value: T): Schema<T> {
    return new Schema(this.#resolve, { ...this.field, initial: { value } });
  }
}

/** The TypeScript type that a schema describes. */
export type Infer<S> = S extends Schema<infer T> ? T : never;

type Cases<C> = { [K in keyof C]: C[K] extends Schema<infer T> ? { [Name in K]: T } : K }[keyof C];
type Tuple<T, N extends number, Done extends T[] = []> = number extends N
  ? T[]
  : Done["length"] extends N
    ? Done
    : Done["length"] extends 16
      ? T[]
      : Tuple<T, N, [...Done, T]>;

interface MemberOptions<Name extends string> {
  /** For a member that was renamed, its earlier name or names. */
  was?: { [N in Name]?: string | string[] };
}

const of = <T>(type: Type) => new Schema<T>(() => type);

function checked(schema: Holder): Holder {
  if (schema instanceof Schema) return schema;
  throw new SavestoneError("misuse", `${String(schema)} is not a schema, such as s.string`);
}

function fieldsOf(parts: Record<string, Schema | null>): Field[] {
  return Object.entries(parts).map(([name, part]) =>
    part === null ? { name } : { name, holds: checked(part), ...part.field },
  );
}

function members(
  kind: Kind,
  element: Kind,
  names: readonly string[],
  { was = {} }: MemberOptions<string>,
): Type {
  const fields = names.map((name, i) => ({
    name,
    tag: kind === "enum" ? BigInt(i) : 1n << BigInt(i),
    was: Object.hasOwn(was, name) ? [was[name]!].flat() : undefined,
  }));
  return { kind, element: of({ kind: element }), fields };
}

function dictionary(form: "Map" | "object", key: Schema, value: Schema): Type {
  return {
    kind: "map",
    form,
    key: "key",
    element: of({ kind: "struct", fields: fieldsOf({ key, value }) }),
  };
}

const elementKinds: Record<string, Kind> = {
  Int8Array: "i8",
  Int16Array: "i16",
  Int32Array: "i32",
  BigInt64Array: "i64",
  Uint8Array: "u8",
  Uint8ClampedArray: "u8",
  Uint16Array: "u16",
  Uint32Array: "u32",
  BigUint64Array: "u64",
  Float32Array: "f32",
  Float64Array: "f64",
};

export const s = {
  bool: of<boolean>({ kind: "bool" }),
  /** Any number, stored as an f64. */
  number: of<number>({ kind: "f64" }),
  /** Any safe integer, stored as an i64. */
  int: of<number>({ kind: "i64" }),
  i8: of<number>({ kind: "i8" }),
  i16: of<number>({ kind: "i16" }),
  i32: of<number>({ kind: "i32" }),
  i64: of<bigint>({ kind: "i64", form: "bigint" }),
  u8: of<number>({ kind: "u8" }),
  u16: of<number>({ kind: "u16" }),
  u32: of<number>({ kind: "u32" }),
  u64: of<bigint>({ kind: "u64", form: "bigint" }),
  /** Rounds to the nearest 32-bit float. */
  f32: of<number>({ kind: "f32" }),
  string: of<string>({ kind: "string" }),
  bytes: of<Uint8Array>({ kind: "bytes" }),
  /** Stored as an i64 of milliseconds since 1970. */
  date: of<Date>({ kind: "i64", form: "Date" }),
  /** Whatever can be saved with no schema. */
  any: of<unknown>({ kind: "any" }),

  /** Properties that it does not name are not saved. `removed` names fields that old saves may drop. */
  struct: <F extends Record<string, Schema>>(fields: F, options: { removed?: string[] } = {}) =>
    of<{ -readonly [K in keyof F]: Infer<F[K]> }>({
      kind: "struct",
      fields: fieldsOf(fields),
      removed: options.removed,
    }),
  list: <T>(element: Schema<T>) => of<T[]>({ kind: "list", element: checked(element) }),
  array: <T, N extends number>(element: Schema<T>, length: N) =>
    of<Tuple<T, N>>({ kind: "array", element: checked(element), limit: length }),
  set: <T>(element: Schema<T>) =>
    of<Set<T>>({ kind: "list", form: "Set", element: checked(element) }),
  /** Its keys are integers, strings or members of an enum. */
  map: <K extends string | number | bigint, V>(key: Schema<K>, value: Schema<V>) =>
    of<Map<K, V>>(dictionary("Map", key, value)),
  record: <V>(value: Schema<V>) =>
    of<Record<string, V>>(dictionary("object", of({ kind: "string" }), value)),
  /** A list of structs that differ in the field `key`: a map, as C has them. */
  keyed: <T>(element: Schema<T>, key: keyof T & string) =>
    of<T[]>({ kind: "map", key, element: checked(element) }),
  /** Also takes undefined, which comes back as null. */
  optional: <T>(element: Schema<T>) =>
    of<T | null>({ kind: "optional", element: checked(element) }),
  /** Saved by name, so members can be added anywhere. */
  enum: <const Name extends string>(
    names: readonly Name[],
    options: MemberOptions<NoInfer<Name>> = {},
  ) => of<Name>(members("enum", "i32", names, options)),
  /** An array of the names that are set. */
  flags: <const Name extends string>(
    names: readonly Name[],
    options: MemberOptions<NoInfer<Name>> = {},
  ) => of<Name[]>(members("flags", names.length > 32 ? "u64" : "u32", names, options)),
  /** `{ Wand: { charges: 3 } }`, or for a case given as null its name alone. */
  union: <C extends Record<string, Schema | null>>(cases: C) =>
    of<Cases<C>>({ kind: "union", fields: fieldsOf(cases) }),

  /** Stored as a list of its numbers. */
  typedArray<T extends ArrayBufferView & { length: number }>(form: TypedArrayClass<T>): Schema<T> {
    const kind = elementKinds[form.name];
    if (!kind) throw new SavestoneError("misuse", `a schema cannot hold a ${form.name}`);
    return of({ kind: "list", form, element: of({ kind }) });
  },

  /** For a type that holds itself. */
  lazy<T>(schema: () => Schema<T>): Schema<T> {
    let type: Type | undefined;
    return new Schema(() => {
      type ??= checked(schema()).type;
      return type;
    });
  },
};

/** @internal */
export function typeOfSchema(schema: Schema | undefined): Type | undefined {
  return schema === undefined ? undefined : checked(schema).type;
}
