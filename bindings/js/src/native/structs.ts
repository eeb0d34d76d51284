// The public headers' structs as wasm32 lays them out, up to the last member that is used here.
// native/CMakeLists.txt checks each size.

const scalarSizes = { u8: 1, bool: 1, u32: 4, text: 4, i64: 8, f64: 8 } as const;

/** Pointers and sizes are "u32", a `const char *` is "text", and a number is a `char[N]`. */
export type Member = keyof typeof scalarSizes | number | Struct;
type Members = Record<string, Member>;

export interface Struct<M extends Members = Members> {
  readonly size: number;
  readonly alignment: number;
  readonly members: M;
  readonly offsets: { readonly [K in keyof M]: number };
}

interface Scalars {
  u8: number;
  bool: boolean;
  u32: number;
  text: string;
  i64: bigint;
  f64: number;
}

export type Contents<M> = M extends keyof Scalars
  ? Scalars[M]
  : M extends Struct<infer Inner>
    ? { [K in keyof Inner]: Contents<Inner[K]> }
    : string;

/** What is left out is zero. */
export type Given<M> = M extends "i64"
  ? number | bigint
  : M extends Struct<infer Inner>
    ? { readonly [K in keyof Inner]?: Given<Inner[K]> | undefined }
    : Contents<M>;

function extent(member: Member): { size: number; alignment: number } {
  if (typeof member === "object") return member;
  if (typeof member === "number") return { size: member, alignment: 1 };
  return { size: scalarSizes[member], alignment: scalarSizes[member] };
}

function struct<const M extends Members>(_name: string, size: number, members: M): Struct<M> {
  const offsets: Record<string, number> = {};
  let end = 0;
  let widest = 1;
  for (const [name, member] of Object.entries(members)) {
    const { size, alignment } = extent(member);
    offsets[name] = Math.ceil(end / alignment) * alignment;
    end = offsets[name] + size;
    widest = Math.max(widest, alignment);
  }
  return { size, alignment: widest, members, offsets: offsets as Struct<M>["offsets"] };
}

export const span = struct("svs_span", 8, { data: "u32", size: "u32" });
export const buffer = struct("svs_buffer", 24, { data: "u32", size: "u32" });
export const value = struct("svs_value", 12, { type: "u32", data: "u32", row: "u32" });
export const limits = struct("svs_limits", 32, { bytes: "i64", elements: "i64" });
export const error = struct("svs_error", 1596, {
  status: "u32",
  line: "u32",
  column: "u32",
  file: 256,
  path: 192,
  cause: 320,
  message: 816,
});
export const note = struct("svs_note", 32, {
  kind: "u32",
  status: "u32",
  line: "u32",
  column: "u32",
  file: "text",
  path: "text",
  reason: "text",
  message: "text",
});

export const type = struct("svs_type", 68, {
  kind: "u8",
  layout: "u8",
  nullable: "bool",
  countSize: "u8",
  capacitySize: "u8",
  name: "text",
  size: "u32",
  dataOffset: "u32",
  countOffset: "u32",
  capacityOffset: "u32",
  limit: "u32",
  element: "u32",
  fields: "u32",
  fieldCount: "u32",
  key: "text",
  removed: "text",
});
export const field = struct("svs_field", 64, {
  name: "text",
  type: "u32",
  offset: "u32",
  tag: "i64",
  was: "text",
  initial: "text",
});
export const readOptions = struct("svs_read_options", 64, {
  allocator: "u32",
  limits,
  file: "text",
});
export const bytesOptions = struct("svs_bytes_options", 56, { compression: "u32" });
export const jsonOptions = struct("svs_json_options", 56, { indent: "u32" });
export const change = struct("svs_change", 28, { path: "text", before: value, after: value });

