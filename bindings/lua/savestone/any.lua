-- Plain Lua values, with no description, to and from the flat form of an svs_any.
local ffi = require("ffi")
local flat = require("savestone.flat")
local new_table = require("table.new")

local NULL, BOOL, INT, UINT, FLOAT, STRING, BYTES, LIST, OBJECT = 0, 1, 2, 3, 4, 5, 6, 7, 8
local cast, floor, out, null = ffi.cast, math.floor, flat.out, flat.null
local u32, i64, u64, f64 = flat.pointers.u32, flat.pointers.i64, flat.pointers.u64, flat.pointers.f64

local any = {}

-- ---- Writing ------------------------------------------------------------------------------------

local key_numbers, key_count -- The keys that this buffer has spelled out.
local shapes -- For each key, the sorted keys of the last object under it.
local trail = {} -- The keys that lead to the table being written, for messages.

function any.start_writing()
    key_numbers, key_count, shapes = {}, 0, {}
end

local function refuse(depth, key, cause)
    trail[depth] = key
    local path = ""
    for i = math.max(2, depth - 12), depth do
        local step = trail[i]
        path = path .. (type(step) == "string" and "." .. step or "[" .. tostring(step) .. "]")
    end
    error(path == "" and cause or path:gsub("^%.", "") .. ": " .. cause, 0)
end

local function write_key(key, at)
    local number = key_numbers[key]
    if number then
        if at + 4 > out.capacity then
            flat.grow(at, 4)
        end
        cast(u32, out.data + at)[0] = 2 * number + 1
        return at + 4
    end
    key_numbers[key], key_count = key_count, key_count + 1
    local after = flat.write_text(key, at)
    cast(u32, out.data + at)[0] = 2 * #key
    return after
end

local function write_header(kind, count, at)
    out.data[at] = kind
    cast(u32, out.data + at + 1)[0] = count
    return at + 5
end

local function has_exactly(object, keys, count)
    if not keys or #keys ~= count then
        return false
    end
    for i = 1, count do
        if rawget(object, keys[i]) == nil then
            return false
        end
    end
    return true
end

local function is_sequence(list, count)
    for i = 1, count do
        if rawget(list, i) == nil then
            return false
        end
    end
    return true
end

local write_table

local function write_rare(value, at, depth, key)
    local unsigned = ffi.istype("uint64_t", value)
    if value == null or value == nil then
        out.data[at] = NULL
        return at + 1
    elseif not (unsigned or ffi.istype("int64_t", value)) then
        refuse(depth, key, ("a %s cannot be saved"):format(type(value)))
    end
    out.data[at] = unsigned and cast("int64_t", value) < 0 and UINT or INT
    cast(i64, out.data + at + 1)[0] = value
    return at + 9
end

local function write(value, at, depth, key, under)
    if at + 9 > out.capacity then
        flat.grow(at, 9)
    end
    local kind, data = type(value), out.data
    if kind == "number" then
        if floor(value) == value and value > -2 ^ 53 and value < 2 ^ 53 and (value ~= 0 or 1 / value > 0) then
            data[at] = INT
            cast(i64, data + at + 1)[0] = value
        else
            data[at] = FLOAT
            cast(f64, data + at + 1)[0] = value == value and value or flat.safe_float(value)
        end
        return at + 9
    elseif kind == "string" then
        data[at] = STRING
        return flat.write_text(value, at + 1)
    elseif kind == "boolean" then
        data[at], data[at + 1] = BOOL, value and 1 or 0
        return at + 2
    elseif kind == "table" and value ~= null then
        trail[depth] = key
        return write_table(value, at, depth + 1, under)
    end
    return write_rare(value, at, depth, key)
end

local function write_entries(map, keys, at, depth)
    local entries = {}
    for i, key in ipairs(keys) do
        entries[i] = { key = key, value = rawget(map, key) }
    end
    at = write_key(flat.MAP_KEY, write_header(OBJECT, 1, at))
    return write(entries, at, depth, flat.MAP_KEY, flat.MAP_KEY)
end

function write_table(value, at, depth, under)
    if depth > flat.DEEPEST then
        refuse(depth - 1, trail[depth - 1], "nested too deep; does a table hold itself?")
    end
    local count = 0
    for _ in next, value do
        count = count + 1
    end
    if is_sequence(value, count) then
        at = write_header(LIST, count, at)
        for i = 1, count do
            at = write(value[i], at, depth, i, under)
        end
        return at
    end
    -- Like objects become columns only if their keys come in one order.
    local keys = shapes[under]
    if not has_exactly(value, keys, count) then
        keys = flat.sorted_keys(value)
        if type(keys[1]) ~= "string" or (count == 1 and keys[1] == flat.MAP_KEY) then
            return write_entries(value, keys, at, depth)
        end
        shapes[under] = keys
    end
    at = write_header(OBJECT, count, at)
    for i = 1, count do
        local key = keys[i]
        at = write(value[key], write_key(key, at), depth, key, key)
    end
    return at
end

--- Appends to flat.out at `at`, and gives the new end.
---@param at integer
---@return integer
function any.write(value, at)
    return write(value, at, 1, "", "")
end

-- ---- Reading ------------------------------------------------------------------------------------

local keys_read

function any.start_reading()
    keys_read = {}
end

local read

local function read_object(data, at, count)
    local object, key = new_table(0, count), nil
    for _ = 1, count do
        local mark = cast(u32, data + at)[0]
        if mark % 2 == 1 then
            key, at = keys_read[(mark + 1) / 2], at + 4
        else
            key, at = ffi.string(data + at + 4, mark / 2), at + 4 + mark / 2
            keys_read[#keys_read + 1] = key
        end
        object[key], at = read(data, at)
    end
    return key == flat.MAP_KEY and flat.unwrap_map(object) or object, at
end

function read(data, at)
    local kind = data[at]
    if kind == INT then
        return flat.narrow(cast(i64, data + at + 1)[0]), at + 9
    elseif kind == FLOAT then
        return flat.safe_float(cast(f64, data + at + 1)[0]), at + 9
    elseif kind == BOOL then
        return data[at + 1] ~= 0, at + 2
    elseif kind == UINT then
        return cast(u64, data + at + 1)[0], at + 9
    elseif kind == NULL then
        return null, at + 1
    end
    local count = cast(u32, data + at + 1)[0]
    at = at + 5
    if kind == STRING or kind == BYTES then
        return ffi.string(data + at, count), at + count
    elseif kind == OBJECT then
        return read_object(data, at, count)
    end
    local list = new_table(count, 0)
    for i = 1, count do
        list[i], at = read(data, at)
    end
    return list, at
end

--- Gives the value at `data + at`, and where it ends.
any.read = read

return any
