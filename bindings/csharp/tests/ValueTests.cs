using System.Globalization;
using System.Numerics;

namespace Savestone.Tests;

internal static class ValueTests
{
    private static T Again<T>(T value) => Values.FromBytes<T>(Values.ToBytes(value));

    private sealed record Scalars(
        sbyte A, byte B, short C, ushort D, uint E, char F, decimal G, Guid H, DateTime I, DateTimeOffset J, TimeSpan K,
        BigInteger L, Version M, Uri N, (int, string) O, Vector3 P, KeyValuePair<int, string> Q, Tuple<int, bool> R, DayOfWeek? S);

    public static void The_frameworks_values_come_back_exactly()
    {
        var culture = (CultureInfo)CultureInfo.InvariantCulture.Clone();
        (culture.NumberFormat.NumberDecimalSeparator, culture.NumberFormat.NegativeSign) = (",", "~");
        CultureInfo.CurrentCulture = culture;
        var time = new DateTime(638000000000000001, DateTimeKind.Utc);
        var value = new Scalars(-128, 255, -1, 65535, uint.MaxValue, '火', -7922816251426433759354395.0330m, Guid.NewGuid(), time,
            new DateTimeOffset(2020, 1, 2, 3, 4, 5, TimeSpan.FromMinutes(330)), TimeSpan.MinValue, -BigInteger.Pow(10, 80),
            new(1, 2, 3), new("a/b", UriKind.Relative), (1, "x"), new(1, 2, 3), new(4, "y"), new(5, true), DayOfWeek.Friday);
        foreach (var back in new[] { Again(value), Values.FromJson<Scalars>(Values.ToJson(value)), Values.Clone(value) })
        {
            Equal(back, value);
            Equal((back.I.Kind, back.J.Offset, back.G.ToString(culture)), (time.Kind, value.J.Offset, value.G.ToString(culture)));
        }
    }

    public static void Wide_numbers_load_from_numbers_unless_digits_may_be_lost()
    {
        Equal(Values.FromJson<decimal>("12.35"), 12.35m);
        Equal(Values.FromBytes<BigInteger>(Values.ToBytes(long.MinValue)), long.MinValue);
        Fails(Status.Mismatch, "rounded", () => Values.FromJson<decimal>("0.12345678901234567891"));
        Fails(Status.Mismatch, "not a BigInteger", () => Values.FromJson<BigInteger>("1.5"));
        Fails(Status.Mismatch, "not a TimeSpan", () => Values.FromJson<TimeSpan>("\"90\""));
    }

    public static void Any_string_comes_back_even_half_an_emoji()
    {
        var random = new Random(1);
        char[] letters = ['a', '\0', 'é', '火', '\uD83D', '\uDE00', '\uFFFF'];
        for (int i = 0; i < 300; i++)
        {
            string text = new([.. Enumerable.Range(0, i % 50 == 49 ? 5000 : random.Next(9)).Select(_ => letters[random.Next(7)])]);
            Equal(Again(text), text);
        }
        Fails(Status.Mismatch, "not UTF-8", () => Values.FromBytes<string>(Values.ToBytes(new byte[] { 0xFF })));
    }

    private sealed class Holder
    {
        public string? Text = "default";
        public List<Holder?>? List = [];
        public byte[]? Bytes = [1];
        public Dictionary<string, string?>? Map = [];
        public int? Number = 3;
    }

    public static void Null_and_empty_stay_apart()
    {
        var nulls = new Holder { Text = null, List = null, Bytes = null, Map = null, Number = null };
        var back = Again(new Holder { Text = "", List = [null, nulls, new()], Bytes = [], Map = new() { ["a"] = null, [""] = "" }, Number = 0 });
        That(back is { Text: "", Bytes.Length: 0, Number: 0, List.Count: 3 } && back.Map!["a"] is null && back.Map[""] is "");
        That(back.List![0] is null && back.List[1] is { Text: null, List: null, Bytes: null, Map: null, Number: null });
        That(back.List[2] is { List.Count: 0, Map.Count: 0 });
        Fails(Status.Misuse, "the value is null", () => Values.ToBytes<Holder?>(null));
    }

