// The entries as a tree, which a search replaces with its hits.
import { h, styled } from "./dom.ts";
import { number, plural, tone } from "./format.ts";
import { latest, type Remote } from "./remote.ts";
import { Rows } from "./rows.ts";
import type { Trail } from "./worker/places.ts";
import type { Line } from "./worker/save.ts";

export interface TreeOptions {
  selected(trail: Trail): void;
  /** Enter on a single value. */
  chosen(trail: Trail): void;
}

const TYPING_PAUSE = 180;

const previewOf = (line: Line) => h(`span.value.${tone(line.kind)}`, {}, line.text);
const markOf = (line: Line) => (line.mark ? `is-${line.mark}` : "");

export class Tree {
  readonly element: HTMLElement;
  readonly #save: Remote<"save">;
  readonly #options: TreeOptions;
  readonly #input = h("input", {
    type: "search",
    placeholder: "Search names and values",
    ariaLabel: "Search",
  });
  readonly #count = h("p.count", { role: "status", hidden: true });
  readonly #tree: Rows<Line>;
  readonly #results: Rows<Line>;
  #hits: Line[] = [];

  constructor(save: Remote<"save">, options: TreeOptions) {
    this.#save = save;
    this.#options = options;
    const moved = (line: Line) => options.selected(line.trail);
    this.#tree = new Rows<Line>({
      role: "tree",
      label: "Entries",
      fetch: save.lines,
      render: (line) => this.#line(line),
      moved,
      key: (key, line) => this.#onKey(key, line),
    });
    this.#results = new Rows<Line>({
      role: "listbox",
      label: "Search results",
      rowHeight: 44,
      fetch: (start, end) => ({ total: this.#hits.length, rows: this.#hits.slice(start, end) }),
      render: (line) =>
        h(
          `div.row.hit.${markOf(line)}`,
          { role: "option", title: line.path },
          h("span", {}, line.path),
          previewOf(line),
        ),
      moved,
      key: (key, line) => key === "Enter" && options.chosen(line.trail),
    });
    this.#results.element.hidden = true;

    let typing = 0;
    this.#input.oninput = () => {
      clearTimeout(typing);
      typing = window.setTimeout(this.#search, TYPING_PAUSE);
    };
    this.#input.onkeydown = async (event) => {
      if (event.key !== "ArrowDown" && event.key !== "Enter") return;
      clearTimeout(typing);
      await this.#search();
      const list = this.#input.value ? this.#results : this.#tree;
      list.element.focus();
      list.moveTo(0);
    };
    const bar = h("div.bar", {}, this.#input, h("kbd", { ariaHidden: "true" }, "/"));
    this.element = h("div.tree", {}, bar, this.#count, this.#tree.element, this.#results.element);
  }

  /** Puts the cursor on a place, and folds or unfolds it if told to. */
  async show(trail: Trail, unfolded?: boolean): Promise<void> {
    await this.#tree.goTo(await this.#save.show(trail, unfolded));
  }

  /** After an edit. */
  refresh(): void {
    this.#tree.refresh();
    this.#searched = "";
    if (this.#input.value) this.#search();
  }

  #searched = "";
  readonly #search = latest(async () => {
    const text = this.#input.value;
    if (text && text === this.#searched) return;
    this.#searched = text;
    const lastHit = this.#hits[this.#results.cursor];
    const { hits, more } = text ? await this.#save.search(text) : { hits: [], more: false };
    this.#hits = hits;
    this.#count.textContent = more
      ? `The first ${number(hits.length)} matches`
      : plural(hits.length, "match", "matches");
    this.#tree.element.hidden = text !== "";
    this.#results.element.hidden = this.#count.hidden = text === "";
    await this.#results.goTo(hits.findIndex((hit) => hit.path === lastHit?.path));
    if (!text && lastHit) await this.show(lastHit.trail);
  });

  #onKey(key: string, line: Line): void {
    const { trail, unfolded } = line;
    if (key === "Enter" && unfolded === undefined) this.#options.chosen(trail);
    else if (key === "Enter") this.show(trail, !unfolded);
    else if (key === "ArrowRight" && unfolded) this.#tree.moveTo(this.#tree.cursor + 1);
    else if (key === "ArrowRight" && unfolded === false) this.show(trail, true);
    else if (key === "ArrowLeft" && unfolded) this.show(trail, false);
    else if (key === "ArrowLeft" && trail.length > 1) {
      this.show(trail.slice(0, -1));
      this.#options.selected(trail.slice(0, -1));
    }
  }

  #line(line: Line): HTMLElement {
    const twisty = h("span.twisty");
    const row = h(
      `div.row.${markOf(line)}`,
      { role: "treeitem", ariaLevel: `${line.trail.length}`, title: `${line.path}: ${line.type}` },
      twisty,
      h("span.name", {}, line.name),
      previewOf(line),
    );
    if (line.unfolded !== undefined) {
      row.ariaExpanded = `${line.unfolded}`;
      row.onmousedown = ({ target, detail }) => {
        if (target === twisty || detail === 2) this.show(line.trail, !line.unfolded);
      };
    }
    return styled(row, { "--depth": `${line.trail.length - 1}` });
  }
}
