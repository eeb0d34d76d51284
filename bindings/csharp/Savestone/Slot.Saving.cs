namespace Savestone;

public sealed unsafe partial class Slot
{
    private static readonly nint Collector = Callbacks.To<Callback2>(Collect);
    private nint collector;
    private bool isCollecting;

    /// <summary>Sets the summary that the next saves will carry.</summary>
    public void PutSummary(Summary summary)
    {
        using var call = Store.Enter();
        using var scratch = new Scratch();
        svs_custom_field[] fields =
            [.. summary.Fields.Select(field => new svs_custom_field { name = scratch.Text(field.Key), value = scratch.Text(field.Value) })];
        var native = new svs_summary
        {
            title = scratch.Text(summary.Title),
            scene = scratch.Text(summary.Scene),
            play_seconds = summary.PlayTime.TotalSeconds,
            fields = (svs_custom_field*)scratch.Array(fields),
            field_count = (nuint)fields.Length,
            thumbnail = scratch.Span(summary.Thumbnail),
        };
        Check(svs_put_summary(Pointer, native, out var error), error);
    }

    /// <summary>Writes all changes as one generation. When it returns, the save survives a power cut.</summary>
    /// <param name="snapshot">Not a stable save: <see cref="RestoreStable"/> goes back past it.</param>
    /// <param name="pin">Keeps this generation until it is unpinned.</param>
    public void Save(bool snapshot = false, bool pin = false)
    {
        using var call = Store.Enter();
        call.Check(svs_save(Pointer, new svs_save_options { snapshot = Flag(snapshot), pin = Flag(pin) }, out var error), error);
    }

    /// <summary>Saves the slot as it is now, in the background. Gets and puts may go on meanwhile.</summary>
    /// <inheritdoc cref="Save" path="/param"/>
    public Task<SaveResult> SaveAsync(bool snapshot = false, bool pin = false)
    {
        using var call = Store.Enter();
        var options = new svs_save_options { snapshot = Flag(snapshot), pin = Flag(pin) };
        call.Check(svs_save_async(Pointer, options, out var error), error);
        var saving = Store.Await<SaveResult>();
        Saving.Enqueue(saving);
        return saving.Task;
    }

    /// <summary>Saves the slot as it is now into another slot. This one is not saved, and stays open.</summary>
    public void SaveAs(string name)
    {
        using var call = Store.Enter();
        call.Check(svs_save_as(Pointer, Utf8(name), out var error), error);
    }

    /// <summary>The last save as the bytes of one small <c>.sav</c> with no history.</summary>
    public byte[] ToImage()
    {
        using var call = Store.Enter();
        using var crossing = Crossing.Begin();
        Check(svs_slot_image(Pointer, crossing.Buffer, out var error), error);
        return crossing.BufferBytes;
    }

    // ---- Autosave ----

    /// <summary>Takes a snapshot on a timer, from <see cref="Store.Poll"/>, whenever something has changed.</summary>
    /// <param name="collect">Runs before every save of the slot, to put entries and the summary.</param>
    /// <param name="interval">Between snapshots. Default a minute; <see cref="Timeout.InfiniteTimeSpan"/> for none.</param>
    /// <param name="spacing">The least time between two saves by <see cref="RequestSave"/>. Default a second.</param>
    public void StartAutosave(Action<Slot>? collect = null, TimeSpan? interval = null, TimeSpan? spacing = null)
    {
        // To the core, zero means the default.
        static double Seconds(TimeSpan? time) => time == TimeSpan.Zero ? 1e-9 : time?.TotalSeconds ?? 0;

        using var call = Store.Enter();
        Store.RefuseInCallback("autosave cannot be started");
        Store.RemoveContext(collector);
        collector = Store.AddContext(() => RunCollector(collect));
        var options = new svs_autosave_options
        {
            interval = Seconds(interval),
            spacing = Seconds(spacing),
            collect = Collector,
            context = collector,
        };
        Check(svs_autosave_start(Pointer, options, out var error), error);
    }

    public void StopAutosave()
    {
        using var call = Store.Enter();
        svs_autosave_stop(Pointer);
    }

    /// <summary>Asks for a stable save at the next <see cref="Store.Poll"/>. A burst of requests makes two saves.</summary>
    public void RequestSave()
    {
        using var call = Store.Enter();
        svs_autosave_now(Pointer);
    }