    private sealed class Collections
    {
        public Stack<int> Stack = new();
        public Queue<string> Queue = new();
        public LinkedList<int> Linked = new();
        public HashSet<string> Names = new(StringComparer.OrdinalIgnoreCase);
        public SortedSet<int> Falling = new(Comparer<int>.Create((a, b) => b - a));
        public Dictionary<string, int> Loose = new(StringComparer.OrdinalIgnoreCase);
        public Dictionary<(int X, int Y), string> Cells = [];
        public SortedDictionary<DayOfWeek, int[]> Days = [];
        public IReadOnlyDictionary<Guid, bool> Seen = new Dictionary<Guid, bool>();
        public IReadOnlyList<int> View = [];
        public int[,] Grid = new int[0, 3];
        public string?[,,] Cube = new string[1, 1, 1];
    }

    public static void Collections_keep_their_order_and_comparer()
    {
        var id = Guid.NewGuid();
        var back = Again(new Collections
        {
            Stack = new([1, 2, 3]),
            Queue = new(["a", "b"]),
            Linked = new([4, 5]),
            Names = { "Ann" },
            Falling = { 1, 9 },
            Loose = { ["z"] = 1, ["Key"] = 2 },
            Cells = { [(1, -2)] = "door" },
            Days = { [DayOfWeek.Monday] = [7] },
            Seen = new Dictionary<Guid, bool> { [id] = true },
            View = [6, 7],
            Grid = new[,] { { 1, 2, 3 }, { 4, 5, 6 } },
            Cube = new[, ,] { { { "a", null } }, { { "c", "d" } } },
        });
        Items(back.Stack.Concat(back.Linked).Concat(back.Falling).Concat(back.View), [3, 2, 1, 4, 5, 9, 1, 6, 7]);
        Items(back.Queue.Concat(back.Loose.Keys), ["a", "b", "z", "Key"]);
        That(back.Names.Contains("ANN") && back.Loose["KEY"] == 2 && back.Cells[(1, -2)] == "door" && back.Seen[id]);
        That(back.Days[DayOfWeek.Monday][0] == 7 && back.Grid[1, 0] == 4 && back.Cube[1, 0, 0] == "c" && back.Cube[0, 0, 1] is null);
        Fails(Status.Mismatch, "Names: has equal elements", () => Values.FromJson<Collections>("""{"Names": ["a", "A"]}"""));
        Fails(Status.Mismatch, "Loose[\"A\"]: is there twice", () => Values.FromJson<Collections>("""{"Loose": {"a": 1, "A": 2}}"""));
        Fails(Status.Mismatch, "lengths", () => Values.FromJson<int[,]>("""{"lengths": [65536, 65536], "items": []}"""));
    }

    private class Creature
    {
        private int secret = 1;

        public int Tell() => secret;

        public void Learn(int value) => secret = value;
    }

    private sealed class Guarded(string name) : Creature
    {
        private readonly List<int> _items = [];
        private int m_Hp = 10;
        [NonSerialized] public object Cache = "cache";

        public event Action? Died;

        public IReadOnlyList<int> Items => _items;

        public int Hp { get => m_Hp; set { m_Hp = value; Died?.Invoke(); } }

        public int Level { get; private set; }

        public bool IsAlive => Hp > 0;

        [NotSaved]
        public Action? Hook { get; set; }

        public string Greet() => $"I am {name}";

        public void Gain(int item)
        {
            Level++;
            _items.Add(item);
        }
    }

    public static void Private_state_is_saved_under_its_propertys_name()
    {
        var hero = new Guarded("Ann") { Hp = 4, Cache = 5, Hook = () => { } };
        hero.Died += () => { };
        hero.Gain(7);
        hero.Learn(42);
        Equal(Values.ToJson(hero), """{"secret":42,"name":"Ann","Items":[7],"Hp":4,"Level":1}""");
        var back = Again(hero);
        That(back is { Hp: 4, Level: 1, Cache: "cache", Hook: null } && back.Items[0] == 7 && back.Tell() == 42 && back.Greet() == "I am Ann");
    }

    private sealed record Old(int Coins, int Mana);

    [Removed("Mana")]
    private sealed class Grown
    {
        [Was("Coins")] public long Gold;
        public int Level { get; set; } = 1;
        public string Title = "novice";
        public List<int> Skills = [1001, 1002];
        public Vector2 Spot = new(1, 2);
        public Holder Nested = new() { Number = 8 };
        public Guid Id = Guid.NewGuid();
        public DateTime Born = DateTime.UtcNow;
        public int[] Large = new int[5000];
    }

    [Removed("Mana")]
    private sealed record Positional([Was("Coins")] int Gold, int Level = 4, DayOfWeek Day = DayOfWeek.Friday)
    {
        public int Peak { get; init; } = Gold * 2;
        public string Title { get; init; } = "novice";
    }

