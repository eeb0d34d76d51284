-- Generates `function(data, at) -> value, at`, which reads a type's flat form. C wrote those bytes,
-- so they are trusted.
local flat = require("savestone.flat")
local generate = require("savestone.generator")

local function emit_number(g, kind, target)
    local number = flat.NUMBERS[kind]
    local wrap = (not number[3] and "safe_float") or (number[2] == 8 and "narrow") or ""
    g:emit("%s = %s(cast(%s, data + at)[0]) at = at + %d", target, wrap, kind, number[2])
end

local function names_by_tag(description)
    local names = {}
    for _, member in ipairs(description.fields) do
        local tag =
            flat.as_key(flat.narrow(description.element.kind == "u64" and flat.unsigned(member.tag) or member.tag))
        names[tag] = names[tag] or member.name
    end
    return names
end

local function flag_reader(description)
    return function(bits)
        local set = {}
        for _, member in ipairs(description.fields) do
            local mask = flat.unsigned(member.tag)
            set[member.name] = (mask ~= 0 and bit.band(flat.unsigned(flat.signed(bits)), mask) == mask) or nil
        end
        return set
    end
end

--- Emits code that sets `target`. `none` is what an empty optional becomes.
local function emit_value(g, description, target, none)
    local kind = description.kind
    if flat.NUMBERS[kind] then
        emit_number(g, kind, target)
    elseif kind == "bool" then
        g:emit("%s = data[at] ~= 0 at = at + 1", target)
    elseif kind == "string" or kind == "bytes" then
        g:emit("do local size = cast(u32, data + at)[0] at = at + 4")
        g:emit("if size == 0xFFFFFFFF then %s = %s", target, none)
        g:emit("else %s = ffi.string(data + at, size) at = at + size end end", target)
    elseif kind == "enum" or kind == "flags" then
        g:emit("do local tag")
        emit_number(g, description.element.kind, "tag")
        if kind == "enum" then
            g:emit("%s = %s[flat.as_key(tag)] end", target, g:constant(names_by_tag(description)))
        else
            g:emit("%s = %s(tag) end", target, g:constant(flag_reader(description)))
        end
    elseif kind == "any" then
        g:emit("%s, at = any.read(data, at)", target)
    elseif kind == "optional" then
        g:emit("at = at + 1 if data[at - 1] == 0 then %s = %s else", target, none)
        g:emit("%s, at = %s(data, at) end", target, g:function_for(description.element, ""))
    else
        g:emit("%s, at = %s(data, at)", target, g:function_for(description, ""))
    end
end

local function emit_struct(g, description)
    local template = {}
    for i, field in ipairs(description.fields) do
        template[i] = ("[%q] = false"):format(field.name)
    end
    g:emit("value = { %s }", table.concat(template, ", "))
    for _, field in ipairs(description.fields) do
        emit_value(g, field.type, ("value[%q]"):format(field.name), "nil")
    end
    if description.fields[1] and description.fields[1].name == flat.MAP_KEY then
        g:emit("value = flat.unwrap_map(value)")
    end
end

local function emit_union(g, description)
    g:emit("local index = cast(u32, data + at)[0] at = at + 4 value = {}")
    for i, case in ipairs(description.fields) do
        g:emit("if index == %d then value[%q] = true", i - 1, case.name)
        if case.type then
            emit_value(g, case.type, ("value[%q]"):format(case.name), "null")
        end
        g:emit("return value, at end")
    end
end

local function emit_sequence(g, description)
    if description.kind == "array" then
        g:emit("local count = %d", description.limit)
    else
        g:emit("local count = cast(u32, data + at)[0] at = at + 4")
    end
    if description.kind ~= "map" then
        g:emit("value = new_table(count, 0) for i = 1, count do")
        emit_value(g, description.element, "value[i]", "null")
        return g:emit("end")
    end
    g:emit("value = new_table(0, count) for _ = 1, count do local entry")
    emit_value(g, description.element, "entry", "nil")
    g:emit("local key = flat.as_key(entry[%q])", description.key)
    if flat.is_pair_map(description) then
        g:emit("value[key] = entry.value == nil and null or entry.value end")
        g:emit("if value[flat.MAP_KEY] then value = flat.unwrap_map(value) end")
    else
        g:emit("value[key] = entry end")
    end
end

local EMITTERS = {
    struct = emit_struct,
    union = emit_union,
    array = emit_sequence,
    list = emit_sequence,
    map = emit_sequence,
}

---@param root savestone.Type
---@return fun(data: ffi.cdata*, at: integer): any, integer
return function(root)
    return generate(root, function(g, description)
        g:emit("return function(data, at) local value")
        if EMITTERS[description.kind] then
            EMITTERS[description.kind](g, description)
        else
            emit_value(g, description, "value", "null")
        end
        g:emit("return value, at end")
    end)
end
