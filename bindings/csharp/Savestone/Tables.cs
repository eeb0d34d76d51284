using System.Runtime.InteropServices;

namespace Savestone;

/// <summary>A folder or a pack of tables: by name, cached, reloaded and modded. Calls from several threads take turns.</summary>
public sealed unsafe class Tables : IDisposable
{
    internal static readonly nint Resolver = Callbacks.To<Callback4>(OnResolve);
    private static readonly nint Reloader = Callbacks.To<ReloadCallback>(OnReloaded);

    private readonly Owned report = NewReport();
    private readonly List<(string Name, SavestoneException? Failure)> reloads = [];
    private readonly Dictionary<string, Type> rowTypes = [];
    private readonly Dictionary<string, Table> cache = [];

    public Tables(string folder) : this(new TablesOptions { Folder = folder }) { }

    public Tables(TablesOptions options)
    {
        using var scratch = new Scratch();
        using var context = Owned.Context(reloads);
        using var files = options.ReadFile is null ? null : TableFiles.Describe(options.ReadFile, options.ListFiles);
        var native = new svs_tables_options
        {
            folder = scratch.Text(options.Folder),
            pack = scratch.Text(options.Pack),
            overlays = scratch.Array(options.Overlays.Select(scratch.Text).ToArray()),
            overlay_count = (nuint)options.Overlays.Count,
            defaults = TableOptions.Describe(options.Defaults, null, scratch),
            watch_milliseconds = Count((int)Math.Ceiling(options.Watch.TotalMilliseconds), "Watch"),
            reloaded = Reloader,
            context = context.Pointer,
        };
        (native.defaults.report, native.defaults.files) = (report.Pointer, files?.Pointer ?? 0);
        Handle = new Owned(Interop.Check(svs_tables_open(native, out var error), error), svs_tables_close).Needing(report, context, files);
    }

    private delegate void ReloadCallback(nint context, nint name, nint table, svs_error* error);

    /// <summary>Raised by <see cref="Poll"/> for a table whose file changed: get it again. If it was refused, it says why.</summary>
    public event Action<string, SavestoneException?>? Reloaded;

    /// <summary>The tables that there are, sorted.</summary>
    public IReadOnlyList<string> Names
    {
        get
        {
            lock (Gate) return [.. Enumerable.Range(0, (int)svs_tables_count(Handle)).Select(i => Text(svs_tables_name(Handle, (nuint)i)))];
        }
    }

    internal object Gate { get; } = new();

    internal Owned Handle { get; }

    /// <summary>Gives a table its row class. Loading a table loads those that it refers to, so define them all first.</summary>
    public void Define<TRow>(string name, TableOptions? options = null)
    {
        using var scratch = new Scratch();
        var native = TableOptions.Describe(options, Described<TRow>.ForImports.Type, scratch);
        lock (Gate)
        {
            Interop.Check(svs_tables_define(Handle, Utf8(name), native, out var error), error);
            rowTypes[name] = typeof(TRow);
        }
    }

    /// <summary>The table, from the cache or loaded now. It stays readable after a reload, and after the set is disposed.</summary>
    public Table Get(string name) => Get(name, handle => new Table(handle));

    /// <inheritdoc cref="Get(string)"/>
    public Table<TRow> Get<TRow>(string name)
    {
        lock (Gate)
        {
            if (!rowTypes.TryGetValue(name, out var defined)) Define<TRow>(name);
            else if (defined != typeof(TRow)) throw Misuse($"the rows of \"{name}\" are {Members.Label(defined)}, not {Members.Label(typeof(TRow))}");
            return Get(name, handle => new Table<TRow>(handle));
        }
    }

    public Task<Table> GetAsync(string name) => Task.Run(() => Get(name));

    /// <summary>Reads the file and makes the rows in the background.</summary>
    public Task<Table<TRow>> GetAsync<TRow>(string name) => Task.Run(() => Get<TRow>(name));

    /// <summary>With <see cref="TablesOptions.Watch"/>, call it once a frame. It does not wait for a load.</summary>
    public void Poll()
    {
        if (!Monitor.TryEnter(Gate)) return;
        (string Name, SavestoneException? Failure)[] due;
        try
        {
            svs_tables_poll(Handle);
            due = [.. reloads];
            reloads.Clear();
        }
        finally
        {
            Monitor.Exit(Gate);
        }
        foreach (var (name, failure) in due) Reloaded?.Invoke(name, failure);
    }

    /// <summary>Reloads the tables whose files changed. If one has a fault, all the old tables stay.</summary>
    public void Reload()
    {
        lock (Gate) Interop.Check(svs_tables_reload(Handle, out var error), error);
    }

