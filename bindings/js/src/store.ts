import { platform } from "#platform";
import { ready } from "./bytes.ts";
import { Driver, type NativeEvent } from "./driver.ts";
import { Key } from "./key.ts";
import { coreEngine } from "./native/core.ts";
import { type Engine, OK, PENDING, type Pointer } from "./native/engine.ts";
import type { FunctionName } from "./native/functions.ts";
import { readHealth } from "./native/records.ts";
import * as structs from "./native/structs.ts";
import { type Health, type SaveInfo, SavestoneError } from "./results.ts";
import { Slot, type SlotHome } from "./slot.ts";
import type { Limits } from "./values/marshal.ts";

export interface StoreOptions {
  /** Saves go to IndexedDB under this name, or in Node.js to the platform's usual folder. */
  game?: string;
  /** In Node.js, saves go to this folder instead. */
  folder?: string;
  /** Saves last only until the store closes. For tests. */
  memory?: boolean;

  /** Of the game's saves; default 1. Raise it along with a new step. */
  version?: number;
  /** `steps[n]` turns version n into n + 1, and null says that it needs nothing. All run, or none. */
  steps?: Record<number, ((slot: Slot) => unknown) | null>;
  /**
   * Called when a slot that has never existed is opened. It puts the entries from the game's old
   * saves and gives their version, or gives undefined if there are none.
   */
  legacy?: (slot: Slot) => number | undefined | Promise<number | undefined>;

  /** Every save is encrypted with this, from `createKey` in "savestone/encryption". */
  key?: Key;
  /** Also accepted when loading. */
  oldKeys?: Key[];
  /** Loads saves that are not encrypted although there is a key. Anyone can make such a save. */
  acceptPlaintext?: boolean;

  /** How many recent generations each slot keeps. Default 5. */
  keep?: number;
  /** Makes saves smaller and slower. */
  compress?: boolean;
  /** Changes nothing and takes no lock. */
  readOnly?: boolean;
  limits?: Limits;
}

export interface SlotOptions {
  /** Opens the slot empty, even if it cannot be read. What it held is kept. */
  newGame?: boolean;
  /** Rejects with "absent" if there is no save, instead of opening empty. */
  mustExist?: boolean;
  readOnly?: boolean;
  /** Opens this kept generation, read-only, instead of the newest. */
  generation?: number;
}

export interface StoreEvents {
  /** By any kind of save. */
  saved: { slot: Slot; generation: number; version: number; time: Date; stable: boolean };
  /** An autosave tries again by itself. */
  "save failed": { slot: Slot; error: SavestoneError };
  /** The slot opened though a file was bad: see its `notes`. */
  recovered: { slot: Slot };
  /** The slot opened, and has another version: see its `conflicts()`. */
  conflict: { slot: Slot };
}

const AUTOSAVE_POLL_MILLISECONDS = 100;

export async function openStore(options: StoreOptions): Promise<Store> {
  if (!options?.memory && options?.game === undefined && options?.folder === undefined) {
    throw new SavestoneError("misuse", "a store needs a `game` or a `folder`");
  }
  const keys = [...(options.key === undefined ? [] : [options.key]), ...(options.oldKeys ?? [])];
  if (!keys.every((key) => key instanceof Key)) {
    throw new SavestoneError(
      "misuse",
      'make keys with `await createKey(secret)`, from "savestone/encryption"',
    );
  }
  await ready();
  return new Store(keys[0]?.engine ?? (await coreEngine()), {
    ...options,
    oldKeys: [...(options.oldKeys ?? [])],
  });
}

/** A game's slots. */
export class Store implements AsyncDisposable {
  /** The folder, or the IndexedDB database, that holds the saves. */
  readonly location: string;
  readonly #engine: Engine;
  readonly #driver: Driver;
  readonly #home: SlotHome;
  readonly #backend: Pointer;
  readonly #oldKeys: Pointer;
  readonly #slots = new Map<Pointer, Slot>();
  readonly #listeners = new Set<{ kind: string; listener: (event: never) => void }>();
  #stopWatching: (() => void)[] = [];
  #closing: Promise<void> | undefined;

