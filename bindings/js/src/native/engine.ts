// One instance of a WebAssembly module, and the means to call its C.
import { SavestoneError, type Status, statuses } from "../results.ts";
import { decodeText, encodeText } from "../values/text.ts";
import { coreFunctions, type FunctionName, fullFunctions } from "./functions.ts";
import type { Contents, Given, Member, Struct } from "./structs.ts";
import * as structs from "./structs.ts";

export type Pointer = number;
type NativeFunction = (...args: (number | bigint)[]) => number;
/** A string lasts until the call returns, and undefined is null. */
type Argument = number | bigint | string | undefined;

/** The object that Emscripten's code runs in. */
export interface Runtime {
  addFunction(callback: (...args: never[]) => unknown, signature: string): Pointer;
  onSavestoneProgress?(): void;
  onSavestoneClosing?(closed: Promise<void>): void;
}

/** What scripts/build.ts makes of a module. */
export interface PackedModule {
  start(hooks: object): Promise<Runtime>;
  /** Compressed with gzip, in base64. */
  readonly wasm: string;
}

export const OK = statuses.indexOf("ok");
export const ABSENT = statuses.indexOf("absent");
export const PENDING = statuses.indexOf("pending");

export class Engine {
  readonly c: Record<FunctionName, NativeFunction>;
  readonly runtime: Runtime;
  readonly table: WebAssembly.Table;
  /** The svs_error of every call. */
  readonly error: Pointer;
  readonly #memory: WebAssembly.Memory;
  readonly #cleanups: (Pointer | (() => void))[] = [];
  #bytes = new Uint8Array();
  #view = new DataView(this.#bytes.buffer);

  /** The module is inside the JavaScript, so that no bundler or server needs to know of it. */
  static async start(module: PackedModule): Promise<Engine> {
    const packed = new Blob([Uint8Array.fromBase64(module.wasm)]).stream();
    const unpacked = new Response(packed.pipeThrough(new DecompressionStream("gzip")));
    const compiled = await WebAssembly.compile(await unpacked.arrayBuffer());
    const made = Promise.withResolvers<WebAssembly.Instance>();
    const started = module.start({
      instantiateWasm(imports: WebAssembly.Imports, done: (made: WebAssembly.Instance) => void) {
        made.resolve(WebAssembly.instantiate(compiled, imports));
        made.promise.then(done, () => {});
      },
    });
    const [runtime, instance] = await Promise.all([started, made.promise]);
    return new Engine(runtime, Object.values(instance.exports));
  }

  private constructor(runtime: Runtime, exported: WebAssembly.ExportValue[]) {
    const names = [...coreFunctions, ...fullFunctions];
    const functions = names.map((name) => [name, Reflect.get(runtime, `_${name}`)]);
    this.c = Object.fromEntries(functions);
    this.runtime = runtime;
    this.#memory = exported.find((one) => one instanceof WebAssembly.Memory)!;
    this.table = exported.find((one) => one instanceof WebAssembly.Table)!;
    this.error = this.c.calloc(1, structs.error.size);
  }

  // Memory that grows leaves the old views empty, so keep neither of these across a call.

  get bytes(): Uint8Array<ArrayBuffer> {
    if (this.#bytes.length === 0) {
      this.#bytes = new Uint8Array(this.#memory.buffer);
      this.#view = new DataView(this.#memory.buffer);
    }
    return this.#bytes;
  }

  get view(): DataView {
    void this.bytes;
    return this.#view;
  }

  /** What `use` allocates or defers is released when it ends. */
  frame<T>(use: () => T): T {
    const mark = this.#cleanups.length;
    try {
      return use();
    } finally {
      while (this.#cleanups.length > mark) {
        const cleanup = this.#cleanups.pop()!;
        if (typeof cleanup === "number") this.c.free(cleanup);
        else cleanup();
      }
    }
  }

  defer(cleanup: () => void): void {
    this.#cleanups.push(cleanup);
  }

  present(pointer: Pointer): Pointer {
    if (!pointer) throw new SavestoneError("no memory", "out of memory");
    return pointer;
  }

  allocate(size: number, zeroed = true): Pointer {
    const fits = size < 2 ** 31;
    const block = !fits ? 0 : zeroed ? this.c.calloc(1, size) : this.c.malloc(size);
    this.#cleanups.push(this.present(block));
    return block;
  }

  copy(bytes: Uint8Array): { data: Pointer; size: number } {
    if (!ArrayBuffer.isView(bytes) || bytes.BYTES_PER_ELEMENT !== 1) {
      throw new SavestoneError("misuse", "bytes must be given as a Uint8Array");
    }
    const data = this.allocate(bytes.length, false);
    this.bytes.set(bytes, data);
    return { data, size: bytes.length };
  }

  /** A C string. */
  string(text: string): Pointer {
    if (typeof text !== "string" || text.includes("\0")) {
      throw new SavestoneError("misuse", `${JSON.stringify(text)} is not a string without NULs`);
    }
    const pointer = this.allocate(text.length * 3 + 1);
    encodeText(text, this.bytes, pointer);
    return pointer;
  }

