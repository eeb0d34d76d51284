// C's descriptions of saves and its reports, as JavaScript objects.
import {
  type Health,
  type Note,
  noteKinds,
  type SaveInfo,
  SavestoneError,
  statuses,
} from "../results.ts";
import type { Engine, Pointer } from "./engine.ts";
import * as structs from "./structs.ts";

export function readSaveInfo(engine: Engine, pointer: Pointer): SaveInfo {
  const info = engine.read(structs.saveInfo, pointer);
  const { fields, fieldCount, thumbnail, ...summary } = info.summary;
  const custom = engine.readArray(structs.customField, fields, fieldCount);
  return {
    ...info,
    status: statuses[info.status]!,
    generation: Number(info.generation),
    time: new Date(Number(info.time)),
    summary: {
      ...summary,
      fields: Object.fromEntries(custom.map(({ name, value }) => [name, value])),
      thumbnail: engine.bytes.slice(thumbnail.data, thumbnail.data + thumbnail.size),
    },
  };
}

export function readSaves(engine: Engine, pointer: Pointer): SaveInfo[] {
  const { items, count } = engine.read(structs.saves, pointer);
  return Array.from({ length: count }, (_, i) =>
    readSaveInfo(engine, items + i * structs.saveInfo.size),
  );
}

/** Calls a function that makes an svs_saves for a slot, and gives that. */
export function listSaves(
  engine: Engine,
  name: "svs_slot_history" | "svs_slot_conflicts",
  slot: Pointer,
): Pointer {
  return engine.frame(() => {
    const made = engine.allocate(4);
    engine.must(name, slot, made);
    return engine.u32(made);
  });
}

export function readHistory(engine: Engine, slot: Pointer): SaveInfo[] {
  const list = listSaves(engine, "svs_slot_history", slot);
  const saves = readSaves(engine, list);
  engine.c.svs_saves_free(list);
  return saves;
}

export function readKeys(engine: Engine, slot: Pointer, prefix = ""): string[] {
  const keys = [];
  for (let key = 0; ; ) {
    key = engine.call("svs_next_key", slot, prefix, key);
    if (!key) return keys;
    keys.push(engine.text(key));
  }
}

export function readNotes(engine: Engine, report: Pointer): Note[] {
  return Array.from({ length: engine.c.svs_report_count(report) }, (_, i) => {
    const note = engine.read(structs.note, engine.c.svs_report_at(report, i));
    return { ...note, kind: noteKinds[note.kind - 1]!, status: statuses[note.status]! };
  });
}

/** Runs a check that fills a report and rejects with "damaged" for any fault. */
export async function readHealth(
  engine: Engine,
  check: (report: Pointer) => unknown,
): Promise<Health> {
  const report = engine.present(engine.c.svs_report_create(0));
  try {
    await check(report);
    return { healthy: true, notes: readNotes(engine, report) };
  } catch (thrown) {
    if (!(thrown instanceof SavestoneError) || thrown.status !== "damaged") throw thrown;
    const notes = readNotes(engine, report);
    return { healthy: false, notes: notes.length ? notes : [faultNote(thrown)] };
  } finally {
    engine.c.svs_report_destroy(report);
  }
}

function faultNote({ status, file, path, line, column, message }: SavestoneError): Note {
  return { kind: "fault", status, file, path, line, column, message, reason: message };
}
