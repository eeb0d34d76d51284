// The entry point "savestone/inspect": looking inside the bytes of any .sav, for tools.
import { createKey } from "./encryption.ts";
import { SaveFile } from "./inspect/file.ts";
import { Folder } from "./inspect/folder.ts";
import { fullEngine } from "./native/full.ts";
import { readHealth } from "./native/records.ts";
import type { Health } from "./results.ts";

export type { Change, SaveFile } from "./inspect/file.ts";
export type { Part } from "./inspect/part.ts";
export type { Health, Note, Place, SaveInfo, Status, Summary } from "./results.ts";
export { SavestoneError } from "./results.ts";

export interface FileOptions {
  /** For messages. Default "save.sav". */
  name?: string | undefined;
  /** The 32 bytes that an encrypted save needs. */
  key?: Uint8Array | undefined;
}

async function folderOf(bytes: Uint8Array, { name, key }: FileOptions): Promise<Folder> {
  const file = name?.split(/[/\\]/).at(-1)?.slice(-70) || "save.sav";
  return new Folder(await fullEngine(), file, key && (await createKey(key)), bytes);
}

/** Throws "wrong key" for an encrypted save without its key, and "damaged" if nothing is left. */
export async function openSave(bytes: Uint8Array, options: FileOptions = {}): Promise<SaveFile> {
  const folder = await folderOf(bytes, options);
  try {
    return new SaveFile(folder);
  } catch (thrown) {
    folder.close();
    throw thrown;
  }
}

/** Also works on a file that does not open. */
export async function verifySave(bytes: Uint8Array, options: FileOptions = {}): Promise<Health> {
  const folder = await folderOf(bytes, options);
  const { engine, store, name } = folder;
  try {
    const { healthy, notes } = await readHealth(engine, (report) =>
      engine.must("svs_store_verify", store, name, report),
    );
    return { healthy, notes: notes.filter(({ file }) => file !== `${name}.bak`) };
  } finally {
    folder.close();
  }
}
