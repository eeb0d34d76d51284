// The entry point "savestone/tables": designers' CSV, TSV and xlsx files.
import type { Note } from "./results.ts";

/** docs/tables.md describes each. */
export interface TableOptions {
  /** For messages. */
  name?: string;
  key?: string;
  encoding?: string;
  sheet?: string;
  dialect?: string;
  separator?: string;
  /** Every cell stays text as written, with no id, types or checks. */
  text?: boolean;
  /** Gives the table even if it has faults, which are then in `notes`. */
  keepFaulty?: boolean;
}

export declare function parseTable(source: Uint8Array | string, options?: TableOptions): Promise<Table>;

export declare class Table<Row = Record<string, unknown>> {
  readonly length: number;
  readonly columns: { name: string; type: string }[];
  /** Faults and warnings. */
  readonly notes: Note[];
  at(row: number): Row | undefined;
  find(id: string | number | bigint): Row | undefined;
  /** Any cell as text. */
  text(row: number, column: number): string;
  /** As a spreadsheet names the cell: "C14". */
  cellName(row: number, column: number): string;
  /**
   * The cell that a note is about; `column` is -1 for a whole row. It also works on the same file
   * parsed with `text`, which shows faulty cells as they were typed.
   */
  locate(note: Note): { row: number; column: number } | undefined;
  close(): void;
}
