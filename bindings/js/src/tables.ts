// The entry point "savestone/tables": designers' CSV, TSV and xlsx files.
import { platform } from "#platform";
import type { Engine, Pointer } from "./native/engine.ts";
import { fullEngine } from "./native/full.ts";
import { readNotes } from "./native/records.ts";
import * as structs from "./native/structs.ts";
import { type Note, SavestoneError, statuses } from "./results.ts";
import { type Schema, typeOfSchema } from "./schema.ts";
import { type Limits, marshalOf } from "./values/marshal.ts";
import { decodeText } from "./values/text.ts";
import { readType, type Type, typeName } from "./values/types.ts";

type Optional<T> = { [K in keyof T]?: T[K] | undefined };

/** What a column holds, said outside the file. Values are written as they would be in a cell. */
export type ColumnRule = { name: string } & Optional<{
  /** As in a types row: "int", "float?", "date", "enum(low|high)", "list<int>". */
  type: string;
  initial: string;
  min: string;
  max: string;
  required: boolean;
  unique: boolean;
  indexed: boolean;
}>;

/** These are the options of the C library's tables, whose manual describes each. */
export type TableOptions<Row = Record<string, unknown>> = Optional<{
  /** The struct that each row becomes. Without it, types come from `columns`, the types row or the cells. */
  schema: Schema<Row>;
  /** For messages. */
  name: string;
  /** The id's column, or several separated by commas, or "-" for none. */
  key: string;
  encoding: string;
  sheet: string;
  dialect: string;
  comment: string;
  namesRow: number;
  typesRow: number;
  dataRow: number;
  separator: string;
  decimal: string;
  continuation: boolean;
  constants: boolean;
  /** Every cell stays text as written, with no id, types or checks. */
  text: boolean;
  /** Columns that `schema` has no field for are left out, instead of a fault. */
  subset: boolean;
  /** Gives the table even if it has faults, which are then in `notes`. */
  keepFaulty: boolean;
  columns: ColumnRule[];
  mostRows: number;
  mostColumns: number;
  limits: Limits;
}>;

export type Term = string | number | bigint | boolean;

/** In the order of `svs_comparison`. */
const comparisons = ["=", "!=", "<", "<=", ">", ">=", "contains"] as const;

export interface Query {
  /** All must hold: `[["price", "<", 100]]`. */
  where?: [column: string, is: (typeof comparisons)[number], term: Term][];
  /** Columns separated by commas, each with a `-` in front for descending order: "-price,name". */
  orderBy?: string;
  offset?: number;
  limit?: number;
}

/** A table that did not load. Its message is the first fault, and `notes` has all of them. */
export class TableError extends SavestoneError {
  readonly notes: Note[];

  /** @internal */
  constructor(first: SavestoneError, notes: Note[]) {
    super(first.status, first.message, first);
    this.notes = notes;
  }
}

function character(text: string | undefined): number | undefined {
  if (!text) return undefined;
  if (text.length === 1 && text < "\x80") return text.charCodeAt(0);
  throw new SavestoneError("misuse", `"${text}" is not one ASCII character`);
}

export async function parseTable<Row = Record<string, unknown>>(
  source: Uint8Array | string,
  { schema, name = "table", separator, decimal, columns = [], ...plain }: TableOptions<Row> = {},
): Promise<Table<Row>> {
  const engine = await fullEngine();
  const type = typeOfSchema(schema);
  return engine.frame(() => {
    const { data, size } = engine.copy(
      typeof source === "string" ? new TextEncoder().encode(source) : source,
    );
    const report = engine.present(engine.c.svs_report_create(0));
    engine.defer(() => engine.c.svs_report_destroy(report));
    const options = engine.make(structs.tableOptions, {
      ...plain,
      ...(typeof source === "string" && { encoding: undefined }),
      type: type && marshalOf(engine).address(type),
      separator: character(separator),
      decimal: character(decimal),
      columns: engine.makeArray(structs.columnRule, columns),
      columnCount: columns.length,
      report,
      workbooks: engine.c.svs_xlsx_reader(),
    });
    const table = engine.call("svs_table_parse", data, size, name, options, engine.error);
    if (!table) throw new TableError(engine.failure(), readNotes(engine, report));
    return new Table<Row>(engine, table, type, readNotes(engine, report));
  });
}

/** Fetches a URL in a browser, and reads a file in Node.js. */
export async function loadTable<Row = Record<string, unknown>>(
  source: string | URL,
  options: TableOptions<Row> = {},
): Promise<Table<Row>> {
  return parseTable(await platform.read(source), { name: String(source), ...options });
}

// The schema's type is held until the table that uses it has gone.
const unclosed = new FinalizationRegistry<{
  engine: Engine;
  table: Pointer;
  type: Type | undefined;
}>(({ engine, table }) => engine.c.svs_table_release(table));

const termOf = (term: Term) =>
  typeof term === "number" ? { number: term } : { text: String(term) };

