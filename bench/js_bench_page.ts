// The same objects through savestone, through IndexedDB's own structured clone, and through JSON.
import { decode, encode, type Infer, openStore, ready, type Schema, s } from "savestone";

declare function gc(): void;

const vector = s.array(s.f32, 3);
const items = s.list(s.struct({ item: s.i32, count: s.i32, equipped: s.bool }));
const World = s.struct({
  entities: s.list(
    s.struct({
      id: s.int,
      name: s.string,
      state: s.i32,
      hp: s.i32,
      pos: vector,
      rot: vector,
      active: s.bool,
      items,
    }),
  ),
});
type World = Infer<typeof World>;

function makeWorld(length: number): World {
  const names = ["Goblin", "Skeleton archer", "Wolf", "Merchant", "Town guard"];
  const below = (limit: number) => Math.floor(Math.random() * limit);
  const float = (limit: number) => Math.fround(Math.random() * limit);
  const stack = () => ({
    item: 1000 + below(2000),
    count: 1 + below(99),
    equipped: below(8) === 0,
  });
  return {
    entities: Array.from({ length }, (_, i) => ({
      id: 1_000_000 + i,
      name: `${names[below(5)]} ${below(9999)}`,
      state: below(6),
      hp: below(500),
      pos: [float(4000), float(100), float(4000)],
      rot: [0, float(360), 0],
      active: below(10) > 0,
      items: Array.from({ length: below(9) }, stack),
    })),
  };
}

const ROUNDS = 3;

/** The least time of a few rounds, each starting from a collected heap. */
async function bestMs(run: (round: number) => unknown, repeats = 1): Promise<number> {
  let best = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    gc();
    const start = performance.now();
    for (let i = 1; i < repeats; i++) run(round);
    await run(round);
    best = Math.min(best, (performance.now() - start) / repeats);
  }
  return best;
}

function checkLoaded(loaded: unknown, world: World): void {
  const last = (one: World) => JSON.stringify(one.entities.at(-1));
  if (last(loaded as World) !== last(world)) throw new Error("the world came back changed");
}

/** Opens a database, as a game that has just started would, and runs one strict transaction. */
async function inIndexedDb(
  name: string,
  mode: IDBTransactionMode,
  use: (saves: IDBObjectStore) => IDBRequest,
) {
  const opening = indexedDB.open(name);
  opening.onupgradeneeded = () => opening.result.createObjectStore("saves");
  await new Promise((done) => opening.addEventListener("success", done));
  const transaction = opening.result.transaction("saves", mode, { durability: "strict" });
  const request = use(transaction.objectStore("saves"));
  await new Promise((done) => transaction.addEventListener("complete", done));
  opening.result.close();
  return request.result;
}

// Each round has a new database, so that every save is a whole one and none is a patch.
async function storageMs(game: string, world: World, schema?: Schema<World>) {
  const save = await bestMs(async (round) => {
    const store = await openStore({ game: game + round });
    const slot = await store.open("slot");
    slot.put("world", world, schema);
    await slot.save();
    await store.close();
  });
  const load = await bestMs(async (round) => {
    const store = await openStore({ game: game + round });
    checkLoaded((await store.open("slot")).get("world", schema), world);
    await store.close();
  });
  return { save, load };
}

export async function measure(): Promise<object[]> {
  await ready();
  const results: object[] = [];
  for (const [label, size, repeats] of [
    ["small", 8, 2000],
    ["200k", 200_000, 1],
  ] as const) {
    const world = makeWorld(size);
    const json = JSON.stringify(world);
    const peers = {
      encode: await bestMs(() => JSON.stringify(world), repeats),
      decode: await bestMs(() => JSON.parse(json), repeats),
      save: await bestMs((round) =>
        inIndexedDb(label + round, "readwrite", (saves) => saves.put(world, 1)),
      ),
      load: await bestMs(async (round) =>
        checkLoaded(await inIndexedDb(label + round, "readonly", (saves) => saves.get(1)), world),
      ),
    };
    for (const [prefix, schema] of [
      ["js.", undefined],
      ["js.described.", World],
    ] as const) {
      const bytes = encode(world, schema);
      checkLoaded(decode(bytes, schema), world);
      const ours = {
        encode: await bestMs(() => encode(world, schema), repeats),
        decode: await bestMs(() => decode(bytes, schema), repeats),
        ...(await storageMs(prefix + label, world, schema)),
      };
      const names = {
        encode: "JSON.stringify",
        decode: "JSON.parse",
        save: "IndexedDB",
        load: "IndexedDB",
      };
      for (const work of ["encode", "decode", "save", "load"] as const) {
        const name = `${prefix}${work}.${label}`;
        results.push({
          case: name,
          unit: "ms",
          ours: ours[work],
          peer: names[work],
          theirs: peers[work],
        });
      }
    }
  }
  return results;
}
