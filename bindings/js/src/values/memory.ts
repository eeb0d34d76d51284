// Values are written and read where they lie in C's memory, laid out as svs_schema_add does it: a
// string or a list is a pointer and a count, an optional is a pointer, and a union starts with the
// index of its case.
import type { Engine, Pointer } from "../native/engine.ts";
import { SavestoneError } from "../results.ts";
import { decodeText, encodeText } from "./text.ts";

const DEEPEST = 1000;
const UNLIMITED = 2 ** 30 - 1;
const WORD = 2 ** 32;
const [FIRST_BLOCK, LARGEST_GROWTH] = [2 ** 11, 2 ** 22];

/** Thrown for a value that does not fit. It is no Error, since a wrong guess must be cheap. */
export class Misfit {
  readonly reason: string;
  /** From the inside out. */
  readonly #steps: string[] = [];

  constructor(reason: string) {
    this.reason = reason;
  }

  static of(value: unknown, wanted: string): Misfit {
    return new Misfit(`${describe(value)} is not ${wanted}`);
  }

  /** Notes that `thrown` came from this field or element. */
  static within(thrown: unknown, step: string | number): unknown {
    if (thrown instanceof Misfit) thrown.#steps.push(pathStep(step));
    return thrown;
  }

  toError(root: string): SavestoneError {
    const steps = this.#steps.toReversed();
    const path = (root + steps.slice(0, 16).join("")).replace(/^\./, "");
    const place = steps.length > 16 ? `${path}...` : path;
    return new SavestoneError("mismatch", `${place && `${place}: `}${this.reason}`, { path });
  }
}

export function pathStep(step: string | number): string {
  if (typeof step === "number") return `[${step}]`;
  return /^[A-Za-z_]\w*$/.test(step) ? `.${step}` : `["${step.replace(/["\\]/g, "\\$&")}"]`;
}

function describe(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (typeof value === "function") return "a function";
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return String(value);
  return `this ${Object.prototype.toString.call(value).slice(8, -1)}`;
}

/** C's memory, until it next grows. */
export interface Memory {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly view: DataView;
}

export const memoryOf = ({ bytes, view }: Engine): Memory => ({ bytes, view });

