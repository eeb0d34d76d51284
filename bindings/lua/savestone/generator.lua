-- Makes Lua code for one type, which the JIT then compiles as it would hand-written code. Names come
-- from files, so they enter the code only through %q.
local any = require("savestone.any")
local ffi = require("ffi")
local flat = require("savestone.flat")

local PRELUDE = [[
local ffi, flat, any, F, K = ...
local cast, floor, new_table = ffi.cast, math.floor, require("table.new")
local type, next, rawget, rawequal = type, next, rawget, rawequal
local out, grow, null, narrow, safe_float = flat.out, flat.grow, flat.null, flat.narrow, flat.safe_float
local P = flat.pointers
local i8, i16, i32, i64, u8, u16, u32, u64, f32, f64 =
    P.i8, P.i16, P.i32, P.i64, P.u8, P.u16, P.u32, P.u64, P.f32, P.f64
]]

---@class savestone.Generator
---@field lines string[]
---@field constants any[]
---@field numbers table<savestone.Type, integer>
---@field wanted table[]
---@field exact boolean?
local Generator = {}
Generator.__index = Generator

--- Adds a line.
---@param format string
function Generator:emit(format, ...)
    self.lines[#self.lines + 1] = format:format(...)
end

--- An expression for a value that cannot be written as code.
---@return string
function Generator:constant(value)
    self.constants[#self.constants + 1] = value
    return ("K[%d]"):format(#self.constants)
end

--- An expression for the function that handles `description`, which is made later if need be.
---@param description savestone.Type
---@param place string Where the type was first met, for messages.
---@return string
function Generator:function_for(description, place)
    if not self.numbers[description] then
        self.wanted[#self.wanted + 1] = { description, place }
        self.numbers[description] = #self.wanted
    end
    return ("F[%d]"):format(self.numbers[description])
end

--- Gives the function for `root`. `emit_function` writes each function that is asked for, as a chunk
--- of its own so that no type is too large for one.
---@param root savestone.Type
---@param emit_function fun(generator: savestone.Generator, description: savestone.Type, place: string)
---@return function
return function(root, emit_function)
    local generator = setmetatable({ constants = {}, numbers = {}, wanted = {} }, Generator)
    local functions = {}
    generator:function_for(root, "")
    for number, wanted in ipairs(generator.wanted) do
        generator.lines = { PRELUDE }
        emit_function(generator, wanted[1], wanted[2])
        local chunk = assert(load(table.concat(generator.lines, "\n"), "=savestone"))
        functions[number] = chunk(ffi, flat, any, functions, generator.constants)
    end
    return functions[1]
end
