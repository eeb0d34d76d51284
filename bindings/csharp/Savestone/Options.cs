namespace Savestone;

/// <summary>Give <see cref="Game"/> or <see cref="Folder"/>.</summary>
public sealed class StoreOptions
{
    /// <summary>Saves go to a folder of this name in the platform's usual place.</summary>
    public string? Game { get; set; }

    /// <summary>Or to this folder, which is made if need be.</summary>
    public string? Folder { get; set; }

    /// <summary>Of the game's saves. Raise it along with a new step.</summary>
    public int Version { get; set; } = 1;

    public IList<Step> Steps { get; } = [];

    /// <summary>
    /// Imports the files that the game wrote before it used savestone, when a slot that has never existed is
    /// opened. It puts the entries and returns their version, or null if there are no such files.
    /// </summary>
    public Func<Slot, int?>? Legacy { get; set; }

    /// <summary>How many recent generations each slot keeps.</summary>
    public int Keep { get; set; } = 5;

    /// <summary>32 random bytes with which every save is encrypted. A password is not a key.</summary>
    public byte[]? Key { get; set; }

    /// <summary>Also accepted when loading. The next save uses <see cref="Key"/>.</summary>
    public IList<byte[]> OldKeys { get; } = [];

    /// <summary>Loads saves that are not encrypted although there is a key, and so also ones that a player made.</summary>
    public bool AcceptPlaintext { get; set; }

    /// <summary>Makes files smaller and saves slower.</summary>
    public bool Compress { get; set; }

    /// <summary>Changes no file and takes no lock.</summary>
    public bool ReadOnly { get; set; }

    public Limits Limits { get; set; }
}

/// <summary>Turns a save of one version into one of a later version.</summary>
/// <param name="From">The version that it starts from.</param>
/// <param name="Run">Changes the entries. Null says that these versions need no step.</param>
/// <param name="Name">For messages.</param>
/// <param name="To">Default: the version after <paramref name="From"/>.</param>
public sealed record Step(int From, Action<Slot>? Run = null, string? Name = null, int? To = null);

public sealed class SlotOptions
{
    /// <summary>Opens the slot empty, even if it cannot be read. What it held is kept.</summary>
    public bool NewGame { get; set; }

    /// <summary>Fails with <see cref="Status.Absent"/> if there is no save, instead of opening empty.</summary>
    public bool MustExist { get; set; }

    public bool ReadOnly { get; set; }

    /// <summary>Opens this kept generation, read-only, instead of the newest.</summary>
    public long Generation { get; set; }
}
