-- Generates `function(value, at, depth) -> at`, which checks a Lua value against a type and appends
-- its flat form to flat.out.
local ffi = require("ffi")
local flat = require("savestone.flat")
local generate = require("savestone.generator")

local function refuser(place, wanted)
    return function(value)
        local shown = type(value) == "string" and ("%q"):format(value:sub(1, 40)) or tostring(value)
        error(("%s%s is not %s"):format(place == "" and "" or place .. ": ", shown, wanted), 0)
    end
end

local function from_digits(digits)
    local minus, rest = digits:match("^(-?)(%d+)$")
    if not rest then
        return nil
    end
    local wide = flat.unsigned()
    for i = 1, #rest do
        wide = wide * 10 + (rest:byte(i) - 48)
    end
    wide = minus == "-" and -ffi.cast("int64_t", wide) or wide
    return flat.as_key(wide) == digits and wide or nil
end

--- For what is not a Lua number in range: a boxed integer, or the digits that a large key became.
local function wide_integer(kind, refuse)
    local least, past = flat.NUMBERS[kind][3], flat.NUMBERS[kind][4]
    return function(value)
        local wide = type(value) == "string" and past >= 2 ^ 63 and from_digits(value) or value
        local unsigned = ffi.istype("uint64_t", wide)
        if not (unsigned or ffi.istype("int64_t", wide)) then
            refuse(value)
        end
        local top_bit = ffi.cast("int64_t", wide) < 0
        local fits = tonumber(wide) >= least and tonumber(wide) < past
        if past >= 2 ^ 63 then
            fits = not top_bit or unsigned == (least == 0)
        end
        return fits and wide or refuse(value)
    end
end

local function emit_store(g, kind, source)
    local size = flat.NUMBERS[kind][2]
    g:emit("if at + %d > out.capacity then grow(at, %d) end", size, size)
    g:emit("cast(%s, out.data + at)[0] = %s at = at + %d", kind, source, size)
end

local function emit_number(g, kind, place)
    local least, past = flat.NUMBERS[kind][3], flat.NUMBERS[kind][4]
    if least and g.exact then
        g:emit('if type(v) ~= "number" or floor(v) ~= v or v <= %.0f or v >= 2 ^ 53', least == 0 and -1 or -2 ^ 53)
        g:emit("or (v == 0 and 1 / v < 0) then error() end")
        return emit_store(g, kind, "v")
    elseif least then
        local convert = g:constant(wide_integer(kind, refuser(place, "an integer that fits " .. kind)))
        g:emit('if type(v) ~= "number" or floor(v) ~= v or v < %.0f or v >= %.0f then', least, past)
        g:emit("v = %s(v) end", convert)
        return emit_store(g, kind, "v")
    end
    local refuse = g:constant(refuser(place, "a number that fits " .. kind))
    g:emit('if type(v) ~= "number" then %s(v) end', refuse)
    if kind == "f32" then
        g:emit("if math.abs(v) > 3.4028235e38 and math.abs(v) < math.huge then %s(v) end", refuse)
    end
    emit_store(g, kind, "safe_float(v)")
end

local function tag_finder(description, place)
    local tags, refuse = {}, refuser(place, "a member of " .. description.name)
    for _, member in ipairs(description.fields) do
        tags[member.name] = member.tag
    end
    if description.kind == "enum" then
        return function(name)
            return tags[name] or refuse(name)
        end
    end
    return function(set)
        local bits = flat.signed()
        for name, on in pairs(type(set) == "table" and set or refuse(set)) do
            local tag = tags[name] or refuse(name)
            bits = on and bit.bor(bits, tag) or bits
        end
        return bits
    end
end

local function emit_check(g, lua_type, place)
    local refuse = g:constant(refuser(place, "a " .. lua_type))
    g:emit("if type(v) ~= %q or rawequal(v, null) then %s(v) end", lua_type, refuse)
end

