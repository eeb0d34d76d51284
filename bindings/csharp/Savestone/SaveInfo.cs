namespace Savestone;

/// <summary>What a load menu shows without loading the save.</summary>
public sealed class Summary
{
    public string Title { get; set; } = "";

    public string Scene { get; set; } = "";

    public TimeSpan PlayTime { get; set; }

    public IDictionary<string, string> Fields { get; } = new Dictionary<string, string>();

    /// <summary>In any image format.</summary>
    public byte[] Thumbnail { get; set; } = [];
}

/// <summary>One generation of a slot.</summary>
public sealed class SaveInfo
{
    internal unsafe SaveInfo(svs_save_info* info)
    {
        (Name, Status, Version, Generation) = (Text(info->name), info->status, (int)info->version, (long)info->generation);
        Time = TimeOf(info->time);
        (IsStable, IsPinned) = (info->stable != 0, info->pinned != 0);
        (IsNewGame, IsEncrypted) = (info->new_game != 0, info->encrypted != 0);
        var summary = info->summary;
        Summary = new Summary
        {
            Title = Text(summary.title),
            Scene = Text(summary.scene),
            // One odd file must not keep the load menu from showing the others.
            PlayTime = Math.Abs(summary.play_seconds) < 9e11
                ? new TimeSpan((long)Math.Round(summary.play_seconds * TimeSpan.TicksPerSecond))
                : TimeSpan.Zero,
            Thumbnail = Bytes(summary.thumbnail.data, summary.thumbnail.size),
        };
        for (nuint i = 0; i < summary.field_count; i++)
            Summary.Fields[Text(summary.fields[i].name)] = Text(summary.fields[i].value);
    }

    /// <summary>The slot's.</summary>
    public string Name { get; }

    /// <summary>In a list, why this save cannot be loaded; otherwise <see cref="Status.Ok"/>.</summary>
    public Status Status { get; }

    public int Version { get; }

    /// <summary>From 1; 0 for a slot that has no save yet.</summary>
    public long Generation { get; }

    /// <summary>By the saving device's clock.</summary>
    public DateTimeOffset Time { get; }

    /// <summary>False for a timed snapshot.</summary>
    public bool IsStable { get; }

    public bool IsPinned { get; }

    public bool IsNewGame { get; }

    public bool IsEncrypted { get; }

    public Summary Summary { get; }

    /// <summary>For a conflict: the native list that it is in, and its place there.</summary>
    internal (Owned List, int Index)? Source { get; set; }

    internal static DateTimeOffset TimeOf(long milliseconds) =>
        DateTimeOffset.FromUnixTimeMilliseconds(Math.Max(0, Math.Min(milliseconds, DateTimeOffset.MaxValue.ToUnixTimeMilliseconds())));

    internal static unsafe SaveInfo[] Copy(svs_saves* saves)
    {
        var items = new SaveInfo[(int)saves->count];
        for (int i = 0; i < items.Length; i++) items[i] = new SaveInfo(saves->items + i);
        return items;
    }

    internal static unsafe SaveInfo[] Take(svs_saves* saves)
    {
        using var owned = new Owned((nint)saves, svs_saves_free);
        return Copy(saves);
    }
}

/// <summary>A save that is on the disk.</summary>
public sealed record SaveResult(string Slot, long Generation, int Version, DateTimeOffset Time, bool IsStable);
