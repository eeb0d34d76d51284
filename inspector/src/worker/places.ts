// A whole save as one tree, whose root has the entries as its children.
import { type Part, type SaveFile, SavestoneError } from "savestone/inspect";

/** The index of each child on the way down from the root. */
export type Trail = readonly number[];

export type Place = Pick<Part, "name" | "path" | "kind" | "type" | "count" | "preview"> & {
  child(index: number): Place;
  /** Absent for the root, and for an entry that does not decode. */
  readonly set?: Part["set"];
};

export const isPart = (place: Place): place is Part => place.set !== undefined;
export const isList = (place: Place) => ["list", "array", "map"].includes(place.kind);
export const startsWith = (trail: Trail, start: Trail) => start.every((at, i) => trail[i] === at);

/** Its preview, with an enum's member bare and a count such as "200,000 items" grouped. */
export function textOf(place: Place): string {
  const text = place.preview();
  if (place.kind === "enum") return text.replace(/^"(.*)"$/, "$1");
  return text.replace(/^\d+(?= )/, (count) => Number(count).toLocaleString("en"));
}

function unreadable(key: string, error: SavestoneError): Place {
  return {
    name: key,
    path: key,
    kind: "fault",
    type: error.status,
    count: 0,
    preview: () => error.message,
    child: () => {
      throw error;
    },
  };
}

export function rootOf(file: SaveFile, name: string): Place {
  const keys = file.entries().map((entry) => entry.key);
  const faults = new Map<number, Place>();
  return {
    name,
    path: "",
    kind: "save",
    type: "save",
    count: keys.length,
    preview: () => `${keys.length} entries`,
    child(index) {
      const key = keys[index] as string;
      try {
        return faults.get(index) ?? file.entry(key);
      } catch (error) {
        if (!(error instanceof SavestoneError)) throw error;
        return faults.getOrInsert(index, unreadable(key, error));
      }
    },
  };
}

export const follow = (from: Place, trail: Trail) =>
  trail.reduce((place, index) => place.child(index), from);

export const childrenOf = (place: Place, most = place.count) =>
  Array.from({ length: Math.min(place.count, most) }, (_, index) => place.child(index));

/** Whether it has at most `most` parts in all. Never looks at more than that. */
export function isSmall(place: Place, most: number): boolean {
  const found = [place];
  for (const next of found) {
    if (found.length + next.count > most) return false;
    found.push(...childrenOf(next));
  }
  return true;
}
