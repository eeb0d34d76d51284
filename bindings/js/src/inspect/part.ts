import type { Engine, Pointer } from "../native/engine.ts";
import * as structs from "../native/structs.ts";
import { SavestoneError } from "../results.ts";
import { marshalOf } from "../values/marshal.ts";
import { encodeText } from "../values/text.ts";
import { typeName } from "../values/types.ts";
import { Contents, type View } from "./views.ts";

/** @internal A decoded entry. */
export interface Entry {
  readonly engine: Engine;
  readonly key: string;
  /** Throws once the file is closed. */
  root(): View;
  readonly allocator: Pointer;
  edited: boolean;
}

const PREVIEW_BYTES = 200;

/** @internal Short text, whatever the size of the value. */
export function previewOf(engine: Engine, view: View): string {
  const contents = new Contents(engine, view);
  const { kind, count } = contents;
  const several = (number: number, noun: string) => `${number} ${noun}${number === 1 ? "" : "s"}`;
  if (kind === "bytes") return several(contents.size, "byte");
  if (kind === "string" && contents.size > PREVIEW_BYTES)
    return `${JSON.stringify(contents.text(PREVIEW_BYTES))}...`;
  if (kind === "struct" || kind === "object") return several(count, "field");
  if (kind === "list" || kind === "array" || kind === "map") return several(count, "item");
  if (kind === "union" && count) return contents.childName(0);
  return engine.frame(() => marshalOf(engine).json(pointerTo(engine, view)));
}

/** @internal */
export function pointerTo(engine: Engine, { type, data }: View): Pointer {
  return engine.make(structs.value, { type: type.address, data });
}

/** A place in an entry. Nothing becomes a JavaScript value until it is asked for. */
export class Part {
  /** The indices of the children that lead here from the entry. */
  readonly trail: readonly number[];
  readonly #entry: Entry;

  /** @internal */
  constructor(entry: Entry, trail: readonly number[]) {
    this.#entry = entry;
    this.trail = trail;
  }

  // Found afresh each time, since an edit may have moved it.
  #walk(visit?: (parent: Contents, index: number) => void): View {
    let view = this.#entry.root();
    for (const index of this.trail) {
      const parent = new Contents(this.#entry.engine, view);
      if (index >= parent.count)
        throw new SavestoneError("absent", "an edit has removed this part");
      visit?.(parent, index);
      view = parent.child(index);
    }
    return view;
  }

  get #contents(): Contents {
    return new Contents(this.#entry.engine, this.#walk());
  }

  #use<T>(work: (engine: Engine, view: Pointer) => T): T {
    const { engine } = this.#entry;
    return engine.frame(() => work(engine, pointerTo(engine, this.#walk())));
  }

  /** A field's name, a list's index, a map's key or a union's case; for an entry, its key. */
  get name(): string {
    let name = () => this.#entry.key;
    this.#walk((parent, index) => {
      name = () => parent.childName(index);
    });
    return name();
  }

  get #steps(): string {
    let steps = "";
    this.#walk((parent, index) => {
      steps += parent.childStep(index);
    });
    return steps;
  }

  /** From the entry's key on, such as `player.bag[2]`. */
  get path(): string {
    return this.#entry.key + this.#steps;
  }

  /** Of what it holds, seeing through optionals and `any`: "null", "i32", "string", "list", "object"... */
  get kind(): string {
    return this.#contents.kind;
  }

  /** For people, such as "list<struct>" or "i32?". */
  get type(): string {
    return typeName(this.#walk().type);
  }

  /** How many children it has. */
  get count(): number {
    return this.#contents.count;
  }

  /** For a list or a map of structs, their fields; otherwise undefined. */
  get columns(): string[] | undefined {
    const { kind, type } = this.#contents;
    if (kind !== "list" && kind !== "array" && kind !== "map") return undefined;
    const row = type.form ? type.element!.type.fields![1]!.holds!.type : type.element?.type;
    return row?.kind === "struct" ? row.fields!.map(({ name }) => name) : undefined;
  }

  child(index: number): Part {
    if (index >>> 0 !== index || index >= this.count) {
      throw new SavestoneError("absent", `${this.path} has no child ${index}`);
    }
    return new Part(this.#entry, [...this.trail, index]);
  }

  children(start = 0, end = Infinity): Part[] {
    return Array.from({ length: Math.min(end, this.count) - start }, (_, i) =>
      this.child(start + i),
    );
  }

  /** A part below this one, such as `bag[2].count`. */
  at(path: string): Part {
    return this.#use((engine, view) => {
      const found = engine.allocate(structs.value.size);
      engine.must("svs_at", view, path, found);
      // C has said that it exists, and given the message if not. What is left is to learn its trail.
      let part: Part = this;
      for (const [, name, quoted, bare] of path.matchAll(
        /\.?([^.[]+)|\["((?:[^"\\]|\\.)*)"\]|\[([^\]]*)\]/gs,
      )) {
        const wanted = name ?? quoted?.replace(/\\(.)/gs, "$1") ?? bare!;
        const contents = part.#contents;
        let index = contents.kind === "list" || contents.kind === "array" ? Number(wanted) : 0;
        while (index < contents.count && contents.childName(index) !== wanted) index++;
        part = part.child(index);
      }
      return part;
    });
  }

  value(): unknown {
    return this.#use((engine, view) => marshalOf(engine).fromC(view, this.#walk().type));
  }

  json(indent = 0): string {
    return this.#use((engine, view) => marshalOf(engine).json(view, indent));
  }

  /** Short text whatever the size: a leaf's JSON, or "200000 items". */
  preview(): string {
    return previewOf(this.#entry.engine, this.#walk());
  }

  /** The bytes that it would take if it were saved alone. */
  size(): number {
    return this.#use((engine, view) => {
      const bytes = engine.buffer();
      engine.must("svs_to_bytes", view, 0, bytes);
      return engine.spanned(bytes).length;
    });
  }

  /** The first parts below this one whose name or text holds `text`, in any case. */
  search(text: string, limit = 100): Part[] {
    const { engine } = this.#entry;
    const wanted = text.toLowerCase();
    const mayBeNumber = /^[-+.\de]+$/.test(wanted) || "-infinity nan".includes(wanted);
    const holds = (candidate: string) =>
      candidate.length >= wanted.length && candidate.toLowerCase().includes(wanted);
    const found: Part[] = [];
    const trail = [...this.trail];
    const visit = (parent: Contents) => {
      const named = parent.kind !== "list" && parent.kind !== "array";
      for (let index = 0; index < parent.count && found.length < limit; index++) {
        const child = new Contents(engine, parent.child(index));
        const hasText = !child.count && (mayBeNumber || !child.isNumber);
        trail.push(index);
        if ((named && holds(parent.childName(index))) || (hasText && holds(child.text()))) {
          found.push(new Part(this.#entry, [...trail]));
        }
        if (child.count) visit(child);
        trail.pop();
      }
    };
    visit(this.#contents);
    return found;
  }

  /** Replaces it, keeping the stored type. Throws "mismatch" or "syntax" and changes nothing. */
  set(json: string): void {
    const { engine, allocator, key } = this.#entry;
    engine.frame(() => {
      const data = engine.allocate(json.length * 3);
      const span = engine.make(structs.span, {
        data,
        size: encodeText(json, engine.bytes, data) - data,
      });
      const options = engine.make(structs.readOptions, { allocator, file: key });
      engine.must(
        "svs_json_set",
        pointerTo(engine, this.#entry.root()),
        this.#steps.replace(/^\./, ""),
        span,
        options,
      );
    });
    this.#entry.edited = true;
  }
}
