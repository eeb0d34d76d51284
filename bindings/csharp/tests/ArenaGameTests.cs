using System.Numerics;

namespace Savestone.Tests;

/// <summary>An arena game with spawned enemies, which was written with no thought of saving.</summary>
internal static class ArenaGameTests
{
    private enum Life { Alive, Dying }

    private sealed class Player
    {
        public Vector3 Position;
        public int Health = 100;
        public object Mesh = "mesh";
    }

    private sealed class Building
    {
        private int cracks;

        public int Health { get => 1000 - cracks; set => cracks = 1000 - value; }
    }

    private sealed class Enemy
    {
        public Vector3 Position;
        public Life Life;
    }

    // ---- Saving, added later ----

    private sealed record OldSave(Player Player, int BuildingHealth, Enemy[] Enemies);

    private static readonly List<Enemy> Enemies = [];
    private static Player player = new();
    private static Building building = new();
    private static Slot slot = null!;
    private static SavedScene arena = null!;

    private static SavedObject AddBuilding(SavedScene scene) =>
        scene.Register("building", SavedComponent.Of("health", () => building.Health, health => building.Health = health));

    private static SavedComponent NewEnemy(float x)
    {
        Enemies.Add(new Enemy { Position = new(x, 0, 0) });
        return SavedComponent.Of("enemy", Enemies.Last());
    }

    private static void EnterArena()
    {
        arena?.Dispose();
        Enemies.Clear();
        (player, building, arena) = (new(), new(), slot.OpenScene("arena"));
        arena.Register("player", SavedComponent.Of("player", player));
        arena.Restore(spawn => arena.Register(spawn, NewEnemy(0)));
    }

    private static int? ImportShipped(Slot into)
    {
        string path = Path.Combine(Folder, "save.json");
        if (!File.Exists(path)) return null;
        var old = Values.FromJson<OldSave>(File.ReadAllBytes(path));
        using var scene = into.OpenScene("arena");
        building.Health = old.BuildingHealth;
        AddBuilding(scene);
        scene.Register("player", SavedComponent.Of("player", old.Player));
        foreach (var enemy in old.Enemies) scene.Spawn("enemy", SavedComponent.Of("enemy", enemy));
        return 1;
    }

    private static void Start()
    {
        Types.Annotate<Player>(nameof(Player.Mesh), new NotSavedAttribute());
        slot = new Store(new StoreOptions { Folder = Folder, Legacy = ImportShipped }).Open("arena");
        EnterArena();
    }

    private static void SaveAndExit()
    {
        slot.Save();
        slot.Store.Dispose();
    }

    // ---- Playing it ----

    private static void Fight()
    {
        Start();
        That(player.Health == 100 && Enemies.Count == 0 && AddBuilding(arena).Origin == Origin.Fresh);
        arena.Spawn("enemy", NewEnemy(1));
        arena.Spawn("enemy", NewEnemy(2));
        arena.Spawn("enemy", NewEnemy(3)).Destroy();
        (Enemies[1].Life, player.Position.Z, player.Health, building.Health) = (Life.Dying, 4.5f, 60, 750);
        SaveAndExit();
    }

    private static void ExpectTheFight()
    {
        That(player is { Health: 60, Position.Z: 4.5f, Mesh: "mesh" });
        Items(Enemies.Select(enemy => (enemy.Position.X, enemy.Life)), [(1, Life.Alive), (2, Life.Dying)]);
    }

    private static void Continue()
    {
        Start();
        ExpectTheFight();
        slot.Save(); // The building has not streamed in yet.
        AddBuilding(arena);
        Equal(building.Health, 750);
        Holds(slot.GetJson("scene/enemy/arena"), "\"Life\":\"Dying\"");
        SaveAndExit();
    }

    private static void DieAndReload()
    {
        Start();
        arena.Spawn("enemy", NewEnemy(9));
        player.Health = 0;
        slot.Revert();
        EnterArena();
        ExpectTheFight();
        SaveAndExit();
    }

    private static void LoseTheBuilding()
    {
        Start();
        AddBuilding(arena).Destroy();
        SaveAndExit();
    }

    private static void SeeTheRuinAndStartAnew()
    {
        Start();
        Equal(AddBuilding(arena).Origin, Origin.Destroyed);
        slot.NewGame();
        EnterArena();
        That(player.Health == 100 && Enemies.Count == 0);
        SaveAndExit();
    }

    public static void Continuing_restores_placed_spawned_and_late_objects() => Play(Fight, Continue, Continue);

    public static void Dying_and_reloading_gives_the_last_save() => Play(Fight, DieAndReload, Continue);

    public static void What_was_destroyed_stays_gone_until_a_new_game() => Play(Fight, LoseTheBuilding, SeeTheRuinAndStartAnew, Fight);

    public static void A_shipped_unity_save_is_imported()
    {
        File.WriteAllText(Path.Combine(Folder, "save.json"), """
            {"player":{"position":{"x":0.10000000149011612,"y":0.0,"z":4.5},"health":60},"buildingHealth":750,
             "enemies":[{"position":{"x":1.0,"y":0.0,"z":0.0},"life":0},{"position":{"x":2.0,"y":0.0,"z":0.0},"life":1}]}
            """);
        Play(Continue, Continue);
    }
}
