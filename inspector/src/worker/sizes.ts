// What takes the room.
import type { SaveFile } from "savestone/inspect";
import { childrenOf, follow, isPart, type Place, type Trail } from "./places.ts";

export interface Share {
  readonly name: string;
  readonly size: number;
  /** Absent for the share that stands for all the smallest. */
  readonly trail?: Trail;
  readonly divides?: boolean;
  parts?: Share[];
}

const MOST_SHARES = 24;
/** The rows of a longer list are stored together by column, so none has a size of its own. */
const MOST_CHILDREN = 1024;

export const total = (shares: Share[]) => shares.reduce((sum, share) => sum + share.size, 0);
const divides = (place: Place) => place.count > 0 && place.count <= MOST_CHILDREN;

function largest(shares: Share[]): Share[] {
  shares.sort((a, b) => b.size - a.size);
  if (shares.length <= MOST_SHARES) return shares;
  const rest = shares.splice(MOST_SHARES - 1);
  return [...shares, { name: `${rest.length} others`, size: total(rest) }];
}

/** Decodes nothing. */
export const entryShares = (file: SaveFile) =>
  largest(file.entries().map(({ key, size }, index) => ({ name: key, size, trail: [index] })));

function partShares(root: Place, trail: Trail): Share[] {
  return largest(
    childrenOf(follow(root, trail)).map((child, index) => ({
      name: child.name,
      size: isPart(child) ? child.size() : 0,
      trail: [...trail, index],
    })),
  );
}

/** The children of a place, and their own children where those are large enough to be seen. */
export function sharesOf(file: SaveFile, root: Place, trail: Trail): Share[] {
  const shares = trail.length === 0 ? entryShares(file) : partShares(root, trail);
  const visible = total(shares) / 40;
  return shares.map((share) => {
    if (!share.trail || !divides(follow(root, share.trail))) return share;
    const parts = share.size > visible ? partShares(root, share.trail) : [];
    return { ...share, divides: true, parts };
  });
}
