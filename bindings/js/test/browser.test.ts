import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import type { Page } from "playwright-core";
import type * as savestone from "savestone";
import { bundle, Chromium, serve } from "./chromium.ts";
import { steps } from "./stages.ts";
import { stories } from "./stories.ts";
import { newFolder, root } from "./support.ts";

// What the page's script makes global.
declare const api: typeof savestone & typeof import("./stories.ts") & typeof import("./stages.ts");
declare const held: { store: savestone.Store; slot: savestone.Slot };

const script = await bundle(
  `import * as a from "savestone"; import * as b from "./stories.ts"; import * as c from "./stages.ts";
   globalThis.api = { ...a, ...b, ...c };
   globalThis.held = {};`,
  import.meta.dirname,
);
execFileSync(`${root}/scripts/build-wasm`, ["browser_game"]);
const built = (file: string) => readFileSync(`${root}/build/wasm/bin/${file}`);
const html = '<!doctype html><script type="module" src="/page.js"></script>';
const site = await serve({
  "/": html,
  "/strict": `<meta http-equiv="Content-Security-Policy" content="default-src 'self' 'wasm-unsafe-eval'">${html}`,
  "/page.js": script,
  "/c": '<!doctype html><script src="/browser_game.js"></script>',
  "/browser_game.js": built("browser_game.js"),
  "/browser_game.wasm": built("browser_game.wasm"),
});
const browser = await Chromium.launch(newFolder());
after(() => Promise.all([browser.kill(), site[Symbol.asyncDispose]()]));
const shared = await browser.open(site.url);

const open = (page: Page, game: string) =>
  page.evaluate(async (game) => {
    held.store = await api.openStore({ game });
    held.slot = await held.store.open("slot");
    return held.slot.get<number>("gold");
  }, game);

const save = (page: Page, gold: number) =>
  page.evaluate((gold) => {
    held.slot.put("gold", gold);
    return held.slot.save();
  }, gold);

for (const name of Object.keys(stories)) {
  test(name, () => shared.evaluate((game) => api.stories[game]!({ game }), name));
}

test("it works where the page may not make code", async () => {
  await using page = await browser.open(`${site.url}/strict`);
  const name = "history, restores, pins and a new game";
  await page.evaluate((name) => api.stories[name]!({ game: "strict" }), name);
});

test("d13: what was reported saved survives kill -9 of the browser", async () => {
  const profile = newFolder();
  for (let round = 0, reported = 0; round < 3; round++) {
    await using doomed = await Chromium.launch(profile);
    const page = await doomed.open(site.url);
    const gold = (await open(page, "killed")) ?? 0;
    assert.ok(gold >= reported, `${gold} is older than ${reported}`);
    assert.deepEqual(await page.evaluate(() => [held.slot.get("twin") ?? 0, held.slot.notes]), [
      gold,
      [],
    ]);
    // The kill comes in the middle of the saves that follow the fifth.
    reported = await page.evaluate(
      (gold) =>
        new Promise<number>((fifth) => {
          const next = async (count: number) => {
            for (const key of ["gold", "twin"]) held.slot.put(key, gold + count);
            held.slot.put("noise", Float64Array.from({ length: 50_000 }, Math.random));
            await held.slot.save();
            if (count === 5) fifth(gold + count);
            void next(count + 1);
          };
          void next(1);
        }),
      gold,
    );
  }
});

test("d13: a save is reported only after a strict transaction has committed", async () => {
  await using page = await browser.open(site.url);
  await open(page, "order");
  const order = await page.evaluate(async () => {
    const log: string[] = [];
    const { transaction } = IDBDatabase.prototype;
    IDBDatabase.prototype.transaction = function (...args) {
      const made = transaction.apply(this, args);
      made.addEventListener("complete", () => log.push(`${made.mode} ${made.durability}`));
      return made;
    };
    held.slot.put("gold", 1);
    await held.slot.save();
    return log;
  });
  assert.deepEqual(order, ["readwrite strict"]);
});

test("d11: a second tab is told, and gets the slot when the first closes", async () => {
  const first = await browser.open(site.url);
  await using second = await browser.open(site.url);
  await open(first, "tabs");
  await save(first, 1);
  await assert.rejects(open(second, "tabs"), /another tab/);
  await save(first, 2);
  await first.reload();
  assert.equal(await open(first, "tabs"), 2);
  await first.close();
  assert.equal(await open(second, "tabs"), 2);
});

