// What a grid shows, whether of a save or of a table.

export interface Column {
  readonly name: string;
  readonly type: string;
  /** In characters. */
  readonly width: number;
}

export interface Sheet {
  readonly rows: number;
  readonly labelWidth: number;
  readonly columns: Column[];
}

export type Mark = "edited" | "fault" | "warning";

export interface Cell {
  readonly text: string;
  readonly kind: string;
  readonly mark?: Mark | undefined;
}

export interface SheetRow {
  readonly label: string;
  readonly mark?: Mark | undefined;
  readonly cells: Cell[];
}

export const range = (start: number, end: number) =>
  Array.from({ length: Math.max(end - start, 0) }, (_, i) => start + i);

/** A few rows from all along a list, to choose widths by. */
export function sampleRows(rows: number, columns: number): number[] {
  const count = Math.min(rows, Math.max(2, Math.min(60, Math.floor(20_000 / columns))));
  return range(0, count).map((i) => Math.round((i * (rows - 1)) / Math.max(count - 1, 1)));
}

/** Most East Asian characters are twice as wide as the others. */
const widthOfOne = (text: string) => text.length + (text.match(/[\u2e80-\ud7ff]/g)?.length ?? 0);
export const widthOf = (texts: string[], most = 36) =>
  Math.min(Math.max(2, ...texts.map((text) => widthOfOne(text.slice(0, most)))), most);
