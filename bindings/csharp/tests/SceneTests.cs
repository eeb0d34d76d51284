namespace Savestone.Tests;

internal static class SceneTests
{
    private sealed class Thing
    {
        public int Hp = 10;
        public ulong Target;
    }

    private static SavedComponent Part(Thing thing) => SavedComponent.Of("thing", thing);

    public static void References_resolve_and_objects_move()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        using (var cave = slot.OpenScene("cave"))
        {
            var bat = cave.Spawn("bat", Part(new() { Hp = 3 }));
            Equal(cave.Register("troll", Part(new() { Target = bat.Id })).Id, SavedScene.PlacedId("cave", "troll"));
            cave.Register("dog", Part(new() { Hp = 7 })).MoveTo("town", "dog");
        }
        var (again, troll) = (slot.OpenScene("cave"), new Thing());
        object? found = null;
        again.Register("troll", Part(troll)).Resolve = () => found = again.Find(troll.Target)?.Owner;
        again.Restore(spawn =>
        {
            var bat = new Thing();
            again.Register(spawn, Part(bat)).Owner = bat;
        });
        That(found is Thing { Hp: 3 } && again.Register("dog").Origin == Origin.Destroyed);
        var (town, dog) = (slot.OpenScene("town"), new Thing());
        Equal(town.Register(town.TakeSpawns().Single()).Attach(Part(dog)), Origin.Restored);
        Equal(dog.Hp, 7);
    }

    public static void A_restore_that_throws_keeps_the_saved_state()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        var (cave, troll) = (slot.OpenScene("cave"), new Thing());
        cave.Register("troll", Part(new() { Hp = 2 })).Unregister();
        var broken = SavedComponent.Of("thing", () => troll, _ => throw new FormatException("oops"));
        That(Fails(Status.Misuse, "oops", () => cave.Register("troll", broken)).InnerException is FormatException);
        cave.Register("troll", Part(troll)).Detach("thing", forget: true);
        Equal(troll.Hp, 2);
    }

    public static void Only_what_vanishes_from_a_scene_that_stays_is_destroyed()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        var keeper = new SceneKeeper(slot);
        SavedObject Placed(string path, int hp = 10) => keeper["cave"].Register(path, Part(new() { Hp = hp }));
        SavedObject[] killed = [Placed("killed"), keeper["cave"].Spawn("killed bat", Part(new())), Placed("replaced")];
        SavedObject[] left = [Placed("left", 4), keeper["cave"].Spawn("bat", Part(new()))];
        Array.ForEach(killed, keeper.Vanished);
        Placed("replaced");
        keeper.Settle(_ => true);
        // An unload may take several frames.
        keeper.Vanished(left[0]);
        keeper.Settle(_ => false);
        keeper.Vanished(left[1]);
        keeper.Unloaded("cave");

        var survivor = new Thing();
        keeper["cave"].Register("left", Part(survivor));
        keeper.Settle(_ => true);
        That(survivor.Hp == 4 && Placed("killed").Origin == Origin.Destroyed && Placed("replaced").Origin == Origin.Restored);
        Equal(keeper["cave"].TakeSpawns().Single().Prefab, "bat");
    }

    public static void Teardown_after_a_revert_writes_nothing()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        var (keeper, troll) = (new SceneKeeper(slot), new Thing());
        var saved = keeper["cave"].Register("troll", Part(troll));
        slot.Save();
        troll.Hp = 0;
        slot.Revert();
        keeper.Vanished(saved);
        keeper.Settle(_ => true);
        keeper.Unloaded("cave");
        That(keeper["cave"].Register("troll", Part(troll)).Origin == Origin.Restored && troll.Hp == 10);
    }
}
