// A save as a role-playing game would write it after a long evening, from seeded dice.
import { s } from "savestone";
import type { Generation } from "./support.ts";

let seed = 7;
function roll(sides: number): number {
  seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0;
  return Math.floor((seed / 2 ** 32) * sides);
}
const pick = <T>(choices: readonly T[]) => choices[roll(choices.length)] as T;
const many = <T>(count: number, make: (index: number) => T) =>
  Array.from({ length: count }, (_, i) => make(i));

const species = ["WOLF", "DEER", "BANDIT", "WISP", "BOAR", "GOLEM", "HERON"] as const;
const moods = ["IDLE", "GRAZING", "HUNTING", "FLEEING", "ASLEEP"] as const;
const stages = ["OFFERED", "ACTIVE", "DONE"] as const;
const items = ["ember blade", "wool cloak", "red potion", "iron key", "bitter herb", "lantern"];
const point = s.struct({ x: s.f32, y: s.f32 });
const stack = s.struct({ item: s.string, count: s.u16 });
const chests = s.record(s.struct({ open: s.bool, position: point, loot: s.list(stack) }));

const schemas = {
  player: s.struct({
    job: s.enum(["WARRIOR", "RANGER", "MAGE"]),
    level: s.u8,
    gold: s.i32,
    health: s.f32,
    mount: s.string,
    position: point,
    bag: s.list(stack),
  }),
  quests: s.record(s.enum(stages)),
  settings: s.struct({ hard: s.bool, volume: s.f32, language: s.string }),
  "scene/harbour": s.struct({ chests }),
  "scene/old mine": s.struct({ chests }),
  map: s.struct({ explored: s.bytes, pins: s.list(point) }),
  terrain: s.struct({ heights: s.list(s.u16), biomes: s.list(s.u8), roads: s.list(point) }),
  world: s.struct({
    day: s.u32,
    weather: s.enum(["CLEAR", "MIST", "RAIN"]),
    creatures: s.list(
      s.struct({
        id: s.u32,
        species: s.enum(species),
        position: point,
        health: s.u16,
        mood: s.enum(moods),
        tame: s.bool,
      }),
    ),
  }),
};

const somewhere = () => ({ x: roll(16_000) / 4, y: roll(16_000) / 4 });
const loot = (count: number) => many(count, () => ({ item: pick(items), count: 1 + roll(9) }));
const scene = (count: number) => ({
  chests: Object.fromEntries(
    many(count, (i) => [
      `chest ${i + 1}`,
      { open: roll(3) === 0, position: somewhere(), loot: loot(roll(5)) },
    ]),
  ),
});

/** Four generations. Each is changed into the next once it has been taken. */
export function* emberRoad(creatures: number, thumbnail: Uint8Array): Generator<Generation> {
  seed = 7;
  const entries = {
    player: {
      job: "RANGER",
      level: 23,
      gold: 1840,
      health: 87.5,
      mount: "grey mare",
      position: somewhere(),
      bag: loot(14),
    },
    quests: {
      "the last ember": "ACTIVE",
      "a light for the harbour": "DONE",
      "wolves at the ford": "OFFERED",
    },
    settings: { hard: true, volume: 0.8, language: "en" },
    "scene/harbour": scene(creatures / 50),
    "scene/old mine": scene(creatures / 20),
    map: { explored: Uint8Array.from(many(creatures, () => roll(256))), pins: many(12, somewhere) },
    terrain: {
      heights: many(creatures * 1.5, () => roll(4096)),
      biomes: many(creatures * 1.5, () => roll(8)),
      roads: many(creatures / 10, somewhere),
    },
    world: {
      day: 41,
      weather: "MIST",
      creatures: many(creatures, (i) => ({
        id: 100_000 + i,
        species: pick(species),
        position: somewhere(),
        health: 20 + roll(220),
        mood: pick(moods),
        tame: roll(9) === 0,
      })),
    },
  };
  for (const [step, place] of ["Harbour", "Old mine", "Wolf ford", "Ashen Pass"].entries()) {
    const summary = {
      title: `Ember Road: ${place}`,
      playSeconds: 112_000 + step * 1500,
      fields: { Hero: `Ranger, level ${entries.player.level}` },
      thumbnail,
    };
    yield { entries, schemas, summary, snapshot: step === 2 };
    entries.player.gold += 215;
    entries.player.level += step % 2;
    entries.player.bag.push(...loot(1));
    entries.quests["wolves at the ford"] = stages[Math.min(step, 2)] as string;
    entries.world.day++;
    for (const creature of many(6, () => pick(entries.world.creatures)))
      creature.health += 1 + roll(30);
  }
}

/** Runs in a page: mountains at dusk, as the bytes of a WebP. */
export async function paintThumbnail(): Promise<number[]> {
  const canvas = new OffscreenCanvas(512, 256);
  const pen = canvas.getContext("2d") as OffscreenCanvasRenderingContext2D;
  const sky = pen.createLinearGradient(0, 0, 0, 190);
  for (const [i, color] of ["#2b2a5e", "#a3477a", "#f7a35c"].entries())
    sky.addColorStop(i / 2, color);
  pen.fillStyle = sky;
  pen.fillRect(0, 0, 512, 256);
  pen.fillStyle = "#ffe6b0";
  pen.arc(340, 92, 34, 0, 7);
  pen.fill();
  for (const [layer, color] of ["#8b4a7c", "#5a3468", "#35234f", "#1a1430"].entries()) {
    const ridge = (x: number) =>
      150 +
      layer * 31 -
      Math.abs(((x + 150 + layer * 97) % 240) - 120) * (0.5 - layer * 0.12) +
      5 * Math.sin(x / 17 + layer);
    pen.fillStyle = color;
    pen.beginPath();
    pen.moveTo(0, 256);
    for (let x = 0; x <= 512; x += 16) pen.lineTo(x, ridge(x));
    pen.lineTo(512, 256);
    pen.fill();
    for (const x of layer === 3 ? [22, 48, 70, 104, 420, 452, 474, 498] : []) {
      const height = 44 + ((x * 7) % 31);
      pen.fill(new Path2D(`M${x - 12} ${ridge(x) + 8}l12 ${-height}l12 ${height}z`));
    }
  }
  return [...(await (await canvas.convertToBlob({ type: "image/webp", quality: 0.9 })).bytes())];
}
