local ffi = require("ffi")
local s = require("savestone")
local t = require("support")

local function round_trip(value, type)
    return assert(s.decode(s.encode(value, type), type))
end

local function random_value(depth)
    local leaves = {
        true,
        false,
        0,
        -0.5,
        2 ^ 53,
        -2 ^ 31,
        1 / 0,
        0 / 0,
        "",
        "a\0\255",
        "$map",
        t.wide("9223372036854775809ULL"),
        t.wide("-1152921504606846976LL"),
    }
    local choice = math.random(depth > 3 and 2 or 5)
    if choice == 1 then
        return leaves[math.random(#leaves)]
    elseif choice == 2 then
        return math.random(-1000, 1000)
    end
    local keys = ({ {}, {}, { 1, 2, 3, 4 }, { "a", "b", "c\0", "$map" }, { 1, 7, 0.5, true, "k" } })[choice]
    local value = {}
    for i = 1, math.random(0, 5) do
        value[choice == 3 and i or keys[math.random(#keys)]] = random_value(depth + 1)
    end
    return value
end

t.test("random plain values come back the same", function()
    math.randomseed(11)
    for _ = 1, 1500 do
        local value = { random_value(0) }
        t.same(round_trip(value), value)
    end
end)

t.test("a value that is nearly like the last one loses nothing", function()
    local first = { n = 1, x = 0.5, name = "a", list = { 1 }, inner = { on = true }, none = {} }
    local changes = {
        n = { 1.5, -1 / math.huge, "12", t.wide("1152921504606846976LL"), 2 ^ 60, false },
        x = { "0.5", t.wide("9223372036854775809ULL") },
        list = { { 1, [3] = 3 }, { 1, k = 2 }, { [0] = 1 }, { 1, "b" } },
        inner = { { on = true, off = false }, { off = true }, {}, { true } },
        none = { { k = 1 }, { 1 }, 0 },
        extra = { 1 },
    }
    for key, values in pairs(changes) do
        for _, value in ipairs(values) do
            local second = round_trip(first)
            second[key] = value
            t.same(round_trip(second), second)
        end
    end
end)

t.test("V6, V7: floats and 64-bit integers are exact", function()
    local value = {
        seed = t.wide("18446744073709551614ULL"),
        debt = t.wide("-9007199254740993LL"),
        zero = -1 / math.huge,
        tiny = 5e-324,
    }
    t.same(round_trip(value), value)
    t.same(assert(s.from_json(s.to_json(value))), value)
    local ids = { ["18446744073709551615"] = "last", [3] = "third" }
    t.same(round_trip(ids, s.map("u64", "string")), ids)
end)

t.test("like tables become columns", function()
    local rows = {}
    for i = 1, 2000 do
        rows[i] = i % 2 == 0 and { id = i, alive = true } or { alive = true, id = i }
    end
    assert(#s.encode(rows) < 500)
end)

t.test("what cannot be saved raises an error with its place", function()
    t.raises("bag[2].use: a function cannot be saved", s.encode, { bag = { {}, { use = print } } })
    local loop = {}
    loop.self = loop
    t.raises("does a table hold itself", s.encode, loop)

    local Stack = s.struct("Stack", { { "count", "u8" } })
    local Player = s.struct("Player", { { "bag", s.list(Stack) } })
    t.raises("bag[].count: 256 is not an integer that fits u8", s.encode, { bag = { { count = 256 } } }, Player)
    t.raises("1.5 is not an integer", s.encode, { bag = { { count = 1.5 } } }, Player)
    t.raises("bag: 3 is not an index", s.encode, { bag = { { count = 1 }, [3] = { count = 1 } } }, Player)
    t.raises("is not an integer that fits u64", s.encode, t.wide("-1LL"), "u64")
    t.raises('"Monk" is not a member of Job', s.encode, "Monk", s.enum("Job", { "Mage" }))
end)

t.test("a described table loads from older ones", function()
    local old = s.encode({ coins = 5, job = "Wizard", karma = 1 })
    local Job = s.enum("Job", { "Knight", { "Mage", was = "Wizard" } })
    local fields = { { "gold", "i32", was = "coins" }, { "job", Job }, { "lives", "u8", initial = 3 } }
    t.fails("type mismatch", "karma", s.decode(old, s.struct("Player", fields)))
    fields.removed = "karma"
    t.same(s.decode(old, s.struct("Player", fields)), { gold = 5, job = "Mage", lives = 3 })
end)

t.test("names from a file stay text", function()
    local value = { ['"] os.exit(3) --'] = 1, ["%d\n]]"] = { ["\\"] = 2 } }
    t.same(round_trip(value), value)
end)

ffi.cdef([[
typedef struct { int32_t item; uint8_t count; bool worn; } Gear;
typedef struct { char name[8]; float pos[2]; Gear gear[4]; uint16_t gear_count; void *texture; int job; } Unit;
]])

t.test("FFI structs are read and written in place", function()
    local Gear = s.ffi_struct("Gear", { { "item", "i32" }, { "count", "u8" }, { "worn", "bool" } })
    local Unit = s.ffi_struct("Unit", {
        { "name", "string" },
        { "pos", s.array("f32", 2) },
        { "gear", s.list(Gear), count = "gear_count" },
        { "job", s.enum("Job", { "Knight", "Mage" }) },
    })
    local bytes = s.encode(ffi.new("Unit", "Ann", { 1, 2.5 }, { { 7, 200, true } }, 1, nil, 1), Unit)
    t.same(
        s.decode(bytes),
        { name = "Ann", pos = { 1, 2.5 }, gear = { { item = 7, count = 200, worn = true } }, job = "Mage" }
    )
    local unit = ffi.new("Unit", { texture = ffi.cast("void *", 8) })
    assert(s.decode(bytes, Unit, unit))
    assert(unit.gear_count == 1 and unit.gear[0].count == 200 and unit.texture == ffi.cast("void *", 8))
    t.raises("is not a Unit", s.encode, ffi.new("Gear"), Unit)

    for _, wrong in ipairs({
        { "item", "f32" },
        { "item", "i16" },
        { "item", "u32" },
        { "count", "bool" },
        { "gone", "i32" },
    }) do
        t.raises("is not a member of the kind", s.ffi_struct, "Gear", { wrong })
    end
    t.raises("Unit.pos", s.ffi_struct, "Unit", { { "pos", s.array("f32", 3) } })
end)
