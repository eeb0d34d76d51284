namespace Savestone;

/// <summary>How a table's file is laid out. What is left unset is worked out, or comes from <c>tables.json</c>.</summary>
public sealed class TableOptions
{
    /// <summary>The id's column, or several separated by commas, or "-" for none. Default: <c>id</c>, else the first.</summary>
    public string? Key { get; set; }

    /// <summary>Such as "gbk" or "windows-1252". Default: by the byte-order mark, else UTF-8.</summary>
    public string? Encoding { get; set; }

    public string? Sheet { get; set; }

    /// <summary>Presets the layout: "luban", "bakingsheet", "gameframework", "unreal", "godot" or "tabtoy".</summary>
    public string? Dialect { get; set; }

    /// <summary>Rows, columns and sheets that start with this are left out.</summary>
    public string? Comment { get; set; }

    /// <summary>From 1, as are the next two.</summary>
    public int NamesRow { get; set; }

    public int TypesRow { get; set; }

    public int DataRow { get; set; }

    public char Separator { get; set; }

    public char DecimalMark { get; set; }

    /// <summary>A row with an empty id adds to the lists of the row above.</summary>
    public bool Continuation { get; set; }

    /// <summary>Each row is a name and a value; they become the columns of one row.</summary>
    public bool Constants { get; set; }

    /// <summary>Columns that the row's class has no member for are left out, instead of a fault.</summary>
    public bool Subset { get; set; }

    /// <summary>Also reads xlsx files, which needs the library <c>libsavestone_xlsx</c>.</summary>
    public bool Workbooks { get; set; }

    public Limits Limits { get; set; }

    internal static unsafe svs_table_options Describe(TableOptions? options, svs_type* type, Scratch scratch) => options is null
        ? new() { type = type }
        : new()
        {
            type = type,
            key = scratch.Text(options.Key),
            encoding = scratch.Text(options.Encoding),
            sheet = scratch.Text(options.Sheet),
            dialect = scratch.Text(options.Dialect),
            comment = scratch.Text(options.Comment),
            names_row = Count(options.NamesRow, nameof(NamesRow)),
            types_row = Count(options.TypesRow, nameof(TypesRow)),
            data_row = Count(options.DataRow, nameof(DataRow)),
            separator = Ascii(options.Separator),
            @decimal = Ascii(options.DecimalMark),
            continuation = Flag(options.Continuation),
            constants = Flag(options.Constants),
            subset = Flag(options.Subset),
            limits = options.Limits.Native,
            workbooks = options.Workbooks ? svs_xlsx_reader() : 0,
        };

    private static byte Ascii(char mark) => mark < 128 ? (byte)mark : throw Misuse($"the mark '{mark}' is not ASCII");
}

public sealed class TablesOptions
{
    public string? Folder { get; set; }

    /// <summary>A file from <c>savestone table pack</c>, instead of <see cref="Folder"/>.</summary>
    public string? Pack { get; set; }

    /// <summary>Folders of mods and patches, later ones winning.</summary>
    public IList<string> Overlays { get; } = [];

    public TableOptions Defaults { get; set; } = new();

    /// <summary>How often <see cref="Tables.Poll"/> looks for changed files. Default never.</summary>
    public TimeSpan Watch { get; set; }

    /// <summary>For files that are not on a disk: gives a path's bytes, or null if there is none. Any thread may call it.</summary>
    public Func<string, byte[]?>? ReadFile { get; set; }

    /// <summary>With <see cref="ReadFile"/>: the names of the files in a folder. A pack does not need it.</summary>
    public Func<string, IEnumerable<string>>? ListFiles { get; set; }
}

public enum Is { Equal, NotEqual, Less, AtMost, Greater, AtLeast, Containing }

/// <summary>A test of one column. The value is a number, an enum member, or text as it would be in a cell.</summary>
public readonly record struct Condition(string Column, Is Is, object Value);
