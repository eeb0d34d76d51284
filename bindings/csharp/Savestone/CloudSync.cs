namespace Savestone;

public enum SyncOutcome
{
    UpToDate,
    Pushed,
    Pulled,
    /// <summary>Each side has progress that the other lacks: see <see cref="Slot.Conflicts"/>.</summary>
    Conflict,
    /// <summary>A deletion was carried out, here or in the cloud.</summary>
    Deleted,
    /// <summary>The cloud has a change for a slot that is open. Dispose the slot and sync again.</summary>
    Waiting,
    /// <summary>Neither side's save was harmed.</summary>
    Failed,
}

public sealed record SyncedSlot(string Name, SyncOutcome Outcome, Status Status, string Message);

/// <param name="Status">The pass's first failure. <see cref="Status.Unreachable"/> is what being offline looks like.</param>
/// <param name="Message">That failure as a line to show.</param>
/// <param name="Slots">Sorted by name.</param>
public sealed record SyncResult(Status Status, string Message, IReadOnlyList<SyncedSlot> Slots);

/// <summary>The byte counts are those of the current transfer. A total is 0 while it is unknown.</summary>
public readonly record struct SyncProgress(int SlotsDone, int SlotCount, long BytesDone, long ByteCount);

/// <summary>Keeps a store's slots in step with one player's place on a service. Ancestry decides, never a clock.</summary>
public sealed class CloudSync : IDisposable
{
    private readonly Store store;
    private readonly Owned handle;
    private readonly object gate = new();
    private Task last = Task.CompletedTask;

    /// <summary>Syncs through a transport of the game's own, such as one for Steam.</summary>
    public CloudSync(Store store, ITransport transport)
    {
        this.store = store;
        using var native = Transports.Describe(transport);
        handle = Open(native.Pointer, native);
    }

    /// <summary>Syncs with an S3-compatible service. It needs the library <c>libsavestone_http</c>.</summary>
    public CloudSync(Store store, HttpOptions options)
    {
        this.store = store;
        using var http = Transports.OpenHttp(options);
        handle = Open(svs_http_transport(http), http);
    }

    /// <summary>One pass over all slots, after any that is under way. Failures are results, since offline is ordinary.</summary>
    public Task<SyncResult> RunAsync(IProgress<SyncProgress>? progress = null)
    {
        lock (gate)
        {
            if (handle.IsClosed) throw new ObjectDisposedException(nameof(CloudSync));
            var pass = RunAfter(last, progress);
            last = pass;
            return pass;
        }
    }

    /// <summary>Stops a pass that is under way, which harms nothing, and cancels its task.</summary>
    public void Dispose()
    {
        lock (gate) handle.Dispose();
        lock (store.Gate) store.Dependents.Remove(this);
    }

    private Owned Open(nint transport, Owned owner)
    {
        using var call = store.Enter();
        nint sync = svs_sync_open(svs_store_storage(store.Handle), new svs_sync_options { transport = transport }, out var error);
        var opened = new Owned(Check(sync, error), svs_sync_close).Needing(store.Handle, owner);
        store.Dependents.Add(this);
        return opened;
    }

    private async Task<SyncResult> RunAfter(Task earlier, IProgress<SyncProgress>? progress)
    {
        await Task.WhenAny(earlier).ConfigureAwait(false);
        Step(start: true, out _);
        for (SyncProgress shown = default; ;)
        {
            await Task.Delay(2).ConfigureAwait(false);
            if (Step(start: false, out var now) is { } result) return result;
            if (now != shown) progress?.Report(shown = now);
        }
    }

    private unsafe SyncResult? Step(bool start, out SyncProgress progress)
    {
        lock (gate)
        {
            if (handle.IsClosed) throw new OperationCanceledException("the sync was disposed");
            if (start) svs_sync_start(handle);
            svs_sync_busy(handle, out var now);
            progress = new SyncProgress((int)now.slots_done, (int)now.slot_count, (long)now.bytes_done, (long)now.byte_count);
            var result = start ? null : svs_sync_poll(handle);
            if (result == null) return null;
            var slots = new SyncedSlot[(int)result->slot_count];
            for (int i = 0; i < slots.Length; i++)
            {
                var slot = result->slots[i];
                slots[i] = new SyncedSlot(Text(slot.name), slot.outcome, slot.status, Text(slot.message));
            }
            return new SyncResult(result->status, Text(result->message), slots);
        }
    }
}
