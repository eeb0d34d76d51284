namespace Savestone.Tests;

/// <summary>An action game whose levels remember what happened in them.</summary>
internal static class ActionGameTests
{
    private enum State { Idle, Moving, Dead }

    private sealed class Actor
    {
        [Proto(1)] public State State;
        [Proto(2)] public int Hp = 100;
        [Proto(3)] public float[] Position = [0, 0, 0];
        [Proto(4)] public float[] Rotation = [0, 0, 0];
        [Proto(5)] public bool Active = true;
    }

    private sealed record Cell([Proto(1)] int Item, [Proto(2)] int Count);

    private sealed class Global
    {
        [Proto(1)] public string Scene = "village";
        [Proto(2)] public Actor Player = new();
        [Proto(3)] public Dictionary<int, Cell> Bag = [];
    }

    private sealed class Chest
    {
        [Proto(1)] public bool Open;
        [Proto(2)] public bool Active = true;
    }

    private sealed class Clock
    {
        public float TimeLeft = 300;
        public Dictionary<int, float> Timers = [];
    }

    private sealed record OldScene(
        [Proto(1)] Dictionary<string, Actor> Npcs, [Proto(2)] Dictionary<string, Chest> Chests,
        [Proto(3)] float TimeLeft, [Proto(4)] Dictionary<int, float> Timers);

    private sealed class Game : IProgress<float>
    {
        public readonly Store Store = new(new StoreOptions { Folder = Folder, Legacy = ImportShipped });
        public Slot Slot = null!;
        public Global Global = new();
        public Actor Guard = new(), Ambush = new();
        public Chest Chest = new();
        public Clock Clock = new();
        private SavedScene? scene;
        private float bar;

        public static async Task<Game> Start()
        {
            var game = new Game();
            game.Slot = await game.Store.OpenAsync("1", progress: game);
            Equal(game.bar, 1);
            game.Load();
            return game;
        }

        public void Report(float value) => bar = value;

        public void Load()
        {
            Global = Slot.Get("global", new Global());
            Enter(Global.Scene);
        }

        public void Enter(string name)
        {
            scene?.Dispose();
            scene = Slot.OpenScene(Global.Scene = name);
            scene.Register("guard", SavedComponent.Of("actor", Guard = new() { Hp = 30 }));
            scene.Register("ambush", SavedComponent.Of("actor", Ambush = new() { Hp = 80, Active = false }));
            scene.Register("chest", SavedComponent.Of("chest", Chest = new()));
            scene.Register("level", SavedComponent.Of("clock", Clock = new()));
            while (!scene.Restore(budget: TimeSpan.FromMilliseconds(2))) Report(scene.Progress);
        }

        public Task<SaveResult> Save()
        {
            Slot.Put("global", Global);
            return Slot.SaveAsync();
        }

        public void ExpectRaidedVillage()
        {
            That(Guard is { State: State.Dead, Hp: 0, Active: false } && Ambush.Active && Chest.Open);
            That(Clock.TimeLeft == 12.5f && Clock.Timers.Single() is { Key: 7, Value: 1.5f });
        }
    }

    private static T? Shipped<T>(string name) where T : class =>
        File.Exists(Path.Combine(Folder, name)) ? Values.FromProtobuf<T>(File.ReadAllBytes(Path.Combine(Folder, name))) : null;

    private static int? ImportShipped(Slot slot)
    {
        if (Shipped<Global>("global") is not { } global) return null;
        slot.Put("global", global);
        foreach (string name in new[] { "village", "crypt" })
        {
            if (Shipped<OldScene>(name) is not { } old) continue;
            using var scene = slot.OpenScene(name);
            scene.Register("level", SavedComponent.Of("clock", new Clock { TimeLeft = old.TimeLeft, Timers = old.Timers }));
            foreach (var npc in old.Npcs) scene.Register(npc.Key, SavedComponent.Of("actor", npc.Value));
            foreach (var chest in old.Chests) scene.Register(chest.Key, SavedComponent.Of("chest", chest.Value));
        }
        return 1;
    }