/** The rows stay in WebAssembly, and each becomes a new object when it is asked for. */
export class Table<Row = Record<string, unknown>> implements Disposable {
  readonly length: number;
  readonly columns: { name: string; type: string }[];
  /** Warnings, and with `keepFaulty` faults. */
  readonly notes: Note[];
  readonly #engine: Engine;
  #rowType: Type | undefined;
  #pointer: Pointer;

  /** @internal */
  constructor(engine: Engine, table: Pointer, type: Type | undefined, notes: Note[]) {
    this.#engine = engine;
    this.#pointer = table;
    this.#rowType = type;
    this.notes = notes;
    this.length = engine.c.svs_table_row_count(table);
    this.columns = Array.from({ length: engine.c.svs_table_column_count(table) }, (_, column) => {
      const field = engine.read(structs.field, engine.c.svs_table_field(table, column));
      return { name: field.name, type: typeName(readType(engine, field.type)) };
    });
    unclosed.register(this, { engine, table, type }, this);
  }

  get #table(): Pointer {
    if (!this.#pointer) throw new SavestoneError("misuse", "the table has been closed");
    return this.#pointer;
  }

  /** The row at this position, from 0. */
  at(row: number): Row | undefined {
    const engine = this.#engine;
    if (!Number.isInteger(row) || row < 0 || row >= this.length) return undefined;
    return engine.frame(() => {
      const view = engine.allocate(structs.value.size);
      engine.c.svs_table_row_value(view, this.#table, row);
      this.#rowType ??= readType(engine, engine.u32(view));
      return marshalOf(engine).convert(view, this.#rowType) as Row;
    });
  }

  /** The row with this id, which may have several parts. */
  find(...id: Term[]): Row | undefined {
    const engine = this.#engine;
    return this.at(
      engine.frame(() =>
        engine.c.svs_table_find_key(
          this.#table,
          engine.makeArray(structs.term, id.map(termOf)),
          id.length,
        ),
      ),
    );
  }

  select({ where = [], limit = this.length, ...order }: Query = {}): Row[] {
    const engine = this.#engine;
    return engine.frame(() => {
      const conditions = where.map(([column, is, term]) => {
        if (!comparisons.includes(is))
          throw new SavestoneError("misuse", `"${is}" is not one of ${comparisons.join(" ")}`);
        return { column, is: comparisons.indexOf(is), term: termOf(term) };
      });
      const query = {
        ...order,
        where: engine.makeArray(structs.condition, conditions),
        whereCount: where.length,
      };
      const most = Math.max(0, Math.min(limit, this.length));
      const [rows, count] = [engine.allocate(4 * most + 4), engine.allocate(4)];
      engine.must(
        "svs_table_select",
        this.#table,
        engine.make(structs.query, query),
        rows,
        most,
        count,
      );
      return Array.from(
        { length: engine.u32(count) },
        (_, i) => this.at(engine.u32(rows + 4 * i))!,
      );
    });
  }

  *[Symbol.iterator](): Iterator<Row> {
    for (let row = 0; row < this.length; row++) yield this.at(row)!;
  }

  #written(write: (buffer: Pointer) => void): string {
    return this.#engine.frame(() => {
      const buffer = this.#engine.buffer();
      write(buffer);
      const bytes = this.#engine.spanned(buffer);
      return decodeText(bytes, 0, bytes.length);
    });
  }

  /** Any cell as text. */
  text(row: number, column: number): string {
    return this.#written((buffer) =>
      this.#engine.must("svs_table_format", this.#table, row, column, buffer),
    );
  }

  toCsv(): string {
    return this.#written((buffer) => {
      const rows = this.#engine.allocate(structs.value.size);
      this.#engine.c.svs_table_value(rows, this.#table);
      this.#engine.must("svs_csv_write", rows, buffer);
    });
  }

  /** In a table with a column for each language, the text for `id`; otherwise `id` itself. */
  translate(id: string, language: string, fallback?: string): string {
    const engine = this.#engine;
    return engine.frame(() =>
      engine.text(
        engine.call("svs_table_translate", this.#table, engine.string(id), language, fallback),
      ),
    );
  }

  /** As a spreadsheet names the cell: "C14". */
  cellName(row: number, column: number): string {
    const engine = this.#engine;
    return engine.frame(() => {
      const place = engine.allocate(structs.place.size);
      engine.c.svs_table_place(place, this.#table, row, column);
      return engine.read(structs.place, place).cell;
    });
  }

  /**
   * The cell that a note is about; `column` is -1 for a whole row. It also works on the same file
   * parsed with `text`, which shows faulty cells as they were typed.
   */
  locate(note: Note): { row: number; column: number } | undefined {
    const engine = this.#engine;
    return engine.frame(() => {
      const given = engine.make(structs.note, {
        ...note,
        kind: 1,
        status: statuses.indexOf(note.status),
      });
      const [row, column] = [engine.allocate(4), engine.allocate(4)];
      if (!engine.c.svs_table_locate(this.#table, given, row, column)) return undefined;
      return { row: engine.u32(row), column: engine.u32(column) | 0 };
    });
  }

  /** Frees it now, instead of when it is garbage. */
  close(): void {
    if (unclosed.unregister(this)) this.#engine.c.svs_table_release(this.#pointer);
    this.#pointer = 0;
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
