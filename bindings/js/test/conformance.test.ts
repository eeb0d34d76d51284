// With UPDATE_CORPUS=1, this also writes the corpus's js.sav.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { test } from "node:test";
import { type Infer, openStore, type Schema, s } from "savestone";
import { newFolder, root } from "./support.ts";

const corpus = `${root}/tests/conformance`;

type Quest = { title: string; steps: Quest[] };
const Quest: Schema<Quest> = s.struct({ title: s.string, steps: s.list(s.lazy(() => Quest)) });
const Stack = s.struct({ item: s.i32, count: s.i16, equipped: s.bool });
const Hero = s.struct({
  name: s.string,
  level: s.i32,
  seed: s.u64,
  debt: s.i64,
  health: s.f32,
  ratio: s.number,
  alive: s.bool,
  job: s.enum(["Warrior", "Mage", "Thief"]),
  marks: s.flags(["Wet", "Burnt", "Frozen"]),
  pos: s.array(s.f32, 3),
  bag: s.list(Stack),
  counts: s.record(s.i32),
  timers: s.map(s.i32, s.number),
  portrait: s.bytes,
  lucky: s.optional(s.i32),
  gift: s.optional(Stack),
  hand: s.union({ Sword: s.struct({ edge: s.i32 }), Wand: s.struct({ charges: s.u8 }) }),
  special: s.list(s.number),
  quest: Quest,
});

const hero: Infer<typeof Hero> = {
  name: 'Zoë "火"',
  level: -7,
  seed: 18446744073709551614n,
  debt: -9007199254740993n,
  health: Math.fround(0.1),
  ratio: 0.1,
  alive: true,
  job: "Mage",
  marks: ["Wet", "Frozen"],
  pos: [1.5, -2, 1e10],
  bag: [
    { item: 1001, count: 3, equipped: true },
    { item: 7, count: -1, equipped: false },
  ],
  counts: { bats: 12, rats: 0 },
  timers: new Map([
    [-3, 0.5],
    [40, 60],
  ]),
  portrait: Uint8Array.of(0, 255, 16),
  lucky: null,
  gift: { item: 5, count: 1, equipped: false },
  hand: { Wand: { charges: 200 } },
  special: [Number.NaN, Infinity, -Infinity, -0, 5e-324],
  quest: {
    title: "root",
    steps: [
      { title: "left", steps: [{ title: "leaf", steps: [] }] },
      { title: "", steps: [] },
    ],
  },
};

test("JavaScript reads what every language wrote, with or without a schema", async () => {
  await using store = await openStore({ folder: `${corpus}/saves`, readOnly: true });
  const saves = await store.list();
  assert.ok(saves.length > 1);
  for (const { name } of saves) {
    const slot = await store.open(name);
    assert.deepEqual(slot.get("hero", Hero), hero, name);
    assert.deepEqual(slot.get("hero"), hero, name);
  }
});

test("JavaScript writes the corpus's value", async () => {
  await using store = await openStore({ folder: newFolder() });
  const slot = await store.open("js");
  slot.put("hero", hero, Hero);
  await slot.save();
  execFileSync(`${corpus}/check`, [`${store.location}/js.sav`]);
  if (process.env.UPDATE_CORPUS) copyFileSync(`${store.location}/js.sav`, `${corpus}/saves/js.sav`);
});

test("an entry that is got and put back with no schema keeps the types that C gave it", async () => {
  const folder = newFolder();
  copyFileSync(`${corpus}/saves/c.sav`, `${folder}/c.sav`);
  await using store = await openStore({ folder });
  const slot = await store.open("c");
  slot.put("hero", slot.get("hero"));
  await slot.save();
  execFileSync(`${corpus}/check`, [`${folder}/c.sav`]);
});
