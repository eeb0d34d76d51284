namespace Savestone;

/// <summary>One save: named entries, which all change on the disk together or not at all.</summary>
public sealed unsafe partial class Slot : IDisposable
{
    private readonly nint handle;
    // The core protects entries that it could not read. These failed later, on the way into C#.
    private readonly HashSet<string> unreadable = [];
    // The entries that were read or put since the slot last went back, if it has.
    private HashSet<string>? known;
    private float reported = -1;
    private bool isClosed;

    internal Slot(Store store, string name, nint handle) => (Store, Name, this.handle) = (store, name, handle);

    public Store Store { get; }

    public string Name { get; }

    /// <summary>The generation that was last loaded or saved.</summary>
    public SaveInfo Info
    {
        get
        {
            using var call = Store.Enter();
            var info = svs_slot_info(Pointer);
            return info != null ? new SaveInfo(info) : throw Misuse("the slot is not open");
        }
    }

    /// <summary>What happened during the open and the last save: recovery, repair, migration, a conflict.</summary>
    public IReadOnlyList<Note> Notes
    {
        get
        {
            using var call = Store.Enter();
            return Interop.Notes(svs_slot_report(Pointer));
        }
    }

    internal nint Pointer => isClosed ? throw new ObjectDisposedException(nameof(Slot)) : handle;

    internal (TaskCompletionSource<bool> Done, IProgress<float>? Progress)? Opening { get; set; }

    internal Queue<TaskCompletionSource<SaveResult>> Saving { get; } = [];

    internal List<SavedScene> Scenes { get; } = [];

    /// <summary>Copies the value into the slot now, to be written by the next save.</summary>
    public void Put<T>(string key, T value)
    {
        using var call = Store.Enter();
        using var crossing = Crossing.Begin(Store.Limits);
        if (unreadable.Contains(key) && Has(key))
        {
            throw Misuse($"{key}: could not be read, so it is not overwritten. Read it with a type that fits, " +
                "remove it, or start a new game");
        }
        RefuseStale(key);
        Check(svs_put(Pointer, Utf8(key), crossing.ToNative(Described<T>.ForSaves, value, key), out var error), error);
        unreadable.Remove(key);
        known?.Add(key);
    }

    /// <summary>A new object with the entry's value. Fails with <see cref="Status.Absent"/> if there is none.</summary>
    /// <remarks>After any other failure the entry cannot be put until it is read or removed.</remarks>
    public T Get<T>(string key) => Read<T>(key, subset: false, (crossing, value) => crossing.FromNative(Described<T>.ForSaves, value, key));

    /// <summary>Gives <paramref name="otherwise"/> only if there is no such entry, never for one that cannot be read.</summary>
    public T Get<T>(string key, T otherwise)
    {
        using var call = Store.Enter();
        return Has(key) ? Get<T>(key) : otherwise;
    }

    /// <summary>Sets the saved members of an object that exists. False if there is no such entry.</summary>
    public bool GetInto<T>(string key, T target) where T : class
    {
        using var call = Store.Enter();
        if (!Has(key)) return false;
        Read<T>(key, subset: false, (crossing, value) =>
        {
            crossing.FromNativeInto(target, value, key);
            return target;
        });
        return true;
    }

    /// <summary>Reads only the members that <typeparamref name="T"/> has. Write them back with <see cref="Amend"/>.</summary>
    public T Peek<T>(string key) => Read<T>(key, subset: true, (crossing, value) => crossing.FromNative(Described<T>.ForSaves, value, key));

    /// <summary>Writes the value's members into an entry, and keeps the entry's other members.</summary>
    public void Amend<T>(string key, T value)
    {
        using var call = Store.Enter();
        using var crossing = Crossing.Begin(Store.Limits);
        RefuseStale(key);
        Check(svs_amend(Pointer, Utf8(key), crossing.ToNative(Described<T>.ForSaves, value, key), out var error), error);
    }

    /// <summary>For a migration step: peeks, changes and amends one component in every scene.</summary>
    public void AmendComponents<T>(string component, Func<T, T> change)
    {
        using var call = Store.Enter();
        foreach (string key in Keys($"scene/{component}/"))
        {
            var entry = Peek<ComponentEntry<T>>(key);
            Amend(key, new ComponentEntry<T>(Array.ConvertAll(entry.Objects, row => (row.Path, change(row.State)))));
        }
    }

