--- savestone for LuaJIT and LÖVE.
---
---     local savestone = require("savestone")
---     local store = assert(savestone.open({ game = "Ember Road" }))
---     local slot = assert(store:open_slot("slot 1"))
---     local player = slot:get_or("player", { gold = 0, bag = {} })
---     player.gold = player.gold + 10
---     slot:put("player", player)
---     assert(slot:save())
---
--- What can fail through no fault of the program gives nil, a message and a status, as io.open does.
--- Mistakes in the program raise errors.
local marshal = require("savestone.marshal")
local native = require("savestone.native")
local types = require("savestone.types")
local C = native.C

local savestone = {
    open = require("savestone.store").open,
    load_table = require("savestone.table").load,
    null = require("savestone.flat").null,
    to_json = marshal.to_json,

    struct = types.struct,
    ffi_struct = require("savestone.cdata").struct,
    union = types.union,
    enum = types.enum,
    flags = types.flags,
    list = types.list,
    array = types.array,
    map = types.map,
    optional = types.optional,
}

--- A value as self-contained bytes.
---@param type savestone.Typename?
---@param compression integer? A zstd level.
---@return string
function savestone.encode(value, type, compression)
    return marshal.serialize(C.svs_to_bytes, value, type, native.new("svs_bytes_options", compression or 0))
end

local function read_described(read, bytes, type, into)
    return marshal.load(type, into, function(view, options)
        return read(native.span(bytes), view, options, native.error)
    end)
end

local function parser(read, import)
    return function(bytes, type, into)
        if type then
            return read_described(read, bytes, type, into)
        end
        return marshal.take_document(import(native.span(bytes), nil, marshal.made, native.error))
    end
end

---@type fun(bytes: string, type: savestone.Typename?, into: ffi.cdata*?): any, string?, string?
savestone.decode = parser(C.svs_from_bytes, C.svs_document_from_bytes)

---@type fun(json: string, type: savestone.Typename?, into: ffi.cdata*?): any, string?, string?
savestone.from_json = parser(C.svs_json_read, C.svs_json_import)

return savestone
