import assert from "node:assert/strict";
import { suite, test } from "node:test";
import { decode, encode, type Infer, ready, type Schema, s } from "savestone";
import { seeded } from "./support.ts";

await ready();

function survives(value: unknown): void {
  // The second time, the type that the first one had is tried as a guess.
  for (let i = 0; i < 2; i++) assert.deepEqual(decode(encode(value)), value);
}

const leaves: unknown[] = [
  null,
  undefined,
  true,
  false,
  0,
  -0,
  1,
  -1,
  2 ** 31,
  -(2 ** 31) - 1,
  2 ** 53 - 1,
  -(2 ** 53) + 1,
  2 ** 53,
  1e300,
  0.1,
  5e-324,
  Number.NaN,
  Infinity,
  -Infinity,
  0n,
  7n,
  2n ** 53n,
  -(2n ** 63n),
  2n ** 64n - 1n,
  2n ** 64n,
  -(10n ** 40n),
  "",
  "a\0b",
  "\ufeffZoë 火 🐉",
  "cut \ud83d",
  `${"long ".repeat(20)}\udc09`,
  "火".repeat(100),
  new Date(0),
  new Date(1.8e12),
  Uint8Array.of(0, 255),
  Float32Array.of(0.1, -2),
  Float64Array.of(1, 2, 3).subarray(1),
  BigInt64Array.of(-5n),
  new Int16Array(),
  new ArrayBuffer(3),
  new DataView(new ArrayBuffer(2)),
  {},
  [],
  new Map(),
  new Set(),
  { $map: 1 },
  { $date: 5 },
  { $object: [] },
  { $set: [1], other: 2 },
  JSON.parse('{"__proto__": {"a": 1}}'),
  { constructor: 1, toString: "x" },
  { "": 1 },
  { 'a"b\\\n': 1, "}); throw 1; ({": 2 },
];

function randomValue(random: () => number, depth: number): unknown {
  const pick = <T>(items: T[]) => items[Math.floor(random() * items.length)]!;
  const several = () =>
    Array.from({ length: pick([0, 1, 1, 2, 3, 9]) }, () => randomValue(random, depth - 1));
  if (depth === 0) return pick(random() < 0.5 ? leaves : [1, 2, 2.5]);
  return pick([
    () => pick(leaves),
    several,
    () => new Array(pick([2, 9])).fill(randomValue(random, depth - 1)),
    () => Object.fromEntries(several().map((value, i) => [`k${i}`, value])),
    () => new Map(several().map((value, i) => [pick([i, `k${i}`]), value])),
    () => new Set(several().filter((value) => typeof value !== "object")),
  ])();
}

function withoutSchema(): void {
  test("every kind of value comes back as it was, whatever was encoded before it", () => {
    for (const before of leaves) {
      for (const value of leaves) {
        encode({ field: [before] });
        assert.deepEqual(decode(encode({ field: [value] })), { field: [value] });
      }
      survives(before);
      survives([before, 1.5, before]);
    }
  });

  test("random values come back as they were", () => {
    const random = seeded(1);
    for (let i = 0; i < 500; i++) survives(randomValue(random, 3));
  });

  test("a row that the sample misses does not change", () => {
    for (const odd of [{ hp: 0.5 }, { hp: null }, { hp: 1, more: true }, { hp: 5n }, new Date(3)]) {
      encode(0);
      survives(Array.from({ length: 3000 }, (_, i) => (i === 1 ? odd : { hp: i })));
    }
  });

  test("a list that was empty at first is still stored by column", () => {
    encode({ rows: [] });
    const rows = Array.from({ length: 10_000 }, (_, i) => ({ id: i, alive: i % 3 === 0 }));
    assert.ok(encode({ rows }).length < rows.length);
  });

  test("a large dictionary keeps its keys, their order and values that look tagged", () => {
    const flags = Object.fromEntries(
      Array.from({ length: 1000 }, (_, i) => [`door ${999 - i}`, i]),
    );
    survives([flags, { $date: 1 }, new Date(1)]);
    assert.deepEqual(Object.keys(decode<object>(encode(flags))), Object.keys(flags));
  });

  test("what cannot be saved is refused with its place", () => {
    const rows = Array.from({ length: 1000 }, (_, i) => ({ on: i === 999 ? () => {} : null }));
    assert.throws(() => encode({ rows }), { status: "mismatch", path: "rows[999].on" });
    for (const value of [Symbol(), /x/, new WeakMap(), Promise.resolve()]) {
      assert.throws(() => encode({ "a b": value }), { path: '["a b"]' });
    }
    const loop: Record<string, unknown> = {};
    Object.assign(loop, { left: loop, right: loop });
    assert.throws(() => encode(loop), /contains itself/);
  });

  test("nesting to the limit fits the stack, and past it is refused", () => {
    const nested = (depth: number) =>
      JSON.parse(`${'{"a":['.repeat(depth / 2)}1${"]}".repeat(depth / 2)}`);
    survives(nested(900));
    assert.throws(() => encode(nested(100_000)), /1,000 levels/);
  });

  test("a getter may itself encode", () => {
    const value = {
      first: "x",
      get inner() {
        return encode({ other: [1, 2] });
      },
      last: 2,
    };
    const back = decode<typeof value>(encode(value));
    assert.deepEqual([back.first, decode(back.inner), back.last], ["x", { other: [1, 2] }, 2]);
  });

  test("a getter may make the memory grow", () => {
    const value = {
      first: "x",
      get size() {
        return encode(new Uint8Array(100_000_000)).length > 0;
      },
      last: "y",
    };
    assert.deepEqual(decode(encode(value)), { first: "x", size: true, last: "y" });
  });

  test("damage is noticed", () => {
    const bytes = encode({ gold: 5 });
    for (let i = 0; i < bytes.length; i++) {
      assert.throws(() => decode(bytes.with(i, bytes[i]! ^ 0x40)), { name: "SavestoneError" });
    }
  });
}

