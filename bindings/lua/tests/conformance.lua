local s = require("savestone")
local t = require("support")

local Stack = s.struct("Stack", { { "item", "i32" }, { "count", "i16" }, { "equipped", "bool" } })
local Quest = s.struct("Quest", function(Quest)
    return { { "title", "string" }, { "steps", s.list(Quest) } }
end)
local Hero = s.struct("Hero", {
    { "name", "string" },
    { "level", "i32" },
    { "seed", "u64" },
    { "debt", "i64" },
    { "health", "f32" },
    { "ratio", "f64" },
    { "alive", "bool" },
    { "job", s.enum("Job", { "Warrior", "Mage", "Thief" }) },
    { "marks", s.flags("Marks", { "Wet", "Burnt", "Frozen" }) },
    { "pos", s.array("f32", 3) },
    { "bag", s.list(Stack) },
    { "counts", s.map("string", "i32") },
    { "timers", s.map("i32", "f64") },
    { "portrait", "bytes" },
    { "lucky", s.optional("i32") },
    { "gift", s.optional(Stack) },
    {
        "hand",
        s.union({
            { "Sword", s.struct("Sword", { { "edge", "i32" } }) },
            { "Wand", s.struct("Wand", { { "charges", "u8" } }) },
        }),
    },
    { "special", s.list("f64") },
    { "quest", Quest },
})

local hero = {
    name = 'Zoë "火"',
    level = -7,
    seed = t.wide("18446744073709551614ULL"),
    debt = t.wide("-9007199254740993LL"),
    health = 0.10000000149011612,
    ratio = 0.1,
    alive = true,
    job = "Mage",
    marks = { Wet = true, Frozen = true },
    pos = { 1.5, -2, 1e10 },
    bag = { { item = 1001, count = 3, equipped = true }, { item = 7, count = -1, equipped = false } },
    counts = { bats = 12, rats = 0 },
    timers = { [-3] = 0.5, [40] = 60 },
    portrait = "\0\255\16",
    gift = { item = 5, count = 1, equipped = false },
    hand = { Wand = { charges = 200 } },
    special = { 0 / 0, math.huge, -math.huge, -1 / math.huge, 5e-324 },
    quest = {
        title = "root",
        steps = { { title = "left", steps = { { title = "leaf", steps = {} } } }, { title = "", steps = {} } },
    },
}

t.test("Lua reads what every language wrote, with or without a description", function()
    local store = assert(s.open({ folder = "tests/conformance/saves", read_only = true }))
    local saves = assert(store:list())
    assert(#saves > 0)
    for _, save in ipairs(saves) do
        local slot = assert(store:open_slot(save.name))
        t.same(assert(slot:get("hero", Hero)), hero, save.name)
        t.same(assert(slot:get("hero")), hero, save.name)
    end
end)

t.test("Lua writes the corpus's value", function()
    local folder = os.getenv("SCRATCH")
    local store = assert(s.open({ folder = folder }))
    local slot = assert(store:open_slot("lua"))
    slot:put("hero", hero, Hero)
    assert(slot:save())
    store:close()
    t.same(os.execute(("tests/conformance/check '%s/lua.sav'"):format(folder)), 0)
end)
