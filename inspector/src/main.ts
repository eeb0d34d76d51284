// Takes a file, and shows the screen that fits it.
import type { TableOptions } from "savestone/tables";
import { h } from "./dom.ts";
import { card, keyPrompt, saveFailure, tableFailure } from "./messages.ts";
import { connect, type Failure } from "./remote.ts";
import { type Screen, saveScreen } from "./save.ts";
import { readingForm, sheetsNamedIn, tableScreen } from "./table.ts";
import type { SaveOptions } from "./worker/save.ts";

const find = <E extends HTMLElement>(selector: string) => document.querySelector(selector) as E;
const main = find("main");
const picker = find<HTMLInputElement>("#picker");
const trouble = find("#trouble");
let screen: Screen = { content: [] };

function show(next: Screen): void {
  screen = next;
  main.replaceChildren(...next.content);
  find("#actions").replaceChildren(...(next.actions ?? []));
  main.querySelector<HTMLElement>(".card input, .rows")?.focus();
}

/** False if the user would rather keep their edits. */
function begin(file: File): boolean {
  if (screen.isDirty?.() && !confirm("Drop the edits that you have not downloaded?")) return false;
  find("#file").textContent = file.name;
  document.title = `${file.name} · savestone inspector`;
  trouble.textContent = "";
  show({ content: [card("Reading…", h("p.hint", {}, file.name))] });
  return true;
}

async function showSave(file: File, options: SaveOptions): Promise<void> {
  if (!begin(file)) return;
  const save = connect("save");
  try {
    const overview = await save.open(file, options);
    show(saveScreen(save, overview, (generation) => showSave(file, { ...options, generation })));
  } catch (error) {
    const failure = error as Failure;
    const unlock = (key: Uint8Array) => showSave(file, { key });
    const needsKey = failure.status === "wrong key";
    show({
      content: [needsKey ? keyPrompt(options.key !== undefined, unlock) : saveFailure(failure)],
    });
  }
}

async function showTable(file: File, options: TableOptions, sheets: string[] = []): Promise<void> {
  if (!begin(file)) return;
  const table = connect("table");
  const form = readingForm(options, sheets, (changed) => showTable(file, changed, sheets));
  try {
    show(tableScreen(table, options.sheet ?? file.name, await table.open(file, options), form));
  } catch (error) {
    const named = sheetsNamedIn((error as Failure).message);
    if (named.length > 0 && !options.sheet)
      return showTable(file, { ...options, sheet: named[0] }, named);
    show({ content: [tableFailure(error as Failure, form)] });
  }
}

function open(file: File | undefined): void {
  if (!file) return;
  if (/\.(csv|tsv|txt|xls[xm]?)$/i.test(file.name)) showTable(file, {});
  else showSave(file, {});
}

for (const opener of document.querySelectorAll<HTMLElement>(".opener"))
  opener.onclick = () => picker.click();
picker.onchange = () => {
  open(picker.files?.[0]);
  picker.value = ""; // So that the same file can be chosen again once it has changed.
};

addEventListener("dragover", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.add("dropping");
});
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", (event) => {
  if (!event.dataTransfer?.types.includes("Files")) return;
  event.preventDefault();
  document.body.classList.remove("dropping");
  open(event.dataTransfer.files[0]);
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  main.querySelector<HTMLElement>("[type=search]")?.focus();
});
addEventListener("beforeunload", (event) => screen.isDirty?.() && event.preventDefault());
addEventListener("unhandledrejection", ({ reason }) => {
  trouble.textContent = (reason as Error).message;
});
trouble.onclick = () => trouble.replaceChildren();
