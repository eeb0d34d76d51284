// The History tab: the kept generations, and the differences between two of them.
import type { Change, SaveInfo } from "savestone/inspect";
import { button, h } from "./dom.ts";
import { number, plural, time } from "./format.ts";
import { latest, type Remote } from "./remote.ts";
import { Rows } from "./rows.ts";
import { tags } from "./summary.ts";
import type { Overview, Side } from "./worker/save.ts";

function changeRow({ path, before, after }: Change): HTMLElement {
  const side = (tag: "del" | "ins", text: string | undefined, missing: string) =>
    h("span", {}, text === undefined ? h("em.dim", {}, missing) : h(tag, { title: text }, text));
  return h(
    "div.row.change",
    { role: "option" },
    h("span", { title: path }, path),
    side("del", before, "added"),
    side("ins", after, "removed"),
  );
}

export class History {
  readonly element: HTMLElement;
  readonly #save: Remote<"save">;
  readonly #overview: Overview;
  readonly #before = h("select", { ariaLabel: "Before", onchange: () => this.#compare() });
  readonly #after = h("select", { ariaLabel: "After", onchange: () => this.#compare() });
  readonly #count = h("span.dim", { role: "status" });
  readonly #cards: HTMLElement[];
  #changes: Change[] = [];
  readonly #rows = new Rows<Change>({
    role: "listbox",
    label: "Differences",
    rowHeight: 30,
    fetch: (start, end) => ({ total: this.#changes.length, rows: this.#changes.slice(start, end) }),
    render: changeRow,
  });

  constructor(save: Remote<"save">, overview: Overview, browse: (generation: number) => unknown) {
    this.#save = save;
    this.#overview = overview;
    this.#cards = overview.history.map((info, index) => this.#card(info, index, browse));
    const bar = h(
      "div.bar",
      {},
      this.#before,
      h("span.dim", {}, "→"),
      this.#after,
      h("span.grow"),
      this.#count,
    );
    const timeline = h("ol.timeline", { ariaLabel: "Generations" }, ...this.#cards);
    this.element = h("div.split", {}, timeline, h("div.detail", {}, bar, this.#rows.element));
  }

  /** Starts at the latest change: the edits, or else what the generation in view brought. */
  show(edits: number): void {
    const { history, info } = this.#overview;
    for (const select of [this.#before, this.#after]) {
      const options = history.map(
        ({ generation }) => new Option(`Generation ${generation}`, `${generation}`),
      );
      select.replaceChildren(
        ...(edits > 0 ? [new Option("With your edits", "edited")] : []),
        ...options,
      );
    }
    if (edits > 0) this.#choose(info.generation, "edited");
    else this.#chooseStep(history.findIndex(({ generation }) => generation === info.generation));
  }

  #chooseStep(index: number): void {
    const { history } = this.#overview;
    const after = history[index]?.generation ?? 0;
    this.#choose(history[index + 1]?.generation ?? after, after);
  }

  #choose(before: Side, after: Side): void {
    this.#before.value = `${before}`;
    this.#after.value = `${after}`;
    this.#compare();
  }

  readonly #compare = latest(async () => {
    const [before, after] = [this.#before, this.#after].map(({ value }) =>
      value === "edited" ? value : Number(value),
    ) as [Side, Side];
    for (const [index, { generation }] of this.#overview.history.entries()) {
      this.#cards[index]?.classList.toggle("before", generation === before);
      this.#cards[index]?.classList.toggle("after", generation === after);
    }
    this.#count.textContent = "Comparing…";
    this.#changes = [];
    try {
      const { changes, total } = await this.#save.diff(before, after);
      const shown =
        changes.length < total ? `, of which the first ${number(changes.length)} are shown` : "";
      this.#changes = changes;
      this.#count.textContent =
        total === 0 ? "No differences" : plural(total, "difference") + shown;
    } catch (failure) {
      this.#count.textContent = (failure as Error).message;
    }
    this.#rows.element.scrollTop = 0;
    await this.#rows.goTo(-1);
  });

  #card(info: SaveInfo, index: number, browse: (generation: number) => unknown): HTMLElement {
    const name = `Generation ${info.generation}`;
    const isOpen = info.generation === this.#overview.info.generation;
    const open = isOpen
      ? h("span.dim", {}, "In view")
      : button("Open", () => browse(info.generation));
    if (!isOpen) open.ariaLabel = `Open generation ${info.generation}`;
    return h(
      "li",
      {},
      h(
        "button.plain",
        { type: "button", onclick: () => this.#chooseStep(index) },
        h("span", {}, h("b", {}, name), ...tags(info)),
        h("span", {}, info.summary.title),
        h("span.dim", {}, `${time(info.time)} · v${info.version}`),
      ),
      open,
    );
  }
}
