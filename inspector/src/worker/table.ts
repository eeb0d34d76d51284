// All that the page may ask about a table. It is read twice: with its types, to find the faults,
// and as text, to show each cell as it was typed.
import { parseTable, type Table, type TableOptions } from "savestone/tables";
import { type Mark, range, type Sheet, type SheetRow, sampleRows, widthOf } from "./sheet.ts";

export interface Fault {
  readonly mark: Mark;
  /** Such as "C14" or "line 3". */
  readonly where: string;
  readonly reason: string;
  readonly cell: { row: number; column: number } | undefined;
}

const LONGEST_CELL = 200;
const WHOLE_ROW = -1;

export class TableSession {
  #text!: Table;
  #kinds: string[] = [];
  #faults: Fault[] = [];
  #byRow = new Map<number | undefined, Fault[]>();

  async open(file: File, options: TableOptions) {
    const bytes = await file.bytes();
    const typed = await parseTable(bytes, { ...options, name: file.name, keepFaulty: true });
    const text = await parseTable(bytes, {
      ...options,
      name: file.name,
      text: true,
      keepFaulty: true,
    });
    const types = new Map(typed.columns.map(({ name, type }) => [name, type]));
    this.#text = text;
    this.#kinds = text.columns.map(
      ({ name }) => types.get(name)?.replace(/^string\??$|\?$/, "") ?? "",
    );
    this.#faults = typed.notes
      .toSorted((a, b) => a.line - b.line || a.column - b.column)
      .map((note) => {
        const cell = text.locate(note);
        const line = note.line > 0 ? `line ${note.line}` : "file";
        const where = cell && cell.column >= 0 ? text.cellName(cell.row, cell.column) : line;
        const reason = cell
          ? note.reason.replace(/^column ".*?" \([A-Z]+\d+\): /, "")
          : note.reason;
        return { mark: note.kind === "fault" ? "fault" : "warning", where, reason, cell };
      });
    this.#byRow = Map.groupBy(this.#faults, (fault) => fault.cell?.row);
    typed.close();

    const samples = sampleRows(text.length, text.columns.length);
    const columns = text.columns.map(({ name }, column) => {
      const type = types.get(name) ?? "";
      const texts = samples.map((row) => text.text(row, column));
      return { name, type, width: widthOf([name, type.slice(0, 14), ...texts]) };
    });
    const labelWidth = widthOf(samples.map((row) => this.#label(row)));
    const faults = this.#faults.filter((fault) => fault.mark === "fault").length;
    return {
      sheet: { rows: text.length, labelWidth, columns } satisfies Sheet,
      faults,
      warnings: this.#faults.length - faults,
    };
  }

  /** The row's number in a spreadsheet. */
  #label(row: number): string {
    return this.#text.cellName(row, 0).replace(/^\D+/, "");
  }

  #faultsAt(row: number, column: number): Fault[] {
    return this.#byRow.get(row)?.filter((fault) => fault.cell?.column === column) ?? [];
  }

  cells(start: number, end: number, left: number, right: number): SheetRow[] {
    return range(start, Math.min(end, this.#text.length)).map((row) => ({
      label: this.#label(row),
      mark: this.#byRow.get(row)?.[0]?.mark,
      cells: range(left, right).map((column) => ({
        text: this.#text.text(row, column).slice(0, LONGEST_CELL),
        kind: this.#kinds[column] ?? "",
        mark: (this.#faultsAt(row, column)[0] ?? this.#faultsAt(row, WHOLE_ROW)[0])?.mark,
      })),
    }));
  }

  cell(row: number, column: number) {
    return {
      name: this.#text.cellName(row, column),
      text: this.#text.text(row, column).slice(0, 100 * LONGEST_CELL),
      faults: [...this.#faultsAt(row, column), ...this.#faultsAt(row, WHOLE_ROW)],
    };
  }

  faults(start: number, end: number) {
    return { total: this.#faults.length, rows: this.#faults.slice(start, end) };
  }

  /** The next cell after this one that holds `text`, going round. */
  find(text: string, row: number, column: number) {
    const width = this.#kinds.length;
    const count = this.#text.length * width;
    const wanted = text.toLowerCase();
    for (let step = 1; step <= count; step++) {
      const at = (row * width + column + step) % count;
      const cell = { row: Math.floor(at / width), column: at % width };
      if (this.#text.text(cell.row, cell.column).toLowerCase().includes(wanted)) return cell;
    }
    return undefined;
  }
}
