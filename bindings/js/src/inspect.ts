// The entry point "savestone/inspect": looking inside the bytes of any .sav, for tools.
import type { Health, Note, SaveInfo } from "./results.ts";

export * from "./results.ts";

export interface FileOptions {
  /** For messages. Default "save.sav". */
  name?: string;
  /** The 32 bytes that an encrypted save needs. */
  key?: Uint8Array;
}

/** Throws "wrong key" for an encrypted save without its key, and "damaged" if nothing is left. */
export declare function openSave(bytes: Uint8Array, options?: FileOptions): Promise<SaveFile>;
/** Also works on a file that does not open. */
export declare function verifySave(bytes: Uint8Array, options?: FileOptions): Promise<Health>;

export interface Change {
  /** Starts with the entry's key. */
  readonly path: string;
  /** As JSON, cut short if long; undefined if the part was added. */
  readonly before: string | undefined;
  /** Undefined if the part was removed. */
  readonly after: string | undefined;
}

/** One generation of a save of any version of any game. */
export declare class SaveFile {
  readonly info: SaveInfo;
  /** What opening found, such as a recovery. */
  readonly notes: Note[];
  /** With the bytes that each takes in the file. Decodes nothing. */
  entries(): { key: string; size: number }[];
  /** Decodes the entry, once, inside WebAssembly. */
  entry(key: string): Part;
  /** The kept generations, newest first. */
  history(): SaveInfo[];
  /** Another kept generation. It is closed along with this one. */
  generation(number: number): SaveFile;
  /** What changed from this one to `after`, edits included: the first `limit`, and how many in all. */
  diff(after: SaveFile, limit?: number): { changes: Change[]; total: number };
  /** The file with this generation and its edits as the newest. History and encryption are kept. */
  bytes(): Uint8Array<ArrayBuffer>;
  close(): void;
}

/** A place in an entry. Nothing becomes a JavaScript value until it is asked for. */
export declare class Part {
  /** A field's name, a list's index, a map's key or a union's case; for an entry, its key. */
  readonly name: string;
  /** From the entry's key on, such as `player.bag[2]`. */
  readonly path: string;
  /** Of what it holds, seeing through optionals and `any`: "null", "i32", "string", "list"... */
  readonly kind: string;
  /** For people, such as "list<struct>" or "i32?". */
  readonly type: string;
  /** How many children it has. */
  readonly count: number;
  /** For a list or a map of structs, their fields; otherwise undefined. */
  readonly columns: string[] | undefined;
  child(index: number): Part;
  children(start?: number, end?: number): Part[];
  /** A part below this one, such as `bag[2].count`. */
  at(path: string): Part;
  value(): unknown;
  json(indent?: number): string;
  /** Short text whatever the size: a leaf's JSON, or "200000 items". */
  preview(): string;
  /** The bytes that it would take if it were saved alone. */
  size(): number;
  /** Parts below this one whose name or text holds `text`, in any case. */
  search(text: string, limit?: number): Part[];
  /** Replaces it, keeping the stored type. Throws "mismatch" or "syntax" and changes nothing. */
  set(json: string): void;
}
