// The package as a user gets it: packed, and installed outside the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { bundle, Chromium, serve } from "./chromium.ts";
import { newFolder, root } from "./support.ts";

const project = newFolder();
const env = { ...process.env, XDG_DATA_HOME: newFolder() };
const run = (program: string, ...args: string[]) =>
  execFileSync(program, args, {
    cwd: project,
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  });

function snippets(file: string): string[] {
  const blocks = readFileSync(file, "utf8").matchAll(/^```[jt]s\n(.*?)^```/gms);
  return Array.from(blocks, ([, code]) => code!);
}

writeFileSync(`${project}/package.json`, '{"type": "module"}');
const packed = run("npm", "pack", "--silent", `${root}/bindings/js`).trim();
run("npm", "install", "--silent", "--offline", "--no-audit", `./${packed}`);
const example = snippets(`${project}/node_modules/savestone/README.md`)[0]!;

test("the README's example runs in Node.js", () => {
  writeFileSync(`${project}/example.js`, example);
  for (const gold of [10, 20]) assert.equal(run("node", "example.js"), `saved ${gold} gold\n`);
});

test("the README's example runs in a bundled page", async () => {
  const html =
    '<!doctype html><link rel="icon" href="data:,"><script type="module" src="/game.js"></script>';
  await using site = await serve({ "/": html, "/game.js": await bundle(example, project) });
  await using browser = await Chromium.launch(newFolder());
  const page = await browser.context.newPage();
  for (const gold of [10, 20]) {
    const said = page.waitForEvent("console");
    await page.goto(site.url);
    assert.equal((await said).text(), `saved ${gold} gold`);
  }
});

test("the manual's snippets pass the type checker, and run", () => {
  const files = snippets(`${root}/docs/javascript.md`).map((code, i) => {
    writeFileSync(`${project}/snippet${i}.ts`, code);
    return `snippet${i}.ts`;
  });
  assert.ok(files.length > 0);
  const options = ["--noEmit", "--strict", "--module", "nodenext", "--lib", "esnext,dom"];
  run(`${root}/node_modules/.bin/tsc`, ...options, ...files);
  for (const file of files) run("node", file);
});

test("the core is at most 200 KB gzipped", async (t) => {
  const { length } = gzipSync(await bundle('export * from "savestone";', project));
  t.diagnostic(`${length} bytes`);
  assert.ok(length <= 200_000, `it has ${length} bytes`);
});
