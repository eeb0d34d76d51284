import assert from "node:assert/strict";
import { test } from "node:test";
import { Outline } from "../src/worker/outline.ts";
import type { Place, Trail } from "../src/worker/places.ts";

const WIDTH = 4;
const endless = { count: WIDTH, child: () => endless } as unknown as Place;

test("lines and trails agree with a plain walk, after any folding and unfolding", () => {
  const outline = new Outline(WIDTH);
  const walk = (trail: Trail): Trail[] =>
    Array.from({ length: WIDTH }, (_, index) => [...trail, index]).flatMap((child) => [
      child,
      ...(outline.isUnfolded(child) ? walk(child) : []),
    ]);
  for (let step = 1; step < 300; step++) {
    const trails = walk([]);
    assert.equal(outline.lines, trails.length);
    for (const [line, trail] of trails.entries()) {
      assert.deepEqual([outline.trailAt(line), outline.lineOf(trail)], [trail, line]);
    }
    const chosen = trails[(step * step * 7919) % trails.length]!;
    if (outline.isUnfolded(chosen)) outline.fold(chosen);
    else outline.unfold(endless, chosen);
  }
});
