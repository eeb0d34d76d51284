// Code made for one struct or list. A shared closure meets every shape, so the JavaScript engine can
// specialise it for none; these are several times as fast. Each gives undefined where the page's
// Content-Security-Policy forbids making code.
import type { Pointer } from "../native/engine.ts";
import { Misfit, type Read, type Write, type Writer } from "./memory.ts";

let allowed = true;
let made = 0;

/** Stops code from being made, for a page whose policy would report the one attempt. */
export function avoidGeneratedCode(): void {
  allowed = false;
}

// Names from a file reach the source only through JSON.stringify.
const literal = JSON.stringify;

function generate<T>(
  parts: readonly unknown[],
  helpers: Record<string, unknown>,
  source: string,
): T | undefined {
  if (!allowed || parts.length > 1000) return undefined;
  const named = parts.map((_, i) => `const part${i} = parts[${i}];`).join("");
  try {
    // The number keeps the engine from sharing one function, and its feedback, between types.
    const make = new Function(
      "parts",
      ...Object.keys(helpers),
      `"use strict"; ${named} return ${source} // ${++made}`,
    );
    return make(parts, ...Object.values(helpers));
  } catch (thrown) {
    if (thrown instanceof SyntaxError) throw thrown; // A fault here, which must not pass for a policy.
    allowed = false;
    return undefined;
  }
}

export function generateStructReader(
  names: readonly string[],
  offsets: readonly number[],
  parts: readonly Read[],
): Read | undefined {
  const key = (name: string) => (name === "__proto__" ? `[${literal(name)}]` : literal(name));
  const members = names.map((name, i) => `${key(name)}: part${i}(m, at + ${offsets[i]})`);
  return generate(parts, {}, `(m, at) => ({${members}})`);
}

/** With a `length`, the elements are in place. */
export function generateListReader(
  length: number | undefined,
  size: number,
  element: Read,
): Read | undefined {
  const short = (count: number) =>
    `[${Array.from({ length: count }, (_, i) => `part0(m, at + ${i * size})`)}]`;
  if (length !== undefined && length <= 16)
    return generate([element], {}, `(m, at) => ${short(length)}`);
  // A literal has no spare room, and holds numbers unboxed.
  return generate(
    [element],
    {},
    `(m, at) => {
    const count = ${length ?? "m.view.getInt32(at + 4, true); at = m.view.getInt32(at, true)"};
    if (count === 3) return ${short(3)};
    const items = new Array(count);
    for (let i = 0; i < count; i++) items[i] = part0(m, at + i * ${size});
    return items;
  }`,
  );
}

export const otherKeys = () => new Misfit("it has other keys");

/** `check` throws unless given an object. With `exact`, that must have just these keys, in order. */
export function generateStructWriter(
  names: readonly string[],
  offsets: readonly number[],
  parts: readonly Write[],
  exact: boolean,
  check: (value: unknown) => void,
): Write | undefined {
  // Object.prototype has some names of its own, which must not pass for a missing field.
  if (names.some((name) => name in Object.prototype)) return undefined;
  const sameKeys = `let count = 0;
    for (const key in v) if (key !== names[count++]) throw otherKeys();
    if (count !== ${names.length}) throw otherKeys();`;
  return generate(
    parts,
    { names, check, within: Misfit.within, otherKeys },
    `(w, v, at) => {
    if (typeof v !== "object" || v === null || v.constructor !== Object) check(v);
    ${exact ? sameKeys : ""}
    let field = 0;
    try {
      ${names.map((name, i) => `field = ${i}; part${i}(w, v[${literal(name)}], at + ${offsets[i]});`).join("\n")}
    } catch (thrown) {
      throw within(thrown, names[field]);
    }
  }`,
  );
}

/** Makes room for the elements of the list or array `at`, and gives the place of the first. */
export type Place = (writer: Writer, count: number, at: Pointer) => Pointer;

/** `check` throws unless given an array. */
export function generateListWriter(
  size: number,
  element: Write,
  place: Place,
  check: (value: unknown) => void,
): Write | undefined {
  return generate(
    [element],
    { place, check, within: Misfit.within },
    `(w, items, at) => {
    if (!Array.isArray(items)) check(items);
    const count = items.length, first = place(w, count, at);
    let i = 0;
    try {
      for (; i < count; i++) part0(w, items[i], first + i * ${size});
    } catch (thrown) {
      throw within(thrown, i);
    }
  }`,
  );
}
