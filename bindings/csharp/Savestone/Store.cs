namespace Savestone;

/// <summary>A folder of slots.</summary>
/// <remarks>
/// Any thread may call a store and its slots; the calls take turns. The game's callbacks run only inside the
/// game's own calls, and may get and put, but not save, poll or dispose.
/// </remarks>
public sealed partial class Store : IDisposable
{
    private readonly Dictionary<nint, Slot> slots = [];
    private readonly Step[] steps;
    private readonly Func<Slot, int?>? legacy;

    /// <summary>Keeps the saves in a folder called <paramref name="game"/> in the platform's usual place.</summary>
    public Store(string game) : this(new StoreOptions { Game = game }) { }

    public Store(StoreOptions options)
    {
        (steps, legacy, Limits) = ([.. options.Steps], options.Legacy, options.Limits);
        using var scratch = new Scratch();
        var keys = new List<Owned>();
        nint Key(byte[] secret)
        {
            keys.Add(new Owned(Check(svs_key_create(secret, (nuint)secret.Length, 0, out var error), error), svs_key_destroy));
            return keys[keys.Count - 1].Pointer;
        }

        try
        {
            // The store copies the options but not the array of old keys, so that is kept with it.
            var kept = new Scratch();
            keys.Add(new Owned(1, _ => kept.Dispose()));
            var native = new svs_store_options
            {
                game = scratch.Text(options.Game),
                folder = scratch.Text(options.Folder),
                version = Count(options.Version, "the version"),
                keep = Count(options.Keep, "Keep"),
                steps = scratch.Array(steps.Select(step => Describe(step, scratch)).ToArray()),
                step_count = (nuint)steps.Length,
                encryption = new svs_encryption
                {
                    key = options.Key is null ? 0 : Key(options.Key),
                    old_keys = kept.Array(options.OldKeys.Select(Key).ToArray()),
                    old_key_count = (nuint)options.OldKeys.Count,
                    accept_plaintext = Flag(options.AcceptPlaintext),
                },
                limits = Limits.Native,
                compress = Flag(options.Compress),
                read_only = Flag(options.ReadOnly),
            };
            Handle = new Owned(Check(svs_store_open(native, out var error), error), svs_store_close).Needing(keys);
        }
        finally
        {
            keys.ForEach(key => key.Dispose());
        }
    }

    internal Owned Handle { get; }

    internal Limits Limits { get; }

    /// <summary>The syncs, which must end before the store does.</summary>
    internal List<IDisposable> Dependents { get; } = [];

    /// <summary>Whether background work is unfinished: the time to show a "saving" icon.</summary>
    public bool IsBusy
    {
        get
        {
            using var call = Enter();
            return svs_store_busy(Handle) != 0;
        }
    }

    /// <summary>Loads a slot's newest save, recovering and migrating it as needed. One with no save yet opens empty.</summary>
    public Slot Open(string name, SlotOptions? options = null)
    {
        using var call = Enter();
        var slot = Adopt(name, Check(svs_slot_open_with(Handle, Utf8(name), Describe(options), out var error), error));
        return FinishOpening(slot);
    }

    /// <summary>Reads the files in the background. Migration steps run where the caller's <c>await</c> resumes.</summary>
    public async Task<Slot> OpenAsync(string name, SlotOptions? options = null, IProgress<float>? progress = null)
    {
        Slot slot;
        TaskCompletionSource<bool> read;
        using (Enter())
        {
            slot = Adopt(name, Check(svs_slot_open_async(Handle, Utf8(name), Describe(options), out var error), error));
            slot.Opening = (read = Await<bool>(), progress);
        }
        try
        {
            // Only the game's own code needs the game's thread.
            await read.Task.ConfigureAwait(legacy is not null || steps.Any(step => step.Run is not null));
        }
        catch (SavestoneException)
        {
            slot.Dispose();
            throw;
        }
        using (Enter()) FinishOpening(slot);
        progress?.Report(1);
        return slot;
    }

    /// <summary>The slots, the one that was saved last first, without loading them.</summary>
    public unsafe IReadOnlyList<SaveInfo> List()
    {
        using var call = Enter();
        Check(svs_store_list(Handle, out var saves, out var error), error);
        return SaveInfo.Take(saves);
    }

    public Task<IReadOnlyList<SaveInfo>> ListAsync()
    {
        using var call = Enter();
        Check(svs_store_list_async(Handle, out var error), error);
        var listing = Await<IReadOnlyList<SaveInfo>>();
        listings.Enqueue(listing);
        return listing.Task;
    }

    /// <summary>Whether the slot has a save, readable or not.</summary>
    public bool Exists(string name)
    {
        using var call = Enter();
        var status = svs_store_find(Handle, Utf8(name), out var error);
        if (status != Status.Absent) Check(status, error);
        return status == Status.Ok;
    }