    public static void A_member_that_a_save_lacks_gets_its_initializer()
    {
        var bytes = Values.ToBytes(new List<Old> { new(5, 1), new(6, 2) });
        Values.ToBytes(new Grown());
        var before = DateTime.UtcNow;
        var grown = Values.FromBytes<List<Grown>>(bytes);
        That(grown[0] is { Gold: 5, Level: 1, Title: "novice", Spot.Y: 2, Nested.Number: 8, Large.Length: 5000 });
        Items(grown[1].Skills, [1001, 1002]);
        That(grown[0].Id != grown[1].Id && grown[0].Skills != grown[1].Skills && grown[0].Born >= before);
        Equal(Again(grown)[1].Id, grown[1].Id);
        Equal(Values.FromBytes<Positional[]>(bytes)[1], new Positional(6) { Peak = 12 });
        Equal(Again(new Positional(1) { Peak = 0 }).Peak, 0);
    }

    private sealed record Unrolled(
        Guid? Id = null, long? Seed = null, string? Code = null, Grown? Pet = null, bool[]? Fog = null,
        Dictionary<int, DateTime>? Visits = null);

    private sealed class Rolled
    {
        public Guid? Id = Guid.NewGuid();
        public long? Seed = BitConverter.ToInt64(Guid.NewGuid().ToByteArray(), 0);
        public string? Code = Guid.NewGuid().ToString();
        public Grown? Pet = new();
        public bool[]? Fog = new bool[5000];
        public Dictionary<int, DateTime>? Visits = new() { [Guid.NewGuid().GetHashCode()] = DateTime.UtcNow };
    }

    private sealed class Bare;

    public static void A_null_in_a_save_is_not_replaced_by_a_random_initializer()
    {
        string nulls = Values.ToJson(new Unrolled());
        var loaded = Values.FromBytes<Rolled>(Values.ToBytes(new Unrolled()));
        foreach (var rolled in new[] { loaded, Again(loaded), Values.FromJson<Rolled>(nulls) }) Equal(Values.ToJson(rolled), nulls);

        var fresh = Values.FromBytes<Rolled[]>(Values.ToBytes(new Bare[] { new(), new() }));
        That(fresh[0] is { Pet.Title: "novice", Fog.Length: 5000, Visits.Count: 1, Code.Length: 36 });
        That(fresh[0].Id != fresh[1].Id && fresh[0].Seed != fresh[1].Seed && fresh[0].Pet!.Id != fresh[1].Pet!.Id);
        Equal(Values.ToJson(Values.FromBytes<Unrolled>(Values.ToBytes(fresh[0]))), Values.ToJson(fresh[0]));
        Equal(Values.ToJson(Again(fresh)), Values.ToJson(fresh));
    }

    public static void A_forgotten_rename_says_which_attribute_to_add() =>
        Fails(Status.Mismatch, "[Was(\"Coins\")]; to drop it, add [Removed(\"Coins\")]", () => Values.FromBytes<Holder>(Values.ToBytes(new Old(1, 2))));

    private enum Before : byte { Wizard, Knight }

    private enum After : long { Knight = -5, [Was("Wizard")] Mage = 9 }

    [Flags]
    private enum Wide : ulong { None = 0, Low = 1, High = 1UL << 63, Both = Low | High }

    public static void Enums_go_by_name()
    {
        Items(Values.FromBytes<After[]>(Values.ToBytes(new[] { Before.Wizard, Before.Knight })), [After.Mage, After.Knight]);
        Items(Again(new[] { Wide.None, Wide.High, Wide.Both }), [Wide.None, Wide.High, Wide.Both]);
        Before[] nameless = [Before.Knight, (Before)7];
        Fails(Status.Misuse, "[1]", () => Values.ToBytes(nameless));
        using var store = NewStore();
        Fails(Status.Misuse, "party[1]", () => store.Open("1").Put("party", nameless));
    }

    [Subclasses(typeof(Sword), typeof(Bow))]
    private record Item(int Weight);

    [Subclasses(typeof(Katana))]
    private record Sword(int Weight, Item? Gem) : Item(Weight);

    [Was("Sabre")]
    private sealed record Katana(int Weight) : Sword(Weight, null);

    private record Bow(int Weight) : Item(Weight);

    private sealed record Crossbow(int Weight) : Bow(Weight);

    private sealed class Deck : List<int>;

