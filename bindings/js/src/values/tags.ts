// With no schema, a value that JSON has no form for is stored as an object with one key, its tag:
// a Set is {"$set": [...]}.
import { Misfit, setMember } from "./memory.ts";

export type Dictionary = Record<string, unknown>;
type Pair = { key: unknown; value: unknown };

const typedArrays = [
  "Int8Array",
  "Uint8ClampedArray",
  "Int16Array",
  "Uint16Array",
  "Int32Array",
  "Uint32Array",
  "Float16Array",
  "Float32Array",
  "Float64Array",
  "BigInt64Array",
  "BigUint64Array",
];

export function classOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice(8, -1);
}

/** True for instances of the game's classes too, and false for built-in ones such as Map. */
export function isObject(value: unknown): value is Dictionary {
  if (typeof value !== "object" || value === null) return false;
  return value.constructor === Object || classOf(value) === "Object";
}

/** These are stored as integers, which come back as BigInts since no number holds them. */
export function isWide(value: bigint): boolean {
  return !Number.isSafeInteger(Number(value)) && value >= -(2n ** 63n) && value < 2n ** 64n;
}

function toPairs(entries: Iterable<[unknown, unknown]>): Pair[] {
  return Array.from(entries, ([key, value]) => ({ key, value }));
}

function fromPairs(pairs: unknown): [unknown, unknown][] {
  return (pairs as Pair[]).map(({ key, value }) => [key, value]);
}

function bufferOf(payload: unknown): ArrayBuffer {
  if (!(payload instanceof Uint8Array)) throw new TypeError("not bytes");
  return payload.buffer as ArrayBuffer;
}

const revivers = new Map<string, (payload: never) => unknown>([
  ["$undefined", () => undefined],
  ["$bigint", (digits: number | string) => BigInt(digits)],
  ["$date", (time: number) => new Date(time)],
  ["$set", (items: unknown[]) => new Set(items.values())],
  ["$map", (pairs) => new Map(fromPairs(pairs))],
  ["$object", (pairs) => Object.fromEntries(fromPairs(pairs))],
  ["$ArrayBuffer", bufferOf],
  ...[...typedArrays, "DataView"].map(
    (name) =>
      [
        `$${name}`,
        (bytes: unknown) => new (Reflect.get(globalThis, name))(bufferOf(bytes)),
      ] as const,
  ),
]);

export function isTag(key: string): boolean {
  return key.charCodeAt(0) === 36 && revivers.has(key);
}

/** The value that `{[tag]: payload}` stands for. Another program's object may only look like one. */
export function revive(tag: string, payload: unknown): unknown {
  try {
    return revivers.get(tag)!(payload as never);
  } catch {
    return { [tag]: payload };
  }
}

/** The object that is stored for `value`: itself, or its tagged form. */
export function storedObject(value: unknown): Dictionary {
  if (isObject(value)) {
    for (const key in value) {
      const looksTagged = isTag(key) && Object.keys(value).length === 1;
      return looksTagged ? { $object: toPairs(Object.entries(value)) } : value;
    }
    return value;
  }
  if (value === undefined) return { $undefined: true };
  if (typeof value === "bigint") {
    return { $bigint: Number.isSafeInteger(Number(value)) ? Number(value) : String(value) };
  }
  const name = classOf(value);
  if (name === "Date") return { $date: (value as Date).getTime() };
  if (name === "Set") return { $set: [...(value as Set<unknown>)] };
  if (name === "Map") return { $map: toPairs(value as Map<unknown, unknown>) };
  if (name === "ArrayBuffer") return { $ArrayBuffer: new Uint8Array(value as ArrayBuffer) };
  if (ArrayBuffer.isView(value) && name !== "Uint8Array") {
    return { [`$${name}`]: new Uint8Array(value.buffer, value.byteOffset, value.byteLength) };
  }
  throw Misfit.of(value, "something that can be saved");
}

/** The value as a schema would have stored it, with no tags. */
export function untagged(value: unknown): unknown {
  if (typeof value === "bigint") return isWide(value) ? value : storedObject(value).$bigint;
  if (typeof value !== "object" || value === null) return value ?? null;
  if (value instanceof Uint8Array) return value;
  if (value instanceof Date) return value.getTime();
  if (value instanceof Map) return toPairs(value).map(untagged);
  if (Symbol.iterator in value) return Array.from(value as Iterable<unknown>, untagged);
  if (!isObject(value)) return value;
  const object = {};
  for (const [key, member] of Object.entries(value)) {
    if (member !== undefined) setMember(object, key, untagged(member));
  }
  return object;
}
