// The entry point "savestone".
export { decode, encode, ready } from "./bytes.ts";
export type { Key } from "./key.ts";
export type { Health, Note, Place, SaveInfo, Status, Summary } from "./results.ts";
export { SavestoneError } from "./results.ts";
export { type Infer, type Schema, s } from "./schema.ts";
export type { AutosaveOptions, SaveOptions, Slot } from "./slot.ts";
export {
  openStore,
  type SlotOptions,
  type Store,
  type StoreEvents,
  type StoreOptions,
} from "./store.ts";
export { avoidGeneratedCode } from "./values/generate.ts";