test("d13: a full quota is a full disk, slots can still be deleted, and saving resumes", async () => {
  await using tight = await Chromium.launch(newFolder());
  const page = await tight.open(site.url);
  const session = await tight.context.newCDPSession(page);
  const setQuota = (quotaSize: number) =>
    session.send("Storage.overrideQuotaForOrigin", { origin: site.url, quotaSize });
  await setQuota(3_000_000);
  await open(page, "quota");
  await save(page, 1);
  await page.evaluate(async () => {
    const other = await held.store.open("other");
    await other.save();
    await other.close();
    held.slot.put("gold", 2);
    held.slot.put("noise", Float64Array.from({ length: 500_000 }, Math.random));
    api.same((await api.failureOf(() => held.slot.save())).status, "disk full");
  });
  await setQuota(1);
  await page.evaluate(async () => {
    await held.store.delete("other");
    const reader = await api.openStore({ game: "quota", readOnly: true });
    api.same([(await reader.open("slot")).get("gold"), await reader.has("other")], [1, false]);
  });
  await setQuota(100_000_000);
  await save(page, 4);
  await page.reload();
  assert.equal(await open(page, "quota"), 4);
  assert.deepEqual(await page.evaluate(() => [held.slot.has("noise"), held.slot.notes]), [
    true,
    [],
  ]);
});

test("d1: either file, or a page of it, can be lost", async () => {
  await using page = await browser.open(site.url);
  await open(page, "lost");
  await page.evaluate(() =>
    held.slot.put("noise", Float64Array.from({ length: 50_000 }, Math.random)),
  );
  await save(page, 7);
  for (const [file, first, last] of [
    ["slot.sav", 0, 99],
    ["slot.sav.bak", 0, 99],
    ["slot.sav", 2, 2],
  ] as const) {
    await page.evaluate(
      async ([file, first, last]) => {
        await held.store.close();
        const request = indexedDB.open("savestone/lost");
        await new Promise((done) => request.addEventListener("success", done));
        const transaction = request.result.transaction("pages", "readwrite");
        transaction
          .objectStore("pages")
          .delete(IDBKeyRange.bound(["slot.sav", file, first], ["slot.sav", file, last]));
        await new Promise((done) => transaction.addEventListener("complete", done));
        request.result.close();
      },
      [file, first, last] as const,
    );
    assert.equal(await open(page, "lost"), 7);
    assert.ok(await page.evaluate(() => held.slot.notes.some(({ kind }) => kind === "repaired")));
  }
});

test("a save after the site's data was cleared is whole", async () => {
  await using page = await browser.open(site.url);
  await open(page, "cleared");
  await page.evaluate(() =>
    held.slot.put("noise", Float64Array.from({ length: 50_000 }, Math.random)),
  );
  await save(page, 1);
  await page.evaluate(
    () =>
      new Promise((done) =>
        indexedDB.deleteDatabase("savestone/cleared").addEventListener("success", done),
      ),
  );
  await save(page, 2);
  await page.reload();
  assert.equal(await open(page, "cleared"), 2);
});

test("d7: leaving the page autosaves", async () => {
  await using page = await browser.open(site.url);
  await open(page, "leaving");
  await page.evaluate(() => held.slot.autosave({ collect: (slot) => slot.put("gold", 8) }));
  await page.reload();
  assert.equal(await open(page, "leaving"), 8);
});

test("the stage game keeps its progress across killed browsers", async () => {
  const names = Object.keys(steps);
  for (const run of [names.slice(0, 2), names.slice(2)]) {
    const profile = newFolder();
    for (const name of run) {
      await using doomed = await Chromium.launch(profile);
      await (await doomed.open(site.url)).evaluate((name) => api.steps[name]!(), name);
    }
  }
});

test("a C game that gives only .game saves in IndexedDB, at the greatest depth", async () => {
  await using page = await browser.context.newPage();
  for (const expected of ["saved run 1", "saved run 2"]) {
    const said = page.waitForEvent("console", (message) => !message.text().includes("404"));
    await page.goto(`${site.url}/c`);
    assert.equal((await said).text(), expected);
  }
});
