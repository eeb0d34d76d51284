-- Summaries and lists of saves, as Lua tables.
local ffi = require("ffi")
local native = require("savestone.native")
local C = native.C

local info = {}

---@class savestone.Summary
---@field title string?
---@field scene string?
---@field play_seconds number?
---@field fields table<string, string>?
---@field thumbnail string?

---@class savestone.Save: savestone.Summary
---@field name string
---@field status string "ok", or why it cannot be loaded.
---@field version integer
---@field generation integer
---@field time number Seconds since 1970.
---@field stable boolean
---@field pinned boolean

---@return savestone.Save
function info.save(save)
    local summary, fields = save.summary, {}
    for i = 0, tonumber(summary.field_count) - 1 do
        fields[ffi.string(summary.fields[i].name)] = ffi.string(summary.fields[i].value)
    end
    return {
        name = native.string(save.name),
        status = native.status_name(save.status),
        version = save.version,
        generation = tonumber(save.generation),
        time = tonumber(save.time) / 1000,
        stable = save.stable,
        pinned = save.pinned,
        title = native.string(summary.title),
        scene = native.string(summary.scene),
        play_seconds = summary.play_seconds,
        fields = fields,
        thumbnail = summary.thumbnail.size > 0 and ffi.string(summary.thumbnail.data, summary.thumbnail.size) or nil,
    }
end

--- Calls a C function that makes an svs_saves. The result's metatable keeps that list.
---@return savestone.Save[]?, string?, string?
function info.list(make, handle)
    local made = native.new("svs_saves *[1]")
    if make(handle, made, native.error) ~= 0 then
        return native.failure()
    end
    local list, saves = native.own(made[0], C.svs_saves_free), {}
    for i = 1, tonumber(list.count) do
        saves[i] = info.save(list.items[i - 1])
    end
    setmetatable(saves, { list = list })
    return saves
end

--- Calls `use` with an svs_summary.
---@param summary savestone.Summary
function info.with_summary(summary, use)
    local fields = {}
    for name, value in pairs(summary.fields or {}) do
        fields[#fields + 1] = { native.name(name), native.name(tostring(value)) }
    end
    local array = native.new("svs_custom_field[?]", #fields)
    for i, field in ipairs(fields) do
        array[i - 1] = field
    end
    local plain = native.new("svs_summary", summary.title, summary.scene, summary.play_seconds or 0, array, #fields)
    plain.thumbnail = native.span(summary.thumbnail or "")
    -- Passing them on keeps the strings and the array referenced during the call.
    return use(plain, fields, array)
end

return info
