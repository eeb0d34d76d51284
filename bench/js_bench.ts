// Runs js_bench_page.ts in Chromium, and prints its results.
import { bundle, Chromium, serve } from "../bindings/js/test/chromium.ts";
import { newFolder } from "../bindings/js/test/support.ts";

declare const measure: typeof import("./js_bench_page.ts").measure;

const script = 'import { measure } from "./js_bench_page.ts"; globalThis.measure = measure;';
await using site = await serve({
  "/": '<!doctype html><script type="module" src="/page.js"></script>',
  "/page.js": await bundle(script, import.meta.dirname),
});
await using browser = await Chromium.launch(newFolder());
const page = await browser.open(site.url);
for (const result of await page.evaluate(() => measure())) console.log(JSON.stringify(result));
