// All that the page may ask about a save.
import { type FileOptions, openSave, type SaveFile, verifySave } from "savestone/inspect";
import { fieldsOf } from "./columns.ts";
import { Outline } from "./outline.ts";
import {
  follow,
  isList,
  isPart,
  isSmall,
  type Place,
  rootOf,
  startsWith,
  type Trail,
  textOf,
} from "./places.ts";
import { type Cell, range, type Sheet, type SheetRow, sampleRows, widthOf } from "./sheet.ts";
import { entryShares, sharesOf } from "./sizes.ts";

export interface SaveOptions {
  key?: Uint8Array;
  /** Default: the newest. */
  generation?: number;
}

export interface Line extends Cell {
  readonly trail: Trail;
  readonly name: string;
  readonly path: string;
  readonly type: string;
  /** Undefined if there is nothing to unfold. */
  readonly unfolded: boolean | undefined;
}

/** A generation's number, or the one in view with its edits. */
export type Side = number | "edited";

const MOST_HITS = 1000;
const MOST_CHANGES = 10_000;
const MOST_EDITED_PARTS = 2000;
const MOST_EDITED_TEXT = 100_000;

export class SaveSession {
  #bytes!: Uint8Array;
  #options!: FileOptions & { name: string };
  #generation: number | undefined;
  #opened: SaveFile | undefined;
  #file!: SaveFile;
  #root!: Place;
  #outline!: Outline;
  readonly #edits: { trail: Trail; json: string }[] = [];

  async open(file: File, { key, generation }: SaveOptions) {
    this.#bytes = await file.bytes();
    this.#options = { name: file.name, ...(key && { key }) };
    this.#generation = generation;
    const newest = await this.#load();
    this.#outline = new Outline(this.#root.count);
    return {
      name: file.name,
      size: file.size,
      info: this.#file.info,
      notes: newest.notes,
      history: newest.history(),
      entries: this.#root.count,
      shares: entryShares(this.#file),
    };
  }

  async #load(): Promise<SaveFile> {
    this.#opened?.close();
    const newest = await openSave(this.#bytes, this.#options);
    this.#opened = newest;
    this.#file = this.#generation ? newest.generation(this.#generation) : newest;
    this.#root = rootOf(this.#file, this.#options.name);
    return newest;
  }

  health() {
    return verifySave(this.#bytes, this.#options);
  }

  #cell(place: Place, trail: Trail): Cell {
    const edited = this.#edits.some(
      (edit) => startsWith(trail, edit.trail) || startsWith(edit.trail, trail),
    );
    return { text: textOf(place), kind: place.kind, mark: edited ? "edited" : undefined };
  }

