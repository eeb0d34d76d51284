// A stage-based mobile game's saves, as its author would write them. Each step runs in a new browser.
import { type Infer, openStore, type Slot, type StoreEvents, s } from "savestone";
import { same } from "./stories.ts";

const Player = s.struct({
  level: s.i32.initial(1),
  exp: s.i32,
  gold: s.int,
  gems: s.i32,
  skillSlots: s.u8.initial(2),
  equipped: s.list(s.i32),
});
const Progress = s.struct({
  player: Player,
  stages: s.map(s.i32, s.struct({ cleared: s.bool, stars: s.u8, bestTime: s.number })),
  skills: s.set(s.i32),
  characters: s.set(s.i32),
  items: s.set(s.i32),
});
type Progress = Infer<typeof Progress>;

const fresh = (): Progress => ({
  player: { level: 1, exp: 0, gold: 0, gems: 0, skillSlots: 2, equipped: [1001, 1002] },
  stages: new Map(),
  skills: new Set([1001, 1002]),
  characters: new Set([1]),
  items: new Set(),
});

function crc32(text: string): number {
  let crc = -1;
  for (const byte of new TextEncoder().encode(text)) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

/** The shipped game kept two copies in localStorage, each its JSON in a string beside a checksum. */
function importShipped(slot: Slot): number | undefined {
  const [newest] = ["save_a", "save_b"]
    .map((name) => JSON.parse(localStorage.getItem(name) ?? "null"))
    .filter((copy) => copy && crc32(copy.json) === copy.crc)
    .map((copy) => JSON.parse(copy.json))
    .sort((a, b) => b.time - a.time);
  if (newest) slot.put("progress", newest.progress);
  return newest?.version;
}

const change = (edit: (old: Progress) => object) => (slot: Slot) =>
  slot.put("progress", edit(slot.get<Progress>("progress")!));

async function start() {
  const store = await openStore({
    game: "Stages",
    version: 3,
    legacy: importShipped,
    steps: {
      1: change((old) => ({ ...old, skills: fresh().skills, characters: fresh().characters })),
      2: change((old) => ({ ...old, player: { ...old.player, equipped: [...old.skills] } })),
    },
  });
  const slot = await store.open("main");
  const load = () => slot.get("progress", Progress) ?? fresh();
  const game = {
    slot,
    progress: load(),
    reload() {
      game.progress = load();
    },
    saved: () => new Promise<StoreEvents["saved"]>((done) => store.on("saved", done)),
    autosave: (interval: number) =>
      slot.autosave({ interval, collect: () => slot.put("progress", game.progress, Progress) }),
  };
  game.autosave(-1);
  return game;
}

export const steps: Record<string, () => Promise<void>> = {
  async "first start, a cleared stage, then a battle"() {
    const game = await start();
    same([game.progress.player.level, [...game.progress.skills]], [1, [1001, 1002]]);
    game.progress.stages.set(1, { cleared: true, stars: 3, bestTime: 41.5 });
    for (let purchase = 0; purchase < 50; purchase++) {
      game.progress.player.gold += 2;
      game.slot.autosaveNow();
    }
    const { generation, version, stable, time } = await game.saved();
    same(
      [generation, version, stable, Math.abs(Date.now() - time.getTime()) < 60_000],
      [1, 3, true, true],
    );
    game.progress.player.exp = 30;
    game.autosave(0.05);
    same((await game.saved()).stable, false);
  },

  async "restart, restore the last stable save, then reset"() {
    const game = await start();
    same(
      [game.progress.player.gold, game.progress.player.exp, game.progress.stages.get(1)?.stars],
      [100, 30, 3],
    );
    await game.slot.restore("stable");
    game.reload();
    same([game.progress.player.gold, game.progress.player.exp], [100, 0]);
    await game.slot.newGame();
    game.reload();
    same(game.progress.player.gold, 0);
  },

  async "import the newer valid copy of a version 1 save"() {
    const wrap = (time: number, gold: number) => {
      const stages = { 4: { cleared: true, stars: 2, bestTime: 60 } };
      const json = JSON.stringify({
        version: 1,
        time,
        progress: { player: { level: 9, gold }, stages },
      });
      return JSON.stringify({ json, crc: crc32(json) });
    };
    localStorage.setItem("save_a", wrap(1, 500));
    localStorage.setItem("save_b", wrap(2, 600).replace("600", "999"));
    const { progress, slot } = await start();
    same(
      [progress.player.gold, progress.player.equipped, progress.stages.get(4)?.stars],
      [500, [1001, 1002], 2],
    );
    progress.player.gold = 1;
    await slot.save();
  },

  async "the import happens once"() {
    same((await start()).progress.player.gold, 1);
  },
};