/** Builds one value, in zeroed blocks that last until `free`. */
export class Writer implements Memory {
  bytes: Uint8Array<ArrayBuffer>;
  view: DataView;
  depth = 0;
  /** While true, values without a type keep only a few of many elements, and set `cut`. */
  sampling = false;
  cut = false;
  /** How many more values may be written as `any`. */
  untypedLeft = UNLIMITED;
  readonly #engine: Engine;
  readonly #blocks: Pointer[] = [];
  readonly #keys = new Map<string, Pointer>();
  #next = 0;
  #end = 0;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.bytes = engine.bytes;
    this.view = engine.view;
  }

  free(): void {
    for (const block of this.#blocks.splice(0)) this.#engine.c.free(block);
  }

  /** Gives `size` new bytes. It may replace `bytes` and `view`. */
  take(size: number): Pointer {
    if (size > this.#end - this.#next) this.#addBlock(size);
    const at = this.#next;
    this.#next = (at + size + 7) & ~7;
    return at;
  }

  #addBlock(needed: number): void {
    const engine = this.#engine;
    const growth = Math.min(FIRST_BLOCK * 2 ** this.#blocks.length, LARGEST_GROWTH);
    const size = Math.ceil(needed / 8) * 8 + growth;
    if (size >= 2 ** 31) throw new SavestoneError("too large", "the value passes 2 GiB");
    this.#next = engine.present(engine.c.calloc(1, size));
    this.#end = (this.#next + size) | 0;
    this.#blocks.push(this.#next);
    this.bytes = engine.bytes;
    this.view = engine.view;
  }

  /** Each call needs a `depth--` after it. */
  descend(): void {
    if (++this.depth > DEEPEST)
      throw new Misfit("it contains itself, or is over 1,000 levels deep");
  }

  i32(at: Pointer, value: number): void {
    this.view.setInt32(at, value, true);
  }

  /** A safe integer, in 64 bits. */
  integer(at: Pointer, value: number): void {
    this.i32(at, value);
    this.i32(at + 4, (value | 0) === value ? value >> 31 : Math.floor(value / WORD));
  }

  /** The low `size` bytes of `value`. */
  bits(at: Pointer, value: number | bigint, size: number): void {
    if (size === 8) this.view.setBigUint64(at, BigInt(value), true);
    else if (size === 4) this.i32(at, Number(value));
    else if (size === 2) this.view.setInt16(at, Number(value), true);
    else this.view.setInt8(at, Number(value));
  }

  /** Gives the place of the first element. */
  list(at: Pointer, count: number, elementSize: number): Pointer {
    if (count === 0) return 0;
    const first = this.take(count * elementSize);
    this.i32(at, first);
    this.i32(at + 4, count);
    return first;
  }

  /** Gives its size in bytes. */
  string(at: Pointer, text: string): number {
    const start = this.take(text.length * 3 + 1);
    const end = encodeText(text, this.bytes, start);
    this.#next = (end + 8) & ~7;
    this.i32(at, start);
    this.i32(at + 4, end - start);
    return end - start;
  }

  block(at: Pointer, { buffer, byteOffset, byteLength }: ArrayBufferView, elementSize = 1): void {
    const start = this.take(byteLength + 1);
    this.bytes.set(new Uint8Array(buffer, byteOffset, byteLength), start);
    this.i32(at, start);
    this.i32(at + 4, byteLength / elementSize);
  }

  /** A string whose bytes are shared with the keys that equal it. */
  key(at: Pointer, text: string): void {
    const earlier = this.#keys.get(text);
    if (earlier) {
      this.i32(at, readWord(this, earlier));
      this.i32(at + 4, readWord(this, earlier + 4));
    } else {
      this.#keys.set(text, at);
      this.string(at, text);
    }
  }
}

// These read only what C has made, so they check nothing.

/** A pointer or a count, which are below 2 GiB. */
export function readWord({ view }: Memory, at: Pointer): number {
  return view.getInt32(at, true);
}

function readLarge({ view }: Memory, at: Pointer, signed: boolean): number | bigint {
  const high = signed ? view.getInt32(at + 4, true) : view.getUint32(at + 4, true);
  const value = high * WORD + view.getUint32(at, true);
  if (Number.isSafeInteger(value)) return value;
  return signed ? view.getBigInt64(at, true) : view.getBigUint64(at, true);
}

/** These two give a number where that is exact. */
export function readSigned(memory: Memory, at: Pointer): number | bigint {
  const low = readWord(memory, at);
  return readWord(memory, at + 4) === low >> 31 ? low : readLarge(memory, at, true);
}

export function readUnsigned(memory: Memory, at: Pointer): number | bigint {
  const low = readWord(memory, at);
  return low >= 0 && readWord(memory, at + 4) === 0 ? low : readLarge(memory, at, false);
}

export function readString(memory: Memory, at: Pointer): string {
  const start = readWord(memory, at);
  return decodeText(memory.bytes, start, start + readWord(memory, at + 4));
}

export function readBlock(memory: Memory, at: Pointer, elementSize = 1): Uint8Array<ArrayBuffer> {
  const start = readWord(memory, at);
  return memory.bytes.slice(start, start + readWord(memory, at + 4) * elementSize);
}

export type Write = (writer: Writer, value: unknown, at: Pointer) => void;
export type Read = (memory: Memory, at: Pointer) => unknown;

/** Assigning to `__proto__` would change the object's prototype. */
export function setMember(object: Record<string, unknown>, key: string, value: unknown): void {
  if (key !== "__proto__") object[key] = value;
  else
    Object.defineProperty(object, key, {
      value,
      writable: true,
      enumerable: true,
      configurable: true,
    });
}
