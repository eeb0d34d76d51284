local cjson = require("cjson")
local savestone = require("savestone")

local Stack = savestone.struct("Stack", { { "item", "i32" }, { "count", "i32" }, { "equipped", "bool" } })
local Entity = savestone.struct("Entity", {
    { "id", "u64" },
    { "name", "string" },
    { "state", "i32" },
    { "hp", "i32" },
    { "pos", savestone.array("f32", 3) },
    { "rot", savestone.array("f32", 3) },
    { "active", "bool" },
    { "items", savestone.list(Stack) },
})
local World = savestone.struct("World", { { "entities", savestone.list(Entity) } })

local function make_world(count)
    local random, entities = math.random, {}
    local names = { "Goblin", "Skeleton archer", "Wolf", "Merchant", "Town guard" }
    math.randomseed(1)
    for i = 1, count do
        local items = {}
        for j = 1, random(0, 8) do
            items[j] = { item = random(1000, 3000), count = random(99), equipped = random(8) == 1 }
        end
        entities[i] = {
            id = 1000000 + i,
            name = names[random(#names)] .. " " .. random(9999),
            state = random(0, 5),
            hp = random(500),
            pos = { random() * 4000, random() * 100, random() * 4000 },
            rot = { 0, random() * 360, 0 },
            active = random(10) > 1,
            items = items,
        }
    end
    return { entities = entities }
end

-- The least processor time of five rounds, each starting from a collected heap.
local function best_ms(repeats, run, ...)
    local best = math.huge
    for _ = 1, 5 do
        collectgarbage()
        local start = os.clock()
        for _ = 1, repeats do
            run(...)
        end
        best = math.min(best, (os.clock() - start) * 1000 / repeats)
    end
    return best
end

local function report(case, ours, theirs)
    print(cjson.encode({ case = case, unit = "ms", ours = ours, peer = "lua-cjson", theirs = theirs }))
end

for _, size in ipairs({ { "small", 8, 2000 }, { "200k", 200000, 1 } }) do
    local label, world, repeats = size[1], make_world(size[2]), size[3]
    local json = cjson.encode(world)
    local encoding, decoding = best_ms(repeats, cjson.encode, world), best_ms(repeats, cjson.decode, json)
    for _, mode in ipairs({ { "lua." }, { "lua.described.", World } }) do
        local prefix, type = mode[1], mode[2]
        local bytes = savestone.encode(world, type)
        assert(savestone.decode(bytes, type).entities[size[2]].name == world.entities[size[2]].name)
        report(prefix .. "encode." .. label, best_ms(repeats, savestone.encode, world, type), encoding)
        report(prefix .. "decode." .. label, best_ms(repeats, savestone.decode, bytes, type), decoding)
    end
end
