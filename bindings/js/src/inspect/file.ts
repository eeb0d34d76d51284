import { type Engine, type Pointer, perEngine } from "../native/engine.ts";
import { readHistory, readKeys, readNotes, readSaveInfo } from "../native/records.ts";
import * as structs from "../native/structs.ts";
import { type Note, type SaveInfo, SavestoneError } from "../results.ts";
import { marshalOf } from "../values/marshal.ts";
import { readType, type Type } from "../values/types.ts";
import { Folder } from "./folder.ts";
import { type Entry, Part, pointerTo, previewOf } from "./part.ts";
import { Contents, type View } from "./views.ts";

export interface Change {
  /** Starts with the entry's key. */
  readonly path: string;
  /** As JSON, or if that is long as a preview; undefined if the part was added. */
  readonly before: string | undefined;
  /** Undefined if the part was removed. */
  readonly after: string | undefined;
}

const differOf = perEngine((engine) => {
  const differ = {
    visit(_change: Pointer): void {},
    callback: engine.runtime.addFunction(
      (_: Pointer, change: Pointer, error: Pointer) =>
        engine.guard(error, () => differ.visit(change)),
      "iiii",
    ) as Pointer,
  };
  return differ;
});

function shortText(engine: Engine, view: View): string {
  let left = 40;
  const isSmall = (contents: Contents): boolean => {
    left -=
      1 +
      contents.count +
      (contents.kind === "string" || contents.kind === "bytes" ? contents.size / 8 : 0);
    for (let i = 0; left >= 0 && i < contents.count; i++)
      isSmall(new Contents(engine, contents.child(i)));
    return left >= 0;
  };
  if (!isSmall(new Contents(engine, view))) return previewOf(engine, view);
  return engine.frame(() => marshalOf(engine).json(pointerTo(engine, view)));
}

/** One generation of a save of any version of any game. */
export class SaveFile implements Disposable {
  readonly info: SaveInfo;
  /** What opening found, such as a recovery. */
  readonly notes: Note[];
  readonly #folder: Folder;
  readonly #engine: Engine;
  readonly #newest: SaveFile;
  readonly #older = new Set<SaveFile>();
  readonly #entries = new Map<string, Entry & { document: Pointer }>();
  #pointer: Pointer;

  /** @internal */
  constructor(folder: Folder, newest?: SaveFile, generation = 0) {
    this.#folder = folder;
    this.#engine = folder.engine;
    this.#newest = newest ?? this;
    this.#pointer = folder.openSlot({ readOnly: true, generation });
    this.info = readSaveInfo(this.#engine, this.#engine.c.svs_slot_info(this.#pointer));
    this.notes = readNotes(this.#engine, this.#engine.c.svs_slot_report(this.#pointer));
  }

  get #slot(): Pointer {
    if (!this.#pointer) throw new SavestoneError("misuse", "the file has been closed");
    return this.#pointer;
  }

  /** With the bytes that each takes in the file. Decodes nothing. */
  entries(): { key: string; size: number }[] {
    const size = (key: string) => Number(this.#engine.call("svs_entry_size", this.#slot, key));
    return readKeys(this.#engine, this.#slot).map((key) => ({ key, size: size(key) }));
  }

  #decoded(key: string): Entry {
    const engine = this.#engine;
    if (this.#entries.has(key)) return this.#entries.get(key)!;
    return engine.frame(() => {
      const made = engine.allocate(structs.value.size);
      engine.must("svs_get_document", this.#slot, key, made);
      const document = engine.u32(made);
      engine.c.svs_document_value(made, document);
      const { type, data } = engine.read(structs.value, made);
      const view = { type: readType(engine, type), data };
      const root = () => {
        void this.#slot;
        return view;
      };
      const entry = {
        engine,
        key,
        root,
        document,
        allocator: engine.c.svs_document_allocator(document),
        edited: false,
      };
      this.#entries.set(key, entry);
      return entry;
    });
  }

  /** Decodes the entry, once, inside WebAssembly. */
  entry(key: string): Part {
    return new Part(this.#decoded(key), []);
  }

  /** The kept generations, newest first. */
  history(): SaveInfo[] {
    return readHistory(this.#engine, this.#slot);
  }

  /** Another kept generation. It is closed along with the file that `openSave` gave. */
  generation(number: number): SaveFile {
    void this.#slot;
    const older = new SaveFile(this.#folder, this.#newest, number);
    this.#newest.#older.add(older);
    return older;
  }

  /** What changed from this one to `after`, edits included: the first `limit`, and how many in all. */
  diff(after: SaveFile, limit = 1000): { changes: Change[]; total: number } {
    const engine = this.#engine;
    const result = { changes: [] as Change[], total: 0 };
    const text = (view: View | undefined) => view && shortText(engine, view);
    const add = (describe: () => [string, View | undefined, View | undefined]) => {
      if (result.total++ >= limit) return;
      const [path, old, now] = describe();
      result.changes.push({ path, before: text(old), after: text(now) });
    };
    const types = new Map<Pointer, Type>();
    const viewOf = ({ type, data }: structs.Contents<typeof structs.value>) => {
      if (type && !types.has(type)) types.set(type, readType(engine, type));
      return type ? { type: types.get(type)!, data } : undefined;
    };
    const differ = differOf(engine);
    differ.visit = (pointer) =>
      add(() => {
        const change = engine.read(structs.change, pointer);
        return [change.path, viewOf(change.before), viewOf(change.after)];
      });

    const keys = [this, after].map((file) => new Set(readKeys(engine, file.#slot)));
    for (const key of [...keys[0]!.union(keys[1]!)].sort()) {
      const [old, now] = [this, after].map((file, i) =>
        keys[i]!.has(key) ? file.#decoded(key).root() : undefined,
      );
      if (!old || !now) add(() => [key, old, now]);
      else
        engine.frame(() =>
          engine.must(
            "svs_diff",
            pointerTo(engine, old),
            pointerTo(engine, now),
            key,
            differ.callback,
            0,
            0,
          ),
        );
    }
    return result;
  }

  /** The file with this generation and its edits as the newest. History and encryption are kept. */
  bytes(): Uint8Array<ArrayBuffer> {
    void this.#slot;
    const engine = this.#engine;
    const { name, key } = this.#folder;
    return engine.frame(() => {
      const copy = new Folder(engine, name, key, this.#folder.bytes());
      engine.defer(() => copy.close());
      const slot = copy.openSlot({});
      const { generation } = this.info;
      if (generation !== this.#newest.info.generation)
        engine.must("svs_slot_restore", slot, BigInt(generation));
      const edited = [...this.#entries.values()].filter((entry) => entry.edited);
      for (const entry of edited)
        engine.must("svs_put", slot, entry.key, pointerTo(engine, entry.root()));
      if (edited.length) engine.must("svs_save", slot, 0);
      return copy.bytes();
    });
  }

  close(): void {
    if (!this.#pointer) return;
    for (const older of this.#older) older.close();
    for (const { document } of this.#entries.values())
      this.#engine.c.svs_document_destroy(document);
    this.#entries.clear();
    this.#engine.c.svs_slot_close(this.#pointer);
    this.#pointer = 0;
    if (this === this.#newest) this.#folder.close();
    else this.#newest.#older.delete(this);
  }

  [Symbol.dispose](): void {
    this.close();
  }
}
