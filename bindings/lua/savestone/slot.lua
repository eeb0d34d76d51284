-- An open slot. <savestone/store.h> and its neighbours say what each call does.
local ffi = require("ffi")
local info = require("savestone.info")
local marshal = require("savestone.marshal")
local native = require("savestone.native")
local C, ERROR, name_of, result = native.C, native.error, native.name, native.result

local MISUSE, PENDING = 14, 17

---@class savestone.Slot
---@field name string
---@field store savestone.Store
---@field pointer ffi.cdata*
---@field collect any
local Slot = {}
Slot.__index = Slot

local function handle(slot)
    if not slot.store.handle then
        error("the slot's store is closed", 3)
    end
    return slot.pointer
end

-- ---- Entries ------------------------------------------------------------------------------------

--- Copies a value into the slot, for the next save. Raises an error if it cannot.
---@param key string
---@param type savestone.Typename?
function Slot:put(key, value, type)
    local slot = handle(self)
    name_of(key)
    assert(marshal.with_value(value, type, key, function(view)
        return result(C.svs_put(slot, key, view, ERROR))
    end))
end

--- The entry, or nil, a message and a status, which is "absent" if there is none.
---@param key string
---@param type savestone.Typename?
---@param into ffi.cdata*? An FFI struct to fill instead of a new one.
---@return any, string?, string?
function Slot:get(key, type, into)
    local slot = handle(self)
    name_of(key)
    if not type then
        return marshal.take_document(C.svs_get_document(slot, key, marshal.made, ERROR))
    end
    return marshal.load(type, into, function(view, options)
        return C.svs_get_with(slot, key, view, options, ERROR)
    end)
end

--- Gives `fresh` only if there is no such entry. One that cannot be read raises an error.
---@param key string
---@param type savestone.Typename?
function Slot:get_or(key, fresh, type)
    local value, message, status = self:get(key, type)
    if status == "absent" then
        return fresh
    elseif status then
        error(message, 2)
    end
    return value
end

---@param key string
---@return boolean
function Slot:has(key)
    return C.svs_has(handle(self), name_of(key))
end

---@param key string
function Slot:remove(key)
    assert(result(C.svs_remove(handle(self), name_of(key), ERROR)))
end

---@param from string
---@param to string
function Slot:move(from, to)
    assert(result(C.svs_move(handle(self), name_of(from), name_of(to), ERROR)))
end

--- `for key in slot:keys("scene/") do`
---@param prefix string?
---@return fun(_, after: string?): string?
function Slot:keys(prefix)
    return function(_, after)
        return native.string(C.svs_next_key(handle(self), prefix, after))
    end
end

---@param summary savestone.Summary
function Slot:put_summary(summary)
    assert(info.with_summary(summary, function(plain)
        return result(C.svs_put_summary(handle(self), plain, ERROR))
    end))
end

-- ---- Saving -------------------------------------------------------------------------------------

--- Gives true once the save would survive a power cut.
---@param options { snapshot: boolean?, pin: boolean? }?
---@return true?, string?, string?
function Slot:save(options)
    return result(C.svs_save(handle(self), native.new("svs_save_options", options or {}), ERROR))
end

--- The outcome comes from Store:events.
---@param options { snapshot: boolean?, pin: boolean? }?
---@return true?, string?, string?
function Slot:save_async(options)
    return result(C.svs_save_async(handle(self), native.new("svs_save_options", options or {}), ERROR))
end

-- Compiled code may not call C that calls Lua back, as these do for `collect`.
jit.off(Slot.save)
jit.off(Slot.save_async)

local function stop_collecting(slot)
    if slot.collect then
        slot.collect:free()
        slot.collect = nil
    end
end

--- Saves in the background when something has changed. `collect` puts the entries before each save;
--- an error in it fails that save.
---@param options { collect: fun(slot: savestone.Slot)?, interval: number?, spacing: number? }
function Slot:autosave(options)
    local collect = options.collect
    local callback = collect
        and ffi.cast("svs_collect", function(_, _, failure)
            local done, message = pcall(collect, self)
            return done and 0 or C.svs_fail(failure, MISUSE, "%s", tostring(message))
        end)
    local plain = native.new("svs_autosave_options", options.interval or 0, options.spacing or 0, callback)
    assert(result(C.svs_autosave_start(handle(self), plain, ERROR)))
    stop_collecting(self)
    self.collect = callback
end

function Slot:autosave_now()
    C.svs_autosave_now(handle(self))
end

function Slot:autosave_hold()
    C.svs_autosave_hold(handle(self))
end

function Slot:autosave_release()
    C.svs_autosave_release(handle(self))
end

function Slot:close()
    if self.store.handle then
        C.svs_slot_close(self.pointer)
    end
    self.store.slots[tostring(self.pointer)] = nil
    stop_collecting(self)
end

-- ---- The past -----------------------------------------------------------------------------------

--- The save that was last loaded or written. Its generation is 0 if there is none.
---@return savestone.Save?
function Slot:info()
    local save = C.svs_slot_info(handle(self))
    return save ~= nil and info.save(save) or nil
end

--- What happened during the open and the last save, such as a recovery.
---@return string[]
function Slot:report()
    local report, notes = C.svs_slot_report(handle(self)), {}
    for i = 1, tonumber(C.svs_report_count(report)) do
        notes[i] = ffi.string(C.svs_report_at(report, i - 1).message)
    end
    return notes
end

--- Runs the steps that are due. An error in one undoes them all.
---@return true?, string?, string?
function Slot:migrate()
    local step = native.new("const svs_step *[1]")
    while C.svs_migration_next(handle(self), step, ERROR) == 0 do
        if step[0] == nil then
            return true
        end
        local run = self.store.steps[step[0].from]
        local done, message = pcall(run or type, self)
        if not done then
            return result(C.svs_migration_fail(self.pointer, tostring(message), ERROR))
        end
    end
    return native.failure()
end
jit.off(Slot.migrate)

local function then_migrate(slot, status)
    if status ~= 0 and status ~= PENDING then
        return native.failure()
    end
    return slot:migrate()
end

---@return savestone.Save[]?, string?, string?
function Slot:history()
    return info.list(C.svs_slot_history, handle(self))
end

function Slot:revert()
    return then_migrate(self, C.svs_slot_revert(handle(self), ERROR))
end

function Slot:new_game()
    return result(C.svs_slot_new_game(handle(self), ERROR))
end

---@param which integer|"stable"|"backup" A generation, the last stable one, or the one before a new game.
function Slot:restore(which)
    local named = { stable = C.svs_slot_restore_stable, backup = C.svs_slot_restore_backup }
    if named[which] then
        return then_migrate(self, named[which](handle(self), ERROR))
    end
    return then_migrate(self, C.svs_slot_restore(handle(self), which, ERROR))
end

---@return savestone.Save[]?, string?, string?
function Slot:conflicts()
    return info.list(C.svs_slot_conflicts, handle(self))
end

--- Takes `conflicts[index]`, or with no arguments keeps the slot as it is.
---@param conflicts savestone.Save[]?
---@param index integer?
function Slot:resolve(conflicts, index)
    local chosen = conflicts
        and assert(conflicts[index], "no such conflict")
        and getmetatable(conflicts).list.items + (index - 1)
    return then_migrate(self, C.svs_slot_resolve(handle(self), chosen, ERROR))
end

return Slot
