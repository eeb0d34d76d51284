local s = require("savestone")
local t = require("support")

local function with_slot(options, use)
    local store = assert(s.open(options))
    use(assert(store:open_slot("slot 1")), store)
    store:close()
end

local function folder_with(player)
    local folder = t.folder()
    with_slot({ folder = folder }, function(slot)
        slot:put("player", player)
        slot:put_summary({ title = "Camp", fields = { level = 3 }, thumbnail = "\0png" })
        assert(slot:save())
    end)
    return folder
end

t.test("a save survives the loss of its file, and lists without loading", function()
    local folder = folder_with({ gold = 5, flags = { [17] = true } })
    assert(os.remove(folder .. "/slot 1.sav"))
    with_slot({ folder = folder }, function(slot, store)
        t.same(slot:get("player"), { gold = 5, flags = { [17] = true } })
        t.contains(slot:report()[1], "slot 1.sav")
        t.fails("absent", "rival", slot:get("rival"))
        t.same(slot:get_or("muted", false), false)
        t.fails("busy", "slot 1", store:open_slot("slot 1"))
        local listed = assert(store:list())[1]
        t.same(
            { listed.name, listed.title, listed.fields, listed.thumbnail },
            { "slot 1", "Camp", { level = "3" }, "\0png" }
        )
    end)
end)

t.test("D12: an entry that failed to load is not overwritten", function()
    with_slot({ folder = folder_with({ gold = 5 }) }, function(slot)
        t.raises("player", slot.get_or, slot, "player", 0, "i32")
        t.raises("player", slot.put, slot, "player", 0)
    end)
end)

t.test("V9: steps are functions, and an error in one changes nothing", function()
    local folder = folder_with({ coins = 5 })
    local function tenfold(slot)
        slot:put("player", { gold = slot:get("player").coins * 10 })
    end
    local broken = assert(s.open({ folder = folder, version = 3, steps = { tenfold, error } }))
    t.fails("migration failed", "2", broken:open_slot("slot 1"))
    broken:close()
    with_slot({ folder = folder, version = 3, steps = { tenfold, false } }, function(slot)
        t.same(slot:get("player"), { gold = 50 })
        assert(slot:save())
        assert(slot:restore(1))
        t.same(slot:get("player"), { gold = 50 })
    end)
    t.fails("from a newer game", "version 3", assert(s.open({ folder = folder })):open_slot("slot 1"))
end)

t.test("old files are imported once", function()
    local options, imports = { folder = t.folder() }, 0
    function options.legacy(slot)
        imports = imports + 1
        slot:put("player", assert(s.from_json('{"gold": 7}')))
        return 1
    end
    for _ = 1, 2 do
        with_slot(options, function(slot)
            t.same(slot:get("player"), { gold = 7 })
            assert(slot:save())
        end)
    end
    t.same(imports, 1)
end)

t.test("autosave collects from a hot loop, and reports an error in the collector", function()
    local folder, player = t.folder(), { gold = 0 }
    with_slot({ folder = folder }, function(slot, store)
        slot:autosave({
            spacing = -1,
            collect = function()
                slot:put("player", player)
            end,
        })
        for gold = 1, 500 do
            player.gold = gold
            slot:autosave_now()
            for event in store:events() do
                t.same({ event.kind, event.slot.name }, { "saved", "slot 1" })
            end
        end
        assert(store:flush())
        player.gold = print
        t.fails("misuse", "a function cannot be saved", slot:save())
    end)
    with_slot({ folder = folder }, function(slot)
        t.same(slot:get("player"), { gold = 500 })
    end)
end)

t.test("a slot outliving its store is an error, not a crash", function()
    local kept
    with_slot({ folder = t.folder() }, function(slot)
        kept = slot
    end)
    t.raises("closed", kept.has, kept, "player")
    kept:close()
end)

t.test("tables load as rows with an index", function()
    local items = assert(s.load_table("items.csv", { bytes = "id;name;price\n7;Sword;1,5\n9;Stick;\n" }))
    t.same(
        { #items, items:find(7), items:find("9") },
        { 2, { id = 7, name = "Sword", price = 1.5 }, { id = 9, name = "Stick" } }
    )
    t.same(items:find(8), nil)
    local Item = s.struct("Item", { { "id", "i32" }, { "price", "u8" } })
    t.fails("type mismatch", "items.csv:2", s.load_table("items.csv", { bytes = "id,price\n1,12O\n", type = Item }))
end)
