// Bundles the inspector into one file: build/inspector.html.
import { hash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";

const source = join(import.meta.dirname, "src");
const output = join(import.meta.dirname, "../build");

async function bundle(entry: string, define: Record<string, string> = {}): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [join(source, entry)],
    bundle: true,
    minify: true,
    write: false,
    define,
  });
  return outputFiles.map((file) => file.text).join("");
}

const style = await bundle("style.css");
const script = await bundle("main.ts", {
  WORKER_SOURCE: JSON.stringify(await bundle("worker/main.ts")),
});
const allow = (text: string) => `'sha256-${hash("sha256", text, "base64")}'`;
const policy = [
  "default-src 'none'",
  `script-src ${allow(script)} 'wasm-unsafe-eval'`,
  `style-src ${allow(style)}`,
  "worker-src blob:",
  "base-uri 'none'",
  "form-action 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types worker",
];

const page = (await readFile(join(source, "page.html"), "utf8"))
  .replace("@policy", policy.join("; "))
  .replace("<style></style>", () => `<style>${style}</style>`)
  .replace("<script></script>", () => `<script>${script}</script>`);
await mkdir(output, { recursive: true });
await writeFile(join(output, "inspector.html"), page);
console.log(`build/inspector.html: ${Math.round(Buffer.byteLength(page) / 1000)} kB`);
