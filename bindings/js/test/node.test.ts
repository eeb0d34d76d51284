import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { test } from "node:test";
import { openStore } from "savestone";
import { stories } from "./stories.ts";
import { newFolder, tool } from "./support.ts";

for (const [name, story] of Object.entries(stories))
  test(name, () => story({ folder: `${newFolder()}/my sävës/1` }));

const game = (code: string) => [
  "--input-type=module",
  "-e",
  `import { openStore } from "savestone"; ${code}`,
];
const here = { cwd: import.meta.dirname };

async function saved(gold: number, folder = newFolder()): Promise<string> {
  await using store = await openStore({ folder });
  const slot = await store.open("slot");
  slot.put("gold", gold);
  await slot.save();
  return folder;
}

test("d7, d11: the lock keeps native programs out, and dies with the process", async (t) => {
  const folder = newFolder();
  const child = spawn(
    "node",
    game(`
    const slot = await (await openStore({ folder: ${JSON.stringify(folder)} })).open("slot");
    for (let gold = 1; ; gold++) { slot.put("gold", gold); await slot.save(); if (gold === 20) console.log(gold); }`),
    here,
  );
  t.after(() => child.kill("SIGKILL"));
  await once(child.stdout, "data");
  assert.throws(() => tool("set", `${folder}/slot.sav`, "gold", "0"), /already open/);
  await using store = await openStore({ folder });
  await assert.rejects(store.open("slot"), { status: "busy" });
  child.kill("SIGKILL");
  await once(child, "exit");
  assert.ok((await store.open("slot")).get<number>("gold")! >= 20);
});

test("a save syncs each file before its rename, and the folder after", async (t) => {
  const calls: string[] = [];
  const folder = newFolder();
  for (const name of ["writevSync", "fdatasyncSync", "renameSync", "fsyncSync"] as const) {
    const real = fs[name] as (...args: unknown[]) => never;
    t.mock.method(fs, name, (...args: unknown[]) => {
      if (calls.at(-1) !== name) calls.push(name);
      return real(...args);
    });
  }
  await saved(1, folder);
  const replace = ["writevSync", "fdatasyncSync", "renameSync", "fsyncSync"];
  assert.deepEqual(calls.slice(calls.indexOf("writevSync")), [...replace, ...replace]);
});

test("d1: either file can be destroyed", async () => {
  for (const file of ["slot.sav", "slot.sav.bak"]) {
    const folder = await saved(7);
    fs.writeFileSync(`${folder}/${file}`, new Uint8Array(fs.statSync(`${folder}/${file}`).size));
    await using store = await openStore({ folder });
    assert.equal((await store.verify("slot")).healthy, false);
    assert.equal((await store.open("slot")).get("gold"), 7);
    assert.equal((await store.verify("slot")).healthy, true);
  }
});

test("d2: a disk that fills in mid-write is reported, and the next save works", async () => {
  const folder = await saved(1);
  const code = game(`
    process.on("SIGXFSZ", () => {});
    const slot = await (await openStore({ folder: ${JSON.stringify(folder)} })).open("slot");
    slot.put("large", crypto.getRandomValues(new Uint8Array(65536)));
    await slot.save().catch((error) => console.log(error.status));
    slot.remove("large");
    slot.put("gold", 2);
    await slot.save();`);
  const run = spawnSync("prlimit", ["--fsize=40000", "node", ...code], {
    ...here,
    encoding: "utf8",
  });
  assert.deepEqual([run.stdout, run.stderr], ["disk full\n", ""]);
  assert.equal(tool("get", `${folder}/slot.sav`, "gold"), "2\n");
});

test("d14: a file from another device is a conflict, and either side can win", async () => {
  const [folder, other] = [await saved(1), await saved(2)];
  fs.copyFileSync(`${other}/slot.sav`, `${folder}/slot.sav`);
  await using store = await openStore({ folder });
  const told = new Promise((done) => store.on("conflict", done));
  const slot = await store.open("slot");
  await told;
  assert.equal(slot.get("gold"), 2);
  await slot.resolve(slot.conflicts()[0]);
  assert.deepEqual([slot.get("gold"), slot.conflicts()], [1, []]);
});

test("a program that just ends still autosaves, into the usual folder", () => {
  const data = newFolder();
  const code = game(`
    const slot = await (await openStore({ game: "Who? Me" })).open("slot");
    slot.autosave({ collect: () => slot.put("gold", 5) });`);
  assert.equal(
    spawnSync("node", code, { ...here, env: { ...process.env, XDG_DATA_HOME: data } }).status,
    0,
  );
  assert.equal(tool("get", `${data}/Who%3F Me/slot.sav`, "gold"), "5\n");
});

test("mistakes in the program are named", async () => {
  await assert.rejects(openStore({}), /needs a `game`/);
  await assert.rejects(openStore({ memory: true, version: 1.5 }), /whole number/);
  await assert.rejects(openStore({ memory: true, key: new Uint8Array(32) as never }), /createKey/);
  const store = await openStore({ memory: true });
  const slot = await store.open("slot");
  assert.throws(() => slot.put("a\0b", 1), { status: "misuse" });
  await store.close();
  assert.throws(() => slot.get("a"), /closed/);
  await using blocked = await openStore({ folder: `${await saved(1)}/slot.sav` });
  await assert.rejects(blocked.open("slot"), { status: "unreachable" });
});