function withSchema(): void {
  const Player = s.struct({
    name: s.string,
    job: s.enum(["Knight", "Mage"]),
    marks: s.flags(["Wet", "Burnt"]),
    hand: s.union({ Empty: null, Wand: s.struct({ charges: s.u8 }) }),
    pos: s.array(s.f32, 2),
    seed: s.u64,
    born: s.date,
    seen: s.set(s.string),
    timers: s.map(s.int, s.number),
    doors: s.record(s.bool),
    heights: s.typedArray(Float32Array),
    pet: s.optional(s.string),
    extra: s.any,
  });
  const player: Infer<typeof Player> = {
    name: "Zoë",
    job: "Mage",
    marks: ["Burnt"],
    hand: { Wand: { charges: 3 } },
    pos: [0.5, -2],
    seed: 5n,
    born: new Date(1e12),
    seen: new Set(["cave"]),
    timers: new Map([[-3, 0.25]]),
    doors: JSON.parse('{"__proto__": true}'),
    heights: Float32Array.of(0.1),
    pet: null,
    extra: [1, "x"],
  };

  test("described values come back as they were", () => {
    assert.deepEqual(decode(encode(player, Player), Player), player);
    assert.equal(decode(encode({ ...player, hand: "Empty" }, Player), Player).hand, "Empty");
  });

  test("a schema reads what was saved before the game had one", () => {
    assert.deepEqual(decode(encode(player), Player), player);
  });

  test("a value that does not fit is refused with its place", () => {
    const wrong = {
      name: 1,
      job: "Bard",
      marks: ["Dry"],
      hand: "Wand",
      pos: [1],
      seed: -1n,
      born: 5,
      seen: [],
      timers: {},
      heights: [1],
    };
    for (const [path, value] of Object.entries(wrong)) {
      assert.throws(() => encode({ ...player, [path]: value }, Player), {
        status: "mismatch",
        path,
      });
    }
    assert.throws(() => encode({ ...player, hand: { Wand: { charges: 256 } } }, Player), {
      path: "hand.Wand.charges",
    });
    assert.throws(() => encode(1e39, s.f32), { status: "mismatch" });
    assert.throws(() => decode(encode(2n ** 60n, s.i64), s.int), /too large/);
    // @ts-expect-error: TypeScript knows the members.
    assert.throws(() => encode({ ...player, job: "Bard" }, Player));
  });

  test("fields are added, renamed, widened and removed with no migration", () => {
    const Old = s.struct({ coins: s.u8, karma: s.i32, job: s.enum(["Knight", "Wizard"]) });
    const fields = {
      job: s.enum(["Thief", "Mage", "Knight"], { was: { Mage: "Wizard" } }),
      gold: s.int.was("coins"),
      skills: s.set(s.i32).initial(new Set([1001])),
    };
    const bytes = encode({ coins: 5, karma: 1, job: "Wizard" }, Old);
    const expected = { job: "Mage", gold: 5, skills: new Set([1001]) };
    assert.deepEqual(decode(bytes, s.struct(fields, { removed: ["karma"] })), expected);
    assert.throws(() => decode(bytes, s.struct(fields)), /karma/);
  });

  test("types may hold themselves, and values may not", () => {
    type Quest = { title: string; steps: Quest[] };
    const Quest: Schema<Quest> = s.struct({
      title: s.string,
      steps: s.list(s.lazy(() => Quest)).initial([]),
    });
    const quest: Quest = { title: "a", steps: [{ title: "b", steps: [] }] };
    assert.deepEqual(decode(encode(quest, Quest), Quest), quest);
    quest.steps.push(quest);
    assert.throws(() => encode(quest, Quest), /contains itself/);
  });

  test("compression makes repeated text smaller", () => {
    const text = "the same words ".repeat(1000);
    const bytes = encode(text, s.string, { compression: 3 });
    assert.ok(bytes.length < 500);
    assert.equal(decode(bytes), text);
  });
}

suite("without a schema", withoutSchema);
suite("with a schema", withSchema);
