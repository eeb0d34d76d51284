import { readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { isAbsolute, join, posix, resolve } from "node:path";
import type { Engine } from "../native/engine.ts";
import { SavestoneError } from "../results.ts";
import { folderBackend } from "./node-backend.ts";
import type { Platform } from "./platform.ts";

/** The same folder as svs_save_folder gives a native game. */
function usualFolder(engine: Engine, game: string | undefined): string {
  // C escapes the name, but knows only Emscripten's made-up home.
  const name = engine.frame(() => {
    const path = engine.buffer();
    engine.must("svs_save_folder", game, path);
    return posix.basename(engine.text(engine.u32(path)));
  });
  const { APPDATA, XDG_DATA_HOME = "" } = process.env;
  if (process.platform === "win32")
    return join(APPDATA ?? join(homedir(), "AppData/Roaming"), name);
  if (process.platform === "darwin") return join(homedir(), "Library/Application Support", name);
  return join(isAbsolute(XDG_DATA_HOME) ? XDG_DATA_HOME : join(homedir(), ".local/share"), name);
}

const leaving = new Set<() => void>();
function leave(): void {
  for (const callback of leaving) callback();
}

export const platform: Platform = {
  backend(engine, { game, folder }) {
    if (folder === "")
      throw new SavestoneError(
        "misuse",
        'the folder\'s path is empty; use "." for the current one',
      );
    const location = resolve(folder ?? usualFolder(engine, game));
    return { backend: folderBackend(engine, location), location };
  },

  // One listener for all, since a server may have more stores than Node.js likes listeners.
  onLeaving(callback) {
    if (leaving.add(callback).size === 1) process.on("beforeExit", leave);
    return () => {
      if (leaving.delete(callback) && leaving.size === 0) process.off("beforeExit", leave);
    };
  },

  repeat(callback, milliseconds) {
    const timer = setInterval(callback, milliseconds).unref();
    return () => clearInterval(timer);
  },

  read: (source) =>
    readFile(source).catch((cause) => {
      const status = cause.code === "ENOENT" ? "absent" : "unreachable";
      throw new SavestoneError(status, cause.message, { file: String(source), cause });
    }),
};
