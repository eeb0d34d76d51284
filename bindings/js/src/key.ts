import type { Engine } from "./native/engine.ts";

/** From `createKey` in "savestone/encryption". It brings the larger module that can use it. */
export class Key {
  /** @internal */
  readonly engine: Engine;
  /** @internal */
  readonly pointer: number;

  /** @internal */
  constructor(engine: Engine, pointer: number) {
    this.engine = engine;
    this.pointer = pointer;
  }
}
