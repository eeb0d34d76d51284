// Which places of the tree are unfolded, and so which one is on each line. The cost of every call
// grows with the number of unfolded places, not with the length of their lists.
import type { Place, Trail } from "./places.ts";

export class Outline {
  readonly #count: number;
  readonly #unfolded = new Map<number, Outline>();

  constructor(count: number) {
    this.#count = count;
  }

  get lines(): number {
    return this.#count + this.#linesUnder(this.#count);
  }

  /** The lines that the children before `index` have unfolded. */
  #linesUnder(index: number): number {
    let lines = 0;
    for (const [at, child] of this.#unfolded) if (at < index) lines += child.lines;
    return lines;
  }

  isUnfolded([index, ...rest]: Trail): boolean {
    return index === undefined || (this.#unfolded.get(index)?.isUnfolded(rest) ?? false);
  }

  /** Unfolds the place and all above it. */
  unfold(from: Place, [index, ...rest]: Trail): void {
    if (index === undefined) return;
    const place = from.child(index);
    this.#unfolded.getOrInsert(index, new Outline(place.count)).unfold(place, rest);
  }

  fold([index, ...rest]: Trail): void {
    if (index === undefined) return;
    if (rest.length === 0) this.#unfolded.delete(index);
    else this.#unfolded.get(index)?.fold(rest);
  }

  /** The line of a place, or of the nearest one above it that is in view. */
  lineOf([index, ...rest]: Trail): number {
    if (index === undefined) return -1;
    return index + this.#linesUnder(index) + 1 + (this.#unfolded.get(index)?.lineOf(rest) ?? -1);
  }

  trailAt(line: number): Trail {
    let skipped = 0;
    for (const [index, child] of [...this.#unfolded].sort(([a], [b]) => a - b)) {
      const below = line - skipped - index - 1;
      if (below < 0) break;
      if (below < child.lines) return [index, ...child.trailAt(below)];
      skipped += child.lines;
    }
    return [line - skipped];
  }
}
