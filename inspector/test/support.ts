// Making saves, and opening files in the built page, from file:// and with no network.
import assert from "node:assert/strict";
import { mkdtemp, mkdtempDisposable, readFile, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import type { Browser, BrowserContextOptions, Locator, Page } from "playwright-core";
import { openStore, type SaveOptions, type Schema, type Summary } from "savestone";
import { createKey } from "savestone/encryption";

const scratch = await mkdtempDisposable(join(tmpdir(), "inspector-"));
after(() => scratch.remove());

export interface Generation extends SaveOptions {
  entries: Record<string, unknown>;
  schemas?: Record<string, Schema>;
  summary?: Partial<Summary>;
}

export async function makeSave(
  generations: Iterable<Generation>,
  key?: Uint8Array,
): Promise<Buffer> {
  const folder = await mkdtemp(join(scratch.path, "saves-"));
  await using store = await openStore({
    folder,
    version: 3,
    ...(key && { key: await createKey(key) }),
  });
  const slot = await store.open("slot");
  for (const { entries, schemas, summary, ...options } of generations) {
    for (const [name, value] of Object.entries(entries)) slot.put(name, value, schemas?.[name]);
    if (summary) slot.putSummary(summary);
    await slot.save(options);
  }
  return await readFile(join(folder, "slot.sav"));
}

/** When it is disposed of, any error, broken policy or request for another file fails the test. */
export async function openInspector(browser: Browser, options: BrowserContextOptions = {}) {
  const page = await browser.newPage({
    viewport: { width: 1280, height: 760 },
    offline: true,
    locale: "en-GB",
    ...options,
  });
  const address = new URL("../../build/inspector.html", import.meta.url).href;
  const troubles: string[] = [];
  page.on("pageerror", (error) => troubles.push(error.message));
  page.on("console", (message) => message.type() === "error" && troubles.push(message.text()));
  page.on("request", (request) => {
    if (request.url() !== address && !request.url().startsWith("blob:"))
      troubles.push(request.url());
  });
  page.setDefaultTimeout(20_000);
  await page.goto(address);
  return Object.assign(page, {
    async [Symbol.asyncDispose]() {
      await page.context().close();
      assert.deepEqual(troubles, []);
    },
  });
}

export async function pick(page: Page, name: string, contents: Uint8Array | string): Promise<void> {
  const path = join(await mkdtemp(join(scratch.path, "picked-")), name);
  await writeFile(path, contents);
  const chooser = page.waitForEvent("filechooser");
  await page.getByRole("button", { name: "Open…" }).click();
  await (await chooser).setFiles(path);
}

export async function downloaded(page: Page, button: string): Promise<Buffer> {
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: button }).click();
  return readFile(await (await download).path());
}

/** The line of the tree that has this name. */
export const line = (page: Page, name: string) =>
  page.getByRole("treeitem").filter({ has: page.getByText(name, { exact: true }) });

export const sees = (where: Locator, hasText: string | RegExp) =>
  where.filter({ hasText }).first().waitFor();

/** Each key after the page has answered the one before, as for a person. */
export async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) {
    await page.keyboard.press(key);
    await page.locator("body:not(.busy)").waitFor();
  }
}
