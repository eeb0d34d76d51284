// Charts of what takes the room: a bar for the side panel, and a treemap for the Size tab.
import { crumbs, h, styled } from "./dom.ts";
import { bytes, percent } from "./format.ts";
import { latest, type Remote } from "./remote.ts";
import type { Trail } from "./worker/places.ts";
import { type Share, total } from "./worker/sizes.ts";

const COLORS = 7;
const colored = <E extends HTMLElement>(element: E, rank: number) =>
  styled(element, { "--hue": `var(--chart-${Math.min(rank, COLORS - 1)})` });

function legend(shares: Share[], whole: number, go: (share: Share) => unknown): HTMLElement {
  const rows = shares.map((share, rank) => {
    const row = h(
      "button.plain",
      { type: "button", disabled: !share.trail, title: share.name, onclick: () => go(share) },
      h("i"),
      h("span.name", {}, share.name),
      h("span", {}, bytes(share.size)),
      h("span.dim", {}, percent(share.size / (whole || 1))),
    );
    return colored(row, rank);
  });
  return h("div.legend", {}, ...rows);
}

export function sizeBar(shares: Share[], reveal: (trail: Trail) => unknown): HTMLElement[] {
  const pieces = shares.map((share, rank) =>
    styled(colored(h("i"), rank), { flex: `${share.size}` }),
  );
  return [
    h("div.stack", {}, ...pieces.slice(0, COLORS)),
    legend(shares.slice(0, 5), total(shares), ({ trail }) => trail && reveal(trail)),
  ];
}

/**
 * Cuts a box in two across its longer side, with about half of the size in each, and so on.
 * `shape` is its width divided by its height.
 */
function tile(
  shares: Share[],
  shape: number,
  draw: (share: Share, shape: number) => HTMLElement,
): HTMLElement {
  const [first] = shares;
  if (first && shares.length === 1) return draw(first, shape);
  const whole = total(shares);
  let cut = 1;
  while (cut < shares.length - 1 && total(shares.slice(0, cut + 1)) <= whole * 0.55) cut++;
  const halves = [shares.slice(0, cut), shares.slice(cut)].map((half) => {
    const part = total(half) / whole;
    return styled(tile(half, shape > 1 ? shape * part : shape / part, draw), { flex: `${part}` });
  });
  return h(shape > 1 ? "div.across" : "div.down", {}, ...halves);
}

export class Sizes {
  readonly element = h("div.detail");
  readonly #save: Remote<"save">;
  readonly #reveal: (trail: Trail) => unknown;

  constructor(save: Remote<"save">, reveal: (trail: Trail) => unknown) {
    this.#save = save;
    this.#reveal = reveal;
  }

  #open({ trail, divides }: Share): void {
    if (trail && divides) this.show(trail);
    else if (trail) this.#reveal(trail);
  }

  #tile(share: Share, shape: number, isPart: boolean): HTMLElement {
    const parts = share.parts?.filter((part) => part.size > 0) ?? [];
    const element = h(
      isPart ? "div.tile.part" : "div.tile",
      { title: `${share.name}: ${bytes(share.size)}` },
      h("p", {}, h("b", {}, share.name), h("span", {}, bytes(share.size))),
      parts.length > 0 &&
        tile(parts, shape, (part, partShape) => this.#tile(part, partShape, true)),
    );
    if (!isPart) element.onclick = () => this.#open(share);
    return element;
  }

  readonly show = latest(async (trail: Trail) => {
    const found = await this.#save.sizes(trail);
    const shares = found.shares.filter((share) => share.size > 0);
    const hadFocus = this.element.contains(document.activeElement);
    const map = h("div.treemap", { ariaHidden: "true" });
    const list = legend(shares, total(shares), (share) => this.#open(share));
    const note = "Entries: bytes in the file. Their parts: bytes if each were saved alone.";
    this.element.replaceChildren(
      h("div.bar", {}, crumbs(found.crumbs, this.show), h("span.dim", {}, note)),
      h("div.sizes", {}, map, list),
    );
    const draw = (share: Share, shape: number) =>
      colored(this.#tile(share, shape, false), shares.indexOf(share));
    if (shares.length > 0) map.append(tile(shares, map.clientWidth / map.clientHeight, draw));
    if (hadFocus) list.querySelector("button")?.focus();
  });
}
