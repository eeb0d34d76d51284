import { Engine } from "./engine.ts";
import * as packed from "./core-wasm.js";

let started: Promise<Engine> | undefined;

/** The module for saves alone. */
export function coreEngine(): Promise<Engine> {
  started ??= Engine.start(packed);
  return started;
}
