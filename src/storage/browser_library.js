// The IndexedDB backend, for emcc's --js-library. backend.h gives each function's contract.
//
// The database has one object store, "pages", whose keys are [slot's file, file, page number]. The
// library works on a copy in memory, and a flush writes the pages that changed in one transaction.

addToLibrary({
  $svsStatus: { ok: 0, absent: 1, unreachable: 6, diskFull: 7, busy: 8, pending: 17 },

  // An Error that has its svs_status.
  $svsFailure: (status, message) => Object.assign(new Error(message), { status }),

  $SvsFile: class {
    // Chromium keeps values of 64 KiB or more in files of their own, which can be lost alone.
    static pageSize = 60 * 1024;
    static lastToken = 0;

    pages = [new Uint8Array(0)];
    unstored = new Set([0]);
    token = ++SvsFile.lastToken;

    get size() {
      return (this.pages.length - 1) * SvsFile.pageSize + this.pages.at(-1).length;
    }

    *parts(offset, size) {
      for (let done = 0; done < size; ) {
        const start = (offset + done) % SvsFile.pageSize;
        const end = Math.min(SvsFile.pageSize, start + size - done);
        yield { number: Math.floor((offset + done) / SvsFile.pageSize), start, end, done };
        done += end - start;
      }
    }

    // A page that the database has lost reads as zeros, so the other file takes over.
    read(offset, into) {
      for (const { number, start, end, done } of this.parts(offset, into.length)) {
        const stored = this.pages[number]?.subarray(start, end) ?? [];
        into.set(stored, done);
        into.fill(0, done + stored.length, done + end - start);
      }
    }

    grow(size) {
      for (const { number, end } of this.parts(this.size, size - this.size)) {
        const page = new Uint8Array(end);
        page.set(this.pages[number] ?? []);
        this.pages[number] = page;
        this.unstored.add(number);
      }
    }

    write(offset, bytes) {
      for (const { number, start, end, done } of this.parts(offset, bytes.length)) {
        this.pages[number].set(bytes.subarray(done, done + end - start), start);
        this.unstored.add(number);
      }
      this.token = ++SvsFile.lastToken;
    }
  },

  // The copy of one slot's files, and its Web Lock.
  $SvsSlot__deps: ["$SvsFile", "$svsFailure", "$svsStatus"],
  $SvsSlot: class {
    files = new Map();
    // The names that a listing found, if that is newer than `files`.
    listed;
    // Names whose stored pages belong to a file that has been removed or replaced.
    stale = new Set();
    // Undefined without the Web Lock; then "offered", "taken", "returned" and "leaving".
    hold;
    release;
    left;

    constructor(name) {
      this.name = name;
    }

    async lock(database) {
      const request = (options) =>
        new Promise((granted, failed) => {
          const ended = navigator.locks.request(`${database}/${this.name}`, options, (lock) => {
            if (!lock) return granted(undefined);
            return new Promise((end) => {
              granted(() => {
                end();
                return ended;
              });
            });
          });
          ended.catch((error) => (error.name === "TimeoutError" ? granted() : failed(error)));
        });
      // A page that is being reloaded lets go a moment after its successor has started.
      const release =
        (await request({ ifAvailable: true })) ??
        (await request({ signal: AbortSignal.timeout(1000) }));
      if (release) return release;
      const cause = "the slot is open for writing, here or in another tab; close it there first";
      throw svsFailure(svsStatus.busy, cause);
    }

    load(keys, pages) {
      this.listed = undefined;
      this.files.clear();
      this.stale.clear();
      for (const [i, [, name, number]] of keys.entries()) {
        if (!this.files.has(name)) this.files.set(name, new SvsFile());
        this.files.get(name).pages[number] = pages[i];
        this.files.get(name).unstored.clear();
      }
    }

    get isDeleted() {
      return this.files.size === 1 && this.files.has(`${this.name}.deleted`);
    }

    // With no `file`, removes the name.
    link(name, file) {
      this.stale.add(name);
      if (!file) return this.files.delete(name);
      file.unstored = new Set(file.pages.keys());
      this.files.set(name, file);
    }

    // Adds the changes to a transaction. `undo` gets what makes them changes again if it fails.
    store(pages, undo) {
      const { stale } = this;
      this.stale = new Set();
      undo.push(() => {
        for (const name of stale) this.stale.add(name);
      });
      for (const name of stale) {
        pages.delete(IDBKeyRange.bound([this.name, name], [this.name, name, []]));
      }
      for (const [name, file] of this.files) {
        const { unstored } = file;
        file.unstored = new Set();
        undo.push(() => {
          for (const number of unstored) file.unstored.add(number);
        });
        for (const number of unstored) {
          if (file.pages[number]) pages.put(file.pages[number], [this.name, name, number]);
        }
      }
    }
  },

  $SvsFolder__deps: ["$SvsSlot", "$svsFailure", "$svsStatus"],
  $SvsFolder: class {
    slots = new Map();
    handles = new Map();
    lastHandle = 0;
    // Slots that were changed since the last flush began, and those whose last commit failed.
    touched = new Set();
    failed = new Set();
    // What `fetch` and `flush` have started and not yet answered.
    requests = new Map();
    connection;
    opening;
    committing;

    constructor(database) {
      this.database = database;
    }

    // "a.sav.bak" and "a.sav.lock" belong to "a.sav".
    slotOf(file) {
      const name = /^.*\.sav|^[^.]*/s.exec(file)[0];
      if (!this.slots.has(name)) this.slots.set(name, new SvsSlot(name));
      return this.slots.get(name);
    }

    slotToChange(file) {
      const slot = this.slotOf(file);
      this.touched.add(slot);
      return slot;
    }

    find(name) {
      const file = this.slotOf(name).files.get(name);
      if (!file) throw svsFailure(svsStatus.absent, "there is no such file");
      return file;
    }

    handle(object) {
      this.handles.set(++this.lastHandle, object);
      return this.lastHandle;
    }

    connect() {
      this.opening ??= new Promise((opened, failed) => {
        const request = indexedDB.open(this.database, 1);
        request.onupgradeneeded = () => request.result.createObjectStore("pages");
        request.onerror = () => failed(request.error);
        request.onsuccess = () => {
          this.connection = request.result;
          this.connection.onclose = this.connection.onversionchange = () => this.disconnect();
          opened(this.connection);
        };
      }).finally(() => {
        this.opening = undefined;
      });
      return this.opening;
    }

    // The site's data may have been cleared, so the next save must not build on stored pages.
    disconnect() {
      this.connection?.close();
      this.connection = undefined;
      for (const slot of this.slots.values()) {
        for (const [name, file] of slot.files) slot.link(name, file);
      }
    }

    // With a connection, `use` runs at once: a page that is closing gets no later turn.
    async transact(mode, use) {
      const connection = this.connection ?? (await this.connect());
      const transaction = connection.transaction("pages", mode, { durability: "strict" });
      return new Promise((committed, failed) => {
        transaction.onabort = () => failed(transaction.error ?? new Error("it was interrupted"));
        try {
          const result = use(transaction.objectStore("pages"));
          transaction.oncomplete = () => committed(result);
          transaction.commit();
        } catch (error) {
          failed(error);
          transaction.abort();
        }
      });
    }

    track(key, work) {
      const request = { work };
      this.requests.set(key, request);
      work
        .catch((error) => {
          request.error = error;
        })
        .then(() => {
          request.done = true;
          Module.onSavestoneProgress?.();
        });
    }

    answer(key) {
      const { done, error } = this.requests.get(key);
      if (!done) return svsStatus.pending;
      this.requests.delete(key);
      if (error) throw error;
    }

    fetch(file, writing) {
      const key = `${writing} ${file}`;
      if (!this.requests.has(key)) {
        const slot = file && this.slotOf(file);
        if (slot?.hold === "offered" || (slot?.hold === "taken" && !writing)) return;
        if (slot?.hold === "taken") {
          throw svsFailure(svsStatus.busy, "the slot is already open for writing; close it first");
        }
        this.track(key, slot ? this.fetchSlot(slot, writing) : this.fetchNames());
      }
      return this.answer(key);
    }

    async fetchNames() {
      const keys = await this.transact("readonly", (pages) => pages.getAllKeys());
      const names = Map.groupBy(keys.result, ([, name]) => this.slotOf(name));
      for (const slot of this.slots.values()) {
        if (!slot.hold) slot.listed = new Set(names.get(slot)?.map(([, name]) => name));
      }
    }

    async fetchSlot(slot, writing) {
      if (writing && !navigator.locks) {
        throw new Error("it needs Web Locks; serve the page over https or from localhost");
      }
      await slot.left;
      const release = writing && (await slot.lock(this.database));
      try {
        const range = IDBKeyRange.bound([slot.name], [slot.name, []]);
        const [keys, values] = await this.transact("readonly", (pages) => [
          pages.getAllKeys(range),
          pages.getAll(range),
        ]);
        if (!slot.hold) slot.load(keys.result, values.result);
        if (release) Object.assign(slot, { hold: "offered", release });
      } catch (error) {
        if (release) await release();
        throw error;
      }
    }

    list() {
      return [...this.slots.values()].flatMap((slot) => [...(slot.listed ?? slot.files).keys()]);
    }

    // A slot that failed, as for its size, is left out until it changes again. Otherwise no other
    // slot could be saved, or deleted to make room.
    flush() {
      const earlier = this.requests.get("flush")?.work;
      if (this.touched.size || !earlier) {
        const slots = [...(this.touched.size ? this.touched : this.failed)];
        this.touched.clear();
        this.track("flush", Promise.all([earlier, this.commit(slots)]));
      }
      return this.answer("flush");
    }

    // One at a time, since each builds on the pages of the one before.
    commit(slots) {
      const store = async () => {
        const undo = [];
        try {
          await this.transact("readwrite", (pages) => {
            for (const slot of slots) slot.store(pages, undo);
          });
          for (const slot of slots) this.failed.delete(slot);
        } catch (error) {
          for (const step of undo) step();
          if (error.name === "QuotaExceededError" && slots.every((slot) => slot.isDeleted)) {
            return this.erase(slots);
          }
          for (const slot of slots) this.failed.add(slot);
          throw error;
        }
      };
      const stored = this.committing ? this.committing.then(store) : store();
      const committing = Promise.allSettled([stored]).then(() => {
        if (this.committing === committing) this.committing = undefined;
      });
      this.committing = committing;
      return stored;
    }

    // A site that is over its quota may only delete. The marker that a slot was deleted is then
    // given up, since the player must be able to make room.
    erase(slots) {
      return this.transact("readwrite", (pages) => {
        for (const { name } of slots) pages.delete(IDBKeyRange.bound([name], [name, []]));
      });
    }

    lock(name) {
      const slot = this.slotOf(name);
      if (slot.hold !== "offered" && slot.hold !== "returned") {
        throw svsFailure(svsStatus.busy, "the slot is already open for writing; close it first");
      }
      slot.hold = "taken";
      return slot;
    }

    unlock(slot) {
      slot.hold = "returned";
      // Not at once: the job that let go has yet to ask for its flush.
      const earlier = slot.left;
      slot.left = Promise.resolve().then(() =>
        slot.hold === "returned" ? this.leave(slot) : earlier,
      );
    }

    async leave(slot) {
      slot.hold = "leaving";
      // What is left is a repair. If that fails, the next open does it again.
      if (this.touched.delete(slot)) this.commit([slot]);
      await this.committing;
      this.failed.delete(slot);
      await slot.release();
      slot.hold = undefined;
    }

    async close() {
      await Promise.allSettled([...this.requests.values()].map(({ work }) => work));
      const slots = [...this.slots.values()];
      for (const slot of slots) if (slot.hold === "offered") this.unlock(slot);
      await Promise.all(slots.map(({ left }) => left));
      this.connection?.close();
    }
  },

  // By the address of the browser_folder.
  $svsFolders: "=new Map()",

  $svsWithString__deps: ["$stackSave", "$stackRestore", "$stringToUTF8OnStack"],
  $svsWithString: (text, use) => {
    const top = stackSave();
    const result = use(stringToUTF8OnStack(text));
    stackRestore(top);
    return result;
  },

  // Calls `use` with the folder, and gives an svs_status.
  $svsCall__deps: ["$svsFolders", "$svsStatus", "$svsWithString", "svs_fail"],
  $svsCall: (context, error, use) => {
    try {
      return use(svsFolders.get(context)) ?? svsStatus.ok;
    } catch (thrown) {
      const [status, cause] =
        thrown.name === "QuotaExceededError"
          ? [
              svsStatus.diskFull,
              "the browser has no room left for this site. Delete a save, or make room on the disk",
            ]
          : thrown.status
            ? [thrown.status, thrown.message]
            : [svsStatus.unreachable, `cannot use the browser's storage: ${thrown.message}`];
      const format = cause.replaceAll("%", "%%");
      return svsWithString(format, (text) => _svs_fail(error, status, text, 0));
    }
  },

  svs__browser_start__sig: "vpp",
  svs__browser_start__deps: ["$SvsFolder", "$svsCall", "$UTF8ToString", "$getWasmTableEntry"],
  svs__browser_start: (context, database) => {
    svsFolders.set(context, new SvsFolder(UTF8ToString(database)));
  },

  svs__browser_finish__sig: "vp",
  svs__browser_finish: (context) => {
    const closed = svsFolders.get(context).close();
    svsFolders.delete(context);
    Module.onSavestoneClosing?.(closed);
  },

  svs__browser_list__sig: "ipppp",
  svs__browser_list: (context, visit, visitContext, error) =>
    svsCall(context, error, (folder) => {
      for (const name of folder.list()) {
        const status = svsWithString(name, (text) => getWasmTableEntry(visit)(visitContext, text));
        if (status !== svsStatus.ok) return status;
      }
    }),

  svs__browser_open__sig: "ippipp",
  svs__browser_open: (context, text, mode, handle, error) =>
    svsCall(context, error, (folder) => {
      const [name, create] = [UTF8ToString(text), mode === 2];
      if (create) folder.slotToChange(name).link(name, new SvsFile());
      HEAPU32[handle >>> 2] = folder.handle({ name, file: folder.find(name) });
    }),

  svs__browser_info__sig: "ipppp",
  svs__browser_info: (context, handle, info, error) =>
    svsCall(context, error, (folder) => {
      const { size, token } = folder.handles.get(handle).file;
      HEAPU32.set([size, 0, token, 0], info >>> 2);
    }),

  svs__browser_read__sig: "ippjppp",
  svs__browser_read: (context, handle, offset, bytes, size, error) =>
    svsCall(context, error, (folder) => {
      const { file } = folder.handles.get(handle);
      if (Number(offset) + size > file.size)
        throw new Error("the file is shorter than was thought");
      file.read(Number(offset), HEAPU8.subarray(bytes, bytes + size));
    }),

  svs__browser_write__sig: "ippjppp",
  svs__browser_write: (context, handle, offset, parts, count, error) =>
    svsCall(context, error, (folder) => {
      const { name, file } = folder.handles.get(handle);
      const spans = Array.from({ length: count }, (_, i) => {
        const [data, size] = HEAPU32.subarray((parts >>> 2) + 2 * i, (parts >>> 2) + 2 * i + 2);
        return HEAPU8.subarray(data, data + size);
      });
      folder.slotToChange(name);
      let at = Number(offset);
      file.grow(spans.reduce((end, span) => end + span.length, at));
      for (const span of spans) {
        file.write(at, span);
        at += span.length;
      }
    }),

  svs__browser_close__sig: "vpp",
  svs__browser_close: (context, handle) => {
    svsFolders.get(context).handles.delete(handle);
  },

  svs__browser_remove__sig: "ippp",
  svs__browser_remove: (context, text, error) =>
    svsCall(context, error, (folder) => {
      const name = UTF8ToString(text);
      folder.find(name);
      folder.slotToChange(name).link(name);
    }),

  svs__browser_rename__sig: "ipppp",
  svs__browser_rename: (context, fromText, toText, error) =>
    svsCall(context, error, (folder) => {
      const [from, to] = [UTF8ToString(fromText), UTF8ToString(toText)];
      const file = folder.find(from);
      folder.slotToChange(from).link(from);
      folder.slotToChange(to).link(to, file);
    }),

  svs__browser_lock__sig: "ipppp",
  svs__browser_lock: (context, name, handle, error) =>
    svsCall(context, error, (folder) => {
      HEAPU32[handle >>> 2] = folder.handle(folder.lock(UTF8ToString(name)));
    }),

  svs__browser_unlock__sig: "vpp",
  svs__browser_unlock: (context, handle) => {
    const folder = svsFolders.get(context);
    folder.unlock(folder.handles.get(handle));
    folder.handles.delete(handle);
  },

  svs__browser_fetch__sig: "ippip",
  svs__browser_fetch: (context, file, writing, error) =>
    svsCall(context, error, (folder) =>
      folder.fetch(file ? UTF8ToString(file) : undefined, writing),
    ),

  svs__browser_flush__sig: "ipp",
  svs__browser_flush: (context, error) => svsCall(context, error, (folder) => folder.flush()),
});
