// A store in memory that holds one given file.
import type { Key } from "../key.ts";
import type { Engine, Pointer } from "../native/engine.ts";
import * as structs from "../native/structs.ts";

const [READ, CREATE] = [0, 2];

export class Folder {
  readonly engine: Engine;
  readonly name: string;
  readonly key: Key | undefined;
  readonly store: Pointer;
  readonly #backend: Pointer;

  /** A file that was handed over alone is also given as its own mirror, whose lack is no fault of its. */
  constructor(engine: Engine, name: string, key: Key | undefined, bytes: Uint8Array) {
    this.engine = engine;
    this.name = name;
    this.key = key;
    this.#backend = engine.present(engine.c.svs_memory_backend(0));
    try {
      this.store = engine.frame(() => {
        const span = engine.make(structs.span, engine.copy(bytes));
        for (const file of [name, `${name}.bak`])
          this.#use(file, CREATE, (handle) => this.#call("write", handle, 0n, span, 1));
        const options = {
          backend: this.#backend,
          anyVersion: true,
          fileNames: true,
          encryption: { key: key?.pointer },
        };
        return engine.create("svs_store_open", engine.make(structs.storeOptions, options));
      });
    } catch (thrown) {
      engine.c.svs_backend_destroy(this.#backend);
      throw thrown;
    }
  }

  #call(name: "open" | "info" | "read" | "write", ...args: (number | bigint)[]): void {
    const backend = this.engine.read(structs.backend, this.#backend);
    this.engine.check(
      this.engine.table.get(backend[name])(backend.context, ...args, this.engine.error),
    );
  }

  #use<T>(file: string, mode: number, work: (handle: Pointer) => T): T {
    const { engine } = this;
    const { close, context } = engine.read(structs.backend, this.#backend);
    return engine.frame(() => {
      const made = engine.allocate(4);
      this.#call("open", engine.string(file), mode, made);
      const handle = engine.u32(made);
      engine.defer(() => engine.table.get(close)(context, handle));
      return work(handle);
    });
  }

  openSlot(options: structs.Given<typeof structs.slotOptions>): Pointer {
    const { engine } = this;
    return engine.frame(() =>
      engine.create(
        "svs_slot_open_with",
        this.store,
        this.name,
        engine.make(structs.slotOptions, { ...options, mustExist: true }),
      ),
    );
  }

  bytes(): Uint8Array<ArrayBuffer> {
    const { engine } = this;
    return this.#use(this.name, READ, (handle) => {
      const info = engine.allocate(structs.fileInfo.size);
      this.#call("info", handle, info);
      const size = Number(engine.read(structs.fileInfo, info).size);
      const data = engine.allocate(size, false);
      this.#call("read", handle, 0n, data, size);
      return engine.bytes.slice(data, data + size);
    });
  }

  close(): void {
    this.engine.c.svs_store_close(this.store);
    this.engine.c.svs_backend_destroy(this.#backend);
  }
}
