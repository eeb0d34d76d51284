-- A store: the slots of one game.
local Slot = require("savestone.slot")
local ffi = require("ffi")
local info = require("savestone.info")
local native = require("savestone.native")
local C, ERROR, name_of, result = native.C, native.error, native.name, native.result

local EVENTS = { "opened", "saved", "save failed", "recovered", "conflict", "listed", "done" }

---@class savestone.Store
---@field handle ffi.cdata*?
---@field slots table<string, savestone.Slot>
---@field steps table
---@field legacy function?
local Store = {}
Store.__index = Store

---@class savestone.StoreOptions
---@field game string? Saves go to a folder of this name in the platform's usual place.
---@field folder string? Or to this folder.
---@field version integer?
---@field steps table<integer, fun(slot: savestone.Slot)|false>? By the version that each starts from; false for none.
---@field legacy (fun(slot: savestone.Slot): integer?)? Imports old files and gives their version, or nil if there are none.
---@field keep integer?
---@field compress boolean?
---@field read_only boolean?

---@param options savestone.StoreOptions
---@return savestone.Store?, string?, string?
function Store.open(options)
    local starts = {}
    for from in pairs(options.steps or {}) do
        starts[#starts + 1] = from
    end
    table.sort(starts)
    local steps = native.new("svs_step[?]", #starts)
    for i, from in ipairs(starts) do
        steps[i - 1].from = from
    end
    local plain = native.new("svs_store_options", {
        game = options.game and name_of(options.game),
        folder = options.folder and name_of(options.folder),
        version = options.version,
        keep = options.keep,
        steps = #starts > 0 and steps or nil,
        step_count = #starts,
        compress = options.compress,
        read_only = options.read_only,
    })
    local opened = C.svs_store_open(plain, ERROR)
    if opened == nil then
        return native.failure()
    end
    local store = { steps = options.steps or {}, legacy = options.legacy, slots = {}, step_array = steps }
    store.handle = ffi.gc(opened, C.svs_store_close)
    setmetatable(store, Store)
    return store
end

local function handle(store)
    return store.handle or error("the store is closed", 3)
end

local function import_old_files(slot, legacy)
    if not (legacy and C.svs_slot_is_new(slot.pointer)) then
        return true
    end
    local done, version = pcall(legacy, slot)
    if not done then
        return nil, ("%s: importing the old save: %s"):format(slot.name, tostring(version)), "migration failed"
    end
    return result(version and C.svs_migration_import(slot.pointer, version, ERROR) or 0)
end

--- Loads a slot, recovering and migrating it as needed. One with no save opens empty.
---@param name string
---@param options { new_game: boolean?, must_exist: boolean?, read_only: boolean?, generation: integer? }?
---@return savestone.Slot?, string?, string?
function Store:open_slot(name, options)
    local plain = native.new("svs_slot_options", options or {})
    plain.stepwise = true
    local opened = C.svs_slot_open_with(handle(self), name_of(name), plain, ERROR)
    if opened == nil then
        return native.failure()
    end
    local slot = setmetatable({ name = name, pointer = opened, store = self }, Slot)
    self.slots[tostring(opened)] = slot
    local done, message, status = import_old_files(slot, not plain.new_game and self.legacy)
    if done then
        done, message, status = slot:migrate()
    end
    if not done then
        slot:close()
        return nil, message, status
    end
    return slot
end

---@class savestone.Event
---@field kind "saved"|"save failed"|"recovered"|"conflict"
---@field slot savestone.Slot?
---@field message string? Why it failed.
---@field generation integer

local event = native.new("svs_event")

---@return savestone.Event?
local function next_event(store)
    if not C.svs_store_poll(handle(store), event) then
        return nil
    end
    return {
        kind = EVENTS[event.kind],
        slot = store.slots[tostring(event.slot)],
        message = event.error ~= nil and ffi.string(event.error.message) or nil,
        generation = tonumber(event.generation),
    }
end

--- Once a frame: `for event in store:events() do`. This is also what runs autosave.
---@return function, savestone.Store
function Store:events()
    return next_event, self
end

--- For pause and quit: saves what autosave has not yet, and waits.
---@return true?, string?, string?
function Store:flush()
    return result(C.svs_store_flush(handle(self), ERROR))
end

-- Compiled code may not call C that calls Lua back, as these do for autosave.
jit.off(next_event)
jit.off(Store.flush)

---@return boolean
function Store:busy()
    return C.svs_store_busy(handle(self))
end

--- The slots, the most recent first, without loading them.
---@return savestone.Save[]?, string?, string?
function Store:list()
    return info.list(C.svs_store_list, handle(self))
end

--- True, or nil and a status: "absent" if the slot has no save.
---@param name string
function Store:find(name)
    return result(C.svs_store_find(handle(self), name_of(name), ERROR))
end

---@param from string
---@param to string
function Store:copy(from, to)
    return result(C.svs_store_copy(handle(self), name_of(from), name_of(to), ERROR))
end

---@param from string
---@param to string
function Store:rename(from, to)
    return result(C.svs_store_rename(handle(self), name_of(from), name_of(to), ERROR))
end

---@param name string
function Store:delete(name)
    return result(C.svs_store_delete(handle(self), name_of(name), ERROR))
end

--- Waits for saves that were started.
function Store:close()
    for _, slot in pairs(self.slots) do
        slot:close()
    end
    if self.handle then
        C.svs_store_close(ffi.gc(self.handle, nil))
        self.handle = nil
    end
end

return Store
