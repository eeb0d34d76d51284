// Making elements. A string only ever becomes a text node, so nothing in a file can become markup.

type Child = Node | string | false | undefined;
type Tag = keyof HTMLElementTagNameMap;

/** `name` is a tag and its classes, as in "span.dim.small". */
export function h<T extends Tag>(
  name: T | `${T}.${string}`,
  properties: Partial<HTMLElementTagNameMap[NoInfer<T>]> = {},
  ...children: Child[]
): HTMLElementTagNameMap[T] {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag as T);
  element.classList.add(...classes.filter(Boolean));
  element.append(...present(children));
  return Object.assign(element, properties);
}

export const present = (children: Child[]) =>
  children.filter((child) => child !== false && child !== undefined);

/** The page's policy forbids style attributes, but not this. */
export function styled<E extends HTMLElement>(element: E, style: Record<string, string>): E {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
  return element;
}

export const button = (label: string, onclick: () => unknown, classes = "") =>
  h(`button.${classes}`, { type: "button", onclick }, label);

export const section = (title: string, ...children: Child[]) =>
  h("section", { ariaLabel: title }, h("h2", {}, title), ...children);

export const facts = (pairs: [string, string][]) =>
  h("dl", {}, ...pairs.flatMap(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));

export function crumbs<T>(steps: { name: string; trail: T }[], go: (trail: T) => unknown) {
  const links = steps.map(({ name, trail }) => button(name, () => go(trail), "plain"));
  return h("nav.crumbs", { ariaLabel: "Path" }, ...links);
}

export function download(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
