import type { Driver } from "./driver.ts";
import { type Engine, messageOf, OK, PENDING, type Pointer, perEngine } from "./native/engine.ts";
import {
  listSaves,
  readHistory,
  readKeys,
  readNotes,
  readSaveInfo,
  readSaves,
} from "./native/records.ts";
import * as structs from "./native/structs.ts";
import { type Note, type SaveInfo, SavestoneError, type Summary } from "./results.ts";
import { type Schema, typeOfSchema } from "./schema.ts";
import type { StoreOptions } from "./store.ts";
import { type Guess, marshalOf } from "./values/marshal.ts";

export interface SaveOptions {
  /** Not a stable save: `restore("stable")` goes back past it. */
  snapshot?: boolean;
  /** Keeps this generation until it is unpinned. */
  pin?: boolean;
}

export interface AutosaveOptions {
  /** Puts the entries and the summary before every save of the slot. If it throws, that save fails. */
  collect?: (slot: Slot) => void;
  /** Seconds between snapshots. Default 60; negative for none. */
  interval?: number;
  /** The least seconds between two saves by `autosaveNow`. Default 1; negative for none. */
  spacing?: number;
}

/** @internal What a slot needs of its store. */
export interface SlotHome {
  readonly driver: Driver;
  readonly options: StoreOptions;
  /** Makes the store poll on a timer, and save when the program is about to end. */
  watchAutosave(): void;
  forget(slot: Pointer): void;
}

const collectorsOf = perEngine((engine) => {
  const collectors = new Map<Pointer, () => void>();
  const collect = (slot: Pointer, _: Pointer, error: Pointer) =>
    engine.guard(error, () => collectors.get(slot)?.());
  return { collectors, collect: engine.runtime.addFunction(collect, "iiii") };
});

/** One save file's entries. Gets and puts work in memory; only saving touches storage. */
export class Slot implements AsyncDisposable {
  readonly name: string;
  readonly #home: SlotHome;
  readonly #engine: Engine;
  readonly #pointer: Pointer;
  readonly #writable: boolean;
  readonly #guesses = new Map<string, Guess>();
  /** The last list of conflicts, whose items in C are what `resolve` chooses among. */
  #conflicts: { list: Pointer; saves: SaveInfo[] } = { list: 0, saves: [] };

  /** @internal */
  constructor(home: SlotHome, name: string, pointer: Pointer, writable: boolean) {
    this.name = name;
    this.#home = home;
    this.#engine = home.driver.engine;
    this.#pointer = pointer;
    this.#writable = writable;
  }

