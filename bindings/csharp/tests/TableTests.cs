using System.Text;

namespace Savestone.Tests;

internal static class TableTests
{
    private const string ItemsCsv = "id,name,max_price,kind,tags,weight\n1,Sword,12.50,Weapon,\"[1,2]\",\n2,Brød,3,food,,0.5\n3,Axe,40,weapon,[7],2\n";

    private enum Kind { Weapon, Food }

    private sealed record Item(int Id, string Name, decimal MaxPrice, Kind Kind, List<int> Tags, [Cell(Min = 0)] float Weight = 1);

    private static void Write(string name, string text) => File.WriteAllText(Path.Combine(Folder, name), text);

    public static void Rows_become_objects()
    {
        using var items = Table.Parse<Item>(Encoding.UTF8.GetBytes(ItemsCsv), "items.csv");
        That(items[1] is { Name: "Sword", MaxPrice: 12.5m, Weight: 1, Tags.Count: 2 } && items["2"] is { Name: "Brød", Kind: Kind.Food, Tags.Count: 0 });
        Items(items.Query([new("Kind", Is.Equal, Kind.Weapon), new("Weight", Is.AtLeast, 0.75)], "-Weight"), [2, 0]);
        Fails(Status.Absent, "9", () => _ = items[9]);
        var fault = Fails(Status.Mismatch, "items.csv:3", () => Table.Parse<Item>(Encoding.UTF8.GetBytes(ItemsCsv.Replace("0.5", "-1")), "items.csv"));
        Equal((fault.Line, fault.Column), (3, 6));
    }

    public static void Cells_are_read_without_a_class()
    {
        Write("items.csv", ItemsCsv);
        var items = Table.Load(Path.Combine(Folder, "items.csv"));
        That(items.Get<string>(2, "name") == "Brød" && items.Get<float?>(1, "weight") is null && items.Get<Kind>(2, "kind") == Kind.Food);
        Equal((items.Count, items.Columns[2], items.Format(2, 1), items.IndexOf(7)), (3, "max_price", "Axe", -1));
        Fails(Status.Mismatch, "items[1].name", () => items.Get<int>(1, "name"));
        Fails(Status.Absent, "colour", () => items.Get<int>(1, "colour"));
        Holds(items.ToCsv(), "3,Axe,40");
        var words = Table.Parse(Encoding.UTF8.GetBytes("id;en;pt\nhi;Hello;Olá\n"), "words.csv", new() { Separator = ';' });
        Equal(words.Translate("hi", "pt_BR") + words.Translate("bye", "en"), "Olábye");
    }

    public static async Task A_set_caches_reloads_and_packs()
    {
        Write("items.csv", ItemsCsv);
        using var tables = new Tables(new TablesOptions { Folder = Folder, Watch = TimeSpan.FromMilliseconds(1) });
        var items = await tables.GetAsync<Item>("items");
        That(ReferenceEquals(items, tables.Get<Item>("items")) && tables.Names.Single() == "items");
        Fails(Status.Absent, "spells", () => tables.Get("spells"));
        string? reloaded = null;
        tables.Reloaded += (name, failure) => reloaded = failure?.Message ?? name;
        Write("items.csv", ItemsCsv.Replace("Axe", "Great axe"));
        while (reloaded is null) tables.Poll();
        Equal((reloaded, items[3].Name, tables.Get<Item>("items")[3].Name), ("items", "Axe", "Great axe"));

        var pack = tables.Pack();
        using var packed = new Tables(new TablesOptions { Pack = "game.pack", ReadFile = path => path == "game.pack" ? pack : null });
        Equal(packed.Get<Item>("items")[1].MaxPrice, 12.5m);
    }

    public static void Files_can_come_from_an_archive()
    {
        using var tables = new Tables(new TablesOptions
        {
            Folder = "apk",
            ListFiles = _ => ["twice.csv", "locked.csv"],
            ReadFile = path => path == "apk/twice.csv" ? Encoding.UTF8.GetBytes("id\n1\n1\n") : path == "apk/locked.csv" ? throw new IOException("locked") : null,
        });
        Fails(Status.Unreachable, "IOException: locked", () => tables.Get("locked"));
        That(tables.Check().Any(note => note is { Kind: NoteKind.Fault, Line: 3 }));
    }

    private sealed record Stack([RowOf("items")] int Item, int Count);

    private sealed class Player
    {
        public List<Stack> Bag = [];
        [RowOf("items")] public List<int> Seen = [];
        [RowOf("items")] public Dictionary<int, string> Notes = [];
        [RowOf("items", None = -1)] public int Hand = -1;
    }

    public static void Reconciling_follows_sets_aside_and_brings_back()
    {
        using var store = NewStore();
        var slot = store.Open("1");
        slot.Put("player", new Player { Bag = [new(1, 5), new(2, 6)], Seen = [1, 2], Notes = { [1] = "a", [2] = "b" } });
        string Reconciled(string items)
        {
            Write("items.csv", items);
            using var tables = new Tables(Folder);
            That(slot.Reconcile(tables).All(note => note.Kind != NoteKind.RowMissing));
            return Values.ToJson(slot.Get<Player>("player"));
        }
        Equal(Reconciled("id,_was\n10,1\n"), """{"Bag":[{"Item":10,"Count":5}],"Seen":[10],"Notes":{"10":"a"},"Hand":-1}""");
        Equal(Reconciled("id\n10\n2\n"), """{"Bag":[{"Item":10,"Count":5},{"Item":2,"Count":6}],"Seen":[10,2],"Notes":{"10":"a","2":"b"},"Hand":-1}""");
    }
}
