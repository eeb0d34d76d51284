// Takes the picture for the README: node inspector/test/screenshot.ts
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { startBrowser } from "./browser.ts";
import { emberRoad, paintThumbnail } from "./sample.ts";
import { line, makeSave, openInspector, pick } from "./support.ts";

const browser = await startBrowser();

test("the picture is taken", async () => {
  await using page = await openInspector(browser, {
    colorScheme: "dark",
    deviceScaleFactor: 1.5,
    viewport: { width: 1360, height: 760 },
  });
  const thumbnail = Uint8Array.from(await page.evaluate(paintThumbnail));
  await pick(page, "slot 1.sav", await makeSave(emberRoad(200_000, thumbnail)));
  await page.getByText("Healthy").waitFor();
  for (const name of ["world", "quests", "player"]) await line(page, name).dblclick();
  await line(page, "creatures").click();
  await page.locator("[aria-rowindex='8'] [aria-colindex='6']").dblclick();
  await page.getByLabel("Value", { exact: true }).fill("250");
  await page.keyboard.press("Enter");
  await page.locator(".cell.is-edited").waitFor();
  await page.mouse.move(0, 0);

  const output = join(import.meta.dirname, "../../docs/images/inspector.png");
  execFileSync("pngquant", ["--strip", "--force", "--output", output, "-"], {
    input: await page.screenshot(),
  });
});
