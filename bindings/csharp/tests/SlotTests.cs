namespace Savestone.Tests;

internal static class SlotTests
{
    private sealed record Player(int Level, int Gold);

    private static void Save<T>(Store store, string slotName, T value)
    {
        using var slot = store.Open(slotName);
        slot.Put("player", value);
        slot.Save();
    }

    private static StoreOptions Options(int version, params Step[] steps)
    {
        var options = new StoreOptions { Folder = Path.Combine(Folder, "saves"), Version = version };
        foreach (var step in steps) options.Steps.Add(step);
        return options;
    }

    public static void Entries_are_put_moved_and_removed()
    {
        using var store = NewStore();
        using var slot = store.Open("Zoë's");
        Equal(slot.Get("volume", 0.5), 0.5);
        Fails(Status.Absent, "no such entry", () => slot.Get<int>("volume"));
        slot.Put("a/1", 1);
        slot.Put("a/2", "two");
        slot.Move("a/1", "b");
        Items(slot.Keys(), ["a/2", "b"]);
        slot.Remove("a/2");
        That(slot.Keys("a/").Count == 0 && slot.Get("b", 7L) == 1);
        Fails(Status.Misuse, "zero character", () => slot.Put("b\0c", 2));
        Fails(Status.Busy, "", () => store.Open("Zoë's"));
    }