    /// <summary>Loads every table, and gives every fault in types, ids and references, and the warnings.</summary>
    public IReadOnlyList<Note> Check()
    {
        lock (Gate)
        {
            svs_report_clear(report.Pointer);
            var status = svs_tables_check(Handle, out var error);
            var notes = Notes(report.Pointer);
            if (!Array.Exists(notes, note => note.Kind == NoteKind.Fault)) Interop.Check(status, error);
            return notes;
        }
    }

    /// <summary>Checks every table, and gives them all as one file to ship.</summary>
    public byte[] Pack()
    {
        using var crossing = Crossing.Begin();
        lock (Gate) Interop.Check(svs_tables_pack(Handle, crossing.Buffer, out var error), error);
        return crossing.BufferBytes;
    }

    public void Dispose()
    {
        lock (Gate)
        {
            Handle.Dispose();
            report.Dispose();
        }
    }

    private T Get<T>(string name, Func<Owned, T> wrap) where T : Table
    {
        lock (Gate)
        {
            var handle = new Owned(Interop.Check(svs_tables_get(Handle, Utf8(name), out var error), error), svs_table_release);
            if (cache.TryGetValue(name, out var known) && known is T same && !same.Handle.IsClosed && same.Handle.Pointer == handle.Pointer)
            {
                handle.Dispose();
                return same;
            }
            return (T)(cache[name] = wrap(handle));
        }
    }

    [MonoPInvokeCallback(typeof(Callback4))]
    private static Status OnResolve(nint tables, nint table, nint id, nint current, svs_error* error) =>
        svs_tables_resolve(tables, table, id, current, error);

    [MonoPInvokeCallback(typeof(ReloadCallback))]
    private static void OnReloaded(nint context, nint name, nint table, svs_error* error) =>
        Owned.Target<List<(string, SavestoneException?)>>(context).Add((Text(name), error == null ? null : Failure(*error)));
}

/// <summary>The game's own way to read files, as an <c>svs_files</c>.</summary>
internal sealed unsafe class TableFiles(Func<string, byte[]?> read, Func<string, IEnumerable<string>>? list)
{
    private static readonly nint Reader = Callbacks.To<Callback3>(OnRead), Lister = Callbacks.To<Callback4>(OnList);
    private static readonly nint Releaser = Callbacks.To<ReleaseCallback>(OnRelease);

    private delegate void ReleaseCallback(nint context, svs_span bytes);

    private delegate void Found(nint list, byte[] name);

    public static Owned Describe(Func<string, byte[]?> read, Func<string, IEnumerable<string>>? list)
    {
        using var context = Owned.Context(new TableFiles(read, list));
        var files = new Owned(Marshal.AllocHGlobal(sizeof(svs_files)), Marshal.FreeHGlobal).Needing(context);
        *(svs_files*)files.Pointer = new svs_files { read = Reader, release = Releaser, list = list is null ? 0 : Lister, context = context.Pointer };
        return files;
    }

    private byte[] Read(string path) => read(path) ?? throw new SavestoneException(Status.Absent, "there is no such file");

    private IEnumerable<string> List(string folder) => list!(folder);

    [MonoPInvokeCallback(typeof(Callback3))]
    private static Status OnRead(nint context, nint path, nint span, svs_error* error)
    {
        try
        {
            var bytes = Owned.Target<TableFiles>(context).Read(Text(path));
            nint copy = Marshal.AllocHGlobal(bytes.Length + 1);
            Marshal.Copy(bytes, 0, copy, bytes.Length);
            *(svs_span*)span = new svs_span { data = (byte*)copy, size = (nuint)bytes.Length };
            return Status.Ok;
        }
        catch (Exception e)
        {
            return Report(e, e is FileNotFoundException or DirectoryNotFoundException ? Status.Absent : Status.Unreachable, error);
        }
    }

    [MonoPInvokeCallback(typeof(ReleaseCallback))]
    private static void OnRelease(nint context, svs_span bytes) => Marshal.FreeHGlobal((nint)bytes.data);

    [MonoPInvokeCallback(typeof(Callback4))]
    private static Status OnList(nint context, nint folder, nint found, nint list, svs_error* error)
    {
        try
        {
            var add = Marshal.GetDelegateForFunctionPointer<Found>(found);
            foreach (string name in Owned.Target<TableFiles>(context).List(Text(folder))) add(list, Utf8(name));
            return Status.Ok;
        }
        catch (Exception e)
        {
            return Report(e, e is DirectoryNotFoundException ? Status.Absent : Status.Unreachable, error);
        }
    }
}
