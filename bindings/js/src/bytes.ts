// A value to and from bytes in memory, for a network message or an undo step.
import { coreEngine } from "./native/core.ts";
import type { Engine } from "./native/engine.ts";
import * as structs from "./native/structs.ts";
import { SavestoneError } from "./results.ts";
import { type Schema, typeOfSchema } from "./schema.ts";
import { type Guess, type Limits, marshalOf } from "./values/marshal.ts";

let started: Engine | undefined;
const guess: Guess = {};

/** Starts the WebAssembly module. `encode` and `decode` need this, or an `openStore`, first. */
export async function ready(): Promise<void> {
  started = await coreEngine();
}

function currentEngine(): Engine {
  if (!started)
    throw new SavestoneError("misuse", "savestone has not started: `await ready()` first");
  return started;
}

/** The bytes carry their type and a checksum. `compression` is a zstd level, from 1 to 19. */
export function encode<T>(
  value: NoInfer<T>,
  schema?: Schema<T>,
  options?: { compression?: number },
): Uint8Array<ArrayBuffer> {
  const engine = currentEngine();
  return engine.frame(() => {
    const view = marshalOf(engine).toC(value, typeOfSchema(schema), "", guess);
    const buffer = engine.buffer();
    const given = options ? engine.make(structs.bytesOptions, options) : 0;
    engine.check(engine.c.svs_to_bytes(view, given, buffer, engine.error));
    return engine.spanned(buffer).slice();
  });
}

export function decode<T = unknown>(
  bytes: Uint8Array,
  schema?: Schema<T>,
  options?: { limits?: Limits },
): T {
  const engine = currentEngine();
  return engine.frame(() => {
    const span = engine.make(structs.span, engine.copy(bytes));
    const given = options ? engine.make(structs.readOptions, options) : 0;
    const source = {
      open: (made: number) => engine.c.svs_document_from_bytes(span, given, made, engine.error),
      fill: (view: number, read: number) => engine.c.svs_from_bytes(span, view, read, engine.error),
    };
    return marshalOf(engine).load(source, typeOfSchema(schema), "", {}, options?.limits) as T;
  });
}