  #line(trail: Trail): Line {
    const place = follow(this.#root, trail);
    const { name, path, type } = place;
    const unfolded = place.count > 0 ? this.#outline.isUnfolded(trail) : undefined;
    return { ...this.#cell(place, trail), trail, name, path, type, unfolded };
  }

  // ---- The tree ---------------------------------------------------------------------------------

  lines(start: number, end: number) {
    const total = this.#outline.lines;
    const rows = range(start, Math.min(end, total));
    return { total, rows: rows.map((line) => this.#line(this.#outline.trailAt(line))) };
  }

  /** Folds or unfolds a place, brings it into view and gives its line. */
  show(trail: Trail, unfolded?: boolean): number {
    this.#outline.unfold(this.#root, unfolded ? trail : trail.slice(0, -1));
    if (unfolded === false) this.#outline.fold(trail);
    return this.#outline.lineOf(trail);
  }

  search(text: string) {
    const trails: Trail[] = [];
    for (let index = 0; index < this.#root.count && trails.length <= MOST_HITS; index++) {
      const entry = this.#root.child(index);
      const own = entry.count === 0 ? `${entry.name}\n${entry.preview()}` : entry.name;
      if (own.toLowerCase().includes(text.toLowerCase())) trails.push([index]);
      if (!isPart(entry)) continue;
      for (const hit of entry.search(text, MOST_HITS + 1)) trails.push([index, ...hit.trail]);
    }
    const hits = trails.slice(0, MOST_HITS).map((trail) => this.#line(trail));
    return { hits, more: trails.length > MOST_HITS };
  }

  // ---- The grid ---------------------------------------------------------------------------------

  crumbs(trail: Trail) {
    return range(0, trail.length + 1).map((depth) => ({
      name: follow(this.#root, trail.slice(0, depth)).name,
      trail: trail.slice(0, depth),
    }));
  }

  /** The grid of a place's children; for a single value, the grid in which it is a cell. */
  sheet(of: Trail) {
    const isLeaf = of.length > 0 && follow(this.#root, of).count === 0;
    const trail = isLeaf ? this.#holderOf(of) : of;
    const place = follow(this.#root, trail);
    const fields = fieldsOf(place);
    const samples = sampleRows(place.count, fields.length).map((row) => place.child(row));
    const columns = fields.map(({ names, type, trail: down }) => {
      const name = names.join(".") || "value";
      const texts = samples.map((row) => textOf(follow(row, down)));
      return { name, type, width: widthOf([name, type, ...texts], fields.length > 1 ? 36 : 72) };
    });
    const labelWidth = widthOf(samples.map((row) => row.name));
    const [row = 0, ...down] = of.slice(trail.length);
    const column = fields.findIndex((field) => startsWith(down, field.trail));
    return {
      sheet: { rows: place.count, labelWidth, columns } satisfies Sheet,
      trail,
      type: place.type,
      crumbs: this.crumbs(trail),
      fields: fields.map((field) => field.trail),
      cell: isLeaf ? { row, column } : undefined,
    };
  }

  #holderOf(leaf: Trail): Trail {
    for (let depth = leaf.length - 1; depth > 0; depth--) {
      const place = follow(this.#root, leaf.slice(0, depth));
      if (!isList(place)) continue;
      const down = leaf.slice(depth + 1).join();
      if (fieldsOf(place).some((field) => field.trail.join() === down)) return leaf.slice(0, depth);
      break;
    }
    return leaf.slice(0, -1);
  }

  cells(trail: Trail, fields: Trail[], start: number, end: number): SheetRow[] {
    const place = follow(this.#root, trail);
    return range(start, Math.min(end, place.count)).map((index) => {
      const row = place.child(index);
      const cells = fields.map((down) => this.#cell(follow(row, down), [...trail, index, ...down]));
      return { label: row.name, cells };
    });
  }

  // ---- Editing ----------------------------------------------------------------------------------

  /** `json` is absent for what is too large to edit as text. */
  value(trail: Trail) {
    const place = follow(this.#root, trail);
    const json = isPart(place) && isSmall(place, MOST_EDITED_PARTS) ? place.json() : undefined;
    return {
      ...this.#line(trail),
      json: json && json.length <= MOST_EDITED_TEXT ? json : undefined,
    };
  }

  #set(trail: Trail, json: string): void {
    follow(this.#root, trail).set?.(json);
    this.#outline.fold(trail); // It may have other children now.
  }

  /** This and `undo` give the number of edits. */
  edit(trail: Trail, json: string): number {
    this.#set(trail, json);
    return this.#edits.push({ trail, json });
  }

  /** Starts again from the file, since JSON cannot say every value exactly. */
  async undo() {
    const undone = this.#edits.pop()?.trail ?? [];
    await this.#load();
    for (const { trail, json } of this.#edits) follow(this.#root, trail).set?.(json);
    this.#outline.fold(undone);
    return { edits: this.#edits.length, undone };
  }

  download(): Blob {
    return new Blob([this.#file.bytes()]);
  }

  json(trail: Trail): Blob {
    const place = follow(this.#root, trail);
    return new Blob([isPart(place) ? place.json(2) : "null", "\n"]);
  }

  // ---- Sizes and history ------------------------------------------------------------------------

  sizes(trail: Trail) {
    return { shares: sharesOf(this.#file, this.#root, trail), crumbs: this.crumbs(trail) };
  }

  async diff(before: Side, after: Side) {
    const stored = await openSave(this.#bytes, this.#options);
    try {
      const side = (which: Side) => (which === "edited" ? this.#file : stored.generation(which));
      return side(before).diff(side(after), MOST_CHANGES);
    } finally {
      stored.close();
    }
  }
}

export type Overview = Awaited<ReturnType<SaveSession["open"]>>;