    public static void Subclasses_go_by_name_and_are_never_sliced()
    {
        Item?[] items = [new Item(1), new Sword(2, new Bow(3)), null, new Katana(4)];
        That(Again(items).SequenceEqual(items));
        Equal(Values.FromJson<Sword>("""{"Sabre": {"Weight": 5}}"""), new Katana(5));
        Fails(Status.Misuse, "[1].Gem: is a Crossbow", () => Values.ToBytes<Item[]>([new Bow(1), new Sword(1, new Crossbow(2))]));
        Fails(Status.Misuse, "[Subclasses(typeof(Crossbow))]", () => Values.ToBytes<Bow>(new Crossbow(2)));
        Fails(Status.Misuse, "is a Deck", () => Values.ToBytes<List<int>>(new Deck()));
    }

    private sealed class Node
    {
        public Node? Next;
    }

    public static void A_cycle_is_an_error_and_a_long_chain_does_not_overflow()
    {
        var ring = new Node { Next = new() };
        Equal(Again(new[] { ring, ring }).Length, 2);
        ring.Next.Next = ring;
        Fails(Status.Misuse, "cycle", () => Values.ToBytes(ring));
        Node Chain(int length) => Enumerable.Range(0, length).Aggregate(new Node(), (next, _) => new Node { Next = next });
        That(Again(Chain(400)).Next is not null);
        Fails(Status.TooLarge, "", () => Values.ToBytes(Chain(200_000)));
    }

    private sealed record Box<T>(T Content);

    private sealed class Unmakeable(int seed)
    {
        public int Roll = seed;
    }

    public static void An_unsupported_member_is_named()
    {
        Fails(Status.Misuse, "Box<Box<Action>>.Content.Content: Action cannot be saved", () => Values.ToBytes(new Box<Box<Action>>(null!)));
        Fails(Status.Misuse, "Content: Object cannot be saved", () => Values.ToBytes(new Box<List<object>>([])));
        Fails(Status.Misuse, "Content: Random cannot", () => Values.ToBytes(new Box<Random>(new())));
        Fails(Status.Misuse, "Content: IntPtr cannot", () => Values.ToBytes(new Box<IntPtr>(default)));
        Fails(Status.Misuse, "Content: Deck cannot", () => Values.ToBytes(new Box<Deck>([])));
        Fails(Status.Misuse, "Give it [Subclasses]", () => Values.ToBytes(new Box<IShape>(null!)));
        Fails(Status.Misuse, "needs a constructor", () => Values.ToBytes(new Unmakeable(1)));
    }

    private interface IShape;

    private interface IForeign;

    private sealed class Texture(string path)
    {
        public IntPtr Pixels { get; } = new(path.Length);
    }

    private struct Foreign : IForeign
    {
        public Texture? Skin;
        public Action Draw;
    }

    public static void Types_that_cannot_be_edited_are_described_from_outside()
    {
        Types.Annotate<IForeign>(new SubclassesAttribute(typeof(Foreign)));
        Types.Annotate<Foreign>(nameof(Foreign.Draw), new NotSavedAttribute());
        Types.Convert<Texture, string>(texture => new string('x', (int)texture.Pixels), path => new Texture(path));
        Equal(Values.ToJson<IForeign>(new Foreign { Skin = new("abc") }), """{"Foreign":{"Skin":"xxx"}}""");
        Equal((int)((Foreign)Again<IForeign>(new Foreign { Skin = new("abc") })).Skin!.Pixels, 3);
        That(Again(new Foreign()).Skin is null);
        Fails(Status.Misuse, "in use already", () => Types.Annotate<Foreign>(new RemovedAttribute("x")));
    }

    public static void Damaged_bytes_are_refused()
    {
        var bytes = Values.ToBytes(new Holder(), compression: 3);
        for (int i = 0; i < bytes.Length; i += 7) Fails(Status.Damaged, "", () => Values.FromBytes<Holder>([.. bytes.Take(i)]));
        Equal(Fails(Status.Syntax, "", () => Values.FromJson<Holder>("{\n\"Text\": }")).Line, 2);
    }

    public static void The_tool_checks_a_dumped_schema()
    {
        string Dump(string name, Type type)
        {
            File.WriteAllText(Path.Combine(Folder, name), Values.DumpSchema(1, ("player", type)));
            return Path.Combine(Folder, name);
        }
        Run("sh", "-c", $"build/bin/savestone check {Dump("old.json", typeof(Old))} {Dump("new.json", typeof(Grown))} >/dev/null");
    }

    public static void Threads_share_types() => Parallel.For(0, 200, i =>
    {
        Equal(Again(new Box<Box<long>>(new(i))).Content.Content, i);
        if (i % 50 == 0) GC.Collect();
    });
}
