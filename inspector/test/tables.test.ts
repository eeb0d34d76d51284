import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { startBrowser } from "./browser.ts";
import { openInspector, pick, press, sees } from "./support.ts";

const browser = await startBrowser();

const summary = (page: Page) => page.getByRole("region", { name: "Summary" });
const cell = (page: Page) => page.getByRole("status", { name: "Cell" });
const faulty = (page: Page) => page.locator("[role=gridcell][aria-invalid]");

async function readWith(page: Page, option: string, value: string): Promise<void> {
  await page.getByLabel(option).fill(value);
  await page.getByRole("button", { name: "Read again" }).click();
}

test("faulty cells are marked as they were typed, and each has its cause", async () => {
  await using page = await openInspector(browser);
  const rows = [
    "id;name;price;rarity",
    "int;string;int;enum(common|rare)",
    "1;Sword;12O;common",
    "2;<b>Bow</b>;40;<i>epic",
    "1;Axe;7;rare",
  ];
  await pick(page, "items.csv", `\ufeff${rows.join("\r\n")}`);
  await readWith(page, "Types in row", "2");
  await sees(summary(page), /3 rows, 4 columns.*3 faults/);
  await sees(faulty(page), "12O");
  assert.deepEqual(await faulty(page).allTextContents(), ["12O", "<i>epic", "1"]);
  await sees(page.getByRole("grid"), "<b>Bow</b>");

  await faulty(page).first().click();
  await sees(cell(page), /C3.*"12O" is not an integer/);
  await page.getByRole("listbox").press("End");
  await sees(cell(page), /A5.*already used on line 3/);
});

test("a table that cannot be read says why, and can be read another way", async () => {
  await using page = await openInspector(browser);
  await pick(page, "names.csv", Buffer.from("id,name\n1,Épée\n", "latin1"));
  await sees(page.getByRole("alert"), /names\.csv:2.*UTF-8/);
  await readWith(page, "Encoding", "windows-1252");
  await sees(page.getByRole("grid"), "Épée");
  await sees(summary(page), "No faults");
});

test("any sheet of a workbook can be shown", async () => {
  await using page = await openInspector(browser);
  await pick(page, "book.xlsx", await readFile(new URL("book.xlsx", import.meta.url)));
  await sees(page.getByRole("grid"), "Sword");
  await page.getByRole("combobox", { name: "Sheet" }).selectOption("Monsters");
  await sees(page.getByRole("listbox"), /A3.*already used/);
});

test("a fault and a search lead to their cells in a table of 400,000 rows", async () => {
  await using page = await openInspector(browser);
  const rows = Array.from({ length: 400_000 }, (_, i) => `${i === 345_678 ? 5 : i},item ${i}`);
  await pick(page, "long.csv", `id,name\n${rows.join("\n")}`);
  await page.getByRole("option", { name: "A345680" }).click();
  await sees(page.getByRole("row").filter({ has: faulty(page) }), "item 345678");
  await page.getByRole("searchbox").fill("ITEM 123456");
  await press(page, "Enter");
  await sees(page.getByRole("gridcell", { selected: true }), "item 123456");

  await page.getByRole("grid").press("End");
  const last = page.getByRole("gridcell", { name: "item 399999" });
  await last.waitFor();
  const [inner, outer] = [await last.boundingBox(), await page.getByRole("grid").boundingBox()];
  assert.ok(Math.abs(inner!.y + inner!.height - outer!.y - outer!.height) < 2);
  assert.ok((await page.locator("*").count()) < 1000);
});

test("of 5,000 columns only those in view exist", async () => {
  await using page = await openInspector(browser);
  const row = (prefix: string) => Array.from({ length: 5000 }, (_, i) => `${prefix}${i}x`).join();
  await pick(page, "wide.csv", `${row("name")}\n${row("cell")}`);
  await page.getByRole("searchbox").fill("cell4999x");
  await press(page, "Enter");
  await page.getByRole("columnheader", { name: "name4999x" }).waitFor();
  assert.ok((await page.getByRole("gridcell").count()) < 40);
});
