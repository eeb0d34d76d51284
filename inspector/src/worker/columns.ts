// How a place is laid out as a grid: a row for each child, and for a list a column for each field.
import { childrenOf, isList, type Place, type Trail } from "./places.ts";

export interface Field {
  /** From a row down to its cell. Empty if the row itself is the value. */
  readonly names: readonly string[];
  readonly trail: Trail;
  readonly type: string;
}

const DEEPEST = 3;

/** Optional structs and `any` differ from row to row, so each stays one cell. */
const isRegular = (place: Place) =>
  place.kind === "struct" && place.count > 0 && !/\?$|^any/.test(place.type);

function flatten(place: Place, names: string[], trail: Trail): Field[] {
  if (!isRegular(place) || trail.length === DEEPEST) return [{ names, trail, type: place.type }];
  return childrenOf(place).flatMap((child, index) =>
    flatten(child, [...names, child.name], [...trail, index]),
  );
}

export function fieldsOf(place: Place): Field[] {
  if (isList(place) && place.count > 0) return flatten(place.child(0), [], []);
  return [{ names: [], trail: [], type: "" }];
}
