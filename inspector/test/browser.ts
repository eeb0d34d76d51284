import { mkdtempDisposable } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import type { Browser } from "playwright-core";
import { Chromium } from "../../bindings/js/test/chromium.ts";

/** One Chromium for all the tests of a file. */
export async function startBrowser(): Promise<Browser> {
  const profile = await mkdtempDisposable(join(tmpdir(), "chromium-"));
  const chromium = await Chromium.launch(profile.path);
  after(async () => {
    await chromium.kill();
    await profile.remove();
  });
  return chromium.context.browser()!;
}
