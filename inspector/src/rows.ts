// A scrolling list of any length, of which only the rows in view exist. It has one tab stop and a
// cursor that the keyboard moves.
import { h, present, styled } from "./dom.ts";
import { latest } from "./remote.ts";

export interface RowsOptions<Row> {
  role: "tree" | "grid" | "listbox";
  label: string;
  rowHeight?: number;
  headerHeight?: number;
  fetch(start: number, end: number): Page<Row> | Promise<Page<Row>>;
  /** In a grid, the cell under the cursor gets `aria-selected` here; other rows get it for free. */
  render(row: Row, index: number): HTMLElement;
  header?(): HTMLElement;
  /** The user moved the cursor, or clicked. */
  moved?(row: Row, index: number): void;
  /** Left, Right or Enter. */
  key?(key: string, row: Row): void;
}

export interface Page<Row> {
  total: number;
  rows: Row[];
}

/** Browsers cap an element's height, so past this a pixel of scrolling stands for several. */
const TALLEST = 8_000_000;
let lists = 0;

export class Rows<Row> {
  readonly element: HTMLElement;
  readonly extent = h("div.extent");
  cursor = -1;
  readonly #window = h("div.window");
  readonly #options: Required<Pick<RowsOptions<Row>, "rowHeight" | "headerHeight">> &
    RowsOptions<Row>;
  readonly #cursorId = `cursor-${++lists}`;
  #total = 0;
  #wantsCursor = false;

  constructor(options: RowsOptions<Row>) {
    this.#options = { rowHeight: 26, headerHeight: 0, ...options };
    this.extent.append(this.#window);
    this.element = h(
      "div.rows",
      { role: options.role, ariaLabel: options.label, tabIndex: 0 },
      this.extent,
    );
    styled(this.element, { "--row": `${this.#options.rowHeight}px` });
    this.element.onscroll = () => this.refresh();
    this.element.onkeydown = (event) => this.#onKey(event);
    new ResizeObserver(() => this.refresh()).observe(this.element);
  }

  get #view(): number {
    return Math.max(this.element.clientHeight - this.#options.headerHeight, 0);
  }

  /** Pixels of rows for each pixel of scrolling. */
  get #gearing(): number {
    const height = this.#total * this.#options.rowHeight;
    return height > TALLEST ? (height - this.#view) / (TALLEST - this.#view) : 1;
  }

  /** Puts the cursor on a row, and scrolls to it. */
  goTo(index: number): Promise<void> {
    this.cursor = index;
    this.#wantsCursor = index >= 0;
    return this.refresh();
  }

  #scrollToCursor(): void {
    const { rowHeight } = this.#options;
    const top = this.element.scrollTop * this.#gearing;
    const above = this.cursor * rowHeight;
    const below = above + rowHeight - this.#view;
    if (top > above + this.#view || top < below - this.#view)
      this.element.scrollTop = (above + below) / 2 / this.#gearing;
    else if (top > above) this.element.scrollTop = Math.floor(above / this.#gearing);
    else if (top < below) this.element.scrollTop = Math.ceil(below / this.#gearing);
  }

  readonly refresh = latest(async () => {
    const { rowHeight, headerHeight } = this.#options;
    const follows = this.#wantsCursor && this.#view > 0;
    if (follows) {
      this.#wantsCursor = false;
      this.#scrollToCursor();
    }
    const top = this.element.scrollTop * this.#gearing;
    const start = Math.floor(top / rowHeight);
    const { total, rows } = await this.#options.fetch(
      start,
      start + Math.ceil(this.#view / rowHeight) + 1,
    );
    if (total !== this.#total) {
      this.#total = total;
      styled(this.extent, { height: `${Math.min(total * rowHeight, TALLEST) + headerHeight}px` });
      this.#wantsCursor ||= follows;
      this.refresh();
      return;
    }
    this.#paint(rows, start, top - start * rowHeight);
  });

  #paint(rows: Row[], start: number, offset: number): void {
    const elements = rows.map((row, i) => {
      const element = this.#options.render(row, start + i);
      if (this.#options.role !== "grid") element.ariaSelected = `${start + i === this.cursor}`;
      // Not a click, since the row may be painted anew between the press and the release.
      element.addEventListener("mousedown", () => {
        this.goTo(start + i);
        this.#options.moved?.(row, start + i);
      });
      return element;
    });
    const body = styled(h("div", {}, ...elements), { translate: `0 ${-offset}px` });
    const height = Math.min(this.element.clientHeight, this.extent.offsetHeight);
    styled(this.#window, { height: `${height}px` });
    this.#window.replaceChildren(...present([this.#options.header?.(), body]));
    const selected = body.querySelector("[aria-selected=true]");
    if (selected) selected.id = this.#cursorId;
    this.element.setAttribute("aria-activedescendant", selected?.id ?? "");
  }

  async #rowAt(index: number): Promise<Row | undefined> {
    return (await this.#options.fetch(index, index + 1)).rows[0];
  }

  readonly #announce = latest(async () => {
    const index = this.cursor;
    const row = index >= 0 ? await this.#rowAt(index) : undefined;
    if (row !== undefined) this.#options.moved?.(row, index);
  });

  /** As if the user had moved there. */
  moveTo(index: number): void {
    this.goTo(Math.max(Math.min(index, this.#total - 1), 0));
    this.#announce();
  }

  async #onKey(event: KeyboardEvent): Promise<void> {
    if (event.altKey || event.metaKey || this.#total === 0) return;
    const page = Math.max(Math.floor(this.#view / this.#options.rowHeight) - 1, 1);
    const steps: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -page,
      PageDown: page,
      Home: -this.#total,
      End: this.#total,
    };
    const step = steps[event.key];
    if (step === undefined && !["ArrowLeft", "ArrowRight", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (step !== undefined || this.cursor < 0) return this.moveTo(this.cursor + (step ?? 0));
    const row = await this.#rowAt(this.cursor);
    if (row !== undefined) this.#options.key?.(event.key, row);
  }
}
