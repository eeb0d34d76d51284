// What stores must do on any storage. Node.js runs these on files, and Chromium on IndexedDB.
import { openStore, type SavestoneError, type Slot, type StoreOptions, s } from "savestone";
import { createKey } from "savestone/encryption";

export function same(actual: unknown, expected: unknown): void {
  const [got, wanted] = [JSON.stringify(actual), JSON.stringify(expected)];
  if (got !== wanted) throw new Error(`got ${got}, not ${wanted}`);
}

export async function failureOf(work: () => unknown): Promise<SavestoneError> {
  try {
    await work();
  } catch (thrown) {
    return thrown as SavestoneError;
  }
  throw new Error("it did not fail");
}

const statusOf = async (work: () => unknown) => (await failureOf(work)).status;
const pause = (milliseconds: number) => new Promise((done) => setTimeout(done, milliseconds));

async function inSlot<T>(
  options: StoreOptions,
  use: (slot: Slot) => T,
  name = "slot",
): Promise<Awaited<T>> {
  const store = await openStore(options);
  try {
    return await use(await store.open(name));
  } finally {
    await store.close();
  }
}

function save(slot: Slot, gold: number, snapshot = false): Promise<void> {
  slot.put("player", { gold });
  return slot.save({ snapshot });
}

const goldOf = (slot: Slot) => slot.get<{ gold: number }>("player")?.gold;

