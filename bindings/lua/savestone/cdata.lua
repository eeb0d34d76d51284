-- Descriptions of FFI structs, which C then reads and writes in place.
local ffi = require("ffi")
local flat = require("savestone.flat")
local types = require("savestone.types")

local cdata = {}

--- LuaJIT cannot be asked for a member's type, so this tries it out: how many bytes does writing
--- zero clear, and does a 1 of the described type read back as 1?
local function scalar_matches(owner, key, address, room, kind)
    local number = flat.NUMBERS[kind] or flat.NUMBERS.u8
    local span = math.min(room, 9)
    if number[2] > room or (type(owner[key]) == "boolean") ~= (kind == "bool") then
        return false
    end
    ffi.fill(address, span, 0x3F)
    owner[key] = 0
    local cleared = #ffi.string(address, span):match("^%z*")
    ffi.cast(number[1] .. " *", address)[0] = 1
    if cleared ~= number[2] or not (owner[key] == 1 or owner[key] == true) then
        return false
    end
    ffi.fill(address, number[2], 0xFF)
    return not number[3] or kind == "bool" or (owner[key] < 0) == (number[3] < 0)
end

--- A copy of `description` that has the memory layout of `owner[key]`; nil if the two disagree.
local function placed(description, owner, key, address, room)
    local kind, member = description.kind, owner[key]
    local copy = { kind = kind, name = description.name, fields = description.fields }
    if flat.NUMBERS[kind] or kind == "bool" then
        return scalar_matches(owner, key, address, room, kind) and description or nil
    elseif kind == "enum" or kind == "flags" then
        return scalar_matches(owner, key, address, room, description.element.kind) and description or nil
    elseif type(member) ~= "cdata" then
        return nil
    elseif kind == "struct" then
        return description.ctype and ffi.istype(description.ctype, member) and description or nil
    end
    local length = tonumber(tostring(ffi.typeof(member)):match("^[^%[*]*%(&%)%[(%d+)%]"))
    local size = ffi.sizeof(member)
    copy.memory = { size = size }
    if kind == "string" and length == size then
        copy.limit = length - 1
        return copy
    elseif length and (kind == "list" or (kind == "array" and length == description.limit)) then
        copy.limit = length
        copy.element = placed(description.element, member, 0, address, size / length)
        return copy.element and copy
    end
end

--- The size of an integer member that can count up to `most`.
local function count_size(sample, name, most)
    local offset = assert(ffi.offsetof(sample, name), "a list needs `count`, the name of an integer member")
    for kind, number in pairs(flat.NUMBERS) do
        local address = ffi.cast("uint8_t *", sample) + offset
        if
            number[3]
            and most < number[4]
            and scalar_matches(sample, name, address, ffi.sizeof(sample) - offset, kind)
        then
            return number[2], offset
        end
    end
    error(("%s is not an integer that can count to %d"):format(name, most), 3)
end

--- Describes a struct that ffi.cdef has declared as `name`. Fields are as for savestone.struct: a
--- "string" is a `char[N]`, and a list is an array with `count = "member"`.
---@param name string
---@param fields table
---@return savestone.Type
function cdata.struct(name, fields)
    local struct, sample = types.struct(name, fields), ffi.new(name)
    struct.ctype, struct.memory = ffi.typeof(name), { size = ffi.sizeof(name) }
    for i, field in ipairs(struct.fields) do
        local offset, bit_position = ffi.offsetof(name, field.name)
        local address = offset and not bit_position and ffi.cast("uint8_t *", sample) + offset
        local fitted = address and placed(field.type, sample, field.name, address, struct.memory.size - offset)
        if not fitted then
            error(("%s.%s is not a member of the kind %s"):format(name, field.name, field.type.kind), 2)
        end
        field.type, field.offset = fitted, offset
        if fitted.kind == "list" then
            field.offset, fitted.memory = 0, { size = struct.memory.size, data_offset = offset }
            fitted.memory.count_size, fitted.memory.count_offset =
                count_size(sample, fields[i].count or "", fitted.limit)
        end
    end
    return struct
end

return cdata