  // C catches the use of a closed slot, but only while its store is open.
  get #handle(): Pointer {
    void this.#home.driver.store;
    return this.#pointer;
  }

  #guess(key: string): Guess {
    if (!this.#guesses.has(key)) this.#guesses.set(key, {});
    return this.#guesses.get(key)!;
  }

  // ---- Entries ----

  /**
   * The entry, or undefined if there is none. One that cannot be read throws, and then cannot be
   * overwritten until it is removed, a new game starts, or a get of it succeeds. If the get that
   * failed had a schema, one without does not count.
   */
  get<T = unknown>(key: string, schema?: Schema<T>): T | undefined {
    const [engine, slot] = [this.#engine, this.#handle];
    try {
      return engine.frame(() => {
        const name = engine.string(key);
        const source = {
          open: (made: Pointer) => engine.c.svs_get_document(slot, name, made, engine.error),
          fill: (view: Pointer, options: Pointer) =>
            engine.c.svs_get_with(slot, name, view, options, engine.error),
        };
        return marshalOf(engine).load(source, typeOfSchema(schema), key, this.#guess(key)) as T;
      });
    } catch (thrown) {
      if (thrown instanceof SavestoneError && thrown.status === "absent") return undefined;
      throw thrown;
    }
  }

  /** Copies the value now, for the next save. */
  put<T>(key: string, value: NoInfer<T>, schema?: Schema<T>): void {
    const engine = this.#engine;
    engine.frame(() => {
      const view = marshalOf(engine).toC(value, typeOfSchema(schema), key, this.#guess(key));
      engine.must("svs_put", this.#handle, key, view);
    });
  }

  has(key: string): boolean {
    return this.#engine.call("svs_has", this.#handle, key) !== 0;
  }

  keys(prefix?: string): string[] {
    return readKeys(this.#engine, this.#handle, prefix);
  }

  remove(key: string): void {
    this.#engine.must("svs_remove", this.#handle, key);
    this.#guesses.delete(key);
  }

  move(from: string, to: string): void {
    this.#engine.must("svs_move", this.#handle, from, to);
  }

  /** What the next saves show in a load menu. */
  putSummary({ fields = {}, thumbnail, ...rest }: Partial<Summary>): void {
    const engine = this.#engine;
    engine.frame(() => {
      const custom = Object.entries(fields).map(([name, value]) => ({ name, value }));
      const summary = engine.make(structs.summary, {
        ...rest,
        fields: engine.makeArray(structs.customField, custom),
        fieldCount: custom.length,
        thumbnail: thumbnail && engine.copy(thumbnail),
      });
      engine.must("svs_put_summary", this.#handle, summary);
    });
  }

  // ---- Saving ----

  /**
   * Writes the entries as they are now, all or none, and resolves once they would survive a power
   * cut. After a failure the previous save is whole, and the changes wait for the next one.
   */
  async save(options: SaveOptions = {}): Promise<void> {
    const engine = this.#engine;
    engine.frame(() =>
      engine.must("svs_save_async", this.#handle, engine.make(structs.saveOptions, options)),
    );
    await this.#home.driver.next("saved", this.#pointer);
  }

  /** Saves the entries as the newest generation of another slot. This one stays open, and unsaved. */
  async saveAs(name: string): Promise<void> {
    if (name === this.name && this.#writable) return this.save();
    await this.#home.driver.finish(
      this.#engine.call("svs_save_as", this.#handle, name, this.#engine.error),
      "done",
    );
  }

  /** Saves when something has changed: on a timer, when the page is hidden, and when the store closes. */
  autosave({ collect, ...timing }: AutosaveOptions = {}): void {
    const engine = this.#engine;
    const callbacks = collectorsOf(engine);
    engine.frame(() => {
      const options = engine.make(structs.autosaveOptions, {
        ...timing,
        collect: callbacks.collect,
      });
      engine.must("svs_autosave_start", this.#handle, options);
    });
    callbacks.collectors.set(this.#pointer, () => {
      const result: unknown = collect?.(this);
      if (result instanceof Promise)
        throw new Error("collect cannot be async: the save would not wait for it");
    });
    this.#home.watchAutosave();
  }

  stopAutosave(): void {
    this.#engine.c.svs_autosave_stop(this.#handle);
  }

  /** Asks for a stable save soon. A burst of requests gives one save at its start and one at its end. */
  autosaveNow(): void {
    this.#engine.c.svs_autosave_now(this.#handle);
    this.#home.watchAutosave();
    this.#home.driver.wake();
  }

  /** Puts autosave off, as for a cutscene, until the function that it gives is called. */
  holdAutosave(): () => void {
    this.#engine.c.svs_autosave_hold(this.#handle);
    let held = true;
    return () => {
      if (held && !this.#home.driver.closed) this.#engine.c.svs_autosave_release(this.#pointer);
      held = false;
    };
  }

  // ---- The past ----

  /** The generation that was last loaded or saved. */
  get info(): SaveInfo {
    const info = this.#engine.c.svs_slot_info(this.#handle);
    if (!info) throw new SavestoneError("misuse", "the slot has been closed");
    return readSaveInfo(this.#engine, info);
  }

  /** What happened during the open and the last save: recovery, repair, migration, a conflict. */
  get notes(): Note[] {
    return readNotes(this.#engine, this.#engine.c.svs_slot_report(this.#handle));
  }

  /** The kept generations, newest first. */
  history(): SaveInfo[] {
    return readHistory(this.#engine, this.#handle);
  }

  /** The last save as the bytes of a .sav with no history, to download or to attach to a bug report. */
  export(): Uint8Array<ArrayBuffer> {
    const engine = this.#engine;
    return engine.frame(() => {
      const image = engine.buffer();
      engine.must("svs_slot_image", this.#handle, image);
      return engine.spanned(image).slice();
    });
  }

  /** Drops the changes since the last save. As after the next three, get the entries again. */
  revert(): void {
    this.#engine.must("svs_slot_revert", this.#handle);
  }

  /** Empties the slot and saves it. `restore("backup")` brings back what it held. */
  async newGame(): Promise<void> {
    const status = this.#engine.c.svs_slot_new_game(this.#handle, this.#engine.error);
    await this.#home.driver.finish(status, "saved", this.#pointer);
  }

  /** Saves a kept generation again as the newest, migrating it if it is old. */
  async restore(which: number | "stable" | "backup"): Promise<void> {
    const { c, error } = this.#engine;
    const slot = this.#handle;
    await this.#finishRestore(
      which === "stable"
        ? c.svs_slot_restore_stable(slot, error)
        : which === "backup"
          ? c.svs_slot_restore_backup(slot, error)
          : c.svs_slot_restore(slot, BigInt(which), error),
    );
  }

  /** Keeps a generation however many saves follow, or stops doing so. */
  async pin(generation: number, pinned = true): Promise<void> {
    const { c, error } = this.#engine;
    await this.#home.driver.finish(
      c.svs_slot_pin(this.#handle, BigInt(generation), Number(pinned), error),
      "done",
    );
  }

  /** Other versions of this slot, as when a cloud client brings in a save from another device. */
  conflicts(): SaveInfo[] {
    const list = listSaves(this.#engine, "svs_slot_conflicts", this.#handle);
    this.#engine.c.svs_saves_free(this.#conflicts.list);
    this.#conflicts = { list, saves: readSaves(this.#engine, list) };
    return [...this.#conflicts.saves];
  }

  /** Ends all conflicts, by restoring one of the latest `conflicts()` or by keeping the slot as it is. */
  async resolve(chosen?: SaveInfo): Promise<void> {
    const { list, saves } = this.#conflicts;
    if (chosen && !saves.includes(chosen)) {
      throw new SavestoneError("misuse", "choose one of the saves from the latest conflicts()");
    }
    const item = chosen
      ? this.#engine.u32(list) + saves.indexOf(chosen) * structs.saveInfo.size
      : 0;
    await this.#finishRestore(
      this.#engine.c.svs_slot_resolve(this.#handle, item, this.#engine.error),
    );
  }

  // ---- Migrations ----

  // SVS_PENDING means that steps are due or, if there are none, that the save has started.
  #finishRestore(status: number): Promise<void> {
    if (status !== PENDING) return this.#home.driver.finish(status, "saved");
    return this.#runSteps(true);
  }

  async #runSteps(restoring: boolean): Promise<void> {
    const engine = this.#engine;
    for (let first = true; ; first = false) {
      const [status, step] = engine.frame(() => {
        const next = engine.allocate(4);
        return [
          engine.c.svs_migration_next(this.#handle, next, engine.error),
          engine.u32(next),
        ] as const;
      });
      const saving = restoring && first && status === OK;
      if (!step) return this.#home.driver.finish(saving ? PENDING : status, "saved", this.#pointer);
      const run = this.#home.options.steps?.[engine.read(structs.step, step).from];
      await this.#asStep(() => run?.(this));
    }
  }

  async #asStep<T>(work: () => T): Promise<Awaited<T>> {
    try {
      return await work();
    } catch (thrown) {
      this.#engine.call("svs_migration_fail", this.#handle, messageOf(thrown), this.#engine.error);
      throw this.#engine.failure(this.#engine.error, thrown);
    }
  }

  /** @internal */
  async finishOpening(newGame: boolean): Promise<void> {
    const { legacy } = this.#home.options;
    if (legacy && !newGame && this.#engine.c.svs_slot_is_new(this.#handle)) {
      const version = await this.#asStep(async () => {
        const given = await legacy(this);
        // A guess here would run the wrong steps, or none.
        if (given === undefined ? this.keys().length : !Number.isInteger(given)) {
          throw new Error("legacy must give the version of the entries that it put");
        }
        return given;
      });
      if (version !== undefined) this.#engine.must("svs_migration_import", this.#handle, version);
    }
    await this.#runSteps(false);
  }

  /** Waits for saves that were started or asked for, and drops what was put since. */
  async close(): Promise<void> {
    const { driver } = this.#home;
    if (driver.closed) return;
    this.#engine.c.svs_slot_close(this.#pointer);
    this.release();
    await driver.idle();
    this.#home.forget(this.#pointer);
  }

  /** @internal */
  release(): void {
    collectorsOf(this.#engine).collectors.delete(this.#pointer);
    this.#engine.c.svs_saves_free(this.#conflicts.list);
    this.#conflicts = { list: 0, saves: [] };
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}
