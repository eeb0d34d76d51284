// What a folder of saves needs that Node.js has no one call for.
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname } from "node:path";
import { SavestoneError } from "../results.ts";

const { O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDWR } = fs.constants;
const windows = process.platform === "win32";

export function codeOf(thrown: unknown): string {
  return (thrown as NodeJS.ErrnoException).code ?? "";
}

/** On Windows, virus scanners and cloud clients hold files for a moment. */
export function patiently<T>(work: () => T): T {
  for (let tries = 1; ; tries++) {
    try {
      return work();
    } catch (thrown) {
      if (!windows || !["EBUSY", "EPERM"].includes(codeOf(thrown)) || tries === 40) throw thrown;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    }
  }
}

export function syncFolder(path: string): void {
  const folder = fs.openSync(path, windows ? "r+" : "r");
  try {
    fs.fsyncSync(folder);
  } catch (thrown) {
    // The file system has no such operation, so there is nothing more to wait for.
    if (codeOf(thrown) !== "EINVAL") throw thrown;
  } finally {
    fs.closeSync(folder);
  }
}

/** Makes the folder too. A new folder is only durable once its parent is synced. */
export function createFile(path: string, flags: number): number {
  const missing = [];
  for (let at = dirname(path); at !== dirname(at) && !fs.existsSync(at); at = dirname(at))
    missing.unshift(at);
  for (const folder of missing) {
    fs.mkdirSync(folder, { recursive: true });
    syncFolder(dirname(folder));
  }
  return fs.openSync(path, flags | O_CREAT | O_NOFOLLOW | O_NONBLOCK);
}

// The flag with which opening takes the lock: O_EXLOCK, and libuv's UV_FS_O_EXLOCK.
const exclusive = process.platform === "darwin" ? 0x20 : windows ? 0x10000000 : 0;

/**
 * Node.js has no flock(). But such a lock belongs to the open file, not to the process that asked,
 * so flock(1) can take it on our descriptor and exit. It lasts until this process closes the file.
 */
function flock(descriptor: number): boolean {
  const { status, error, stderr } = spawnSync("flock", ["-n", "3"], {
    stdio: ["ignore", "ignore", "pipe", descriptor],
  });
  if (status === 0 || (status === 1 && !stderr.length)) return status === 0;
  const cause = error ? `${error.message}. Install flock, from util-linux` : String(stderr).trim();
  throw new SavestoneError("unreachable", `cannot lock the slot: ${cause}`);
}

function isStillNamed(path: string, descriptor: number): boolean {
  const named = fs.statSync(path, { bigint: true, throwIfNoEntry: false });
  return named?.ino === fs.fstatSync(descriptor, { bigint: true }).ino;
}

/** The lock that native games take: a holder removes the file before it lets go. Gives its descriptor. */
export function lockFile(path: string): number {
  for (let tries = 0, free = true; free && tries < 8; tries++) {
    let descriptor: number | undefined;
    try {
      descriptor = createFile(path, O_RDWR | exclusive);
      free = exclusive !== 0 || flock(descriptor);
      if (free && (windows || isStillNamed(path, descriptor))) return descriptor;
    } catch (thrown) {
      if (descriptor !== undefined) fs.closeSync(descriptor);
      if (codeOf(thrown) !== "EAGAIN" && codeOf(thrown) !== "EBUSY") throw thrown;
      break;
    }
    fs.closeSync(descriptor);
  }
  const cause =
    "the slot is already open for writing, here or in another copy of the game; close it there first";
  throw new SavestoneError("busy", cause);
}

export function unlockFile(path: string, descriptor: number): void {
  try {
    if (!windows && isStillNamed(path, descriptor)) fs.unlinkSync(path);
  } finally {
    fs.closeSync(descriptor);
  }
  // Windows removes no file that is open, so this cannot take it from the next holder.
  if (windows) fs.unlinkSync(path);
}
