// Plays the built game in Chromium. Its clock moves only when a test moves it.
import assert from "node:assert/strict";
import { hash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import type { BrowserContext, Page } from "playwright-core";
import { serve } from "../../bindings/js/test/chromium.ts";
import { startBrowser } from "../../inspector/test/browser.ts";

const built = (name: string) =>
  readFile(new URL(`../../build/wasm/arena/${name}`, import.meta.url));
const site = await serve({
  "/": await built("index.html"),
  "/arena.js": await built("arena.js"),
  "/arena.wasm": await built("arena.wasm"),
});
after(() => site[Symbol.asyncDispose]());
const browser = await startBrowser();

async function newPlayer(): Promise<BrowserContext> {
  const player = await browser.newContext();
  await player.clock.install({ time: 0 });
  await player.clock.pauseAt(60_000);
  player.on("weberror", (error) => assert.fail(error.error()));
  return player;
}

/** Draws frames until the line under the canvas matches, and gives it. */
async function hears(page: Page, wanted: RegExp): Promise<string> {
  let said = "";
  for (const end = Date.now() + 30_000; Date.now() < end; await page.clock.runFor(16)) {
    said = await page.getByRole("status").innerText();
    if (wanted.test(said)) return said;
  }
  assert.fail(`the game says "${said}", not ${wanted}`);
}

async function visit(player: BrowserContext, wanted = /No save yet/): Promise<Page> {
  const page = await player.newPage();
  await page.goto(site.url);
  await hears(page, wanted);
  return page;
}

async function press(page: Page, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.press(key);
}

async function hold(page: Page, seconds: number, ...keys: string[]): Promise<void> {
  for (const key of keys) await page.keyboard.down(key);
  // Long frames with nothing rasterized, or the tests would take as long as the game.
  await page.evaluate(
    (frames) => {
      const pen = document.querySelector("canvas")!.getContext("2d")!;
      pen.save();
      pen.clip(new Path2D());
      for (let i = 0; i < frames; i++) Reflect.get(window, "_arena_frame")(0.05);
      pen.restore();
    },
    Math.round(seconds * 20),
  );
  for (const key of keys) await page.keyboard.up(key);
}

/** Pauses the game, and gives a fingerprint of every pixel. */
async function pause(page: Page): Promise<string> {
  await press(page, "Escape");
  await page.clock.runFor(16);
  return hash("sha256", await page.evaluate(() => document.querySelector("canvas")!.toDataURL()));
}

async function reloadAndContinue(page: Page): Promise<string> {
  await page.reload();
  const summary = await hears(page, /score/);
  await press(page, "Enter");
  return summary;
}

/** Makes the paused game's autosave fall due, and waits for it. */
async function awaitAutosave(page: Page): Promise<void> {
  await page.getByRole("status").evaluate((line) => line.replaceChildren());
  await page.clock.fastForward(6000);
  await hears(page, /saved/);
}

async function lose(page: Page): Promise<void> {
  const ending = page.getByText(/You fell|beacon is out/);
  while (!(await ending.isVisible())) await hold(page, 2);
}

test("save and exit, reload, and continue give the very same picture", async () => {
  await using player = await newPlayer();
  const page = await visit(player);
  await press(page, "Enter");
  const fresh = await pause(page);
  await hears(page, /Checkpoint saved/);
  await press(page, "Escape");
  await hold(page, 0.4, "ArrowUp");
  await hold(page, 4, "Space");
  const before = await pause(page);
  assert.notEqual(before, fresh);
  await press(page, "ArrowDown", "Enter");
  await hears(page, /Checkpoint saved: .* 0:04/);

  assert.match(await reloadAndContinue(page), /^Courtyard · score [1-9]\d* · enemies [1-9]/);
  assert.equal(await pause(page), before);

  await page.reload();
  await hears(page, /score/);
  await press(page, "ArrowDown", "Enter");
  assert.equal(await pause(page), fresh, "a new game is fresh");
});

test("autosave keeps both scenes, and a burnt nest stays gone", async () => {
  await using player = await newPlayer();
  const page = await visit(player);
  await press(page, "Enter");
  await hold(page, 3.6, "ArrowRight");
  await hold(page, 0.5, "ArrowUp");
  await hold(page, 9, "Space");
  const before = await pause(page);
  await awaitAutosave(page);

  const summary = await reloadAndContinue(page);
  assert.match(summary, /^Crypt · score [3-9]\d\d/);
  assert.equal(await pause(page), before);

  await press(page, "Escape");
  await hold(page, 0.5, "ArrowDown");
  await hold(page, 2.3, "ArrowLeft");
  await pause(page);
  await page.clock.fastForward(1500);
  // A courtyard that began afresh would have none yet.
  await hears(page, /saved: Courtyard · score \d+ · enemies [2-9]/);
});

test("falling gives the last save or the checkpoint, never the lost game", async () => {
  await using player = await newPlayer();
  const page = await visit(player);
  await press(page, "Enter");
  const checkpoint = await pause(page);
  await hears(page, /Checkpoint saved/);
  await press(page, "Escape");
  await hold(page, 3);
  const last = await pause(page);
  await awaitAutosave(page);
  await press(page, "Escape");
  await lose(page);
  await page.clock.fastForward(20_000);

  await press(page, "Enter");
  assert.equal(await pause(page), last);
  await reloadAndContinue(page);
  assert.equal(await pause(page), last);

  await press(page, "Escape");
  await lose(page);
  await press(page, "ArrowDown", "Enter");
  assert.equal(await pause(page), checkpoint);
});

test("hiding the tab saves at once", async () => {
  await using player = await newPlayer();
  const page = await visit(player);
  await press(page, "Enter");
  await hears(page, /Checkpoint saved/);
  await hold(page, 7, "Space");
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  const started = await page.evaluate(() => Date.now());
  await hears(page, /saved: .* 0:07/);
  assert.ok((await page.evaluate(() => Date.now())) - started < 3000, "before autosave is due");
  assert.match(await reloadAndContinue(page), /0:07$/);
});

test("a second tab is turned away until the first has closed", async () => {
  await using player = await newPlayer();
  const first = await visit(player);
  await press(first, "Enter");
  await hears(first, /Checkpoint saved/);
  const second = await visit(player, /another/);
  await first.close();
  const isLocked = () => second.evaluate(async () => (await navigator.locks.query()).held?.length);
  while (await isLocked()) await second.waitForTimeout(20);
  await press(second, "Enter");
  await hears(second, /^Courtyard/);
});