export const stories: Record<string, (where: StoreOptions) => Promise<void>> = {
  async "a save holds the entries as they were at the call"(where) {
    await inSlot(where, async (slot) => {
      same([goldOf(slot), slot.info.generation], [undefined, 0]);
      const saving = save(slot, 1);
      slot.put("player", { gold: 2 });
      await saving;
    });
    same(await inSlot(where, goldOf), 1);
  },

  async "a burst of saves all resolve, and few are written"(where) {
    await inSlot(where, async (slot) => {
      await Promise.all(Array.from({ length: 200 }, (_, i) => save(slot, i)));
      same(slot.info.generation <= 2, true);
    });
    same(await inSlot(where, goldOf), 199);
  },

  async "many saves of a large entry, through compaction, stay whole"(where) {
    const noise = Array.from({ length: 30_000 }, (_, i) => Math.sin(i));
    await inSlot(where, async (slot) => {
      for (let round = 0; round < 20; round++) {
        for (let i = round; i < noise.length; i += round % 2 ? 2 : 999) noise[i]! += 1;
        slot.put("noise", noise);
        await slot.save();
      }
    });
    await inSlot(where, (slot) => same([slot.get("noise"), slot.notes], [noise, []]));
  },

  async "d6: the load menu lists slots under the names typed, newest first"(where) {
    await using store = await openStore(where);
    const names = ["a", "a.sav", "Day 3: boss?", "../x", "Hero", "hero", "火 100%"];
    for (const name of names) {
      await using slot = await store.open(name);
      slot.putSummary({
        title: name,
        playSeconds: 1.5,
        fields: { level: "3" },
        thumbnail: Uint8Array.of(7),
      });
      await save(slot, 1);
    }
    const saves = await store.list();
    same(
      saves.map(({ name }) => name),
      names.toReversed(),
    );
    const { thumbnail, ...summary } = saves[0]!.summary;
    same(
      [summary, [...thumbnail]],
      [{ title: "火 100%", scene: "", playSeconds: 1.5, fields: { level: "3" } }, [7]],
    );
  },

  async "slots are copied, renamed, exported, imported and deleted"(where) {
    await using store = await openStore(where);
    const slot = await store.open("a");
    await save(slot, 5);
    same(await statusOf(() => store.delete("a")), "busy");
    await Promise.all([store.copy("a", "b"), slot.saveAs("c"), store.import("d", slot.export())]);
    same(await statusOf(() => store.rename("b", "c")), "exists");
    await store.rename("b", "e");
    await store.delete("c");
    same(await Promise.all([..."abcde"].map((name) => store.has(name))), [
      true,
      false,
      false,
      true,
      true,
    ]);
    same([goldOf(await store.open("d")), goldOf(await store.open("e"))], [5, 5]);
    same(await statusOf(() => store.open("c", { mustExist: true })), "absent");
    same(goldOf(await store.open("c")), undefined);
    same((await store.verify("a")).healthy, true);
  },

  async "d11: a second writer is told, and a reader is not disturbed"(where) {
    await using first = await openStore(where);
    await using second = await openStore(where);
    const slot = await first.open("slot");
    await save(slot, 1);
    same(
      [await statusOf(() => first.open("slot")), await statusOf(() => second.open("slot"))],
      ["busy", "busy"],
    );
    same(goldOf(await second.open("slot", { readOnly: true })), 1);
    await save(slot, 2);
    await slot.close();
    same(goldOf(await second.open("slot")), 2);
    same(await statusOf(() => goldOf(slot)), "misuse");
  },

  async "history, restores, pins and a new game"(where) {
    await inSlot(where, async (slot) => {
      await save(slot, 1);
      await slot.pin(1);
      for (let gold = 2; gold < 10; gold++) await save(slot, gold, gold > 7);
      await slot.restore("stable");
      same(goldOf(slot), 7);
      await slot.newGame();
      same(slot.keys(), []);
      await slot.restore("backup");
      slot.put("player", { gold: -1 });
      slot.revert();
      same([goldOf(slot), slot.history().at(-1)!.generation], [7, 1]);
      await slot.restore(1);
    });
    same(await inSlot(where, goldOf), 1);
  },

  async "v1, v9: steps run in order, all or none, also for a restore"(where) {
    await inSlot(where, (slot) => save(slot, 1));
    const tenfold = async (slot: Slot) => {
      await pause(1);
      slot.put("player", { gold: goldOf(slot)! * 10 });
    };
    const broken = () => JSON.parse("{");
    const failure = await failureOf(() =>
      inSlot({ ...where, version: 3, steps: { 1: tenfold, 2: broken } }, goldOf),
    );
    same([failure.status, (failure.cause as Error).name], ["migration failed", "SyntaxError"]);
    await inSlot({ ...where, version: 3, steps: { 1: tenfold, 2: null } }, async (slot) => {
      same(goldOf(slot), 10);
      await save(slot, 77);
      await slot.restore(1);
      same([goldOf(slot), slot.info.version, slot.info.generation], [10, 3, 3]);
    });
    same(await statusOf(() => inSlot(where, goldOf)), "newer");
  },

  async "d12: an entry that failed to load is not overwritten"(where) {
    await inSlot(where, async (slot) => {
      await save(slot, 1);
      same(await statusOf(() => slot.get("player", s.struct({ coins: s.int }))), "mismatch");
      await failureOf(() => slot.put("player", { coins: 0 }));
      same(goldOf(slot), 1);
    });
  },

  async "a game that adopts a schema reads and replaces its old entries"(where) {
    await inSlot(where, (slot) => {
      const schema = s.set(s.i32);
      slot.put("seen", new Set([1]));
      slot.put("seen", slot.get("seen", schema)!.add(2), schema);
      same(slot.get("seen"), [1, 2]);
    });
  },

  async "autosave saves changes on a timer, honours holds, and saves at close"(where) {
    let gold = 1;
    const store = await openStore(where);
    const slot = await store.open("slot");
    const saved = () => new Promise<{ stable: boolean }>((done) => store.on("saved", done));
    slot.autosave({ interval: 0.05, collect: () => slot.put("player", { gold }) });
    same((await saved()).stable, false);
    const release = slot.holdAutosave();
    gold = 2;
    await pause(300);
    same(slot.info.generation, 1);
    release();
    await saved();
    gold = 3;
    await store.close();
    same(await inSlot(where, goldOf), 3);
  },

  async "an error in collect fails that save and reaches the listeners"(where) {
    await using store = await openStore(where);
    const slot = await store.open("slot");
    slot.autosave({ collect: () => slot.put("player", { on: () => {} }) });
    const failed = new Promise<{ error: Error }>((done) => store.on("save failed", done));
    slot.autosaveNow();
    same((await failed).error.message.includes("player.on"), true);
    slot.stopAutosave();
  },

  async "encrypted saves need their key, which can be replaced"(where) {
    const [old, key] = await Promise.all(
      [1, 2].map((byte) => createKey(new Uint8Array(32).fill(byte))),
    );
    await inSlot({ ...where, key: old! }, (slot) => save(slot, 9));
    for (const options of [where, { ...where, key: key! }])
      same(await statusOf(() => inSlot(options, goldOf)), "wrong key");
    await inSlot({ ...where, key: key!, oldKeys: [old!], compress: true }, (slot) => slot.save());
    same(await inSlot({ ...where, key: key! }, goldOf), 9);
  },
};
