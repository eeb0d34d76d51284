-- Designers' tables, as lists of Lua tables with an index on their id.
local ffi = require("ffi")
local marshal = require("savestone.marshal")
local native = require("savestone.native")
local types = require("savestone.types")
local C = native.C

--- The rows are its list part: `for _, item in ipairs(items) do`.
---@class savestone.Table
---@field handle ffi.cdata*
local Table = {}
Table.__index = Table

--- The row with this id, or nil. The parts of a composite id are separated by commas.
---@param id number|string|ffi.cdata*
---@return table?
function Table:find(id)
    local whole = type(id) == "cdata" or (type(id) == "number" and id % 1 == 0)
    local row = whole and C.svs_table_find(self.handle, id) or C.svs_table_find_text(self.handle, tostring(id))
    return self[row + 1]
end

---@class savestone.TableOptions
---@field bytes string? The file's contents, such as from love.filesystem.read. The path then only names it.
---@field type savestone.Type? A struct for the rows. Default: from the types row or the cells.
---@field key string?
---@field encoding string?
---@field sheet string?
---@field dialect string?
---@field comment string?
---@field names_row integer?
---@field types_row integer?
---@field data_row integer?
---@field continuation boolean?
---@field constants boolean?

local xlsx

local function plain_options(path, options)
    local plain = native.new("svs_table_options")
    for name, value in pairs(options) do
        if name == "type" then
            plain.type = marshal.c_type(types.resolve(value))
        elseif name ~= "bytes" then
            plain[name] = value
        end
    end
    if path:lower():match("%.xls[xm]$") then
        xlsx = xlsx or native.library("savestone_xlsx")
        plain.workbooks = xlsx.svs_xlsx_reader()
    end
    return plain
end

--- Loads a CSV, TSV or xlsx file.
---@param path string
---@param options savestone.TableOptions?
---@return savestone.Table?, string?, string?
function Table.load(path, options)
    options = options or {}
    local plain, bytes = plain_options(native.name(path), options), options.bytes
    local loaded = bytes and C.svs_table_parse(bytes, #bytes, path, plain, native.error)
        or C.svs_table_load(path, plain, native.error)
    if loaded == nil then
        return native.failure()
    end
    ffi.gc(loaded, C.svs_table_release)
    local rows, message, status = marshal.to_lua(C.svs_table_value(loaded))
    if not rows then
        return nil, message, status
    end
    -- Behind the rows, so that they stay a plain list. The type must outlive the handle.
    local hidden = setmetatable({ handle = loaded, row_type = options.type }, Table)
    setmetatable(rows, { __index = hidden })
    return rows
end

return Table