export const backend = struct("svs_backend", 88, {
  context: "u32",
  location: "u32",
  list: "u32",
  open: "u32",
  info: "u32",
  read: "u32",
  close: "u32",
  remove: "u32",
  lock: "u32",
  unlock: "u32",
  replace: "u32",
  write: "u32",
  sync: "u32",
  rename: "u32",
  syncFolder: "u32",
  fetch: "u32",
  flush: "u32",
  destroy: "u32",
});
export const fileInfo = struct("svs_file_info", 16, { size: "i64", token: "i64" });

export const step = struct("svs_step", 28, { from: "u32" });
const encryption = struct("svs_encryption", 24, {
  key: "u32",
  oldKeys: "u32",
  oldKeyCount: "u32",
  acceptPlaintext: "bool",
});
const jobs = struct("svs_jobs", 12, { submit: "u32", context: "u32", noThreads: "bool" });
export const storeOptions = struct("svs_store_options", 136, {
  game: "text",
  folder: "text",
  backend: "u32",
  version: "u32",
  keep: "u32",
  steps: "u32",
  stepCount: "u32",
  legacy: "u32",
  context: "u32",
  encryption,
  allocator: "u32",
  limits,
  jobs,
  clock: "u32",
  compress: "bool",
  readOnly: "bool",
  anyVersion: "bool",
  fileNames: "bool",
});
export const slotOptions = struct("svs_slot_options", 32, {
  newGame: "bool",
  mustExist: "bool",
  readOnly: "bool",
  stepwise: "bool",
  generation: "i64",
});
export const saveOptions = struct("svs_save_options", 20, { snapshot: "bool", pin: "bool" });
export const autosaveOptions = struct("svs_autosave_options", 40, {
  interval: "f64",
  spacing: "f64",
  collect: "u32",
});
export const customField = struct("svs_custom_field", 8, { name: "text", value: "text" });
export const summary = struct("svs_summary", 40, {
  title: "text",
  scene: "text",
  playSeconds: "f64",
  fields: "u32",
  fieldCount: "u32",
  thumbnail: span,
});
export const saveInfo = struct("svs_save_info", 88, {
  name: "text",
  status: "u32",
  version: "u32",
  generation: "i64",
  time: "i64",
  stable: "bool",
  pinned: "bool",
  newGame: "bool",
  encrypted: "bool",
  summary,
});
export const saves = struct("svs_saves", 8, { items: "u32", count: "u32" });
export const event = struct("svs_event", 56, {
  kind: "u32",
  status: "u32",
  slot: "u32",
  error: "u32",
  generation: "i64",
  time: "i64",
  version: "u32",
  requests: "u32",
  stable: "bool",
  saves: "u32",
});

export const columnRule = struct("svs_column_rule", 40, {
  name: "text",
  type: "text",
  initial: "text",
  min: "text",
  max: "text",
  rowOf: "text",
  none: "text",
  required: "bool",
  unique: "bool",
  indexed: "bool",
});
export const tableOptions = struct("svs_table_options", 128, {
  type: "u32",
  key: "text",
  encoding: "text",
  sheet: "text",
  dialect: "text",
  comment: "text",
  namesRow: "u32",
  typesRow: "u32",
  dataRow: "u32",
  separator: "u8",
  decimal: "u8",
  continuation: "bool",
  constants: "bool",
  text: "bool",
  subset: "bool",
  keepFaulty: "bool",
  columns: "u32",
  columnCount: "u32",
  mostRows: "u32",
  mostColumns: "u32",
  limits,
  report: "u32",
  workbooks: "u32",
});
export const term = struct("svs_term", 16, { text: "text", number: "f64" });
export const condition = struct("svs_condition", 24, { column: "text", is: "u32", term });
export const query = struct("svs_query", 32, {
  where: "u32",
  whereCount: "u32",
  orderBy: "text",
  keep: "u32",
  context: "u32",
  offset: "u32",
});
export const place = struct("svs_place", 28, {
  file: "text",
  line: "u32",
  column: "u32",
  cell: 16,
});