    /// <summary>Puts autosaves off, as for a cutscene, until the result is disposed.</summary>
    public IDisposable HoldAutosave()
    {
        using var call = Store.Enter();
        svs_autosave_hold(Pointer);
        return new Hold(this);
    }

    private void RunCollector(Action<Slot>? collect)
    {
        isCollecting = true;
        try
        {
            collect?.Invoke(this);
        }
        finally
        {
            isCollecting = false;
        }
    }

    // The core has the same rule for bound values.
    private void RefuseStale(string key)
    {
        if (!isCollecting || known is null || known.Contains(key) || !Has(key)) return;
        throw Misuse($"{key}: has not been read since the slot was reverted or restored, so autosave does not " +
            "overwrite it. Get it first");
    }

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status Collect(nint slot, nint context, svs_error* error) =>
        Store.Answer<Action>(context, slot, error, static (collect, _) => collect());

    private sealed class Hold(Slot slot) : IDisposable
    {
        private bool isReleased;

        public void Dispose()
        {
            lock (slot.Store.Gate)
            {
                if (!isReleased && !slot.isClosed) svs_autosave_release(slot.handle);
                isReleased = true;
            }
        }
    }

    // ---- History. After each of the calls that go back, get the game's state again: open scenes are stale. ----

    /// <summary>The kept generations, newest first.</summary>
    public IReadOnlyList<SaveInfo> History()
    {
        using var call = Store.Enter();
        Check(svs_slot_history(Pointer, out var saves, out var error), error);
        return SaveInfo.Take(saves);
    }

    /// <summary>Drops the changes since the last save that was started.</summary>
    public void Revert() => GoBack(svs_slot_revert);

    /// <summary>Empties the slot and saves it. <see cref="RestoreBackup"/> brings the old game back.</summary>
    public void NewGame() => GoBack(svs_slot_new_game);

    /// <summary>Saves a kept generation again as the newest, migrating it if it is old.</summary>
    public void Restore(long generation) => GoBack((slot, out error) => svs_slot_restore(slot, (ulong)generation, out error));

    /// <summary>Restores the newest generation that is not a snapshot.</summary>
    public void RestoreStable() => GoBack(svs_slot_restore_stable);

    /// <summary>Restores what the slot held before its last new game.</summary>
    public void RestoreBackup() => GoBack(svs_slot_restore_backup);

    /// <summary>Keeps a generation however many saves follow, or stops doing so.</summary>
    public void Pin(long generation, bool pinned = true)
    {
        using var call = Store.Enter();
        Check(svs_slot_pin(Pointer, (ulong)generation, Flag(pinned), out var error), error);
    }

    /// <summary>The other versions of this slot, such as another device's, that neither continue this one nor precede it.</summary>
    public IReadOnlyList<SaveInfo> Conflicts()
    {
        using var call = Store.Enter();
        Check(svs_slot_conflicts(Pointer, out var saves, out var error), error);
        var list = new Owned((nint)saves, svs_saves_free);
        var conflicts = SaveInfo.Copy(saves);
        for (int i = 0; i < conflicts.Length; i++) conflicts[i].Source = (list, i);
        GC.KeepAlive(list);
        return conflicts;
    }

    /// <summary>Ends all conflicts with a save that continues every version.</summary>
    /// <param name="chosen">One of <see cref="Conflicts"/>, or null to keep the slot as it is.</param>
    public void Resolve(SaveInfo? chosen)
    {
        if (chosen is { Source: null }) throw Misuse("the chosen save must come from Conflicts; pass null to keep this one");
        GoBack((slot, out error) => svs_slot_resolve(
            slot, chosen?.Source is var (list, index) ? ((svs_saves*)list.Pointer)->items + index : null, out error),
            keepsEntries: chosen is null);
        GC.KeepAlive(chosen);
    }

    private delegate Status SlotCall(nint slot, out svs_error error);

    private void GoBack(SlotCall native, bool keepsEntries = false)
    {
        using var call = Store.Enter();
        var status = native(Pointer, out var error);
        if (status == Status.Pending) Store.Migrate(this);
        else call.Check(status, error);
        if (!keepsEntries) known = [];
    }
}
