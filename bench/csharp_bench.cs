using System.Diagnostics;
using System.Text.Json;
using System.Text.Json.Serialization;
using Savestone;

foreach (var (size, count, repeats, rounds) in new[] { ("small", 8, 100, 300), ("200k", 200_000, 1, 4) })
{
    var world = MakeWorld(count);
    byte[] bytes = Values.ToBytes(world), json = JsonSerializer.SerializeToUtf8Bytes(world, Peer.Default.World);
    if (!JsonSerializer.SerializeToUtf8Bytes(Values.FromBytes<World>(bytes), Peer.Default.World).SequenceEqual(json))
        throw new InvalidDataException("the world came back changed");
    Compare($"csharp.encode.{size}", repeats, rounds, () => Values.ToBytes(world), () => JsonSerializer.SerializeToUtf8Bytes(world, Peer.Default.World));
    Compare($"csharp.decode.{size}", repeats, rounds, () => Values.FromBytes<World>(bytes), () => JsonSerializer.Deserialize(json, Peer.Default.World));
}

// The least time of many rounds. They alternate, and last long enough for the JIT to finish with both.
static void Compare(string name, int repeats, int rounds, Action ours, Action theirs)
{
    double[] best = [double.MaxValue, double.MaxValue];
    var clock = Stopwatch.StartNew();
    for (int round = 0; round < 2 * rounds || clock.Elapsed.TotalSeconds < 3; round++)
    {
        var run = round % 2 == 0 ? ours : theirs;
        if (repeats == 1) GC.Collect();
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < repeats; i++) run();
        best[round % 2] = Math.Min(best[round % 2], Stopwatch.GetElapsedTime(start).TotalMilliseconds / repeats);
    }
    Console.WriteLine(FormattableString.Invariant(
        $$"""{"case": "{{name}}", "unit": "ms", "ours": {{best[0]}}, "peer": "System.Text.Json", "theirs": {{best[1]}}}"""));
}

static World MakeWorld(int count)
{
    var random = new Random(1);
    string[] names = ["Goblin", "Skeleton archer", "Wolf", "Merchant", "Town guard"];
    return new World
    {
        Entities = [.. Enumerable.Range(0, count).Select(i => new Entity
        {
            Id = 1_000_000 + (ulong)i,
            Name = $"{names[random.Next(names.Length)]} {random.Next(9999)}",
            State = random.Next(6),
            Hp = random.Next(500),
            Pos = new(random.NextSingle() * 4000, random.NextSingle() * 100, random.NextSingle() * 4000),
            Rot = new(0, random.NextSingle() * 360, 0),
            Active = random.Next(10) > 0,
            Items = [.. Enumerable.Range(0, random.Next(9)).Select(_ => new Stack(random.Next(1000, 3000), random.Next(1, 99), random.Next(8) == 0))],
        })],
    };
}

internal record struct Vector(float X, float Y, float Z);

internal record struct Stack(int Item, int Count, bool Equipped);

internal sealed class Entity
{
    public ulong Id { get; set; }
    public string Name { get; set; } = "";
    public int State { get; set; }
    public int Hp { get; set; }
    public Vector Pos { get; set; }
    public Vector Rot { get; set; }
    public bool Active { get; set; }
    public List<Stack> Items { get; set; } = [];
}

internal sealed class World
{
    public List<Entity> Entities { get; set; } = [];
}

[JsonSerializable(typeof(World))]
internal sealed partial class Peer : JsonSerializerContext;