    /// <summary>Fails rather than overwrite <paramref name="to"/>.</summary>
    public void Copy(string from, string to)
    {
        using var call = Enter();
        Check(svs_store_copy(Handle, Utf8(from), Utf8(to), out var error), error);
    }

    /// <inheritdoc cref="Copy"/>
    public void Rename(string from, string to)
    {
        using var call = Enter();
        Check(svs_store_rename(Handle, Utf8(from), Utf8(to), out var error), error);
    }

    public void Delete(string name)
    {
        using var call = Enter();
        Check(svs_store_delete(Handle, Utf8(name), out var error), error);
    }

    /// <summary>Makes a new slot from <see cref="Slot.ToImage"/>, or from the bytes of any <c>.sav</c>.</summary>
    public void AddImage(string name, byte[] image)
    {
        using var call = Enter();
        using var scratch = new Scratch();
        Check(svs_store_add_image(Handle, Utf8(name), scratch.Span(image), out var error), error);
    }

    /// <summary>Checks both of a slot's files, and changes nothing. False if either is damaged.</summary>
    public bool Verify(string name, out IReadOnlyList<Note> findings)
    {
        using var call = Enter();
        using var report = NewReport();
        var status = svs_store_verify(Handle, Utf8(name), report, out var error);
        if (status != Status.Damaged) Check(status, error);
        findings = Notes(report.Pointer);
        return status == Status.Ok;
    }

    /// <summary>Rebuilds a bad file from the good one, as every open does, but without loading the save.</summary>
    public IReadOnlyList<Note> Repair(string name)
    {
        using var call = Enter();
        using var report = NewReport();
        Check(svs_store_repair(Handle, Utf8(name), report, out var error), error);
        return Notes(report.Pointer);
    }

    /// <summary>For pause and quit: lets each autosave that has changes save now, and waits for all background work.</summary>
    public void Flush()
    {
        using var call = Enter();
        call.Check(svs_store_flush(Handle, out var error), error);
    }

    /// <summary>Disposes its syncs and slots, waiting for saves that were started.</summary>
    public void Dispose()
    {
        lock (gate)
        {
            if (isDisposed) return;
            RefuseInCallback("a store cannot be disposed");
            foreach (var dependent in Dependents.ToArray()) dependent.Dispose();
            var failures = slots.Values.ToArray().Select(slot => slot.Close()).ToArray();
            WaitUntil(() => awaited == 0);
            isDisposed = true;
            Handle.Dispose();
            if (failures.FirstOrDefault(failure => failure is not null) is { } first) throw first;
        }
    }

    // ---- Opening and migrating ----

    // The core only asks whether `run` is set, since slots are opened stepwise.
    private static svs_step Describe(Step step, Scratch scratch) => new()
    {
        from = Count(step.From, "a step's version"),
        to = Count(step.To ?? 0, "a step's version"),
        run = step.Run is null ? 0 : 1,
        name = scratch.Text(step.Name),
    };

    private static svs_slot_options Describe(SlotOptions? options) => new()
    {
        new_game = Flag(options?.NewGame is true),
        must_exist = Flag(options?.MustExist is true),
        read_only = Flag(options?.ReadOnly is true),
        stepwise = 1,
        generation = (ulong)(options?.Generation ?? 0),
    };

    private Slot Adopt(string name, nint handle) => slots[handle] = new Slot(this, name, handle);

    /// <summary>Gives the failure of the save, if any, that the slot made as it closed.</summary>
    internal SavestoneException? Forget(nint slot)
    {
        slots.Remove(slot);
        lastFailure = null;
        TakeEventsQuietly();
        return lastFailure;
    }

    private Slot FinishOpening(Slot slot)
    {
        try
        {
            if (legacy is not null && svs_slot_is_new(slot.Pointer) != 0) RunStep(slot, Import);
            Migrate(slot);
            return slot;
        }
        catch
        {
            slot.Close();
            throw;
        }
    }

    private void Import(Slot slot)
    {
        if (legacy!(slot) is { } version)
            Check(svs_migration_import(slot.Pointer, Count(version, "the version"), out var error), error);
        else if (slot.Keys().Count > 0)
            throw Misuse("the Legacy function put entries, so it must return their version");
    }

    internal unsafe void Migrate(Slot slot)
    {
        while (true)
        {
            using var call = Enter();
            call.Check(svs_migration_next(slot.Pointer, out var step, out var error), error);
            if (step == null) return;
            uint from = step->from;
            if (Array.Find(steps, known => known.From == from)!.Run is { } run) RunStep(slot, run);
        }
    }

    private static void RunStep(Slot slot, Action<Slot> run)
    {
        try
        {
            run(slot);
        }
        catch (Exception e)
        {
            svs_migration_fail(slot.Pointer, Utf8(Explain(e)), out var error);
            throw Failure(error, e);
        }
    }
}
