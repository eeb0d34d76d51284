// Walking a decoded entry where it lies in C's memory, which svs_schema_add has laid out.
import type { Engine, Pointer } from "../native/engine.ts";
import { ANY_CONTENTS, ANY_SIZE, anyKinds, MEMBER_SIZE, MEMBER_VALUE } from "../values/any.ts";
import { memoryOf, pathStep } from "../values/memory.ts";
import { readerOf } from "../values/read.ts";
import { decodeText } from "../values/text.ts";
import type { Type } from "../values/types.ts";

/** An svs_value. */
export interface View {
  readonly type: Type;
  readonly data: Pointer;
}

const anyLeaves = anyKinds.map((kind) => ({ kind, exact: true }) as Type);

/** What a view holds, seen through optionals and `any`. */
export class Contents {
  readonly kind: string;
  readonly count: number = 0;
  readonly type: Type;
  readonly #engine: Engine;
  readonly #data: Pointer;

  constructor(engine: Engine, { type, data }: View) {
    while (type.kind === "optional" && engine.u32(data))
      [type, data] = [type.element!.type, engine.u32(data)];
    const isNull = type.kind === "optional" || (type.nullable && !engine.u32(data));
    this.kind = type.kind === "any" ? anyKinds[engine.u32(data)]! : isNull ? "null" : type.kind;
    this.type = type;
    this.#engine = engine;
    this.#data = type.kind === "any" ? data + ANY_CONTENTS : data;
    if (this.kind === "struct") this.count = type.fields!.length;
    else if (this.kind === "array") this.count = type.limit!;
    else if (this.kind === "union") this.count = this.#case.holds ? 1 : 0;
    else if (this.kind === "list" || this.kind === "map" || this.kind === "object")
      this.count = engine.u32(this.#data + 4);
  }

  get #case() {
    return this.type.fields![this.#engine.u32(this.#data)]!;
  }

  #element(index: number): View {
    const first = this.kind === "array" ? this.#data : this.#engine.u32(this.#data);
    if (this.type.kind === "any")
      return {
        type: this.type,
        data: first + index * (this.kind === "list" ? ANY_SIZE : MEMBER_SIZE),
      };
    const { type } = this.type.element!;
    return { type, data: first + index * type.size! };
  }

  #field({ type, data }: View, index: number): View {
    const { holds, offset } = type.fields![index]!;
    return { type: holds!.type, data: data + offset! };
  }

  child(index: number): View {
    const whole = { type: this.type, data: this.#data };
    if (this.kind === "struct") return this.#field(whole, index);
    if (this.kind === "union") return this.#field(whole, this.#engine.u32(this.#data));
    const element = this.#element(index);
    if (this.kind === "object") return { type: this.type, data: element.data + MEMBER_VALUE };
    return this.type.form ? this.#field(element, 1) : element;
  }

  #key(index: number): Contents {
    const element = this.#element(index);
    const field = element.type.fields!.findIndex(({ name }) => name === this.type.key);
    return new Contents(this.#engine, this.#field(element, field));
  }

  childName(index: number): string {
    if (this.kind === "struct") return this.type.fields![index]!.name;
    if (this.kind === "union") return this.#case.name;
    if (this.kind === "object") return this.#string(this.#element(index).data);
    return this.kind === "map" ? this.#key(index).text() : String(index);
  }

  /** What the child adds to a path. */
  childStep(index: number): string {
    const name = this.childName(index);
    if (this.kind === "list" || this.kind === "array") return `[${name}]`;
    if (this.kind !== "map") return pathStep(name);
    return /^[iu]\d/.test(this.#key(index).kind)
      ? `[${name}]`
      : `["${name.replace(/["\\]/g, "\\$&")}"]`;
  }

  #string(at: Pointer, most = Infinity): string {
    const bytes = this.#engine.spanned(at);
    return decodeText(bytes, 0, Math.min(bytes.length, most));
  }

  /** For a string or bytes. */
  get size(): number {
    return this.#engine.u32(this.#data + 4);
  }

  get isNumber(): boolean {
    return /^[iuf]\d/.test(this.kind);
  }

  /** A leaf as people would type it, from at most `most` bytes of a string. Empty for all else. */
  text(most?: number): string {
    const { kind } = this;
    if (kind === "string") return this.#string(this.#data, most);
    if (kind === "null") return kind;
    if (kind === "union") return this.count ? "" : this.#case.name;
    if (!this.isNumber && kind !== "bool" && kind !== "enum" && kind !== "flags") return "";
    const type = this.type.kind === "any" ? anyLeaves[anyKinds.indexOf(kind as never)]! : this.type;
    const value = readerOf(type)(memoryOf(this.#engine), this.#data);
    return String(kind === "f32" ? Number((value as number).toPrecision(7)) : value);
  }
}
