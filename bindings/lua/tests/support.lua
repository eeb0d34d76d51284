-- A small test runner and its checks.
local support = { passed = 0, failed = 0 }

function support.test(name, body)
    local done, message = xpcall(body, debug.traceback)
    if done then
        support.passed = support.passed + 1
    else
        support.failed = support.failed + 1
        print(("FAILED %s\n%s"):format(name, message))
    end
    collectgarbage()
end

function support.same(got, wanted, path)
    path = path or "value"
    if type(got) == "table" and type(wanted) == "table" and getmetatable(wanted) == nil then
        for key in pairs(got) do
            assert(wanted[key] ~= nil, ("%s has the extra key %s"):format(path, tostring(key)))
        end
        for key, value in pairs(wanted) do
            support.same(got[key], value, path .. "." .. tostring(key))
        end
        return
    end
    local equal = got == wanted or (got ~= got and wanted ~= wanted)
    if equal and type(got) == "number" and got == 0 then
        equal = 1 / got == 1 / wanted
    end
    assert(equal and type(got) == type(wanted), ("%s is %s, not %s"):format(path, tostring(got), tostring(wanted)))
end

function support.contains(text, words)
    assert(tostring(text):find(words, 1, true), ("expected %q in %q"):format(words, tostring(text)))
end

function support.raises(words, ...)
    local done, message = pcall(...)
    assert(not done, "no error was raised")
    support.contains(message, words)
end

function support.fails(status, words, result, message, got_status)
    support.same({ result, nil, got_status }, { nil, nil, status })
    support.contains(message, words)
end

-- A 64-bit literal, which the formatter cannot parse as code.
function support.wide(literal)
    return load("return " .. literal)()
end

local folders = 0

-- The library makes the folder. SCRATCH is the runner's, which removes it.
function support.folder()
    folders = folders + 1
    return ("%s/%d"):format(assert(os.getenv("SCRATCH")), folders)
end

return support
