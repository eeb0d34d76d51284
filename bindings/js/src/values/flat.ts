// Cursors over the form of <savestone/flat.h>, in which each entry crosses to or from C at once.
import { SavestoneError } from "../results.ts";
import { decodeText, encodeText } from "./text.ts";

const DEEPEST = 1000;
const UNLIMITED = 2 ** 30 - 1;
const WORD = 2 ** 32;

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

export class Writer {
  bytes = new Uint8Array(4096);
  view = new DataView(this.bytes.buffer);
  at = 0;
  depth = 0;
  readonly keys = new Map<string, number>();
  /** While true, values without a type keep only a few of many elements, and set `cut`. */
  sampling = false;
  cut = false;
  /** How many more values may be written as `any`. */
  untypedLeft = UNLIMITED;

  reset(): void {
    this.at = this.depth = 0;
    this.sampling = this.cut = false;
    this.untypedLeft = UNLIMITED;
    if (this.keys.size) this.keys.clear();
  }

  /** Gives the offset of `size` new bytes. It may replace `bytes` and `view`. */
  take(size: number): number {
    const at = this.at;
    if (at + size > this.bytes.length) this.grow(size);
    this.at = at + size;
    return at;
  }

  grow(size: number): void {
    if (this.at + size >= 2 ** 31) throw new SavestoneError("too large", "the value passes 2 GiB");
    const bytes = new Uint8Array(Math.min(2 ** 31, 2 * (this.at + size)));
    bytes.set(this.bytes.subarray(0, this.at));
    this.bytes = bytes;
    this.view = new DataView(bytes.buffer);
  }

  /** Each call needs a `depth--` after it. */
  descend(): void {
    if (++this.depth > DEEPEST)
      throw new Misfit("it contains itself, or is over 1,000 levels deep");
  }

  u8(value: number): void {
    const at = this.take(1);
    this.bytes[at] = value;
  }

  u32(value: number): void {
    const at = this.take(4);
    this.view.setUint32(at, value, true);
  }

  f64(value: number): void {
    const at = this.take(8);
    this.view.setFloat64(at, value, true);
  }

  /** A safe integer, in 64 bits. */
  integer(value: number): void {
    const at = this.take(8);
    this.view.setInt32(at, value, true);
    this.view.setInt32(
      at + 4,
      (value | 0) === value ? value >> 31 : Math.floor(value / WORD),
      true,
    );
  }

  bigint(value: bigint): void {
    const at = this.take(8);
    this.view.setBigUint64(at, value, true);
  }

  /** Its size is written times `scale`. */
  string(text: string, scale = 1): void {
    const at = this.take(4 + text.length * 3);
    this.at = encodeText(text, this.bytes, at + 4);
    this.view.setUint32(at, (this.at - at - 4) * scale, true);
  }

  /** The count, then the bytes. */
  block(count: number, { buffer, byteOffset, byteLength }: ArrayBufferView): void {
    this.u32(count);
    const at = this.take(byteLength);
    this.bytes.set(new Uint8Array(buffer, byteOffset, byteLength), at);
  }

  key(text: string): void {
    const number = this.keys.get(text);
    if (number === undefined) {
      this.keys.set(text, this.keys.size);
      this.string(text, 2);
    } else {
      this.u32(2 * number + 1);
    }
  }
}

/** It reads only what C has written, so it checks nothing. */
export class Reader {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly view: DataView;
  readonly keys: string[] = [];
  at: number;

  constructor(bytes: Uint8Array<ArrayBuffer>, view: DataView, at: number) {
    this.bytes = bytes;
    this.view = view;
    this.at = at;
  }

  take(size: number): number {
    const at = this.at;
    this.at = at + size;
    return at;
  }

  u8(): number {
    return this.bytes[this.at++]!;
  }

  u32(): number {
    return this.view.getUint32(this.take(4), true);
  }

  f64(): number {
    return this.view.getFloat64(this.take(8), true);
  }

  /** 64 bits, as a number where that is exact. */
  integer(signed: boolean): number | bigint {
    const at = this.take(8);
    const low = this.view.getInt32(at, true);
    const high = signed ? this.view.getInt32(at + 4, true) : this.view.getUint32(at + 4, true);
    if (high === low >> 31) return low;
    const value = high * WORD + (low >>> 0);
    if (Number.isSafeInteger(value)) return value;
    return signed ? this.view.getBigInt64(at, true) : this.view.getBigUint64(at, true);
  }

  text(size: number): string {
    return decodeText(this.bytes, this.take(size), this.at);
  }

  block(size: number): Uint8Array<ArrayBuffer> {
    return this.bytes.slice(this.take(size), this.at);
  }

  key(): string {
    const word = this.u32();
    if (word & 1) return this.keys[word >>> 1]!;
    const key = this.text(word >>> 1);
    this.keys.push(key);
    return key;
  }
}

export type Write = (writer: Writer, value: unknown) => void;
export type Read = (reader: Reader) => unknown;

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
