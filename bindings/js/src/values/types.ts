// Types, whether a schema describes them or C does.
import type { Engine, Pointer } from "../native/engine.ts";
import * as structs from "../native/structs.ts";
import type { Read, Write } from "./memory.ts";

/** In the order of `svs_kind`, which starts at 1. */
export const kinds = [
  "bool",
  "i8",
  "i16",
  "i32",
  "i64",
  "u8",
  "u16",
  "u32",
  "u64",
  "f32",
  "f64",
  "string",
  "bytes",
  "enum",
  "flags",
  "struct",
  "array",
  "list",
  "map",
  "optional",
  "union",
  "any",
] as const;
export type Kind = (typeof kinds)[number];

export interface TypedArrayClass<T = ArrayBufferView & { length: number }> {
  new (buffer: ArrayBuffer): T;
  readonly name: string;
  readonly BYTES_PER_ELEMENT: number;
}

/** Types may be recursive, so they hold each other through something that can be a getter. */
export interface Holder {
  readonly type: Type;
}

/** A field of a struct, a case of a union, or a member of an enum or of flags. */
export interface Field {
  readonly name: string;
  readonly holds?: Holder | undefined;
  readonly tag?: bigint;
  readonly was?: readonly string[] | undefined;
  readonly initial?: { readonly value: unknown } | undefined;
  /** In C's memory, once C has laid out the type. */
  offset?: number;
}

export interface Type {
  readonly kind: Kind;
  /**
   * The type came from C. Its values are those of a get with no schema, and it takes no value that
   * would come back as another. That lets any such type be tried as a guess for a put.
   */
  readonly exact?: boolean;
  /** What stands for the value in JavaScript, where its kind leaves a choice. */
  readonly form?: "bigint" | "Date" | "Set" | "Map" | "object" | TypedArrayClass | undefined;
  readonly element?: Holder | undefined;
  readonly fields?: readonly Field[];
  readonly limit?: number;
  readonly key?: string;
  readonly nullable?: boolean;
  readonly removed?: readonly string[] | undefined;
  /** For a type from C, while that lasts. */
  readonly address?: Pointer;
  /** In C's memory, once C has laid it out. */
  size?: number;
  read?: Read;
  write?: Write;
}

export const anyType: Type = { kind: "any" };

/** A map of only keys and values is a dictionary; any other is a list of its structs. */
function formOfMap(element: Type, key: string): Type["form"] {
  const [first, second, third] = element.fields!;
  if (first?.name !== key || second?.name !== "value" || third) return undefined;
  return first.holds!.type.kind === "string" ? "object" : "Map";
}

/** Copies an svs_type and all that it uses. */
export function readType(engine: Engine, root: Pointer): Type {
  type Unfinished = { -readonly [K in keyof Type]: Type[K] };
  const types = new Map<Pointer, Unfinished>();
  const hold = (address: Pointer) => {
    if (!types.has(address)) types.set(address, { kind: "any", exact: true, address });
    return { type: types.get(address)! };
  };
  hold(root);
  for (const [address, type] of types) {
    const { kind, element, fields, fieldCount, limit, key, nullable, size } = engine.read(
      structs.type,
      address,
    );
    Object.assign(type, { kind: kinds[kind - 1], limit, key, nullable, size });
    type.element = element ? hold(element) : undefined;
    type.fields = engine
      .readArray(structs.field, fields, fieldCount)
      .map(({ name, type, tag, offset }) => ({
        name,
        tag,
        offset,
        holds: type ? hold(type) : undefined,
      }));
  }
  for (const type of types.values()) {
    if (type.kind === "map") type.form = formOfMap(type.element!.type, type.key!);
  }
  return types.get(root)!;
}

/** For people: "list<struct>", "f32[3]" or "string?". */
export function typeName(type: Type): string {
  const inner = () => typeName(type.element!.type);
  if (type.kind === "optional") return `${inner()}?`;
  if (type.kind === "array") return `${inner()}[${type.limit}]`;
  if (type.kind === "map" && type.form) {
    return `map<${type.element!.type.fields!.map(({ holds }) => typeName(holds!.type)).join(", ")}>`;
  }
  return type.kind === "list" || type.kind === "map" ? `${type.kind}<${inner()}>` : type.kind;
}

/** Whether C could have chosen it for a value that had no schema. */
export function couldBeInferred(type: Type, depth = 0): boolean {
  const inferred = [
    "bool",
    "i64",
    "u64",
    "f64",
    "string",
    "bytes",
    "struct",
    "list",
    "map",
    "optional",
    "any",
  ];
  const parts = [type.element, ...(type.fields ?? []).map(({ holds }) => holds)];
  return (
    depth < 200 &&
    inferred.includes(type.kind) &&
    parts.every((part) => !part || couldBeInferred(part.type, depth + 1))
  );
}
