// The screen for a save.
import { button, download, h } from "./dom.ts";
import { Entries } from "./entries.ts";
import { plural } from "./format.ts";
import { History } from "./history.ts";
import type { Remote } from "./remote.ts";
import { Sizes } from "./sizes.ts";
import { summaryPanel } from "./summary.ts";
import type { Trail } from "./worker/places.ts";
import type { Overview } from "./worker/save.ts";

export interface Screen {
  content: HTMLElement[];
  actions?: HTMLElement[];
  /** Whether leaving it would lose edits. */
  isDirty?(): boolean;
}

interface Tab {
  name: string;
  element: HTMLElement;
  shown?(): void;
}

function tabs(pages: Tab[]) {
  const panel = h("div.fill", { role: "tabpanel" }, ...pages.map((page) => page.element));
  let current = 0;
  const show = (index: number) => {
    current = index;
    for (const [i, tab] of buttons.entries()) {
      Object.assign(tab, { ariaSelected: `${i === index}`, tabIndex: i === index ? 0 : -1 });
      (pages[i] as Tab).element.hidden = i !== index;
    }
    panel.ariaLabel = pages[index]?.name ?? "";
    pages[index]?.shown?.();
  };
  const buttons = pages.map(({ name }, index) =>
    h("button.plain", { role: "tab", onclick: () => show(index) }, name),
  );
  const list = h("div.tabs", { role: "tablist" }, ...buttons);
  list.onkeydown = ({ key }) => {
    if (key !== "ArrowLeft" && key !== "ArrowRight") return;
    show((current + (key === "ArrowLeft" ? pages.length - 1 : 1)) % pages.length);
    buttons[current]?.focus();
  };
  show(0);
  return { element: h("div.detail", {}, list, panel), show, refresh: () => show(current) };
}

export function saveScreen(
  save: Remote<"save">,
  overview: Overview,
  browse: (generation: number) => unknown,
): Screen {
  let edits = 0;
  let dirty = false;
  const count = h("span.edits", { role: "status" });
  const edited = (now: number) => {
    edits = now;
    dirty = edits > 0;
    count.textContent = edits > 0 ? plural(edits, "edit") : "";
    undo.hidden = edits === 0;
    fetchFile.hidden = edits === 0 && overview.info.generation === overview.history[0]?.generation;
    pages.refresh();
  };
  const reveal = (trail: Trail) => {
    pages.show(0);
    return entries.reveal(trail);
  };
  const undo = button("Undo", async () => {
    const result = await save.undo();
    edited(result.edits);
    await entries.changed(result.undone);
  });
  const fetchFile = button(
    "Download",
    async () => {
      download(await save.download(), overview.name);
      dirty = false;
    },
    "primary",
  );

  const entries = new Entries(save, edited);
  const sizes = new Sizes(save, reveal);
  const history = new History(save, overview, browse);
  const pages = tabs([
    { name: "Entries", element: entries.element },
    { name: "Size", element: sizes.element, shown: () => sizes.show([]) },
    { name: "History", element: history.element, shown: () => history.show(edits) },
  ]);
  edited(0);
  return {
    content: [summaryPanel(save, overview, reveal), pages.element],
    actions: [count, undo, fetchFile],
    isDirty: () => dirty,
  };
}
