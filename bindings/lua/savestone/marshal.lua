-- Lua values to and from C's, with one crossing for each.
local any = require("savestone.any")
local ffi = require("ffi")
local flat = require("savestone.flat")
local make_reader = require("savestone.reader")
local make_writer = require("savestone.writer")
local native = require("savestone.native")
local types = require("savestone.types")
local C, ERROR = native.C, native.error

local marshal = {}

local scratch = native.buffer()
local made = native.new("svs_document *[1]")
local ANY, CHARS = types.resolve("any"), ffi.typeof("const char *")

---@param description savestone.Type
function marshal.c_type(description)
    return types.to_c(description, marshal.to_json)
end

--- Calls `use` with the value of the document just made, and destroys the document.
local function use_document(status, use, ...)
    if status ~= 0 then
        return native.failure()
    end
    local document = made[0]
    local done, result, message, failure = pcall(use, C.svs_document_value(document), document, ...)
    C.svs_document_destroy(document)
    if not done then
        error(result, 0)
    end
    return result, message, failure
end

local function view_of(cdata, description)
    if not ffi.istype(description.ctype, cdata) or cdata == nil then
        error(("%s is not a %s"):format(tostring(cdata), description.name), 0)
    end
    return native.new("svs_value", marshal.c_type(description), cdata)
end

local function import(description, size, use, ...)
    local span = native.new("svs_span", ffi.cast(CHARS, flat.out.data), size)
    return use_document(C.svs_flat_import(span, description.in_c, nil, made, ERROR), use, ...)
end

local function import_described(value, description, use, ...)
    marshal.c_type(description) -- First, since defaults are written through the same buffer.
    description.write = description.write or make_writer(description)
    any.start_writing()
    return import(description, description.write(value, 0, 0), use, ...)
end

-- Types that come from C are unbounded in number, so what is known of them is dropped now and then.
local known, known_count = {}, 0

-- For each name that plain tables were stored under, the type that the library chose last time. Most
-- fit it again, and code made for one type is several times as fast as code for any.
local guesses = {}

local function describe(stored)
    if C.svs_type_to_bytes(stored, scratch, ERROR) ~= 0 then
        assert(native.failure())
    end
    local key = ffi.string(scratch.data, scratch.size)
    if not known[key] then
        if known_count == 256 then
            known, guesses, known_count = {}, {}, 0
        end
        known[key], known_count = types.from_c(stored), known_count + 1
    end
    return known[key]
end

local function infer(untyped, _, name, use)
    return use_document(C.svs_document_infer(untyped.data, nil, made, ERROR), function(view)
        local description = describe(view.type) -- It may replace `guesses`.
        guesses[name] = description
        return use(view)
    end)
end

local function import_plain(value, name, use)
    local guess = guesses[name]
    if guess then
        marshal.c_type(guess)
        guess.write = guess.write or make_writer(guess, true)
        any.start_writing()
        local fits, size = pcall(guess.write, value, 0, 0)
        if fits then
            return import(guess, size, use)
        end
    end
    return import_described(value, ANY, infer, name, use)
end

--- Calls `use` with `value` as an svs_value, and gives its results. With no type, the library chooses
--- one. A value that cannot be saved is a mistake in the program, so it raises an error.
---@param given savestone.Typename?
---@param name string Values under one name are expected to be alike.
---@param use function
function marshal.with_value(value, given, name, use)
    if not given then
        return import_plain(value, name, use)
    end
    local description = types.resolve(given)
    if description.ctype then
        return use(view_of(value, description))
    end
    return import_described(value, description, use)
end

--- Calls `write(value, options, buffer, error)`, and gives the bytes that it wrote.
---@param given savestone.Typename?
---@return string
function marshal.serialize(write, value, given, options)
    return (
        assert(marshal.with_value(value, given, "", function(view)
            if write(view, options, scratch, ERROR) ~= 0 then
                return native.failure()
            end
            return ffi.string(scratch.data, scratch.size)
        end))
    )
end

---@param given savestone.Typename?
---@return string
function marshal.to_json(value, given)
    return marshal.serialize(C.svs_json_write, value, given or ANY)
end

--- The Lua value for an svs_value.
---@param description savestone.Type? Of its type, if that is known.
function marshal.to_lua(view, _, description)
    description = description or describe(view.type)
    description.read = description.read or make_reader(description)
    if C.svs_flat_write(view, nil, scratch, ERROR) ~= 0 then
        return native.failure()
    end
    any.start_reading()
    return (description.read(ffi.cast(flat.pointers.u8, scratch.data), 0))
end

--- The Lua value of the document that a C function has just made in `marshal.made`.
---@param status integer That function's result.
function marshal.take_document(status)
    return use_document(status, marshal.to_lua)
end

marshal.made = made

--- The Lua value that `fill(value, options)` gives a value of a type. An FFI struct is filled in
--- place if `into` is given.
---@param given savestone.Typename
---@param into ffi.cdata*?
---@param fill fun(value: ffi.cdata*, options: ffi.cdata*): integer
function marshal.load(given, into, fill)
    local description = types.resolve(given)
    local options = native.new("svs_read_options")
    if description.ctype then
        into = into or description.ctype()
        if fill(view_of(into, description), options) ~= 0 then
            return native.failure()
        end
        return into
    end
    local status = C.svs_document_create(marshal.c_type(description), nil, made, ERROR)
    return use_document(status, function(view, document)
        options.allocator = C.svs_document_allocator(document)
        if fill(view, options) ~= 0 then
            return native.failure()
        end
        return marshal.to_lua(view, nil, description)
    end)
end

return marshal
