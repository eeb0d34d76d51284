import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { openStore, s } from "savestone";
import { createKey } from "savestone/encryption";
import { openSave, type Part, verifySave } from "savestone/inspect";
import { loadTable, parseTable, type TableError } from "savestone/tables";
import { newFolder, root } from "./support.ts";

const corpusSave = readFileSync(`${root}/tests/conformance/saves/c.sav`);

function* everyPart(part: Part): Generator<Part> {
  yield part;
  for (const child of part.children()) yield* everyPart(child);
}

test("every part is found by its path, and can be set to its own JSON", async () => {
  await using store = await openStore({ memory: true });
  const slot = await store.open("slot");
  slot.put("hero", [1, { 'a "b"': [null, 2.5, "x", 2n ** 63n] }, new Map([[1, true]])]);
  await slot.save();
  for (const bytes of [corpusSave, slot.export()]) {
    using file = await openSave(bytes);
    const hero = file.entry("hero");
    const before = hero.json();
    for (const part of everyPart(hero)) {
      assert.deepEqual(hero.at(part.path.replace(/^hero\.?/, "")).trail, part.trail);
      assert.ok(part.preview() && part.size() > 0);
      part.set(part.json());
    }
    assert.equal(hero.json(), before);
  }
});

test("parts describe themselves, and are searched", async () => {
  using file = await openSave(corpusSave);
  const hero = file.entry("hero");
  const facts = (path: string) =>
    (({ name, kind, type, count }) => [name, kind, type, count])(hero.at(path));
  assert.deepEqual(facts("timers"), ["timers", "map", "map<i32, f64>", 2]);
  assert.deepEqual(facts("lucky"), ["lucky", "null", "i32?", 0]);
  assert.deepEqual(hero.at("bag").columns, ["item", "count", "equipped"]);
  assert.equal(hero.at("seed").value(), 18446744073709551614n);
  const found = (text: string) => hero.search(text).map(({ path }) => path);
  assert.deepEqual(found("LEAF"), ["hero.quest.steps[0].steps[0].title"]);
  assert.deepEqual(
    [found("1001"), found("bats"), found("froz")],
    [["hero.bag[0].item"], ['hero.counts["bats"]'], ["hero.marks"]],
  );
});

test("an edit keeps the type, the version, the history and the encryption", async () => {
  const key = new Uint8Array(32).fill(3);
  await using store = await openStore({
    folder: newFolder(),
    version: 7,
    key: await createKey(key),
  });
  const slot = await store.open("slot");
  slot.put("player", { gold: 1 }, s.struct({ gold: s.u8 }));
  await slot.save();
  const bytes = readFileSync(`${store.location}/slot.sav`);
  await assert.rejects(openSave(bytes), { status: "wrong key" });

  using file = await openSave(bytes, { key });
  const gold = file.entry("player").at("gold");
  assert.throws(() => gold.set("256"), { status: "mismatch" });
  gold.set("255");
  using edited = await openSave(file.bytes(), { key });
  assert.deepEqual(
    [edited.info.version, edited.info.encrypted, edited.history().length],
    [7, true, 2],
  );
  assert.deepEqual(edited.generation(1).diff(edited), {
    changes: [{ path: "player.gold", before: "1", after: "255" }],
    total: 1,
  });
  using restored = await openSave(edited.generation(1).bytes(), { key });
  assert.equal(restored.entry("player").json(), '{"gold":1}');
});

test("health tells a whole file from a damaged one", async () => {
  assert.deepEqual(await verifySave(corpusSave), { healthy: true, notes: [] });
  for (const bytes of [
    corpusSave.subarray(0, -9),
    new Uint8Array(),
    new TextEncoder().encode("{}"),
  ]) {
    const { healthy, notes } = await verifySave(bytes);
    assert.ok(!healthy && notes.length > 0);
    await assert.rejects(openSave(bytes), { status: "damaged" });
  }
});

const items = "id,name,price\n7,Sword,120\n8,=Axe,80\n9,Bow,\n";

test("tables give rows by id, by position and by condition", async () => {
  using table = await parseTable(items);
  assert.deepEqual(
    [table.find(7), table.find(1)],
    [{ id: 7, name: "Sword", price: 120 }, undefined],
  );
  assert.deepEqual(
    [...table].map(({ price }) => price),
    [120, 80, null],
  );
  assert.deepEqual(table.select({ where: [["price", ">", 10]], orderBy: "price", limit: 1 }), [
    table.at(1),
  ]);
  assert.match(table.toCsv(), /'=Axe/);
  const schema = s.struct({ id: s.i32, name: s.string, price: s.i32.initial(5) });
  assert.equal((await parseTable(items, { schema })).find(9)?.price, 5);
  await assert.rejects(loadTable(`${newFolder()}/none.csv`), { status: "absent" });
});

test("a row holds its lists, structs, members and gaps", async () => {
  const types = ["int", "string[]", "{x:float,y:int?}", "enum(a|b=5)", "flags(p|q)", "string?"];
  const columns = types.map((type, i) => ({ name: `c${i}`, type }));
  const csv = 'c0,c1,c2,c3,c4,c5\n1,"x,y","1.5,2",b,p|q,\n';
  using table = await parseTable(csv, { columns });
  assert.deepEqual(table.at(0), {
    c0: 1,
    c1: ["x", "y"],
    c2: { x: 1.5, y: 2 },
    c3: "b",
    c4: ["p", "q"],
    c5: null,
  });
});

test("a map's repeated key is refused with a schema, and kept without one", async () => {
  await using store = await openStore({ memory: true });
  const slot = await store.open("slot");
  const rows = s.keyed(s.struct({ id: s.int, name: s.string, hp: s.int }), "id");
  const row = { id: 1, name: "a", hp: 2 };
  slot.put("rows", [row], rows);
  assert.throws(() => slot.put("rows", [row, row], rows), /has the key "1" twice/);
  assert.deepEqual(slot.get("rows"), [row]); // The stored map is now the guess.
  slot.put("rows", [row, row]);
  assert.deepEqual(slot.get("rows"), [row, row]);
});

test("t2, t3: other separators and encodings give the same table", async () => {
  const gbk = Buffer.from("id;name;price\r\n1;\xbb\xf0;1,5\r\n", "latin1");
  assert.deepEqual((await parseTable(gbk, { encoding: "gbk" })).at(0), {
    id: 1,
    name: "火",
    price: 1.5,
  });
  await assert.rejects(parseTable(gbk), { line: 2 });
});

test("faults are located to their cells", async () => {
  const faulty = items.replace("80", "8O");
  const columns = [{ name: "price", type: "int?" }];
  const { notes } = (await parseTable(faulty, { columns }).catch((error) => error)) as TableError;
  using typed = await parseTable(faulty, { text: true });
  assert.deepEqual(typed.locate(notes[0]!), { row: 1, column: 2 });
  assert.deepEqual([typed.text(1, 2), typed.cellName(1, 2)], ["8O", "C3"]);
});