  text(pointer: Pointer): string {
    return pointer ? decodeText(this.bytes, pointer, this.bytes.indexOf(0, pointer)) : "";
  }

  u32(pointer: Pointer): number {
    return this.view.getUint32(pointer, true);
  }

  /** The bytes of an svs_span or an svs_buffer, in place. */
  spanned(pointer: Pointer): Uint8Array<ArrayBuffer> {
    const data = this.u32(pointer);
    return this.bytes.subarray(data, data + this.u32(pointer + 4));
  }

  read<M extends Member>(member: M, at: Pointer): Contents<M>;
  read(member: Member, at: Pointer): unknown {
    if (typeof member === "number") return this.text(at);
    switch (member) {
      case "u8":
        return this.view.getUint8(at);
      case "bool":
        return this.view.getUint8(at) !== 0;
      case "u32":
        return this.u32(at);
      case "text":
        return this.text(this.u32(at));
      case "i64":
        return this.view.getBigInt64(at, true);
      case "f64":
        return this.view.getFloat64(at, true);
    }
    const contents: Record<string, unknown> = {};
    for (const name in member.members) {
      contents[name] = this.read(member.members[name]!, at + member.offsets[name]!);
    }
    return contents;
  }

  readArray<S extends Struct>(struct: S, at: Pointer, count: number): Contents<S>[] {
    return Array.from({ length: count }, (_, i) => this.read(struct, at + i * struct.size));
  }

  write<M extends Member>(member: M, at: Pointer, given: Given<M>): void;
  write(member: Member, at: Pointer, given: unknown): void {
    if (typeof member === "object") {
      for (const name in member.members) {
        const part = (given as Record<string, never>)[name];
        if (part !== undefined) this.write(member.members[name]!, at + member.offsets[name]!, part);
      }
    } else if (member === "i64") {
      this.view.setBigInt64(at, BigInt(given as number), true);
    } else if (member === "f64") {
      this.view.setFloat64(at, given as number, true);
    } else if (member === "u8" || member === "bool") {
      this.view.setUint8(at, Number(given));
    } else {
      const word = member === "text" ? this.string(given as string) : unsigned(given);
      this.view.setUint32(at, word, true);
    }
  }

  make<S extends Struct>(struct: S, given: Given<S>): Pointer {
    const at = this.allocate(struct.size);
    this.write(struct, at, given);
    return at;
  }

  makeArray<M extends Struct | "u32">(member: M, items: readonly Given<M>[]): Pointer {
    const size = typeof member === "object" ? member.size : 4;
    const at = this.allocate(size * items.length);
    for (const [i, item] of items.entries()) this.write(member, at + i * size, item);
    return at;
  }

  /** An empty svs_buffer. */
  buffer(): Pointer {
    const buffer = this.allocate(structs.buffer.size);
    this.defer(() => this.c.svs_buffer_free(buffer));
    return buffer;
  }

  call(name: FunctionName, ...args: Argument[]): number {
    const pass = (one: Argument) => (typeof one === "string" ? this.string(one) : (one ?? 0));
    return this.frame(() => this.c[name](...args.map(pass)));
  }

  /** Calls a function whose last parameter is an svs_error, and throws unless it gives SVS_OK. */
  must(name: FunctionName, ...args: Argument[]): void {
    this.check(this.call(name, ...args, this.error));
  }

  /** The same for one that gives a pointer. */
  create(name: FunctionName, ...args: Argument[]): Pointer {
    const made = this.call(name, ...args, this.error);
    if (!made) throw this.failure();
    return made;
  }

  check(status: number): void {
    if (status !== OK) throw this.failure();
  }

  failure(pointer = this.error, cause?: unknown): SavestoneError {
    const { status, message, cause: _, ...place } = this.read(structs.error, pointer);
    return new SavestoneError(statuses[status]!, message, cause ? { ...place, cause } : place);
  }

  /** For a callback, through which nothing may be thrown: gives the status for it to return. */
  guard(error: Pointer, work: () => unknown, otherwise: Status = "misuse"): number {
    try {
      return (work() as number | undefined) ?? OK;
    } catch (thrown) {
      const status = thrown instanceof SavestoneError ? thrown.status : otherwise;
      const format = messageOf(thrown).replaceAll("%", "%%");
      return this.call("svs_fail", error, statuses.indexOf(status), format, 0);
    }
  }
}

function unsigned(given: unknown): number {
  if (typeof given === "number" && given >>> 0 === given) return given;
  throw new SavestoneError("misuse", `${String(given)} is not a whole number from 0 to 4294967295`);
}

export function messageOf(thrown: unknown): string {
  return (thrown instanceof Error ? thrown.message : String(thrown)).replaceAll("\0", " ");
}

/** Remembers what `make` gives for each engine. */
export function perEngine<T>(make: (engine: Engine) => T): (engine: Engine) => T {
  const made = new WeakMap<Engine, T>();
  return (engine) => {
    if (!made.has(engine)) made.set(engine, make(engine));
    return made.get(engine)!;
  };
}
