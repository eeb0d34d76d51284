import type { Engine, Pointer } from "../native/engine.ts";

/** What differs between browsers and Node.js. package.json's "#platform" chooses one. */
export interface Platform {
  /** Makes an svs_backend, and gives it with a name for people. */
  backend(
    engine: Engine,
    where: { game?: string | undefined; folder?: string | undefined },
  ): { backend: Pointer; location: string };
  /** Runs `callback` at the last moment that the program is sure to get. Gives what stops that. */
  onLeaving(callback: () => void): () => void;
  /** Repeats `callback` without keeping the program alive. Gives what stops that. */
  repeat(callback: () => void, milliseconds: number): () => void;
  read(source: string | URL): Promise<Uint8Array>;
}
