// Numbers and times, for people.

export const number = (value: number) => value.toLocaleString("en");
export const plural = (count: number, one: string, many = `${one}s`) =>
  `${number(count)} ${count === 1 ? one : many}`;

export function bytes(size: number): string {
  if (size < 1000) return `${size} B`;
  const [value, unit] = size < 999_500 ? [size / 1e3, "kB"] : [size / 1e6, "MB"];
  return `${value.toFixed(value < 100 ? 1 : 0)} ${unit}`;
}

export const percent = (share: number) => (share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`);

export function duration(seconds: number): string {
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const time = (date: Date) =>
  date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });

/** The class that colours a value of this kind. */
export function tone(kind: string): string {
  if (/^[iuf]\d+$/.test(kind)) return "number";
  if (["bool", "enum", "flags", "union"].includes(kind)) return "word";
  if (kind === "string" || kind === "fault") return kind;
  return kind === "" ? "" : "dim";
}
