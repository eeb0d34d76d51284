-- Descriptions of values, and their twins in C.
local ffi = require("ffi")
local native = require("savestone.native")
local C = native.C

---@class savestone.Field
---@field name string
---@field type savestone.Type?
---@field tag integer|ffi.cdata*?
---@field offset integer?
---@field was string?
---@field initial any
---@field row_of string?
---@field none any

---@class savestone.Type
---@field kind string
---@field name string?
---@field element savestone.Type?
---@field fields savestone.Field[]?
---@field limit integer?
---@field key string?
---@field nullable boolean?
---@field removed string?
---@field ctype ffi.ctype*?
---@field schema ffi.cdata*? With `in_c`, the twin in C.
---@field in_c ffi.cdata*?
---@field read function?
---@field write function?
---@field memory table? The members of svs_type that place an FFI value.

---@alias savestone.Typename savestone.Type|string

local types = {}

local KIND_NUMBERS = {}
for number = 1, 255 do
    local name = native.string(C.svs_kind_name(number))
    if name then
        KIND_NUMBERS[name] = number
    end
end

local basic = {}

--- A description from either itself or a name such as "i32".
---@param given savestone.Typename
---@return savestone.Type
function types.resolve(given)
    if type(given) == "table" and given.kind then
        return given
    end
    if not (KIND_NUMBERS[given] and C.svs_basic_type(KIND_NUMBERS[given]) ~= nil) then
        error(("%s is not a type"):format(tostring(given)), 3)
    end
    basic[given] = basic[given] or { kind = given }
    return basic[given]
end

local function fields_of(list)
    local fields = {}
    for i, given in ipairs(list) do
        local field = { name = given[1] or given, type = given[2] and types.resolve(given[2]) }
        if type(given) == "table" then
            field.was, field.initial, field.row_of, field.none = given.was, given.initial, given.row_of, given.none
            field.tag = given.value
        end
        fields[i] = field
    end
    return fields
end

--- Fields are `{ name, type, was =, initial =, row_of =, none = }`; `removed` lists dropped names.
--- For a recursive struct, pass a function that is given the struct and returns the fields.
---@param name string
---@param fields table|fun(self: savestone.Type): table
---@return savestone.Type
function types.struct(name, fields)
    local struct = { kind = "struct", name = name }
    fields = type(fields) == "function" and fields(struct) or fields
    struct.fields, struct.removed = fields_of(fields), fields.removed
    return struct
end

--- In Lua, a table whose only key is the case's name. A case with no type holds `true`.
---@param cases table
---@return savestone.Type
function types.union(cases)
    return { kind = "union", fields = fields_of(cases) }
end

local function with_members(kind, name, members, integer, tag_at)
    local fields = fields_of(members)
    for i, field in ipairs(fields) do
        field.tag = field.tag or tag_at(i - 1)
    end
    return { kind = kind, name = name, fields = fields, element = types.resolve(integer) }
end

--- In Lua, the member's name. Members are names, or `{ name, was =, value = }`.
---@param name string
---@param members table
---@return savestone.Type
function types.enum(name, members)
    return with_members("enum", name, members, "i32", tonumber)
end

--- In Lua, a set: `{ Wet = true }`.
---@param name string
---@param members table
---@return savestone.Type
function types.flags(name, members)
    return with_members("flags", name, members, #members > 32 and "u64" or "u32", function(index)
        return bit.lshift(native.new("int64_t", 1), index)
    end)
end

---@param element savestone.Typename
---@param limit integer?
---@return savestone.Type
function types.list(element, limit)
    return { kind = "list", element = types.resolve(element), limit = limit }
end

---@param element savestone.Typename
---@param length integer
---@return savestone.Type
function types.array(element, length)
    return { kind = "array", element = types.resolve(element), limit = length }
end

---@param element savestone.Typename
---@return savestone.Type
function types.optional(element)
    return { kind = "optional", element = types.resolve(element) }
end

---@param key savestone.Typename An integer, a string or an enum.
---@param value savestone.Typename
---@return savestone.Type
function types.map(key, value)
    local entry = { kind = "struct", fields = fields_of({ { "key", key }, { "value", value } }) }
    return { kind = "map", element = entry, key = "key" }
end

-- ---- To C ---------------------------------------------------------------------------------------

local function add_type(schema, description, added, to_json)
    if added[description] then
        return added[description]
    end
    local plain = native.new("svs_type", description.memory or {})
    plain.kind, plain.limit = KIND_NUMBERS[description.kind], description.limit or 0
    plain.name, plain.key, plain.removed = description.name, description.key, description.removed
    plain.nullable = description.nullable or false
    local made = C.svs_schema_add(schema, plain)
    assert(made ~= nil, "out of memory")
    added[description] = made
    made.element = description.element and add_type(schema, description.element, added, to_json)
    for _, field in ipairs(description.fields or {}) do
        local held = field.type and add_type(schema, field.type, added, to_json)
        -- In a table, so that the strings stay referenced until C has copied them.
        local members = {
            name = native.name(field.name),
            type = held,
            tag = field.tag,
            offset = field.offset,
            was = field.was,
            row_of = field.row_of,
            initial = field.initial ~= nil and to_json(field.initial) or nil,
            none = field.none ~= nil and to_json(field.none) or nil,
        }
        C.svs_schema_add_field(schema, made, native.new("svs_field", members))
    end
    return made
end

--- The svs_type for a description. It lasts as long as the description does.
---@param description savestone.Type
---@param to_json fun(value: any): string
function types.to_c(description, to_json)
    if not description.in_c then
        local schema = ffi.gc(C.svs_schema_create(nil), C.svs_schema_destroy)
        local root = add_type(schema, description, {}, to_json)
        assert(native.result(C.svs_schema_finish(schema, root, native.error)))
        description.schema, description.in_c = schema, root
    end
    return description.in_c
end

-- ---- From C -------------------------------------------------------------------------------------

--- The shape of a stored type. Nothing in it points into C.
---@return savestone.Type
function types.from_c(stored, seen)
    seen = seen or {}
    local address = tostring(stored)
    if seen[address] then
        return seen[address]
    end
    local description = {
        kind = ffi.string(C.svs_kind_name(stored.kind)),
        limit = tonumber(stored.limit),
        key = native.string(stored.key),
        nullable = stored.nullable,
        fields = {},
    }
    seen[address] = description
    description.element = stored.element ~= nil and types.from_c(stored.element, seen) or nil
    for i = 1, tonumber(stored.field_count) do
        local field = stored.fields[i - 1]
        description.fields[i] = {
            name = ffi.string(field.name),
            tag = field.tag,
            type = field.type ~= nil and types.from_c(field.type, seen) or nil,
        }
    end
    return description
end

return types
