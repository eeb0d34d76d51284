// Polls one svs_store, and turns its events into the ends of promises.
import { type Engine, OK, PENDING, type Pointer, perEngine } from "./native/engine.ts";
import { readSaves } from "./native/records.ts";
import * as structs from "./native/structs.ts";
import { type SaveInfo, SavestoneError } from "./results.ts";

/** In the order of `svs_event_kind`, which starts at 1. */
const eventKinds = [
  "opened",
  "saved",
  "save failed",
  "recovered",
  "conflict",
  "listed",
  "done",
] as const;

export interface NativeEvent {
  readonly kind: (typeof eventKinds)[number];
  readonly slot: Pointer;
  readonly error: SavestoneError | undefined;
  readonly generation: number;
  readonly version: number;
  readonly time: Date;
  readonly stable: boolean;
  /** How many calls of `save` it answers; 0 for an autosave. */
  readonly requests: number;
  readonly saves: SaveInfo[];
}

const driversOf = perEngine((engine) => {
  const drivers = new Set<Driver>();
  engine.runtime.onSavestoneProgress = () => {
    for (const driver of drivers) driver.wake();
  };
  return drivers;
});

export class Driver {
  readonly engine: Engine;
  #store: Pointer;
  readonly #observe: (event: NativeEvent) => void;
  /** C answers calls of one kind in the order in which they were made. */
  readonly #waiting = new Map<string, PromiseWithResolvers<NativeEvent>[]>();
  readonly #idle: { done: () => void; failures: SavestoneError[] }[] = [];
  #woken = false;

  constructor(engine: Engine, store: Pointer, observe: (event: NativeEvent) => void) {
    this.engine = engine;
    this.#store = store;
    this.#observe = observe;
    driversOf(engine).add(this);
  }

  get closed(): boolean {
    return !this.#store;
  }

  get store(): Pointer {
    if (this.closed) throw new SavestoneError("misuse", "the store has been closed");
    return this.#store;
  }

  /** Polls as soon as the code that is running has ended, so that a burst of saves is one. */
  wake(): void {
    if (this.#woken) return;
    this.#woken = true;
    queueMicrotask(() => {
      this.#woken = false;
      if (!this.closed) this.poll();
    });
  }

  poll(): void {
    const { engine } = this;
    engine.frame(() => {
      const event = engine.allocate(structs.event.size);
      // An autosave that one round queues is started by the next.
      for (let round = 0; round < 2; round++) {
        while (engine.c.svs_store_poll(this.store, event)) this.#dispatch(this.#read(event));
      }
    });
    if (!engine.c.svs_store_busy(this.store)) for (const { done } of this.#idle.splice(0)) done();
  }

  #read(pointer: Pointer): NativeEvent {
    const event = this.engine.read(structs.event, pointer);
    return {
      ...event,
      kind: eventKinds[event.kind - 1]!,
      error: event.error ? this.engine.failure(event.error) : undefined,
      generation: Number(event.generation),
      time: new Date(Number(event.time)),
      saves: event.saves ? readSaves(this.engine, event.saves) : [],
    };
  }

  #dispatch(event: NativeEvent): void {
    const { kind, error } = event;
    const isSave = kind === "saved" || kind === "save failed";
    if (isSave && error) for (const { failures } of this.#idle) failures.push(error);
    this.#observe(event);

    const key = queueKey(isSave ? "saved" : kind, event.slot);
    const queue = this.#waiting.get(key);
    for (const waiter of queue?.splice(0, isSave ? event.requests : 1) ?? []) {
      if (error) waiter.reject(error);
      else waiter.resolve(event);
    }
    if (queue?.length === 0) this.#waiting.delete(key);
  }

  /** The event that ends the call which was just made. */
  next(kind: "opened" | "saved" | "listed" | "done", slot = 0): Promise<NativeEvent> {
    const key = queueKey(kind, slot);
    const waiter = Promise.withResolvers<NativeEvent>();
    this.#waiting.set(key, [...(this.#waiting.get(key) ?? []), waiter]);
    this.wake();
    return waiter.promise;
  }

  /** For a call that either has its result or gave SVS_PENDING. */
  async finish(status: number, kind: "saved" | "done", slot = 0): Promise<void> {
    this.wake();
    if (status === PENDING) await this.next(kind, slot);
    else if (status !== OK) throw this.engine.failure();
  }

  /** Waits for all background work, and gives the failures of the saves among it. */
  async idle(): Promise<SavestoneError[]> {
    const failures: SavestoneError[] = [];
    if (this.closed) return failures;
    this.wake();
    await new Promise<void>((done) => this.#idle.push({ done, failures }));
    return failures;
  }

  close(): void {
    this.poll();
    this.engine.c.svs_store_close(this.store);
    this.#store = 0;
    driversOf(this.engine).delete(this);
    const closed = new SavestoneError("misuse", "the store was closed");
    for (const waiter of [...this.#waiting.values()].flat()) waiter.reject(closed);
    for (const { done } of this.#idle.splice(0)) done();
  }
}

// A slot that is closed meanwhile must not upset the order of the store's "done" events.
function queueKey(kind: string, slot: Pointer): string {
  return kind === "done" || kind === "listed" ? kind : `${kind} ${slot}`;
}
