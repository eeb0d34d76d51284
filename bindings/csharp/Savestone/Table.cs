using System.Collections;
using System.Globalization;

namespace Savestone;

/// <summary>A designer's table. It never changes, so any thread may read it. Rows count from 0.</summary>
public unsafe class Table : IDisposable
{
    internal Table(Owned handle)
    {
        (Handle, Name, Count) = (handle, Text(svs_table_name(handle)), svs_table_row_count(handle));
        var columns = new string[svs_table_column_count(handle)];
        for (int i = 0; i < columns.Length; i++) columns[i] = Text(svs_table_field(handle, i)->name);
        Columns = columns;
    }

    public string Name { get; }

    public int Count { get; }

    public IReadOnlyList<string> Columns { get; }

    internal Owned Handle { get; }

    public static Table Load(string path, TableOptions? options = null) => new(Open(path, null, null, options));

    /// <summary>Each row becomes a <typeparamref name="TRow"/>. Columns match its members by name, in any case style.</summary>
    public static Table<TRow> Load<TRow>(string path, TableOptions? options = null) =>
        new(Open(path, null, Described<TRow>.ForImports.Type, options));

    /// <summary>The same for a file's bytes. <paramref name="file"/> is for messages.</summary>
    public static Table Parse(byte[] bytes, string file, TableOptions? options = null) =>
        new(Open(file, bytes ?? throw new ArgumentNullException(nameof(bytes)), null, options));

    /// <inheritdoc cref="Parse"/>
    public static Table<TRow> Parse<TRow>(byte[] bytes, string file, TableOptions? options = null) =>
        new(Open(file, bytes ?? throw new ArgumentNullException(nameof(bytes)), Described<TRow>.ForImports.Type, options));

    /// <summary>The row with this id, or -1.</summary>
    public int IndexOf(long id) => svs_table_find(Handle, id);

    /// <summary>The same for an id of any type. The parts of a composite id are separated by commas.</summary>
    public int IndexOf(string id) => svs_table_find_text(Handle, Utf8(id));

    /// <summary>The cell of the row with this id. Fails if there is none, or if it does not fit.</summary>
    public T Get<T>(long id, string column) => Get<T>(Scalars.Print(id), column);

    /// <inheritdoc cref="Get{T}(long, string)"/>
    public T Get<T>(string id, string column)
    {
        using var crossing = Crossing.Begin();
        var type = Described<T>.ForImports;
        var value = crossing.Blank(type.Type);
        var cell = Find(id, column);
        if (svs_copy(cell, value, crossing.Options, out var error) != Status.Ok)
            throw new SavestoneException(error.status, $"{Name}[{id}].{column}: {Failure(error).Message}");
        GC.KeepAlive(Handle);
        return crossing.FromNative(type, value, $"{Name}[{id}].{column}");
    }

    /// <summary>Any cell as text, with a list or a struct as JSON.</summary>
    public string Format(int row, int column)
    {
        using var crossing = Crossing.Begin();
        Check(svs_table_format(Handle, row, column, crossing.Buffer, out var error), error);
        return crossing.BufferText;
    }

    /// <summary>The rows that meet all the conditions.</summary>
    /// <param name="where">The conditions.</param>
    /// <param name="orderBy">Columns separated by commas, each with a minus in front for descending order.</param>
    /// <param name="limit">The most rows to give.</param>
    public int[] Query(IEnumerable<Condition> where, string? orderBy = null, int limit = int.MaxValue)
    {
        using var scratch = new Scratch();
        svs_condition[] conditions = [.. where.Select(condition => new svs_condition
        {
            column = scratch.Text(condition.Column),
            @is = condition.Is,
            term = new svs_term { text = scratch.Text(Convert.ToString(condition.Value, CultureInfo.InvariantCulture)) },
        })];
        var query = new svs_query { where = scratch.Array(conditions), where_count = (nuint)conditions.Length, order_by = scratch.Text(orderBy) };
        int most = Math.Min(Count, (int)Interop.Count(limit, "the limit"));
        var rows = new int[most + 1];
        Check(svs_table_select(Handle, query, rows, most, out int count, out var error), error);
        Array.Resize(ref rows, count);
        return rows;
    }

    /// <summary>With a column for each language: the text in "pt_BR", else "pt", else the fallback; else the id itself.</summary>
    public string Translate(string id, string language, string? fallback = null)
    {
        using var scratch = new Scratch();
        string text = Text(svs_table_translate(Handle, scratch.Text(id), Utf8(language), Utf8OrNull(fallback)));
        GC.KeepAlive(Handle);
        return text;
    }

    public string ToCsv()
    {
        using var crossing = Crossing.Begin();
        Check(svs_csv_write(svs_table_value(Handle), crossing.Buffer, out var error), error);
        GC.KeepAlive(Handle);
        return crossing.BufferText;
    }

    /// <summary>Frees a table now rather than when it is collected.</summary>
    public void Dispose()
    {
        Handle.Dispose();
        GC.SuppressFinalize(this);
    }

    private protected svs_value Find(string id, string? column)
    {
        Check(svs_table_get(Handle, Utf8(id), Utf8OrNull(column), out var value, out var error), error);
        return value;
    }

    private static Owned Open(string file, byte[]? bytes, svs_type* type, TableOptions? options)
    {
        using var scratch = new Scratch();
        var native = TableOptions.Describe(options, type, scratch);
        nint table = bytes is null
            ? svs_table_load(Utf8(file), native, out var error)
            : svs_table_parse(bytes, (nuint)bytes.Length, Utf8(file), native, out error);
        return new Owned(Check(table, error), svs_table_release);
    }
}

/// <summary>A table whose rows are the game's own objects, made once when it loads.</summary>
[System.Diagnostics.CodeAnalysis.SuppressMessage("Naming", "CA1710", Justification = "It is a table.")]
public sealed class Table<TRow> : Table, IEnumerable<TRow>
{
    internal Table(Owned handle) : base(handle)
    {
        using var crossing = Crossing.Begin();
        Rows = crossing.FromNative(Described<TRow[]>.ForImports, svs_table_value(handle), Name);
        GC.KeepAlive(handle);
    }

    /// <summary>In the order of the file.</summary>
    public IReadOnlyList<TRow> Rows { get; }

    /// <summary>The row with this id. Fails with <see cref="Status.Absent"/> if there is none.</summary>
    public TRow this[long id] => IndexOf(id) is >= 0 and var row ? Rows[row] : this[Scalars.Print(id)];

    /// <inheritdoc cref="this[long]"/>
    public TRow this[string id]
    {
        get
        {
            int row = IndexOf(id);
            if (row < 0) Find(id, null); // For the core's message.
            return Rows[row];
        }
    }

    public IEnumerator<TRow> GetEnumerator() => Rows.GetEnumerator();

    IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();
}