    /// <summary>The entry as it is stored, whatever its type.</summary>
    public string GetJson(string key, int indent = 0)
    {
        using var call = Store.Enter();
        using var crossing = Crossing.Begin(Store.Limits);
        Check(svs_get_document(Pointer, Utf8(key), out nint made, out var error), error);
        using var document = new Owned(made, svs_document_destroy);
        return Values.WriteJson(crossing, svs_document_value(document), indent);
    }

    public bool Has(string key)
    {
        using var call = Store.Enter();
        return svs_has(Pointer, Utf8(key)) != 0;
    }

    /// <summary>The keys that start with <paramref name="prefix"/>, in order.</summary>
    public IReadOnlyList<string> Keys(string prefix = "")
    {
        using var call = Store.Enter();
        var (keys, start) = (new List<string>(), Utf8(prefix));
        for (nint key = 0; (key = svs_next_key(Pointer, start, key)) != 0;) keys.Add(Text(key));
        return keys;
    }

    /// <summary>Removing what is not there is fine.</summary>
    public void Remove(string key)
    {
        using var call = Store.Enter();
        Check(svs_remove(Pointer, Utf8(key), out var error), error);
    }

    /// <summary>Fails rather than overwrite <paramref name="to"/>.</summary>
    public void Move(string from, string to)
    {
        using var call = Store.Enter();
        Check(svs_move(Pointer, Utf8(from), Utf8(to), out var error), error);
        if (unreadable.Contains(from)) unreadable.Add(to);
    }

    /// <summary>Follows renamed rows of the tables, sets aside list elements whose rows are gone, and brings them back.</summary>
    /// <remarks>It works on the entries and open scenes: put other objects before it, and get them again after.</remarks>
    public IReadOnlyList<Note> Reconcile(Tables tables)
    {
        using var call = Store.Enter();
        using var report = NewReport();
        lock (tables.Gate)
        {
            call.Check(svs_slot_reconcile(Pointer, Tables.Resolver, tables.Handle.Pointer, report, out var error), error);
        }
        return Interop.Notes(report.Pointer);
    }

    /// <summary>Opens a scene. Several may be open, but each only once.</summary>
    public SavedScene OpenScene(string name)
    {
        using var call = Store.Enter();
        Scenes.Add(new SavedScene(this, name));
        return Scenes[Scenes.Count - 1];
    }

    /// <summary>Forgets a scene's state, so that its objects are fresh again and its spawned ones gone.</summary>
    public void ResetScene(string name)
    {
        using var call = Store.Enter();
        call.Check(svs_scene_reset(Pointer, Utf8(name), out var error), error);
    }

    /// <summary>Waits for saves that were started, and drops what was put since.</summary>
    /// <exception cref="SavestoneException">A save that <see cref="RequestSave"/> asked for failed.</exception>
    public void Dispose()
    {
        if (Close() is { } failure) throw failure;
    }

    internal Exception? Close()
    {
        lock (Store.Gate)
        {
            if (isClosed) return null;
            using var call = Store.Enter();
            Store.RefuseInCallback("a slot cannot be disposed");
            Store.WaitUntil(() => Opening is null && Saving.Count == 0);
            svs_slot_close(handle);
            // They are stale by now, so the game's objects are not read again.
            foreach (var scene in Scenes.ToArray()) scene.Dispose();
            isClosed = true;
            Store.RemoveContext(collector);
            return Store.Forget(handle);
        }
    }

    internal (IProgress<float>, float)? NewProgress()
    {
        if (Opening?.Progress is not { } progress) return null;
        float before = reported;
        reported = svs_slot_progress(handle);
        return reported > before ? (progress, reported) : null;
    }

    private T Read<T>(string key, bool subset, Func<Crossing, svs_value, T> take)
    {
        using var call = Store.Enter();
        using var crossing = Crossing.Begin(Store.Limits);
        var value = crossing.Blank(Described<T>.ForSaves.Type);
        crossing.Options.subset = Flag(subset);
        Check(svs_get_with(Pointer, Utf8(key), value, crossing.Options, out var error), error);
        bool wasReadable = unreadable.Add(key);
        var result = take(crossing, value);
        if (wasReadable || !subset) unreadable.Remove(key);
        // A peek refreshes none of the game's objects, unless autosave peeks in order to amend.
        if (!subset || isCollecting) known?.Add(key);
        return result;
    }
}