  /** @internal */
  constructor(engine: Engine, options: StoreOptions) {
    const { backend, location } = options.memory
      ? { backend: engine.present(engine.c.svs_memory_backend(0)), location: "memory" }
      : platform.backend(engine, options);
    this.location = location;
    this.#engine = engine;
    this.#backend = backend;
    this.#oldKeys = engine.c.calloc(4, options.oldKeys!.length + 1);
    try {
      this.#driver = new Driver(
        engine,
        engine.frame(() => this.#openNative(options)),
        (event) => this.#announce(event),
      );
    } catch (thrown) {
      void this.#free();
      throw thrown;
    }
    this.#home = {
      driver: this.#driver,
      options,
      watchAutosave: () => this.#watchAutosave(),
      forget: (slot) => this.#slots.delete(slot),
    };
  }

  #openNative({ version, keep, compress, readOnly, limits, ...options }: StoreOptions): Pointer {
    const engine = this.#engine;
    const { key, oldKeys = [], acceptPlaintext } = options;
    for (const [i, old] of oldKeys.entries())
      engine.write("u32", engine.present(this.#oldKeys) + 4 * i, old.pointer);
    const steps = Object.keys(options.steps ?? {}).map((from) => ({ from: Number(from) }));
    const given = engine.make(structs.storeOptions, {
      backend: this.#backend,
      ...{ version, keep, compress, readOnly, limits },
      steps: steps.length && engine.makeArray(structs.step, steps),
      stepCount: steps.length,
      jobs: { noThreads: true },
      encryption: {
        key: key?.pointer,
        oldKeys: this.#oldKeys,
        oldKeyCount: oldKeys.length,
        acceptPlaintext,
      },
    });
    return engine.create("svs_store_open", given);
  }

  /**
   * Loads a slot's newest save, recovering and migrating it as needed. One with no save opens empty.
   * Rejects, having changed nothing, with "damaged", "newer", "wrong key", "busy" and the like.
   */
  async open(name: string, options: SlotOptions = {}): Promise<Slot> {
    const engine = this.#engine;
    const pointer = engine.frame(() => {
      const given = engine.make(structs.slotOptions, { ...options, stepwise: true });
      return engine.create("svs_slot_open_async", this.#driver.store, name, given);
    });
    const readOnly = options.readOnly || options.generation || this.#home.options.readOnly;
    const slot = new Slot(this.#home, name, pointer, !readOnly);
    this.#slots.set(pointer, slot);
    try {
      await this.#driver.next("opened", pointer);
      await slot.finishOpening(options.newGame ?? false);
      return slot;
    } catch (thrown) {
      await slot.close();
      throw thrown;
    }
  }

  /** For a load menu: the slot that was saved last comes first. Those that cannot be read have a `status`. */
  async list(): Promise<SaveInfo[]> {
    this.#engine.must("svs_store_list_async", this.#driver.store);
    return (await this.#driver.next("listed")).saves;
  }

  async #manage(name: FunctionName, ...args: (string | number)[]): Promise<void> {
    await this.#driver.finish(
      this.#engine.call(name, this.#driver.store, ...args, this.#engine.error),
      "done",
    );
  }

  /** Whether the slot has a save, readable or not. */
  async has(name: string): Promise<boolean> {
    try {
      await this.#manage("svs_store_find", name);
      return true;
    } catch (thrown) {
      if (thrown instanceof SavestoneError && thrown.status === "absent") return false;
      throw thrown;
    }
  }

  /** Like the next two, it rejects with "exists" rather than overwrite a slot. */
  copy(from: string, to: string): Promise<void> {
    return this.#manage("svs_store_copy", from, to);
  }

  rename(from: string, to: string): Promise<void> {
    return this.#manage("svs_store_rename", from, to);
  }

  /** Makes a slot of the bytes of a .sav, such as those of `slot.export()`. */
  async import(name: string, bytes: Uint8Array): Promise<void> {
    const engine = this.#engine;
    await engine.frame(() =>
      this.#manage("svs_store_add_image", name, engine.make(structs.span, engine.copy(bytes))),
    );
  }

  delete(name: string): Promise<void> {
    return this.#manage("svs_store_delete", name);
  }

  /** Checks both of a slot's files, and changes nothing. */
  verify(name: string): Promise<Health> {
    return readHealth(this.#engine, (report) => this.#manage("svs_store_verify", name, report));
  }

  /** Rebuilds a bad file from the good one, as opening does, but needs no key. */
  repair(name: string): Promise<Health> {
    return readHealth(this.#engine, (report) => this.#manage("svs_store_repair", name, report));
  }

  // ---- Events ----

  /** Gives the function that stops the listening. */
  on<Kind extends keyof StoreEvents>(
    kind: Kind,
    listener: (event: StoreEvents[Kind]) => void,
  ): () => void {
    const entry = { kind, listener };
    this.#listeners.add(entry);
    return () => void this.#listeners.delete(entry);
  }

  #announce({ kind, slot, error, generation, version, time, stable, requests }: NativeEvent): void {
    const event = {
      slot: this.#slots.get(slot),
      ...(error ? { error } : { generation, version, time, stable }),
    };
    const listeners = [...this.#listeners].filter((entry) => entry.kind === kind);
    // Later, so that a listener can call anything, and can throw.
    for (const { listener } of listeners) queueMicrotask(() => listener(event as never));
    if (kind === "save failed" && !requests && !listeners.length) console.error(error);
  }

  /** Whether storage is at work: the time to show a "saving" icon. */
  get busy(): boolean {
    return !this.#driver.closed && this.#engine.c.svs_store_busy(this.#driver.store) !== 0;
  }

  #watchAutosave(): void {
    if (this.#stopWatching.length) return;
    this.#stopWatching = [
      platform.repeat(() => this.#driver.poll(), AUTOSAVE_POLL_MILLISECONDS),
      // A failure reaches the listeners.
      platform.onLeaving(() => this.flush().catch(() => {})),
    ];
  }

  /** Lets every autosave that has changes save now, and waits for all saves. Rejects if one fails. */
  async flush(): Promise<void> {
    const status = this.#engine.c.svs_store_flush(this.#driver.store, this.#engine.error);
    const early = status === OK || status === PENDING ? undefined : this.#engine.failure();
    const [failure = early] = await this.#driver.idle();
    if (failure) throw failure;
  }

  /** Flushes, then closes the store and its slots. They are closed even if it rejects. */
  close(): Promise<void> {
    this.#closing ??= this.flush().finally(() => {
      for (const stop of this.#stopWatching) stop();
      this.#driver.close();
      for (const slot of this.#slots.values()) slot.release();
      return this.#free();
    });
    return this.#closing;
  }

  /** Resolves once another store could have the locks. */
  async #free(): Promise<void> {
    let closed: Promise<void> | undefined;
    this.#engine.runtime.onSavestoneClosing = (closing) => {
      closed = closing;
    };
    this.#engine.c.svs_backend_destroy(this.#backend);
    this.#engine.c.free(this.#oldKeys);
    await closed;
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
