// The screen for a designer's table.
import type { TableOptions } from "savestone/tables";
import { h, section } from "./dom.ts";
import { plural } from "./format.ts";
import { Grid } from "./grid.ts";
import { latest, type Remote } from "./remote.ts";
import { Rows } from "./rows.ts";
import type { Screen } from "./save.ts";
import { verdict } from "./summary.ts";
import type { Fault, TableSession } from "./worker/table.ts";

type Opened = Awaited<ReturnType<TableSession["open"]>>;

const DIALECTS = ["plain", "luban", "bakingsheet", "gameframework", "unreal", "godot", "tabtoy"];
const ENCODINGS = ["utf-8", "gbk", "big5", "shift_jis", "euc-kr", "windows-1252"];

/** A workbook that has several sheets is refused with their names. */
export function sheetsNamedIn(message: string): string[] {
  const list = message.split("its sheets are ")[1] ?? "";
  return [...list.matchAll(/"(.+?)"(?=,|$)/g)].map((match) => match[1]!);
}

/** The options that say how to read the file. It is also shown when the file could not be read. */
export function readingForm(
  options: TableOptions,
  sheets: string[],
  reread: (options: TableOptions) => unknown,
): HTMLElement {
  const field = (
    label: string,
    name: keyof TableOptions,
    placeholder: string,
    choices: string[] = [],
  ) => {
    const isRow = name.endsWith("Row");
    const input = h("input", {
      name,
      placeholder,
      value: `${options[name] ?? ""}`,
      ...(isRow && { type: "number", min: "1" }),
    });
    if (choices.length > 0) input.setAttribute("list", name);
    const list = h("datalist", { id: name }, ...choices.map((choice) => new Option(choice)));
    return h("div", {}, h("label", {}, h("span", {}, label), input), choices.length > 0 && list);
  };
  const choices = sheets.map((name) => new Option(name, name, false, name === options.sheet));
  const sheet = h("select", { onchange: () => form.requestSubmit() }, ...choices);
  const continues = h("input", { type: "checkbox", checked: options.continuation ?? false });
  const form = h(
    "form.reading",
    {},
    sheets.length > 0 && h("label", {}, h("span", {}, "Sheet"), sheet),
    field("Id column", "key", "id, or the first"),
    field("Names in row", "namesRow", "the first"),
    field("Types in row", "typesRow", "none"),
    field("Dialect", "dialect", "plain", DIALECTS),
    field("Encoding", "encoding", "utf-8", ENCODINGS),
    h(
      "details",
      {},
      h("summary", {}, "More"),
      field("Separator", "separator", "as in the header"),
      field("Decimal mark", "decimal", ". or ,"),
      field("Comment mark", "comment", "none"),
      h("label", {}, h("span", {}, "Continuation"), continues),
    ),
    h("button", {}, "Read again"),
  );
  form.onsubmit = (event) => {
    event.preventDefault();
    const given = [...form.querySelectorAll("input")]
      .filter(({ name, value }) => name && value.trim())
      .map(({ name, type, value }) => [name, type === "number" ? Number(value) : value.trim()]);
    reread({
      ...Object.fromEntries(given),
      sheet: sheet.value || undefined,
      continuation: continues.checked,
    });
  };
  return form;
}

function finder(table: Remote<"table">, grid: Grid): HTMLElement {
  const input = h("input", { type: "search", placeholder: "Find a cell", ariaLabel: "Search" });
  const status = h("span.dim", { role: "status" });
  const form = h(
    "form.bar",
    {},
    input,
    h("kbd", { ariaHidden: "true" }, "/"),
    h("span.grow"),
    status,
  );
  form.onsubmit = async (event) => {
    event.preventDefault();
    const { row, column } = grid.cursor;
    const cell = await table.find(input.value, Math.max(row, 0), row < 0 ? -1 : column);
    status.textContent = cell ? "" : "No cell holds that text";
    if (cell) grid.goTo(cell.row, cell.column);
  };
  return form;
}

export function tableScreen(
  table: Remote<"table">,
  name: string,
  opened: Opened,
  form: HTMLElement,
): Screen {
  const { sheet, faults, warnings } = opened;
  const footer = h(
    "div.footer",
    { role: "status", ariaLabel: "Cell" },
    h("p.hint", {}, "Select a cell to see all of it."),
  );
  const showCell = latest(async (row: number, column: number) => {
    const cell = await table.cell(row, column);
    footer.replaceChildren(
      h("p", {}, h("span.tag", {}, cell.name), h("code", {}, cell.text)),
      ...cell.faults.map((fault) =>
        verdict(fault.mark === "fault" ? "fault" : "warning", fault.reason),
      ),
    );
  });
  const grid = new Grid({ label: "Cells", sheet, cells: table.cells, moved: showCell });
  const list = new Rows<Fault>({
    role: "listbox",
    label: "Faults",
    rowHeight: 62,
    fetch: table.faults,
    render: ({ where, reason, mark }) =>
      h(
        "div.row.finding",
        { role: "option", title: reason },
        h(`span.tag.is-${mark}`, {}, where),
        h("span", {}, reason),
      ),
    moved: ({ cell, mark, reason }) => {
      if (cell) grid.goTo(cell.row, cell.column);
      else footer.replaceChildren(verdict(mark === "fault" ? "fault" : "warning", reason));
    },
    key: (key) => key === "Enter" && grid.element.focus(),
  });

  const counts = [
    faults > 0 ? plural(faults, "fault") : "No faults",
    warnings > 0 && plural(warnings, "warning"),
  ];
  const side = h(
    "aside.of-table",
    {},
    h(
      "section",
      { ariaLabel: "Summary" },
      h("h1", {}, name),
      h("p.hint", {}, `${plural(sheet.rows, "row")}, ${plural(sheet.columns.length, "column")}`),
      verdict(faults > 0 ? "fault" : "good", counts.filter(Boolean).join(", ")),
    ),
    faults + warnings > 0 && list.element,
    section("How it is read", form),
  );
  return { content: [side, h("div.detail", {}, finder(table, grid), grid.element, footer)] };
}
