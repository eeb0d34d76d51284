import { Engine } from "./engine.ts";
import * as packed from "./full-wasm.js";

let started: Promise<Engine> | undefined;

/** The module that also has encryption, tables and what tools need. */
export function fullEngine(): Promise<Engine> {
  started ??= Engine.start(packed);
  return started;
}
