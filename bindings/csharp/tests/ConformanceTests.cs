namespace Savestone.Tests;

internal static class ConformanceTests
{
    private enum Job { Warrior, Mage, Thief }

    [Flags]
    private enum Marks { None = 0, Wet = 1, Burnt = 2, Frozen = 4 }

    private readonly record struct Stack(int item, short count, bool equipped);

    [Subclasses(typeof(Sword), typeof(Wand))]
    private abstract record Weapon;

    private sealed record Sword(int edge) : Weapon;

    private sealed record Wand(byte charges) : Weapon;

    private sealed record Quest(string title, params Quest[] steps)
    {
        public override string ToString() => $"{title}({string.Join(",", steps.AsEnumerable())})";
    }

    private sealed record Hero(
        string name, int level, ulong seed, long debt, float health, double ratio, bool alive, Job job, Marks marks,
        float[] pos, List<Stack> bag, Dictionary<string, int> counts, Dictionary<int, double> timers, byte[] portrait,
        int? lucky, Stack? gift, Weapon hand, double[] special, Quest quest);

    private static readonly Hero Expected = new(
        "Zoë \"火\"", -7, ulong.MaxValue - 1, -9007199254740993, 0.1f, 0.1, true, Job.Mage, Marks.Wet | Marks.Frozen,
        [1.5f, -2, 1e10f], [new(1001, 3, true), new(7, -1, false)], new() { ["bats"] = 12, ["rats"] = 0 },
        new() { [-3] = 0.5, [40] = 60 }, [0, 255, 16], null, new(5, 1, false), new Wand(200),
        [double.NaN, double.PositiveInfinity, double.NegativeInfinity, -0.0, double.Epsilon],
        new("root", new Quest("left", new Quest("leaf")), new Quest("")));

    public static void Reads_what_every_language_wrote()
    {
        using var store = new Store(new StoreOptions { Folder = "tests/conformance/saves", ReadOnly = true });
        That(store.List().Count > 1);
        foreach (var save in store.List())
        {
            var (hero, e) = (store.Open(save.Name).Get<Hero>("hero"), Expected);
            That(hero.pos.SequenceEqual(e.pos) && hero.bag.SequenceEqual(e.bag) && hero.portrait.SequenceEqual(e.portrait));
            That(hero.counts.SequenceEqual(e.counts) && hero.timers.SequenceEqual(e.timers));
            That(hero.special.SequenceEqual(e.special) && 1 / hero.special[3] < 0);
            Equal(hero.quest.ToString(), "root(left(leaf()),())");
            // The rest compare by value.
            Equal(hero with { pos = e.pos, bag = e.bag, portrait = e.portrait, counts = e.counts, timers = e.timers, special = e.special, quest = e.quest }, e);
        }
    }

    public static void Writes_the_value_of_the_corpus()
    {
        using var store = NewStore();
        var slot = store.Open("csharp");
        slot.Put("hero", Expected);
        slot.Save();
        string written = Path.Combine(Folder, "saves/csharp.sav"), kept = "tests/conformance/saves/csharp.sav";
        Run("tests/conformance/check", written);
        // To renew the corpus's file, delete it.
        if (!File.Exists(kept)) File.WriteAllBytes(kept, slot.ToImage());
    }
}
