import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { openSave } from "savestone/inspect";
import { startBrowser } from "./browser.ts";
import { emberRoad, paintThumbnail } from "./sample.ts";
import { downloaded, line, makeSave, openInspector, pick, press, sees } from "./support.ts";

const browser = await startBrowser();
const thumbnail = Uint8Array.from(await (await browser.newPage()).evaluate(paintThumbnail));
const small = await makeSave(emberRoad(400, thumbnail));

async function opened(bytes: Uint8Array = small) {
  const page = await openInspector(browser);
  await pick(page, "slot 1.sav", bytes);
  return page;
}

const editor = (page: Page) => page.getByRole("form", { name: "Edit" });
const input = (page: Page) => page.getByLabel("Value", { exact: true });

async function startEditing(page: Page, entry: string, field: string): Promise<void> {
  await line(page, entry).click();
  await page.getByRole("row", { name: field }).getByRole("gridcell").dblclick();
  await sees(editor(page), `${entry}.${field}`);
}

async function enter(page: Page, text: string): Promise<void> {
  await input(page).fill(text);
  await input(page).press("Enter");
}

test("a dropped save shows its summary, thumbnail and health", async () => {
  await using page = await openInspector(browser);
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(bytes)], "slot 1.sav"));
      return transfer;
    },
    [...small],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
  await sees(
    page.getByRole("region", { name: "Summary" }),
    /Ashen Pass.*32 h 21 min.*level 24.*version3Generation4, stable/,
  );
  await sees(page.getByRole("region", { name: "Health" }), "Healthy");
  await page.waitForFunction(() => {
    const canvas = document.querySelector("canvas")!;
    const [red, , blue] = canvas.getContext("2d")!.getImageData(340, 80, 1, 1).data;
    return canvas.width === 512 && red! > 240 && blue! < 200; // The sun.
  });
});

test("a save that a C game wrote opens", async () => {
  const bytes = await readFile(new URL("../../tests/conformance/saves/c.sav", import.meta.url));
  await using page = await opened(bytes);
  await sees(page.getByRole("region", { name: "Health" }), "Healthy");
  await line(page, "hero").waitFor();
});

test("an edit keeps its type, a wrong one is refused, and the download has the result", async () => {
  await using page = await opened();
  await startEditing(page, "player", "level");
  for (const wrong of ["300", "1.5", "high"]) {
    await enter(page, wrong);
    await sees(editor(page).getByRole("alert"), /level/);
  }
  assert.equal(await page.getByRole("button", { name: "Download" }).count(), 0);
  await enter(page, "99");
  await sees(page.locator(".cell.is-edited"), "99");
  await startEditing(page, "player", "mount");
  await enter(page, 'the "grey" mule');
  await sees(page.locator("header"), "2 edits");
  await startEditing(page, "player", "gold");
  await enter(page, "0");
  await sees(page.locator("header"), "3 edits");
  await page.getByRole("button", { name: "Undo" }).click();
  await sees(page.locator("header"), "2 edits");

  using before = await openSave(small);
  using result = await openSave(await downloaded(page, "Download"));
  assert.equal(result.info.generation, 5);
  assert.equal(result.info.version, 3);
  assert.equal(result.entry("player").at("level").type, "u8");
  assert.deepEqual(before.diff(result).changes, [
    { path: "player.level", before: "24", after: "99" },
    { path: "player.mount", before: '"grey mare"', after: '"the \\"grey\\" mule"' },
  ]);
});

test("edits are not dropped without asking", async () => {
  await using page = await opened();
  await startEditing(page, "player", "gold");
  await enter(page, "5");
  await sees(page.locator("header"), "1 edit");
  const asked = page.waitForEvent("dialog").then((dialog) => dialog.dismiss());
  await Promise.all([asked, pick(page, "other.sav", small)]);
  await sees(page.locator("header"), /slot 1\.sav.*1 edit/s);
});

