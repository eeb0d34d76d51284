-- The pieces of the flat form (see <savestone/flat.h>) that generated and untyped code share.
local ffi = require("ffi")

local flat = {}

--- What a list or a map holds where it holds nothing, since Lua's nil would leave a hole.
flat.null = setmetatable({}, {
    __tostring = function()
        return "null"
    end,
})

--- The library's default limit. It is what stops a table that holds itself.
flat.DEEPEST = 1000

--- For each kind of number: its C type, its size and, for an integer, the range that a Lua number
--- may have.
flat.NUMBERS = {
    i8 = { "int8_t", 1, -2 ^ 7, 2 ^ 7 },
    i16 = { "int16_t", 2, -2 ^ 15, 2 ^ 15 },
    i32 = { "int32_t", 4, -2 ^ 31, 2 ^ 31 },
    i64 = { "int64_t", 8, -2 ^ 63, 2 ^ 63 },
    u8 = { "uint8_t", 1, 0, 2 ^ 8 },
    u16 = { "uint16_t", 2, 0, 2 ^ 16 },
    u32 = { "uint32_t", 4, 0, 2 ^ 32 },
    u64 = { "uint64_t", 8, 0, 2 ^ 64 },
    f32 = { "float", 4 },
    f64 = { "double", 8 },
}

-- LuaJIT's 64-bit integers work with its operators and its bit library, which the checker cannot know.
---@type any, any
flat.signed, flat.unsigned = ffi.typeof("int64_t"), ffi.typeof("uint64_t")

flat.pointers = {}
for kind, number in pairs(flat.NUMBERS) do
    flat.pointers[kind] = ffi.typeof(number[1] .. " *")
end

--- The one buffer that values are written to. `data` moves when it grows.
local out = { capacity = 4096 }
out.block = ffi.new("uint8_t[?]", out.capacity)
out.data = ffi.cast("uint8_t *", out.block)
flat.out = out

---@param used integer
---@param more integer
function flat.grow(used, more)
    local capacity = math.max(out.capacity * 2, used + more)
    local block = ffi.new("uint8_t[?]", capacity)
    ffi.copy(block, out.data, used)
    out.block, out.data, out.capacity = block, ffi.cast("uint8_t *", block), capacity
end

local u32 = flat.pointers.u32

---@param text string
---@param at integer
---@return integer
function flat.write_text(text, at)
    local size = #text
    if at + 4 + size > out.capacity then
        flat.grow(at, 4 + size)
    end
    ffi.cast(u32, out.data + at)[0] = size
    ffi.copy(out.data + at + 4, text, size)
    return at + 4 + size
end

--- A 64-bit integer as a Lua number if that is exact, and otherwise as it is.
---@param wide ffi.cdata*
---@return number|ffi.cdata*
function flat.narrow(wide)
    local number = tonumber(wide)
    return (number > -2 ^ 53 and number < 2 ^ 53) and number or wide
end

--- A table's key: boxed integers are never equal as keys, so a large one becomes its digits.
function flat.as_key(key)
    return type(key) == "cdata" and tostring(key):match("-?%d+") or key
end

--- A NaN from a file could have the bits that LuaJIT keeps for its own values.
---@param number number
---@return number
function flat.safe_float(number)
    return number == number and number or math.abs(0 / 0)
end

--- Orders keys of any types, so that equal tables give equal bytes.
function flat.key_order(a, b)
    if type(a) ~= type(b) then
        return type(a) < type(b)
    elseif type(a) == "boolean" then
        return b and not a
    end
    return a < b
end

---@param map table
---@return any[]
function flat.sorted_keys(map)
    local keys, count, kind, mixed = {}, 0, nil, false
    for key in pairs(map) do
        local its_kind = type(key)
        if its_kind ~= "string" and its_kind ~= "number" and its_kind ~= "boolean" then
            error(("a %s cannot be saved as a key"):format(its_kind), 0)
        end
        mixed = mixed or (kind and kind ~= its_kind) or its_kind == "boolean"
        count, kind = count + 1, its_kind
        keys[count] = key
    end
    table.sort(keys, mixed and flat.key_order or nil)
    return keys
end

--- Whether a map's elements are just `{key, value}`, so that Lua sees the value alone.
---@param map savestone.Type
---@return boolean
function flat.is_pair_map(map)
    local fields = assert(map.element.fields)
    return #fields == 2 and map.key == "key" and (fields[1].name == "value" or fields[2].name == "value")
end

--- The only key of an object that stands for a table whose keys are not all strings. Its value is a
--- list of `{key, value}`. JavaScript's Map is stored the same way.
flat.MAP_KEY = "$map"

--- The table that such an object stands for; any other object stays itself.
---@param object table
---@return table
function flat.unwrap_map(object)
    local map, entries = {}, object[flat.MAP_KEY] ---@type table, any
    if type(entries) ~= "table" or next(object, (next(object))) then
        return object
    end
    if next(entries) and not entries[1] then
        return object
    end
    for _, entry in ipairs(entries) do
        if type(entry) ~= "table" or entry.key == nil or entry.key ~= entry.key then
            return object
        end
        local value = entry.value
        map[flat.as_key(entry.key)] = value == nil and flat.null or value
    end
    return map
end

return flat
