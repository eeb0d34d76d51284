// The entry point "savestone/encryption".
import { Key } from "./key.ts";
import { fullEngine } from "./native/full.ts";

export type { Key };

const keys = new FinalizationRegistry((destroy: () => void) => destroy());

/** Takes 32 random bytes; a password is not a key. Give the result to `openStore`. */
export async function createKey(secret: Uint8Array): Promise<Key> {
  const engine = await fullEngine();
  const pointer = engine.frame(() => {
    const { data, size } = engine.copy(secret);
    engine.defer(() => engine.bytes.fill(0, data, data + size));
    return engine.create("svs_key_create", data, size, 0);
  });
  const key = new Key(engine, pointer);
  keys.register(key, engine.c.svs_key_destroy.bind(null, pointer));
  return key;
}