test("the keyboard alone unfolds, searches, edits and changes tabs", async () => {
  await using page = await opened();
  await line(page, "player").waitFor();
  await press(page, "ArrowDown", "ArrowDown", "ArrowRight", "ArrowRight", "ArrowDown", "ArrowDown");
  await sees(editor(page), "player.gold");
  await press(page, "ArrowLeft", "ArrowLeft");
  await line(page, "gold").waitFor({ state: "detached" });

  await press(page, "/");
  await page.keyboard.type("WOLVES");
  await press(page, "Enter");
  await sees(editor(page), 'quests["wolves at the ford"]');
  await press(page, "Enter");
  await editor(page).locator(":focus").waitFor();
  await page.keyboard.type("ACTIVE\n");
  await sees(page.getByRole("option"), "ACTIVE");

  await press(page, "Shift+Tab", "Shift+Tab", "ArrowLeft");
  await sees(page.getByRole("tabpanel", { name: "History" }), /1 difference.*wolves.*DONE.*ACTIVE/);
});

test("the history compares any two generations, and an old one can be made the newest", async () => {
  await using page = await opened();
  await page.getByRole("tab", { name: "History" }).click();
  await sees(
    page.getByRole("list", { name: "Generations" }),
    /Generation 4stable.*Generation 3snapshot.*Generation 1/,
  );
  const gold = page.getByRole("option", { name: "player.gold" });
  await sees(gold, /2270.*2485/);
  await page.getByLabel("Before").selectOption("1");
  await sees(gold, /1840.*2485/);
  await sees(page.getByRole("option", { name: "player.bag[16]" }), "added");

  await page.getByRole("button", { name: "Open generation 2" }).click();
  await sees(page.getByRole("region", { name: "Summary" }), /Old mine.*An earlier generation/);
  using result = await openSave(await downloaded(page, "Download"));
  assert.deepEqual([result.info.generation, result.entry("player").at("gold").value()], [5, 2055]);
});

test("the chart leads from the largest entry to its largest part", async () => {
  await using page = await opened();
  await page.getByRole("tab", { name: "Size" }).click();
  const largest = page.getByRole("tabpanel").locator(".legend button").first();
  await sees(largest, /^world/);
  await largest.click();
  await sees(largest, /^creatures/);
  const [part, whole] = await Promise.all(
    [".tile", ".treemap"].map((selector) => page.locator(selector).first().boundingBox()),
  );
  assert.ok(part!.width * part!.height > 0.9 * whole!.width * whole!.height);
});

test("200,000 rows are scrolled, searched, edited and exported while the page runs on", async () => {
  await using page = await opened(await makeSave(emberRoad(200_000, thumbnail)));
  await line(page, "world").dblclick();
  await line(page, "creatures").dblclick();
  await sees(page.locator(".bar"), "200,000 rows");
  await page.getByRole("tree").press("End");
  await line(page, "199999").waitFor();

  const framesWhileSearching = page.evaluate(async () => {
    let frames = 0;
    while (!document.querySelector(".hit")) {
      await new Promise(requestAnimationFrame);
      if (document.querySelector(".busy")) frames++;
    }
    return frames;
  });
  await page.getByRole("searchbox").fill("276543");
  assert.ok((await framesWhileSearching) > 1);
  await page.getByRole("option", { name: "world.creatures[176543].id" }).click();
  await sees(page.getByRole("row", { name: "276543" }), /^176543/);
  await page.getByRole("grid").press("End");
  await sees(editor(page), "world.creatures[199999].id");
  await enter(page, "7");
  await sees(page.locator(".cell.is-edited"), /^7$/);
  assert.ok((await page.locator("*").count()) < 1000);

  const rows = JSON.parse(`${await downloaded(page, "Export JSON")}`);
  assert.deepEqual([rows.length, rows.at(-1).id], [200_000, 7]);
});

