using System.Text.RegularExpressions;

namespace Savestone;

/// <summary>Why a call failed.</summary>
public enum Status
{
    Ok,
    /// <summary>No such save, entry, table or row.</summary>
    Absent,
    /// <summary>Stored bytes fail their checks.</summary>
    Damaged,
    /// <summary>Written by a newer game or a newer savestone.</summary>
    Newer,
    WrongKey,
    /// <summary>Past one of the <see cref="Limits"/>.</summary>
    TooLarge,
    /// <summary>Storage was denied, failed or is offline.</summary>
    Unreachable,
    DiskFull,
    /// <summary>The slot is open already, here or in another process.</summary>
    Busy,
    /// <summary>The stored data changed behind the writer's back.</summary>
    Conflict,
    /// <summary>A value does not fit the type that it is read into.</summary>
    Mismatch,
    /// <summary>Malformed JSON, CSV, xlsx or protobuf.</summary>
    Syntax,
    MigrationFailed,
    /// <summary>The name is taken.</summary>
    Exists,
    /// <summary>A bad argument, or a type or a value that cannot be saved.</summary>
    Misuse,
    NoMemory,
    Unsupported,
    Pending,
}

/// <summary>Every failure of savestone. The message names the place, the cause and the way out.</summary>
public sealed class SavestoneException(Status status, string message, Exception? inner = null)
    : Exception(InCSharp(message), inner)
{
    // The core words its advice for C.
    private static readonly (string Pattern, string Replacement)[] Advice =
    [
        (@"\.was = (""[^""]*"")", "[Was($1)]"),
        (@"SVS_REMOVED\(([^)]*)\)", "[Removed(\"$1\")]"),
        (@"\{\.from = (\d+)\}", "new Step($1)"),
        (@"a \.number", "[Proto]"),
        ("svs_remove", "Remove"),
        ("svs_amend", "Amend"),
        ("svs_peek", "Peek"),
        ("svs_to_bytes", "Values.ToBytes"),
        (@"svs_xlsx_reader\(\)", "TableOptions.Workbooks"),
    ];

    public Status Status => status;

    /// <summary>Empty if no file is involved.</summary>
    public string File { get; internal init; } = "";

    /// <summary>The value at fault, such as <c>player.Bag[2].Count</c>; may be empty.</summary>
    public string Path { get; internal init; } = "";

    /// <summary>The message without the place.</summary>
    public string Cause { get => field ?? Message; internal init => field = InCSharp(value); }

    /// <summary>In a text file or a sheet, from 1; otherwise 0.</summary>
    public int Line { get; internal init; }

    public int Column { get; internal init; }

    internal static string InCSharp(string message) =>
        Advice.Aggregate(message, (text, advice) => Regex.Replace(text, advice.Pattern, advice.Replacement));
}

public enum NoteKind
{
    /// <summary>One of several errors that were found in one pass.</summary>
    Fault = 1,
    /// <summary>A file was missing or damaged; the note says what was loaded.</summary>
    Recovered,
    Repaired,
    RepairFailed,
    /// <summary>An unreadable file was kept under another name.</summary>
    KeptAside,
    /// <summary>The slot has another version: see <see cref="Slot.Conflicts"/>.</summary>
    Conflict,
    /// <summary>The save is durable, but in one file only.</summary>
    NotMirrored,
    Migrated,
    Imported,
    SafeChange,
    RowRenamed,
    /// <summary>A list element's table row is gone; the element is kept until the row returns.</summary>
    SetAside,
    Returned,
    RowMissing,
    Warning,
}

/// <summary>Something that the game should know and that did not stop the call.</summary>
public sealed record Note(NoteKind Kind, Status Status, string Message, string File, string Path, int Line, int Column);

/// <summary>What one load may cost. Writers obey the same limits. Zero means the default.</summary>
/// <param name="Bytes">Of a file, and of the values made from it. Default 2 GiB.</param>
/// <param name="Elements">Of all lists together. Default 2^29.</param>
/// <param name="Depth">Of values nested in values; a class or a collection counts as two. Default 1,000.</param>
public readonly record struct Limits(ulong Bytes = 0, ulong Elements = 0, uint Depth = 0)
{
    internal svs_limits Native => new() { bytes = Bytes, elements = Elements, depth = Depth };
}
