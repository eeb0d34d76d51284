namespace Savestone;

// How background work comes back. Tasks are completed by a pump thread, so that an `await` ends even if the
// game does not poll. Whatever runs the game's code, autosave and events, waits for Poll.
public sealed unsafe partial class Store
{
    private readonly Queue<TaskCompletionSource<IReadOnlyList<SaveInfo>>> listings = [];
    private readonly Queue<Action> due = [];
    private SavestoneException? lastFailure;
    private int awaited;
    private bool isPumping;

    /// <summary>Raised by <see cref="Poll"/> after any kind of save.</summary>
    public event Action<SaveResult>? Saved;

    /// <summary>Raised by <see cref="Poll"/> with the slot's name. An autosave that failed is tried again.</summary>
    public event Action<string, SavestoneException>? SaveFailed;

    /// <summary>Call it once a frame: it runs the autosaves that are due and raises the events. It does not wait.</summary>
    public void Poll()
    {
        using (Enter())
        {
            RefuseInCallback("a store cannot be polled");
            TakeEvents();
        }
        while (NextDue() is { } raise) raise();
    }

    private Action? NextDue()
    {
        lock (gate) return due.Count > 0 ? due.Dequeue() : null;
    }

    /// <summary>A task that an event will complete.</summary>
    internal TaskCompletionSource<T> Await<T>()
    {
        awaited++;
        if (!isPumping) new Thread(Pump) { IsBackground = true, Name = "savestone" }.Start();
        isPumping = true;
        return new(TaskCreationOptions.RunContinuationsAsynchronously);
    }

    private void Pump()
    {
        while (true)
        {
            Thread.Sleep(1);
            (IProgress<float> To, float Value)[] reports;
            lock (gate)
            {
                if (!isDisposed) TakeEventsQuietly();
                if (!(isPumping = awaited > 0)) return;
                reports = [.. slots.Values.Select(slot => slot.NewProgress()).OfType<(IProgress<float>, float)>()];
            }
            foreach (var (to, value) in reports) to.Report(value);
        }
    }

    internal void WaitUntil(Func<bool> done)
    {
        for (TakeEventsQuietly(); !done(); TakeEventsQuietly()) Thread.Sleep(1);
    }

    // Autosave would read the game's state, which only the game's own calls may.
    private void TakeEventsQuietly()
    {
        foreach (nint slot in slots.Keys) svs_autosave_hold(slot);
        TakeEvents();
        foreach (nint slot in slots.Keys) svs_autosave_release(slot);
    }

    private void TakeEvents()
    {
        while (svs_store_poll(Handle, out var happened) != 0)
        {
            var failure = happened.error == null ? null : Failure(*happened.error, TakeCaught());
            slots.TryGetValue(happened.slot, out var slot);
            if (happened.kind == EventKind.Listed)
            {
                Complete(listings.Dequeue(), failure is null ? SaveInfo.Copy(happened.saves) : [], failure);
            }
            else if (happened.kind == EventKind.Opened && slot?.Opening is { } opening)
            {
                slot.Opening = null;
                Complete(opening.Done, true, failure);
            }
            else if (happened.kind is EventKind.Saved or EventKind.SaveFailed)
            {
                if (slot is null) lastFailure = failure;
                else EndSave(slot, happened, failure);
            }
        }
    }

    private void EndSave(Slot slot, in svs_event happened, SavestoneException? failure)
    {
        var result = new SaveResult(
            slot.Name, (long)happened.generation, (int)happened.version, SaveInfo.TimeOf(happened.time), happened.stable != 0);
        for (uint i = 0; i < happened.requests; i++) Complete(slot.Saving.Dequeue(), result, failure);
        if (failure is null && Saved is not null) due.Enqueue(() => Saved?.Invoke(result));
        if (failure is not null && SaveFailed is not null) due.Enqueue(() => SaveFailed?.Invoke(slot.Name, failure));
    }

    private void Complete<T>(TaskCompletionSource<T> task, T result, Exception? failure)
    {
        awaited--;
        if (failure is null) task.SetResult(result);
        else task.SetException(failure);
    }
}
