// Rows and columns, of which only those in view exist.
import { h, styled } from "./dom.ts";
import { tone } from "./format.ts";
import { Rows } from "./rows.ts";
import type { Cell, Sheet, SheetRow } from "./worker/sheet.ts";

export interface GridOptions {
  label: string;
  sheet: Sheet;
  cells(start: number, end: number, left: number, right: number): Promise<SheetRow[]>;
  moved(row: number, column: number): void;
  /** Enter or a double click. */
  chosen?(row: number, column: number): void;
}

/** A row, and the first column that it has. */
type Slice = SheetRow & { left: number };

/** For the monospaced font in base.css, and a cell's padding. */
const pixels = (characters: number) => Math.ceil(characters * 7.6) + 26;

export class Grid {
  readonly element: HTMLElement;
  readonly #options: GridOptions;
  readonly #rows: Rows<Slice>;
  readonly #labelWidth: number;
  /** Where each column starts, and where the last ends. */
  readonly #edges = [0];
  #column = 0;
  #shown = { left: 0, right: 0 };

  constructor(options: GridOptions) {
    const { rows, columns, labelWidth } = options.sheet;
    this.#options = options;
    this.#labelWidth = pixels(labelWidth);
    for (const { width } of columns) this.#edges.push(this.#edge(-1) + pixels(width));
    this.#rows = new Rows<Slice>({
      role: "grid",
      label: options.label,
      headerHeight: 44,
      fetch: async (start, end) => {
        const { left, right } = this.#inView();
        const found = await options.cells(start, end, left, right);
        this.#shown = { left, right };
        return { total: rows, rows: found.map((row) => ({ ...row, left })) };
      },
      header: () => this.#header(),
      render: (row, index) => this.#row(row, index),
      moved: (_, index) => options.moved(index, this.#column),
      key: (key) => this.#onKey(key),
    });
    this.element = this.#rows.element;
    this.element.ariaRowCount = `${rows + 1}`;
    this.element.ariaColCount = `${columns.length + 1}`;
    styled(this.#rows.extent, {
      width: `${this.#labelWidth + this.#edge(-1)}px`,
      "--label": `${this.#labelWidth}px`,
    });
  }

  get cursor() {
    return { row: this.#rows.cursor, column: this.#column };
  }

  refresh(): Promise<void> {
    return this.#rows.refresh();
  }

  goTo(row: number, column: number): void {
    this.#column = Math.max(Math.min(column, this.#edges.length - 2), 0);
    const room = this.element.clientWidth - this.#labelWidth;
    const least = Math.max(this.element.scrollLeft, this.#edge(this.#column + 1) - room);
    this.element.scrollLeft = Math.min(least, this.#edge(this.#column));
    this.#rows.goTo(row);
    this.#options.moved(row, this.#column);
  }

  #onKey(key: string): void {
    if (key === "Enter") this.#options.chosen?.(this.#rows.cursor, this.#column);
    else this.goTo(this.#rows.cursor, this.#column + (key === "ArrowLeft" ? -1 : 1));
  }

  #edge(column: number): number {
    return this.#edges.at(column) ?? 0;
  }

  #inView() {
    const { scrollLeft, clientWidth } = this.element;
    const before = (x: number) => this.#edges.findLastIndex((edge) => edge <= Math.max(x, 0));
    const right = Math.min(before(scrollLeft + clientWidth + 300) + 1, this.#edges.length - 1);
    return { left: before(scrollLeft - 300), right };
  }

  #place(cell: HTMLElement, column: number): HTMLElement {
    cell.ariaColIndex = `${column + 2}`;
    return styled(cell, {
      left: `${this.#labelWidth + this.#edge(column)}px`,
      width: `${this.#edge(column + 1) - this.#edge(column)}px`,
    });
  }

  #header(): HTMLElement {
    const { left, right } = this.#shown;
    const cells = this.#options.sheet.columns.slice(left, right).map(({ name, type }, i) => {
      const align = tone(type.replace(/\?$/, "")) === "number" ? "right" : "";
      const cell = h(
        `div.cell.${align}`,
        { role: "columnheader", title: `${name}: ${type}` },
        h("b", {}, name),
        h("small", {}, type),
      );
      return this.#place(cell, left + i);
    });
    return h("div.row.head", { role: "row", ariaRowIndex: "1" }, h("div.label"), ...cells);
  }

  #cell({ text, kind, mark }: Cell, row: number, column: number): HTMLElement {
    const isColumn = this.#options.sheet.columns[column]?.type !== "";
    const align = isColumn && tone(kind) === "number" ? "right" : "";
    const cell = h(
      `div.cell.${tone(kind)}.${align}.${mark ? `is-${mark}` : ""}`,
      { role: "gridcell" },
      text,
    );
    cell.ariaSelected = `${row === this.#rows.cursor && column === this.#column}`;
    if (mark === "fault") cell.ariaInvalid = "true";
    cell.onmousedown = (event) => {
      this.#column = column;
      if (event.detail !== 2) return;
      event.preventDefault(); // Or the grid would take the focus back.
      this.#options.chosen?.(row, column);
    };
    return this.#place(cell, column);
  }

  #row({ label, mark, cells, left }: Slice, index: number): HTMLElement {
    return h(
      `div.row.${index === this.#rows.cursor ? "current" : ""}`,
      { role: "row", ariaRowIndex: `${index + 2}` },
      h(`div.label.${mark ? `is-${mark}` : ""}`, { role: "rowheader" }, label),
      ...cells.map((cell, i) => this.#cell(cell, index, left + i)),
    );
  }
}
