// The screens for a file that did not open.
import type { Status } from "savestone/inspect";
import { h } from "./dom.ts";
import type { Failure } from "./remote.ts";

const KEY_BYTES = 32;

const explanations: Partial<Record<Status, [string, string]>> = {
  damaged: [
    "This file is damaged, or is not a save",
    "Every save has a second copy beside it, whose name ends in .sav.bak. Try that one.",
  ],
  newer: [
    "This save is from a newer savestone",
    "Open it with the inspector of that release, or a later one.",
  ],
  "too large": [
    "This file is too large",
    "The savestone command has more memory to work with than a page.",
  ],
};
explanations["no memory"] = explanations["too large"] as [string, string];

export const card = (title: string, ...children: (HTMLElement | false)[]) =>
  h("div.card", {}, h("h1", {}, title), ...children);

const cause = (failure: Failure) => h("p.cause", { role: "alert" }, failure.message);

export function saveFailure(failure: Failure): HTMLElement {
  const [title, advice] = (failure.status && explanations[failure.status]) || [
    "This save could not be opened",
  ];
  return card(title, cause(failure), advice !== undefined && h("p.hint", {}, advice));
}

export const tableFailure = (failure: Failure, form: HTMLElement) =>
  card("This table could not be read", cause(failure), form);

function parseKey(text: string): Uint8Array | undefined {
  const compact = text.replaceAll(/0x(?=[\da-f]{2}\s*(,|$))|[\s,]/gi, "");
  if (/^[\da-f]{64}$/i.test(compact)) return Uint8Array.fromHex(compact);
  return /^[a-z\d+/]{43}=?$/i.test(text.trim()) ? Uint8Array.fromBase64(text.trim()) : undefined;
}

export function keyPrompt(triedOne: boolean, unlock: (key: Uint8Array) => unknown): HTMLElement {
  const error = h(
    "p.error",
    { role: "alert" },
    triedOne && "That is not this save's key. The file itself is not damaged.",
  );
  const use = (key: Uint8Array | undefined, fault: string) => {
    if (key?.length === KEY_BYTES) unlock(key);
    else error.textContent = fault;
  };
  const text = h("input", {
    type: "password",
    ariaLabel: "Key",
    placeholder: "64 hex digits, or base64",
    autocomplete: "off",
  });
  const picker = h("input", { type: "file" });
  picker.onchange = async () => {
    const file = picker.files?.[0];
    if (!file) return;
    const key = await file.slice(0, KEY_BYTES + 1).bytes();
    use(key, `A key file has ${KEY_BYTES} bytes, but ${file.name} has ${file.size}.`);
  };
  const form = h("form.fields", {}, text, h("button.primary", {}, "Unlock"));
  form.onsubmit = (event) => {
    event.preventDefault();
    use(
      parseKey(text.value),
      `A key is ${KEY_BYTES} bytes: 64 hex digits, or 44 characters of base64.`,
    );
  };
  return card(
    "This save is encrypted",
    h("p.hint", {}, "Enter the game's key. It is kept only until you open another file."),
    form,
    error,
    h("label.hint", {}, "Or choose a key file ", picker),
  );
}