--- Emits code that writes the expression `source`.
local function emit_value(g, description, source, place)
    local kind = description.kind
    g:emit("do local v = %s", source)
    if flat.NUMBERS[kind] then
        emit_number(g, kind, place)
    elseif kind == "bool" then
        emit_check(g, "boolean", place)
        emit_store(g, "u8", "v and 1 or 0")
    elseif kind == "string" or kind == "bytes" then
        emit_check(g, "string", place)
        g:emit("at = flat.write_text(v, at)")
    elseif kind == "enum" or kind == "flags" then
        emit_store(g, description.element.kind, g:constant(tag_finder(description, place)) .. "(v)")
    elseif kind == "any" then
        g:emit("at = any.write(v, at)")
    elseif kind == "optional" then
        g:emit('local some = type(v) ~= "nil" and not rawequal(v, null)')
        emit_store(g, "u8", "some and 1 or 0")
        g:emit("if some then")
        emit_value(g, description.element, "v", place)
        g:emit("end")
    else
        emit_check(g, "table", place)
        g:emit("at = %s(v, at, depth + 1)", g:function_for(description, place))
    end
    g:emit("end")
end

local function inside(place, name)
    return place == "" and name or place .. "." .. name
end

local EMITTERS = {}

function EMITTERS.struct(g, description, place)
    if g.exact then
        g:emit("local seen = 0 for _ in next, value do seen = seen + 1 end")
        g:emit("if seen ~= %d then error() end", #description.fields)
    end
    for _, field in ipairs(description.fields) do
        local source = (g.exact and "rawget(value, %q)" or "value[%q]"):format(field.name)
        if g.exact and (field.type.kind == "optional" or field.type.kind == "any") then
            g:emit('if type(%s) == "nil" then error() end', source)
        end
        emit_value(g, field.type, source, inside(place, field.name))
    end
end

function EMITTERS.union(g, description, place)
    local refuse = g:constant(refuser(place, "the only key, and the name of a case"))
    g:emit("local name, held = next(value) if name == nil or next(value, name) then %s(name) end", refuse)
    for i, case in ipairs(description.fields) do
        g:emit("if name == %q then", case.name)
        emit_store(g, "u32", i - 1)
        if case.type then
            emit_value(g, case.type, "held", inside(place, case.name))
        end
        g:emit("return at end")
    end
    g:emit("%s(name)", refuse)
end

-- `#` stops at a hole, and ignores other keys: what it missed would not be saved.
local function emit_count(g, place)
    local refuse = g:constant(refuser(place, "an index of a list with no holes"))
    g:emit("local count, seen = #value, 0 for _ in next, value do seen = seen + 1 end")
    g:emit("if seen ~= count then for key in next, value do")
    g:emit('if type(key) ~= "number" or key < 1 or key > seen or key %% 1 ~= 0 then %s(key) end', refuse)
    g:emit("end %s(seen) end", refuse)
end

function EMITTERS.array(g, description, place)
    emit_count(g, place)
    if g.exact and description.element.kind == "any" then
        g:emit("if count > 0 then error() end") -- Its elements may have a shape worth finding.
    end
    if description.kind == "list" then
        emit_store(g, "u32", "count")
    else
        local refuse = g:constant(refuser(place, ("the array's length, %d"):format(description.limit)))
        g:emit("if count ~= %d then %s(count) end", description.limit, refuse)
    end
    g:emit("for i = 1, count do")
    emit_value(g, description.element, "value[i]", place .. "[]")
    g:emit("end")
end

EMITTERS.list = EMITTERS.array

function EMITTERS.map(g, description, place)
    g:emit("local keys = flat.sorted_keys(value)")
    emit_store(g, "u32", "#keys")
    g:emit("for i = 1, #keys do")
    emit_value(g, description.element.fields[1].type, "keys[i]", place)
    emit_value(g, description.element.fields[2].type, "value[keys[i]]", place .. "[]")
    g:emit("end")
end

--- With `exact`, the type is a guess, and the code fails unless it would keep all of the value.
---@param root savestone.Type
---@param exact boolean?
---@return fun(value: any, at: integer, depth: integer): integer
return function(root, exact)
    local holder = { kind = "struct", fields = { { name = "", type = root } } }
    local write = generate(holder, function(g, description, place)
        g.exact = exact
        g:emit("return function(value, at, depth)")
        g:emit('if depth > %d then error("nested too deep; does a table hold itself?", 0) end', flat.DEEPEST)
        if exact then
            g:emit("if rawget(value, flat.MAP_KEY) then error() end")
        end
        EMITTERS[description.kind](g, description, place)
        g:emit("return at end")
    end)
    return function(value, at, depth)
        return write({ [""] = value }, at, depth)
    end
end
