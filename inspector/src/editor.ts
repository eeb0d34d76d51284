// The bar that changes the selected value.
import { h, present } from "./dom.ts";
import type { Trail } from "./worker/places.ts";
import type { SaveSession } from "./worker/save.ts";

type Value = ReturnType<SaveSession["value"]>;

/** Text and enum members are typed bare, unless that would hide a null or a control character. */
function bareText({ kind, type, json }: Value): string | undefined {
  const isText = (kind === "string" || kind === "enum") && !/\?$|^any/.test(type);
  if (!isText || !json?.startsWith('"')) return undefined;
  const text: string = JSON.parse(json);
  return text.isWellFormed() && !/\p{Cc}/u.test(text) ? text : undefined;
}

export class Editor {
  readonly element = h("form.footer", { ariaLabel: "Edit" });
  readonly #apply: (trail: Trail, json: string) => Promise<void>;
  readonly #leave: () => void;

  constructor(apply: (trail: Trail, json: string) => Promise<void>, leave: () => void) {
    this.#apply = apply;
    this.#leave = leave;
  }

  focus(): void {
    this.element.querySelector("input")?.select();
    this.element.querySelector("input")?.focus();
  }

  show(value: Value): void {
    const bare = bareText(value);
    const title = h("p", {}, h("code", {}, value.path), h("span.tag", {}, value.type));
    if (value.json === undefined) {
      const advice =
        value.unfolded === undefined
          ? "This is too long to edit here."
          : "Select a cell to edit it.";
      const line = value.kind === "fault" ? h("p.error", {}, value.text) : h("p.hint", {}, advice);
      this.element.replaceChildren(...present([value.path !== "" && title, line]));
      return;
    }

    const input = h("input", { value: bare ?? value.json, ariaLabel: "Value", spellcheck: false });
    const error = h("p.error", { role: "alert" });
    input.oninput = () => {
      error.textContent = "";
      input.ariaInvalid = null;
    };
    input.onkeydown = (event) => {
      if (event.key !== "Escape") return;
      this.show(value);
      this.#leave();
    };
    this.element.onsubmit = async (event) => {
      event.preventDefault();
      const json = bare === undefined ? input.value : JSON.stringify(input.value);
      try {
        if (input.value !== (bare ?? value.json)) await this.#apply(value.trail, json);
        this.#leave();
      } catch (failure) {
        // A line and a column say nothing about a field of one line.
        error.textContent = (failure as Error).message.replace(/^.*?:1:\d+: /, "");
        input.ariaInvalid = "true";
      }
    };
    this.element.replaceChildren(
      title,
      h("div.fields", {}, input, h("button", {}, "Apply")),
      error,
    );
  }
}
