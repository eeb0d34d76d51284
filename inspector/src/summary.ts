// The side panel of a save: its summary, health and largest entries.
import type { Health, SaveInfo } from "savestone/inspect";
import { facts, h, section } from "./dom.ts";
import { bytes, duration, number, time } from "./format.ts";
import type { Remote } from "./remote.ts";
import { sizeBar } from "./sizes.ts";
import type { Trail } from "./worker/places.ts";
import type { Overview } from "./worker/save.ts";

export function tags(info: SaveInfo): HTMLElement[] {
  const names = [
    info.stable ? "stable" : "snapshot",
    info.pinned && "pinned",
    info.newGame && "new game",
  ];
  return names.filter((name) => name !== false).map((name) => h("span.tag", {}, name));
}

export const verdict = (mark: "good" | "fault" | "warning", text: string) =>
  h(`p.verdict.is-${mark}`, {}, text);

/** Only ever pixels on a canvas: this decoder takes no SVG or other document. */
function thumbnail(image: Uint8Array): HTMLElement {
  const canvas = h("canvas.thumbnail", { role: "img", ariaLabel: "Thumbnail" });
  createImageBitmap(new Blob([image.slice()])).then(
    (bitmap) => {
      const scale = Math.min(640 / Math.max(bitmap.width, bitmap.height), 1);
      canvas.width = Math.ceil(bitmap.width * scale);
      canvas.height = Math.ceil(bitmap.height * scale);
      canvas.getContext("2d")?.drawImage(bitmap, 0, 0, canvas.width, canvas.height);
      bitmap.close();
    },
    () =>
      canvas.replaceWith(
        h(
          "p.hint",
          {},
          `The thumbnail (${bytes(image.length)}) is in no picture format that can be shown.`,
        ),
      ),
  );
  return canvas;
}

function findings({ healthy, notes }: Health, overview: Overview): HTMLElement[] {
  const messages = new Set([...overview.notes, ...notes].map((note) => note.message));
  const newest = overview.history[0]?.generation;
  return [
    healthy
      ? verdict("good", "Healthy: every checksum holds and every entry decodes")
      : verdict("fault", `Damaged: generation ${newest} is the newest that opens`),
    ...messages.values().map((message) => h("p.hint", {}, message)),
  ];
}

export function summaryPanel(
  save: Remote<"save">,
  overview: Overview,
  reveal: (trail: Trail) => unknown,
): HTMLElement {
  const { info, history, shares } = overview;
  const { title, scene, playSeconds, fields } = info.summary;
  const health = h("div", { role: "status" }, h("p.hint", {}, "Checking…"));
  save.health().then(
    (found) => health.replaceChildren(...findings(found, overview)),
    (failure: Error) =>
      health.replaceChildren(verdict("warning", `Not checked: ${failure.message}`)),
  );
  const rows: [string, string][] = [
    ["Scene", scene],
    ["Played", playSeconds > 0 ? duration(playSeconds) : ""],
    ...Object.entries(fields),
    ["Saved", time(info.time)],
    ["Game version", `${info.version}`],
    ["Generation", `${number(info.generation)}, ${info.stable ? "stable" : "a snapshot"}`],
    ["File", bytes(overview.size) + (info.encrypted ? ", encrypted" : "")],
  ];
  const isOld = info.generation !== history[0]?.generation;
  return h(
    "aside",
    {},
    h(
      "section",
      { ariaLabel: "Summary" },
      info.summary.thumbnail.length > 0 && thumbnail(info.summary.thumbnail),
      h("h1", {}, title || overview.name),
      isOld && verdict("warning", "An earlier generation. A download makes it the newest."),
      facts(rows.filter(([, value]) => value !== "")),
    ),
    section("Health", health),
    shares.length > 0 && section("Largest entries", ...sizeBar(shares, reveal)),
  );
}
