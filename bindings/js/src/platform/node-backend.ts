// An svs_backend on node:fs. The library decides every write and sync, as it does for a native game.
import fs from "node:fs";
import { join } from "node:path";
import { type Engine, messageOf, OK, type Pointer, perEngine } from "../native/engine.ts";
import * as structs from "../native/structs.ts";
import { SavestoneError } from "../results.ts";
import { codeOf, createFile, lockFile, patiently, syncFolder, unlockFile } from "./node-files.ts";

const { O_NONBLOCK, O_RDONLY, O_RDWR, O_TRUNC, O_WRONLY } = fs.constants;
const [READ, CREATE] = [0, 2];

/** A step of writing whose file is missing must not read as "no save". */
function failure(thrown: unknown, mayBeAbsent: boolean): SavestoneError {
  if (thrown instanceof SavestoneError) return thrown;
  const code = codeOf(thrown);
  if (["ENOSPC", "EDQUOT", "EFBIG"].includes(code)) {
    return new SavestoneError(
      "disk full",
      `${messageOf(thrown)}. Make room on the disk and try again`,
    );
  }
  const status =
    code === "ENOENT" && mayBeAbsent ? "absent" : code === "EBUSY" ? "busy" : "unreachable";
  return new SavestoneError(status, messageOf(thrown));
}

function readAll(file: number, into: Uint8Array, offset: number): void {
  for (let done = 0; done < into.length; ) {
    const got = fs.readSync(file, into, done, into.length - done, offset + done);
    if (got === 0) throw new SavestoneError("busy", "the file shrank while it was being read");
    done += got;
  }
}

function writeAll(file: number, parts: Uint8Array[], offset: number): void {
  let written = fs.writevSync(file, parts, offset);
  // After a short write, the next one says why.
  for (const part of parts) {
    while (written < part.length) {
      const wrote = fs.writeSync(file, part, written, part.length - written, offset + written);
      if (wrote === 0)
        throw Object.assign(new Error("nothing could be written"), { code: "ENOSPC" });
      written += wrote;
    }
    written -= part.length;
    offset += part.length;
  }
}

function fileInfo(file: number): { size: bigint; token: bigint } {
  const facts = fs.fstatSync(file, { bigint: true });
  if (!facts.isFile()) throw new Error("this is a folder or a device, not a file");
  return { size: facts.size, token: facts.ctimeNs ^ (facts.ino << 32n) };
}

function visitFiles(engine: Engine, folder: string, visit: Pointer, context: Pointer): number {
  let entries: fs.Dirent[] = [];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch (thrown) {
    if (codeOf(thrown) !== "ENOENT") throw thrown;
  }
  for (const entry of entries.filter((one) => !one.isDirectory())) {
    const status = engine.frame(() => engine.table.get(visit)(context, engine.string(entry.name)));
    if (status !== OK) return status;
  }
  return OK;
}

// A backend's context is its folder's path, and a file's handle is its descriptor.
const functionsOf = perEngine((engine) => {
  const locks = new Map<number, string>();
  const path = (folder: Pointer, name: Pointer) => join(engine.text(folder), engine.text(name));

  /** `parameters` has a letter for each but the svs_error, which one that gives no status lacks. */
  function callback(
    parameters: string,
    work: (...args: never[]) => unknown,
    mayBeAbsent = false,
  ): Pointer {
    const guarded = (...args: never[]) =>
      engine.guard(args[parameters.length] ?? 0, () => {
        try {
          return work(...args) as number | undefined;
        } catch (thrown) {
          throw failure(thrown, mayBeAbsent);
        }
      });
    return engine.runtime.addFunction(guarded, `i${parameters}i`);
  }
  const quiet = (work: (handle: number) => void) =>
    engine.runtime.addFunction(
      (_: Pointer, handle: number) => void engine.guard(0, () => work(handle)),
      "vii",
    );

  function open(folder: Pointer, name: Pointer, mode: number, handle: Pointer): void {
    const file = path(folder, name);
    let descriptor: number;
    try {
      // Without O_NONBLOCK a pipe in place of a save would hang the game.
      const flags = (mode === READ ? O_RDONLY : O_RDWR) | O_NONBLOCK;
      descriptor = patiently(() =>
        mode === CREATE ? createFile(file, O_WRONLY | O_TRUNC) : fs.openSync(file, flags),
      );
    } catch (thrown) {
      throw failure(thrown, mode !== CREATE);
    }
    engine.write("u32", handle, descriptor);
  }

  return {
    list: callback("iii", (folder: Pointer, visit: Pointer, context: Pointer) =>
      visitFiles(engine, engine.text(folder), visit, context),
    ),
    open: callback("iiii", open),
    info: callback("iii", (_: Pointer, file: number, info: Pointer) =>
      engine.write(structs.fileInfo, info, fileInfo(file)),
    ),
    read: callback(
      "iijii",
      (_: Pointer, file: number, offset: bigint, bytes: Pointer, size: number) =>
        readAll(file, engine.bytes.subarray(bytes, bytes + size), Number(offset)),
    ),
    close: quiet(fs.closeSync),
    remove: callback(
      "ii",
      (folder: Pointer, name: Pointer) => patiently(() => fs.unlinkSync(path(folder, name))),
      true,
    ),
    lock: callback("iii", (folder: Pointer, name: Pointer, handle: Pointer) => {
      const descriptor = lockFile(path(folder, name));
      locks.set(descriptor, path(folder, name));
      engine.write("u32", handle, descriptor);
    }),
    unlock: quiet((descriptor) => unlockFile(locks.get(descriptor)!, descriptor)),
    write: callback(
      "iijii",
      (_: Pointer, file: number, offset: bigint, parts: Pointer, count: number) => {
        const spans = Array.from({ length: count }, (_, i) =>
          engine.spanned(parts + i * structs.span.size),
        );
        writeAll(file, spans, Number(offset));
      },
    ),
    // On Apple's systems libuv makes this F_FULLFSYNC.
    sync: callback("ii", (_: Pointer, file: number) => fs.fdatasyncSync(file)),
    rename: callback("iii", (folder: Pointer, from: Pointer, to: Pointer) =>
      patiently(() => fs.renameSync(path(folder, from), path(folder, to))),
    ),
    syncFolder: callback("i", (folder: Pointer) => syncFolder(engine.text(folder))),
    destroy: engine.runtime.addFunction(
      (folder: Pointer) => void engine.c.free(folder - structs.backend.size),
      "vi",
    ),
  };
});

export function folderBackend(engine: Engine, folder: string): Pointer {
  return engine.frame(() => {
    const text = engine.string(folder);
    const size = engine.bytes.indexOf(0, text) - text;
    const backend = engine.present(engine.c.calloc(1, structs.backend.size + size + 1));
    const context = backend + structs.backend.size;
    engine.bytes.copyWithin(context, text, text + size);
    engine.write(structs.backend, backend, { context, location: context, ...functionsOf(engine) });
    return backend;
  });
}
