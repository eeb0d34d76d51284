import * as packed from "./core-wasm.js";
import { Engine } from "./engine.ts";

let started: Promise<Engine> | undefined;

/** The module for saves alone. */
export function coreEngine(): Promise<Engine> {
  started ??= Engine.start(packed);
  return started;
}
