// JavaScript values to and from an svs_value. Everything here runs inside a frame of the engine, and
// what it makes lasts until that ends.
import { type Engine, type Pointer, perEngine } from "../native/engine.ts";
import * as structs from "../native/structs.ts";
import { SavestoneError } from "../results.ts";
import { Misfit, memoryOf, Writer } from "./memory.ts";
import { readerOf } from "./read.ts";
import { untagged } from "./tags.ts";
import { decodeText } from "./text.ts";
import { anyType, couldBeInferred, kinds, readType, type Type } from "./types.ts";
import { writerOf } from "./write.ts";

/** The type that the last value without a schema had. The next one most likely has it too. */
export interface Guess {
  type?: Type;
}

// Types from files are unbounded in number, so what is known of them is dropped now and then.
const MOST_KNOWN_TYPES = 512;

// Anything fits `any`, such as the elements of a list that was empty when the guess was made. Past
// this many, a better type is worth looking for.
const MOST_UNTYPED = 256;

type Mode = "sample" | "old guess";

export class Marshal {
  readonly #engine: Engine;
  readonly #addresses = new WeakMap<Type, Pointer>();
  readonly #known = new Map<string, Type>();
  readonly #schemas: FinalizationRegistry<Pointer>;

  constructor(engine: Engine) {
    this.#engine = engine;
    this.#schemas = new FinalizationRegistry((schema) => engine.c.svs_schema_destroy(schema));
  }

  // ---- Types ----

  /** The svs_type, which lasts as long as `type` does. */
  address(type: Type): Pointer {
    let address = this.#addresses.get(type);
    if (!address) {
      const built = this.#build(type, true);
      this.#schemas.register(type, built.schema);
      address = built.root;
      this.#addresses.set(type, address);
    }
    return address;
  }

