// Makes dist/: the compiled TypeScript, and the two WebAssembly modules as JavaScript files.
import { execFileSync } from "node:child_process";
import { copyFileSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";

process.chdir(resolve(import.meta.dirname, ".."));
const root = resolve("../..");
execFileSync(`${root}/scripts/build-wasm`, ["js_core", "js_full"], { stdio: ["ignore", 2, 2] });
execFileSync(`${root}/scripts/need`, ["zopfli"], { stdio: ["ignore", 2, 2] });
rmSync("dist", { recursive: true, force: true });
execFileSync(`${root}/node_modules/.bin/tsc`, { stdio: ["ignore", 2, 2] });
copyFileSync(`${root}/LICENSE`, "LICENSE");

for (const name of ["core", "full"]) {
  const built = `${root}/build/wasm/bin/js_${name}`;
  // Emscripten's own ES module would name a .wasm file, which bundlers would then look for.
  const code = readFileSync(`${built}.js`, "utf8").replace(/if \(typeof exports === .*/s, "");
  const wasm = execFileSync("zopfli", ["-c", "--i5", `${built}.wasm`]).toBase64();
  writeFileSync(
    `dist/native/${name}-wasm.js`,
    `${code}\nexport { start };\nexport const wasm = "${wasm}";\n`,
  );
}

// The modules have these compiled in, so their notices travel with the package.
const sources = execFileSync(`${root}/scripts/fetch-sources`, { encoding: "utf8" }).trim();
const notices = [
  "xxhash/LICENSE",
  "libzstd/LICENSE",
  "libsodium/LICENSE",
  "libzip/LICENSE",
  "expat/COPYING",
  "zlib/LICENSE",
];
const emscripten = execFileSync(
  `${root}/scripts/build-wasm`,
  ["--", "em-config", "EMSCRIPTEN_ROOT"],
  { encoding: "utf8" },
).trim();
const notice = (name: string, file: string) => `==== ${name}\n\n${readFileSync(file, "utf8")}`;
writeFileSync(
  "THIRD-PARTY-LICENSES",
  [
    ...notices.map((file) => notice(file, `${sources}/${file}`)),
    notice("emscripten/LICENSE", `${emscripten}/LICENSE`),
    notice("musl/COPYRIGHT", `${emscripten}/system/lib/libc/musl/COPYRIGHT`),
  ].join("\n"),
);
