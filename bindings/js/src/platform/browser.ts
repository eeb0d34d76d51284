import { SavestoneError } from "../results.ts";
import type { Platform } from "./platform.ts";

export const platform: Platform = {
  backend(engine, { game, folder }) {
    if (folder !== undefined && game === undefined) {
      throw new SavestoneError("unsupported", "a browser has no folders; give the store a `game`");
    }
    return {
      backend: engine.create("svs_browser_backend", game, 0),
      location: `savestone/${game}`,
    };
  },

  // A phone may end a hidden page with no further event. A worker has no document.
  onLeaving(callback) {
    const listening = new AbortController();
    const whenHidden = () => document.hidden && callback();
    globalThis.document?.addEventListener("visibilitychange", whenHidden, {
      signal: listening.signal,
    });
    globalThis.addEventListener("pagehide", callback, { signal: listening.signal });
    return () => listening.abort();
  },

  repeat(callback, milliseconds) {
    const timer = setInterval(callback, milliseconds);
    return () => clearInterval(timer);
  },

  async read(source) {
    const file = String(source);
    const response = await fetch(source).catch((cause) => {
      throw new SavestoneError("unreachable", `${file}: ${cause.message}`, { file, cause });
    });
    if (response.ok) return response.bytes();
    const status = response.status === 404 ? "absent" : "unreachable";
    throw new SavestoneError(status, `${file}: the server answered ${response.status}`, { file });
  },
};