    public static void An_entry_that_cannot_be_read_is_not_overwritten()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        slot.Put("id", "not a guid");
        slot.Put("count", 300);
        Fails(Status.Mismatch, "is not a Guid", () => slot.Get("id", Guid.Empty));
        Fails(Status.Mismatch, "300", () => slot.Get<byte>("count", 0));
        Fails(Status.Misuse, "not overwritten", () => slot.Put("id", Guid.Empty));
        Fails(Status.Misuse, "not overwritten", () => slot.Put("count", 0));
        Equal(slot.Get<string>("id"), "not a guid");
        slot.Put("id", Guid.Empty);
    }

    public static void Failures_are_told_apart_and_one_lost_file_loses_nothing()
    {
        using (var newer = new Store(Options(2))) Save(newer, "future", 1);
        using var store = NewStore();
        Save(store, "1", new Player(2, 3));
        File.WriteAllText(Path.Combine(Folder, "saves/1.sav"), "garbage");
        That(!store.Verify("1", out var findings) && findings.Count > 0);
        using (var slot = store.Open("1"))
            That(slot.Get<Player>("player").Gold == 3 && slot.Notes.Any(note => note.Kind == NoteKind.Recovered));
        That(store.Verify("1", out _));
        foreach (string file in Directory.GetFiles(Path.Combine(Folder, "saves"), "1.sav*")) File.WriteAllText(file, "garbage");
        Fails(Status.Damaged, "", () => store.Open("1"));
        Fails(Status.Newer, "version 2", () => Result(store.OpenAsync("future")));
        Fails(Status.Absent, "", () => store.Open("none", new() { MustExist = true }));
        Equal(store.Open("1", new() { NewGame = true }).Keys().Count, 0);
    }

    public static async Task Tasks_end_without_polling()
    {
        using var store = NewStore();
        var slot = await store.OpenAsync("1");
        var saves = Enumerable.Range(1, 20).Select(i =>
        {
            slot.Put("player", new Player(i, 0));
            return slot.SaveAsync();
        }).ToArray();
        Equal((await Task.WhenAll(saves))[19].Generation, slot.Info.Generation);
        slot.Put("player", new Player(21, 0));
        var last = slot.SaveAsync();
        slot.Dispose();
        That(last.Status == TaskStatus.RanToCompletion);
        Equal((await store.OpenAsync("1")).Get<Player>("player").Level, 21);
        Equal((await store.ListAsync())[0].Name, "1");
    }

    public static void The_load_menu_shows_summaries()
    {
        using var store = NewStore();
        using (var slot = store.Open("a"))
        {
            slot.PutSummary(new() { Title = "火", PlayTime = TimeSpan.FromSeconds(61.5), Fields = { ["job"] = "mage" }, Thumbnail = [1, 2] });
            slot.Save();
            slot.SaveAs("b");
            store.AddImage("image", slot.ToImage());
        }
        store.Copy("a", "c");
        store.Rename("b", "d");
        store.Delete("a");
        Fails(Status.Exists, "", () => store.Copy("c", "d"));
        Items(store.List().Select(save => save.Name).OrderBy(name => name), ["c", "d", "image"]);
        var info = store.List()[0];
        That(info.Summary is { Title: "火", PlayTime.TotalSeconds: 61.5, Thumbnail.Length: 2 } && info.Summary.Fields["job"] == "mage");
        That((DateTimeOffset.UtcNow - info.Time).Duration().TotalMinutes < 5);
    }

    public static void History_goes_back()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        for (int i = 1; i <= 9; i++)
        {
            slot.Put("n", i);
            slot.Save(snapshot: i > 7, pin: i == 1);
        }
        That(slot.History()[0] is { Generation: 9, IsStable: false } && slot.History().Any(save => save is { Generation: 1, IsPinned: true }));
        slot.RestoreStable();
        Equal(slot.Get<int>("n"), 7);
        slot.Restore(1);
        Equal(slot.Get<int>("n"), 1);
    }

    private sealed record OldPlayer(int Level, int Coins);

    private record struct Purse([Was("Coins")] int Gold);

    private static void CoinsToGold(Slot slot)
    {
        slot.Amend("player", new Purse(slot.Peek<Purse>("player").Gold * 10));
        slot.AmendComponents<Purse>("owner", purse => new(purse.Gold * 10));
    }

    public static void Steps_run_at_an_open_and_at_a_restore()
    {
        using (var old = NewStore())
        {
            var first = old.Open("1");
            first.Put("player", new OldPlayer(4, 12));
            first.OpenScene("cave").Register("troll", SavedComponent.Of("owner", new OldPlayer(9, 2)));
            first.Save();
        }
        using var store = new Store(Options(4, new Step(1, CoinsToGold), new Step(2, To: 4)));
        var slot = Result(store.OpenAsync("1"));
        Equal(slot.Get<Player>("player"), new Player(4, 120));
        var troll = new Player(0, 0);
        slot.OpenScene("cave").Register("troll", SavedComponent.Of("owner", troll));
        Equal(troll, new Player(9, 20));
        slot.Put("player", new Player(5, 0));
        slot.Save();
        slot.Restore(1);
        That(slot.Get<Player>("player").Gold == 120 && slot.Info is { Generation: 3, Version: 4 });
    }

    public static void A_step_that_throws_changes_nothing()
    {
        using (var old = NewStore()) Save(old, "1", new OldPlayer(4, 12));
        var before = File.ReadAllBytes(Path.Combine(Folder, "saves/1.sav"));
        using var store = new Store(Options(3, new Step(1, CoinsToGold), new Step(2, _ => throw new FormatException("%s oops"), "second")));
        for (int i = 0; i < 2; i++) That(Fails(Status.MigrationFailed, "(second)", () => store.Open("1")).InnerException is FormatException);
        That(File.ReadAllBytes(Path.Combine(Folder, "saves/1.sav")).SequenceEqual(before));
        using var gap = new Store(Options(2));
        Fails(Status.MigrationFailed, "new Step(1)", () => gap.Open("1"));
    }

    public static void Legacy_files_are_imported_once_and_migrated()
    {
        int calls = 0;
        var options = Options(2, new Step(1, CoinsToGold));
        options.Legacy = slot =>
        {
            calls++;
            if (slot.Name == "none") return null;
            slot.Put("player", Values.FromJson<OldPlayer>(slot.Name == "bad" ? "{" : """{"level": 2, "coins": "3"}"""));
            return 1;
        };
        using var store = new Store(options);
        using (var slot = store.Open("1")) slot.Save();
        Equal(store.Open("1").Get<Player>("player"), new Player(2, 30));
        Equal(store.Open("none").Keys().Count, 0);
        Fails(Status.MigrationFailed, "", () => store.Open("bad"));
        Equal(calls, 3);
    }

    public static void Autosave_runs_only_inside_poll()
    {
        using var store = NewStore();
        var (slot, other) = (store.Open("1"), store.Open("2"));
        var (saved, threads, gold) = (new List<SaveResult>(), new HashSet<Thread>(), 1);
        store.Saved += result => saved.AddRange(result.Slot == "1" ? [result] : []);
        slot.StartAutosave(into => { threads.Add(Thread.CurrentThread); into.Put("gold", gold); }, TimeSpan.Zero);
        Result(other.SaveAsync());
        using (slot.HoldAutosave()) store.Poll();
        Equal(threads.Count, 0);
        while (saved.Count == 0) store.Poll();
        That(!saved[0].IsStable && threads.Single() == Thread.CurrentThread);
        gold = 2;
        slot.RequestSave();
        slot.Dispose();
        That(store.Open("1") is { Info.IsStable: true } again && again.Get<int>("gold") == 2);
    }

    public static void A_put_past_the_limits_is_refused_at_once()
    {
        using var store = new Store(new StoreOptions { Folder = Folder, Limits = new Limits { Elements = 1000 } });
        var slot = store.Open("1");
        slot.Put("path", new int[10]);
        Fails(Status.TooLarge, "path", () => slot.Put("path", new int[2000]));
        Equal(slot.Get<int[]>("path").Length, 10);
    }

    public static void Autosave_does_not_undo_going_back()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        int gold = 1;
        slot.StartAutosave(into => into.Put("gold", gold));
        slot.Save();
        long first = slot.Info.Generation;
        foreach (var goBack in new Action[] { slot.Revert, () => { slot.Save(); slot.Restore(first); } })
        {
            gold = 2;
            goBack();
            Equal(slot.Peek<int>("gold"), 1);
            Fails(Status.Misuse, "gold: has not been read since", () => slot.Save());
            gold = slot.Get<int>("gold");
            Equal(gold, 1);
            slot.Save();
        }
    }

    public static void What_a_callback_throws_fails_the_save_and_reaches_the_game()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        SavestoneException? failure = null;
        store.SaveFailed += (_, e) => failure = e;
        slot.StartAutosave(_ => throw new FormatException("oops"), TimeSpan.Zero);
        store.Poll();
        That(failure?.InnerException is FormatException);
        That(Fails(Status.Misuse, "oops", () => slot.Save()).InnerException is FormatException);
        slot.StartAutosave(_ => store.Dispose());
        Fails(Status.Misuse, "inside a callback", () => slot.Save());
        slot.RequestSave();
        Fails(Status.Misuse, "inside a callback", slot.Dispose);
        That(!store.Exists("1"));
    }

    public static void Encrypted_saves_need_their_key()
    {
        byte[] first = [.. Enumerable.Repeat<byte>(1, 32)], second = [.. Enumerable.Repeat<byte>(2, 32)];
        using (var store = new Store(new StoreOptions { Folder = Folder, Key = first })) Save(store, "1", "a secret");
        That(!File.ReadAllText(Path.Combine(Folder, "1.sav")).Contains("secret"));
        using (var store = new Store(new StoreOptions { Folder = Folder, Key = second })) Fails(Status.WrongKey, "", () => store.Open("1"));
        using var rotated = new Store(new StoreOptions { Folder = Folder, Key = second, OldKeys = { first } });
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Equal(rotated.Open("1").Get<string>("player"), "a secret");
        Fails(Status.Misuse, "32", () => new Store(new StoreOptions { Folder = Folder, Key = [1] }).Dispose());
    }

    public static void What_is_disposed_throws_and_what_is_forgotten_is_freed()
    {
        var store = NewStore();
        var slot = store.Open("1");
        var scene = slot.OpenScene("cave");
        var saved = scene.Register("troll");
        store.Dispose();
        Throws<ObjectDisposedException>(() => slot.Put("n", 1));
        Throws<ObjectDisposedException>(() => scene.Register("bat"));
        saved.Destroy();
        slot.Dispose();

        var forgetful = new Thread(() => NewStore().Open("1").OpenScene("cave").Register("troll", SavedComponent.Of("n", () => 1, _ => { })));
        forgetful.Start();
        forgetful.Join();
        using var again = NewStore();
        That(SpinWait.SpinUntil(() =>
        {
            GC.Collect();
            GC.WaitForPendingFinalizers();
            try
            {
                return again.Open("1") is not null;
            }
            catch (SavestoneException e) when (e.Status == Status.Busy)
            {
                return false;
            }
        }, 20_000));
    }

    public static void A_small_change_to_a_large_list_writes_little()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        var random = new Random(1);
        var world = Tuple.Create(Enumerable.Range(0, 50_000).Select(_ => new Player(random.Next(), random.Next())).ToList());
        long Save()
        {
            slot.Put("world", world);
            slot.Save();
            return new FileInfo(Path.Combine(Folder, "saves/1.sav")).Length;
        }
        long whole = Save();
        world.Item1[25_000] = new Player(1, 1);
        That(Save() - whole < whole / 10);
        That(slot.Get<Tuple<List<Player>>>("world").Item1.SequenceEqual(world.Item1));
    }
}
