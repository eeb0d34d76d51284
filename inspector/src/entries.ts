// The Entries tab: the tree, the grid of what is selected in it, and the editor.
import { button, crumbs, download, h, present } from "./dom.ts";
import { Editor } from "./editor.ts";
import { plural } from "./format.ts";
import { Grid } from "./grid.ts";
import { latest, type Remote } from "./remote.ts";
import { Tree } from "./tree.ts";
import type { Trail } from "./worker/places.ts";

export class Entries {
  readonly element: HTMLElement;
  readonly #save: Remote<"save">;
  readonly #tree: Tree;
  readonly #editor: Editor;
  readonly #bar = h("div.bar");
  readonly #holder = h("div.fill");
  #grid: Grid | undefined;
  /** Where the focus goes back to after an edit. */
  #cameFromTree = false;

  constructor(save: Remote<"save">, edited: (edits: number) => void) {
    this.#save = save;
    this.#tree = new Tree(save, {
      selected: (trail) => this.#select(trail),
      chosen: async (trail) => {
        await this.#select(trail);
        await this.#showValue(trail);
        this.#cameFromTree = true;
        this.#editor.focus();
      },
    });
    const apply = async (trail: Trail, json: string) => {
      edited(await save.edit(trail, json));
      if (trail.join() === this.#shown) return this.changed(trail);
      this.#tree.refresh();
      await Promise.all([this.#grid?.refresh(), this.#showValue(trail)]);
    };
    this.#editor = new Editor(apply, () => {
      const list = this.#tree.element.querySelector<HTMLElement>(".rows:not([hidden])");
      (this.#cameFromTree ? list : this.#grid?.element)?.focus();
    });
    const detail = h("div.detail", {}, this.#bar, this.#holder, this.#editor.element);
    this.element = h("div.split", {}, this.#tree.element, detail);
    this.#select([]);
  }

  async reveal(trail: Trail): Promise<void> {
    await Promise.all([this.#tree.show(trail), this.#select(trail)]);
    this.#grid?.element.focus();
  }

  /** The value there is another now. */
  async changed(trail: Trail): Promise<void> {
    this.#tree.refresh();
    this.#shown = undefined;
    await this.#select(trail);
  }

  readonly #showValue = latest(async (trail: Trail) => {
    this.#editor.show(await this.#save.value(trail));
  });

  #shown: string | undefined;
  readonly #select = latest(async (of: Trail) => {
    const { sheet, trail, type, fields, cell, ...found } = await this.#save.sheet(of);
    const trailOf = (row: number, column: number) => [...trail, row, ...(fields[column] ?? [])];
    if (!this.#grid || this.#shown !== trail.join()) {
      this.#shown = trail.join();
      this.#grid = new Grid({
        label: "Values",
        sheet,
        cells: (start, end, left, right) =>
          this.#save.cells(trail, fields.slice(left, right), start, end),
        moved: (row, column) => this.#showValue(trailOf(row, column)),
        chosen: (row, column) => this.#choose(trailOf(row, column)),
      });
      this.#holder.replaceChildren(this.#grid.element);
      const name = `${found.crumbs.at(-1)?.name}.json`;
      const exportJson = async () => download(await this.#save.json(trail), name);
      this.#bar.replaceChildren(
        ...present([
          crumbs(found.crumbs, (to) => this.reveal(to)),
          h(
            "span.dim",
            {},
            trail.length > 0
              ? `${type} · ${plural(sheet.rows, "row")}`
              : plural(sheet.rows, "entry", "entries"),
          ),
          trail.length > 0 && button("Export JSON", exportJson),
        ]),
      );
    }
    if (cell) this.#grid.goTo(cell.row, cell.column);
    await this.#showValue(of);
  });

  /** Goes into a cell that has parts, and edits any other. */
  async #choose(trail: Trail): Promise<void> {
    if ((await this.#save.value(trail)).unfolded !== undefined) return this.reveal(trail);
    await this.#showValue(trail);
    this.#cameFromTree = false;
    this.#editor.focus();
  }
}
