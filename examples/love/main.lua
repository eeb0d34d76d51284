-- Coin Garden: walk with the arrow keys, collect coins, quit whenever you like.
--
--     LUA_CPATH='build/lib/?.so' LUA_PATH='bindings/lua/?.lua;bindings/lua/?/init.lua' love examples/love
local savestone = require("savestone")

local store, slot, coins, garden
local notice = ""

local function new_coin()
    local kind = coins[love.math.random(#coins)].id
    return { kind = kind, x = love.math.random(30, 610), y = love.math.random(70, 370) }
end

local function new_garden()
    local fresh = { x = 320, y = 220, gold = 0, coins = {} }
    for i = 1, 12 do
        fresh.coins[i] = new_coin()
    end
    return fresh
end

function love.load()
    love.window.setMode(640, 400)
    love.window.setTitle("Coin Garden")
    love.graphics.setBackgroundColor(0.13, 0.24, 0.18)
    coins = assert(savestone.load_table("coins.csv", { bytes = love.filesystem.read("coins.csv") }))
    store = assert(savestone.open({ game = "Coin Garden" }))
    slot = assert(store:open_slot("garden"))
    garden = slot:get_or("garden", new_garden())
    slot:autosave({
        interval = 5,
        collect = function()
            slot:put("garden", garden)
        end,
    })
end

local function axis(less, more)
    return (love.keyboard.isDown(more) and 1 or 0) - (love.keyboard.isDown(less) and 1 or 0)
end

function love.update(seconds)
    garden.x = (garden.x + axis("left", "right") * 220 * seconds) % 640
    garden.y = (garden.y + axis("up", "down") * 220 * seconds) % 400
    for i, coin in ipairs(garden.coins) do
        local row = coins:find(coin.kind)
        if row and (coin.x - garden.x) ^ 2 + (coin.y - garden.y) ^ 2 < (14 + row.radius) ^ 2 then
            garden.gold, garden.coins[i] = garden.gold + row.worth, new_coin()
            slot:autosave_now()
        end
    end
    for event in store:events() do
        notice = event.message or ("%s (save %d)"):format(event.kind, event.generation)
    end
end

function love.draw()
    for _, coin in ipairs(garden.coins) do
        local row = coins:find(coin.kind)
        if row then
            love.graphics.setColor(row.red, row.green, row.blue)
            love.graphics.circle("fill", coin.x, coin.y, row.radius)
        end
    end
    love.graphics.setColor(0.55, 0.8, 1)
    love.graphics.rectangle("fill", garden.x - 12, garden.y - 12, 24, 24, 6)
    love.graphics.setColor(1, 1, 1)
    love.graphics.print(("Gold: %d    Arrow keys to walk    %s"):format(garden.gold, notice), 12, 12)
end

function love.quit()
    assert(store:flush())
    store:close()
end