test("markup in a save stays text, and a thumbnail is never a document", async () => {
  const markup = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
  const svg =
    '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="document.title=1"/>';
  const summary = {
    title: markup,
    scene: markup,
    fields: { [markup]: markup },
    thumbnail: Buffer.from(svg),
  };
  const generation = (value: string) => ({ entries: { [markup]: [{ [markup]: value }] }, summary });
  await using page = await openInspector(browser);
  await pick(page, "<img src=x>.sav", await makeSave([generation(""), generation(markup)]));
  await sees(page.getByRole("heading", { level: 1 }), markup);
  await sees(page.getByRole("region", { name: "Summary" }), "no picture format");
  await line(page, markup).click();
  await sees(page.getByRole("columnheader"), markup);
  for (const name of ["Size", "History"]) {
    await page.getByRole("tab", { name }).click();
    await sees(
      page.getByRole("tabpanel").locator(".legend:visible, .change:visible"),
      "<img src=x",
    );
  }
  assert.equal(await page.locator("img, main script, main svg, canvas").count(), 0);
  assert.equal(await page.title(), "<img src=x>.sav · savestone inspector");
});

test("the page's policy refuses markup and the network", async () => {
  const page = await openInspector(browser, { offline: false });
  await assert.rejects(
    page.evaluate(() => {
      document.body.innerHTML = "<b>";
    }),
    /TrustedHTML/,
  );
  await assert.rejects(
    page.evaluate(() => fetch("data:,")),
    /Failed to fetch/,
  );
  await page.close();
});

test("an encrypted save asks for its key, and stays encrypted when edited", async () => {
  const key = Uint8Array.from({ length: 32 }, (_, i) => 255 - i);
  const bytes = await makeSave([{ entries: { player: { gold: 12 } } }], key);
  await using page = await opened(bytes);
  const tryKey = async (text: string) => {
    await page.getByLabel("Key", { exact: true }).fill(text);
    await press(page, "Enter");
  };
  await tryKey("secret");
  await sees(page.getByRole("main"), "A key is 32 bytes");
  await tryKey("00".repeat(32));
  await sees(page.getByRole("main"), "not this save's key");
  for (const text of [
    key.toHex(),
    key.toBase64(),
    [...key].map((byte) => `0x${byte.toString(16)}`).join(", "),
  ]) {
    await tryKey(text);
    await sees(page.getByRole("main"), /, encrypted.*Healthy/);
    await pick(page, "slot 1.sav", bytes);
  }
  await page
    .getByLabel("key file")
    .setInputFiles({ name: "key", mimeType: "", buffer: Buffer.from(key) });
  await startEditing(page, "player", "gold");
  await enter(page, "13");
  const result = await downloaded(page, "Download");
  await assert.rejects(openSave(result), { status: "wrong key" });
  assert.deepEqual((await openSave(result, { key })).entry("player").value(), { gold: 13 });
});

test("damaged, empty, foreign and newer files each get a clear message", async () => {
  await using page = await opened(small.subarray(0, -20));
  await sees(page.getByRole("region", { name: "Health" }), "Damaged: generation 3");
  await sees(page.getByRole("heading", { level: 1 }), "Wolf ford");

  // Its checksums hold, but its entries are not values.
  await pick(
    page,
    "odd.sav",
    await readFile(new URL("../../tests/journal/format-1/plain.sav", import.meta.url)),
  );
  await line(page, "a").click();
  await sees(editor(page), "odd.sav: a:");
  await sees(page.getByRole("region", { name: "Health" }), "Damaged");

  const newer = Buffer.alloc(64);
  small.copy(newer, 0, 0, 8);
  newer.writeUInt32LE(2, 8);
  newer.writeBigUInt64LE(0x7de7b2a6c21a34dfn, 56); // The checksum of that header.
  await pick(page, "newer.sav", newer);
  await sees(page.getByRole("main"), /from a newer savestone.*newer\.sav/);

  const files = { "empty.sav": "", "zeros.sav": Buffer.alloc(9000), "save.json": "{}" };
  for (const [name, contents] of Object.entries(files)) {
    await pick(page, name, contents);
    await sees(page.getByRole("main"), new RegExp(`damaged, or is not a save.*${name}`));
  }
});