  #build(root: Type, withInitials: boolean): { schema: Pointer; root: Pointer } {
    const engine = this.#engine;
    const schema = engine.present(engine.c.svs_schema_create(0));
    const added = new Map<Type, Pointer>();
    const add = (type: Type): Pointer => {
      if (added.has(type)) return added.get(type)!;
      const { limit, nullable, key, element, fields = [] } = type;
      const [kind, removed] = [kinds.indexOf(type.kind) + 1, type.removed?.join()];
      const given = engine.make(structs.type, {
        kind,
        limit,
        nullable,
        key: key || undefined,
        removed,
      });
      const address = engine.present(engine.c.svs_schema_add(schema, given));
      added.set(type, address);
      if (element) engine.write("u32", address + structs.type.offsets.element, add(element.type));
      for (const { name, holds, tag, was, initial } of fields) {
        const json =
          withInitials && initial ? this.#initialJson(holds!.type, initial.value, name) : undefined;
        const field = {
          name,
          type: holds && add(holds.type),
          tag,
          was: was?.join(),
          initial: json,
        };
        engine.c.svs_schema_add_field(schema, address, engine.make(structs.field, field));
      }
      return address;
    };
    try {
      engine.frame(() => engine.must("svs_schema_finish", schema, add(root)));
    } catch (thrown) {
      engine.c.svs_schema_destroy(schema);
      throw thrown;
    }
    for (const [type, address] of added) {
      const { size, fields } = engine.read(structs.type, address);
      type.size = size;
      for (const [i, field] of (type.fields ?? []).entries())
        field.offset = engine.u32(fields + i * structs.field.size + structs.field.offsets.offset);
    }
    return { schema, root: added.get(root)! };
  }

  // The field's type may hold the struct that is being built, so it is built apart, with no initials.
  #initialJson(type: Type, value: unknown, name: string): string {
    const { schema, root } = this.#build(type, false);
    this.#engine.defer(() => this.#engine.c.svs_schema_destroy(schema));
    return this.json(named(`the initial ${name}`, () => this.#import(value, type, root).view));
  }

  /** The type of an svs_value. Equal types give one object, and so share their code. */
  typeOf(view: Pointer): Type {
    const engine = this.#engine;
    const buffer = engine.buffer();
    engine.check(engine.c.svs_type_to_bytes(engine.u32(view), buffer, engine.error));
    const key = engine.spanned(buffer).toBase64();
    if (!this.#known.has(key)) {
      if (this.#known.size === MOST_KNOWN_TYPES) this.#known.clear();
      this.#known.set(key, readType(engine, engine.u32(view)));
    }
    return this.#known.get(key)!;
  }

  // ---- Documents ----

  /** Calls `make` with the place for an svs_document, and gives that and its svs_value. */
  document(make: (made: Pointer) => number): { document: Pointer; view: Pointer } {
    const engine = this.#engine;
    const view = engine.allocate(structs.value.size);
    engine.check(make(view));
    const document = engine.u32(view);
    engine.defer(() => engine.c.svs_document_destroy(document));
    engine.c.svs_document_value(view, document);
    return { document, view };
  }

  #import(
    value: unknown,
    type: Type,
    address: Pointer,
    mode?: Mode,
  ): { view: Pointer; cut: boolean } {
    const engine = this.#engine;
    const writer = new Writer(engine);
    writer.sampling = mode === "sample";
    if (mode === "old guess") writer.untypedLeft = MOST_UNTYPED;
    engine.defer(() => writer.free());
    try {
      const data = writer.take(type.size!);
      writerOf(type)(writer, value, data);
      return { view: engine.make(structs.value, { type: address, data }), cut: writer.cut };
    } catch (thrown) {
      writer.free();
      // A getter of the value has used savestone, and made the memory grow under the writer.
      if (writer.bytes.length === 0) return this.#import(value, type, address, mode);
      throw thrown;
    }
  }

  #tryGuess(value: unknown, type: Type | undefined, mode?: Mode): Pointer | undefined {
    try {
      return type && this.#import(value, type, this.address(type), mode).view;
    } catch (thrown) {
      if (thrown instanceof Misfit) return undefined;
      throw thrown;
    }
  }

  #infer(value: unknown, guess: Guess, mode?: Mode): Pointer | undefined {
    const engine = this.#engine;
    const any = this.#import(value, anyType, this.address(anyType), mode);
    const { view } = this.document((made) =>
      engine.c.svs_document_infer(engine.u32(any.view + 4), 0, made, engine.error),
    );
    guess.type = this.typeOf(view);
    return any.cut ? this.#tryGuess(value, guess.type) : view;
  }

  /** An svs_value for `value`. With no type, C chooses one: from a sample, if that turns out to fit. */
  toC(value: unknown, type: Type | undefined, name: string, guess: Guess): Pointer {
    return named(name, () => {
      if (type) return this.#import(value, type, this.address(type)).view;
      const guessed = this.#tryGuess(value, guess.type, "old guess");
      if (guessed) return guessed;
      try {
        const sampled = this.#infer(value, guess, "sample");
        if (sampled) return sampled;
      } catch (thrown) {
        if (!(thrown instanceof Misfit)) throw thrown; // Its path would be one in the sample.
      }
      return this.#infer(value, guess)!;
    });
  }

  /** Reads an svs_value that has the layout of `type`. */
  fromC(view: Pointer, type: Type, name = ""): unknown {
    const engine = this.#engine;
    return named(name, () => readerOf(type)(memoryOf(engine), engine.u32(view + 4)));
  }

  json(view: Pointer, indent = 0): string {
    const engine = this.#engine;
    const buffer = engine.buffer();
    engine.must("svs_json_write", view, engine.make(structs.jsonOptions, { indent }), buffer);
    const text = engine.spanned(buffer);
    return decodeText(text, 0, text.length);
  }

  // ---- Loading ----

  #loadAs(type: Type, name: string, fill: Source["fill"], limits: Limits): unknown {
    const engine = this.#engine;
    const address = this.address(type);
    const { document, view } = this.document((made) =>
      engine.c.svs_document_create(address, 0, made, engine.error),
    );
    const allocator = engine.c.svs_document_allocator(document);
    engine.check(fill(view, engine.make(structs.readOptions, { allocator, limits })));
    return this.fromC(view, type, name);
  }

  load(
    source: Source,
    type: Type | undefined,
    name: string,
    guess: Guess,
    limits?: Limits,
  ): unknown {
    if (!type) {
      const { view } = this.document(source.open);
      guess.type = this.typeOf(view);
      return this.fromC(view, guess.type, name);
    }
    try {
      return this.#loadAs(type, name, source.fill, limits);
    } catch (thrown) {
      if (!(thrown instanceof SavestoneError) || thrown.status !== "mismatch") throw thrown;
    }
    try {
      return this.#adopt(source, type, name);
    } catch {
      // Failing again gives the first error, and protects the entry again.
      return this.#loadAs(type, name, source.fill, limits);
    }
  }

  /** Reads with a schema what was saved without one, where a Map or a Date has a tagged form. */
  #adopt(source: Source, type: Type, name: string): unknown {
    const { view } = this.document(source.open);
    const stored = this.typeOf(view);
    if (!couldBeInferred(stored)) throw new Misfit("it was saved with a schema");
    // Only a load with a type lifts the protection that the failed one has put on an entry.
    const plain = untagged(this.#loadAs(stored, name, source.fill, undefined));
    const any = this.#import(plain, anyType, this.address(anyType));
    return this.convert(any.view, type, name);
  }

  /** Reads an svs_value of any layout, or of another type. */
  convert(view: Pointer, type: Type, name = ""): unknown {
    const engine = this.#engine;
    const copy: Source["fill"] = (out, options) =>
      engine.c.svs_copy(view, out, options, engine.error);
    return this.#loadAs(type, name, copy, undefined);
  }
}

/** A stored value. Both functions give an svs_status. */
export interface Source {
  /** Makes a document of the stored type. */
  open(made: Pointer): number;
  /** Fills an svs_value of another type. */
  fill(view: Pointer, options: Pointer): number;
}

/** What one load may cost; see svs_limits. */
export type Limits = { readonly bytes?: number; readonly elements?: number } | undefined;

function named<T>(name: string, work: () => T): T {
  try {
    return work();
  } catch (thrown) {
    throw thrown instanceof Misfit ? thrown.toError(name) : thrown;
  }
}

export const marshalOf = perEngine((engine) => new Marshal(engine));
