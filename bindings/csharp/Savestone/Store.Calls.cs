namespace Savestone;

// The way into C and back. C calls back only during a call on the same thread, so a callback's context is just
// a number in the current store: no handle keeps a forgotten store alive, and a finalizer reaches no game code.
public sealed unsafe partial class Store
{
    [ThreadStatic] private static Store? current;

    private readonly object gate = new();
    private readonly Dictionary<nint, object> contexts = [];
    private nint lastContext;
    private int callbacks;
    private Exception? caught;
    private bool isDisposed;

    internal object Gate => gate;

    internal Call Enter() => new(this);

    internal nint AddContext(object target)
    {
        contexts[++lastContext] = target;
        return lastContext;
    }

    internal void RemoveContext(nint context) => contexts.Remove(context);

    internal object? Context(nint context) => contexts.TryGetValue(context, out object? target) ? target : null;

    internal void RefuseInCallback(string what)
    {
        if (callbacks > 0) throw Misuse($"{what} from inside a callback. Do it after the call returns");
    }

    /// <summary>Runs the game's code for C, and turns what it throws into a status.</summary>
    internal static Status Answer<T>(nint context, nint argument, svs_error* error, Action<T, nint> run)
    {
        if (current is not { } store || store.Context(context) is not T target)
            return Report(new ObjectDisposedException(nameof(Store)), Status.Misuse, error);
        store.callbacks++;
        try
        {
            run(target, argument);
            return Status.Ok;
        }
        catch (Exception e)
        {
            store.caught ??= e;
            return Report(e, Status.Misuse, error);
        }
        finally
        {
            store.callbacks--;
        }
    }

    private Exception? TakeCaught()
    {
        (var taken, caught) = (caught, null);
        return taken;
    }

    /// <summary>One turn on the store.</summary>
    internal readonly struct Call : IDisposable
    {
        private readonly Store store;
        private readonly Store? outer;

        public Call(Store store)
        {
            Monitor.Enter(store.gate);
            if (store.isDisposed)
            {
                Monitor.Exit(store.gate);
                throw new ObjectDisposedException(nameof(Store));
            }
            (this.store, outer, current) = (store, current, store);
            if (outer != store) store.caught = null;
        }

        /// <summary>For a call that may have called back: what the game threw becomes the inner exception.</summary>
        public void Check(Status status, in svs_error error)
        {
            if (status != Status.Ok) throw Failure(error, store.TakeCaught());
        }

        public void Dispose()
        {
            current = outer;
            Monitor.Exit(store.gate);
        }
    }
}