    // No session disposes anything: each ends as a crash would.
    private static async Task RaidTheVillage()
    {
        var game = await Game.Start();
        That(!game.Store.Exists("1") && game.Global.Player is { Active: true, Hp: 100 });
        (game.Guard.State, game.Guard.Hp, game.Guard.Active) = (State.Dead, 0, false);
        game.Ambush.Active = game.Chest.Open = true;
        (game.Clock.TimeLeft, game.Clock.Timers[7], game.Global.Bag[3]) = (12.5f, 1.5f, new(11, 2));
        game.Enter("crypt");
        That(game.Guard.Hp == 30 && !game.Chest.Open);
        game.Enter("village");
        game.ExpectRaidedVillage();
        game.Enter("crypt");
        await game.Save();
        That(game.Store.Exists("1") && !game.Store.Exists("2"));
    }

    private static async Task ReturnToTheVillage()
    {
        var game = await Game.Start();
        That(game.Global.Scene == "crypt" && game.Global.Bag[3] == new Cell(11, 2) && game.Guard.Hp == 30 && !game.Ambush.Active);
        game.Enter("village");
        game.ExpectRaidedVillage();
    }

    private static async Task StartAnew()
    {
        var game = await Game.Start();
        game.Slot.NewGame();
        game.Load();
        That(game.Global.Bag.Count == 0 && game.Guard.Hp == 30 && !game.Chest.Open);
        while (--game.Global.Player.Hp >= 90) await game.Save();
    }

    private static async Task BringBackTheOldGame()
    {
        var game = await Game.Start();
        Equal(game.Global.Player.Hp, 90);
        game.Slot.RestoreBackup();
    }

    private static async Task ExpectProto3Zeros()
    {
        var game = await Game.Start();
        That(game.Global.Player is { Hp: 55, Active: false, Rotation.Length: 0 } && game.Global.Player.Position[2] == 3);
        await game.Save();
    }

    public static void Dead_npcs_stay_dead_and_chests_open() => Play(RaidTheVillage, ReturnToTheVillage);

    public static void A_new_game_keeps_the_old_one_as_a_backup() => Play(RaidTheVillage, StartAnew, BringBackTheOldGame, ReturnToTheVillage);

    public static void A_record_turns_to_bytes_and_back_and_clones_deeply()
    {
        var original = new Global { Scene = "crypt", Player = { Position = [1, 2, 3] }, Bag = { [3] = new(11, 2) } };
        Global[] copies =
            [Values.FromBytes<Global>(Values.ToBytes(original)), Values.Clone(original), Values.FromProtobuf<Global>(Values.ToProtobuf(original))];
        That(copies.All(copy => Values.ToJson(copy) == Values.ToJson(original) && copy.Player.Position != original.Player.Position));
    }

    public static void Shipped_protobuf_saves_are_imported()
    {
        static void Write(string name, string hex) =>
            File.WriteAllBytes(Path.Combine(Folder, name), [.. Enumerable.Range(0, hex.Length / 2).Select(i => Convert.ToByte(hex.Substring(2 * i, 2), 16))]);

        // scene: "crypt" player { hp: 55 position: [1, 2, 3] } bag { key: 3 value { item: 11 count: 2 } }
        Write("global", "0A056372797074121010371A0C0000803F00000040000040401A0808031204080B1002");
        // npcs { key: "guard" value { state: DEAD } } npcs { key: "ambush" value { active: true } }
        // chests { key: "chest" value { open: true } } time_left: 12.5 timers { key: 7 value: 1.5 }
        Write("village", "0A0B0A056775617264120208020A0C0A06616D6275736812022801120B0A056368657374120208011D0000484122070807150000C03F");
        Play(ExpectProto3Zeros, ReturnToTheVillage);
    }
}
