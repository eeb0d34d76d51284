// Code made for one struct or list. A shared closure meets every shape, so the JavaScript engine can
// specialise it for none; these are several times as fast. Each gives undefined where the page's
// Content-Security-Policy forbids making code.
import { Misfit, type Read, type Write } from "./flat.ts";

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
      `{${Object.keys(helpers)}}`,
      `"use strict"; ${named} return ${source} // ${++made}`,
    );
    return make(parts, helpers);
  } catch {
    allowed = false;
    return undefined;
  }
}

export function generateStructReader(
  names: readonly string[],
  parts: readonly Read[],
): Read | undefined {
  const key = (name: string) => (name === "__proto__" ? `[${literal(name)}]` : literal(name));
  return generate(parts, {}, `(r) => ({${names.map((name, i) => `${key(name)}: part${i}(r)`)}})`);
}

export function generateListReader(length: number | undefined, element: Read): Read | undefined {
  const short = (count: number) => `[${new Array(count).fill("part0(r)")}]`;
  if (length !== undefined && length <= 16)
    return generate([element], {}, `(r) => ${short(length)}`);
  // A literal has no spare room, and holds numbers unboxed.
  return generate(
    [element],
    {},
    `(r) => {
    const count = ${length ?? "r.u32()"};
    if (count === 3) return ${short(3)};
    const items = new Array(count);
    for (let i = 0; i < count; i++) items[i] = part0(r);
    return items;
  }`,
  );
}

export const otherKeys = () => new Misfit("it has other keys");

/** `check` throws unless given an object. With `exact`, that must have just these keys, in order. */
export function generateStructWriter(
  names: readonly string[],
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
    `(w, v) => {
    if (typeof v !== "object" || v === null || v.constructor !== Object) check(v);
    ${exact ? sameKeys : ""}
    let field = 0;
    try {
      ${names.map((name, i) => `field = ${i}; part${i}(w, v[${literal(name)}]);`).join("\n")}
    } catch (thrown) {
      throw within(thrown, names[field]);
    }
  }`,
  );
}

/** Writes the first `count` of the items. */
export type WriteItems = (
  writer: Parameters<Write>[0],
  items: ArrayLike<unknown>,
  count: number,
) => void;

export function generateItemsWriter(element: Write): WriteItems | undefined {
  return generate(
    [element],
    { within: Misfit.within },
    `(w, items, count) => {
    let i = 0;
    try {
      for (; i < count; i++) part0(w, items[i]);
    } catch (thrown) {
      throw within(thrown, i);
    }
  }`,
  );
}
