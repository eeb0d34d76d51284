import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

export const root = resolve(import.meta.dirname, "../../..");

const scratch = mkdtempSync(join(tmpdir(), "savestone-js-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));

export const newFolder = () => mkdtempSync(join(scratch, "t"));

/** The native `savestone` command, which `make` builds. */
export function tool(...args: string[]): string {
  return execFileSync(`${root}/build/bin/savestone`, args, { encoding: "utf8", stdio: "pipe" });
}

/** Numbers from 0 up to 1 that depend only on the seed. */
export function seeded(seed: number): () => number {
  let state = seed;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}
