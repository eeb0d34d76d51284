namespace Savestone;

/// <summary>One registration in a scene.</summary>
public sealed unsafe class SavedObject
{
    private readonly List<(string Name, nint Context)> components = [];
    private ulong handle;

    internal SavedObject(SavedScene scene, string? path) => (Scene, Path, Context) = (scene, path, scene.Slot.Store.AddContext(this));

    public SavedScene Scene { get; }

    /// <summary>Null for a spawned object.</summary>
    public string? Path { get; }

    /// <summary>Names the object for good, even if it moves: what to save as a reference to it.</summary>
    public ulong Id { get; private set; }

    public Origin Origin { get; private set; }

    public bool IsRegistered => handle != 0;

    /// <summary>The game's own object, for whoever finds this one.</summary>
    public object? Owner { get; set; }

    /// <summary>Turns saved ids into objects with <see cref="SavedScene.Find"/>, once all objects exist.</summary>
    public Action? Resolve { get; set; }

    internal nint Context { get; }

    private Store Store => Scene.Slot.Store;

    /// <summary>Adds a component and restores it.</summary>
    public Origin Attach(SavedComponent component)
    {
        using var call = Store.Enter();
        using var scratch = new Scratch();
        var status = svs_object_attach(Scene.Pointer, handle, Describe(component, scratch), out var origin, out var error);
        if (status != Status.Ok) Drop(components.Count - 1);
        call.Check(status, error);
        return origin;
    }

    /// <summary>Lets go of a component, and keeps its state as it is now or, with <paramref name="forget"/>, drops it.</summary>
    public void Detach(string component, bool forget = false) => WhileRegistered(call =>
    {
        call.Check(svs_object_detach(Scene.Pointer, handle, Utf8(component), Flag(forget), out var error), error);
        Drop(components.FindIndex(attached => attached.Name == component));
    });

    /// <summary>Keeps the object's state as it is now. It is restored when it is next registered.</summary>
    public void Unregister() => WhileRegistered(call =>
    {
        var status = svs_object_unregister(Scene.Pointer, handle, out var error);
        End();
        call.Check(status, error);
    });

    /// <summary>Unregisters the object and drops its state. It stays gone.</summary>
    public void Destroy() => WhileRegistered(call =>
    {
        call.Check(svs_object_destroy(Scene.Pointer, handle, out var error), error);
        End();
    });

    /// <summary>Unregisters the object and moves it to another scene, open or not, where it is a spawned object.</summary>
    /// <param name="scene">The other scene's name.</param>
    /// <param name="prefab">What to re-create it from. Null keeps the one that it has.</param>
    public void MoveTo(string scene, string? prefab = null)
    {
        using var call = Store.Enter();
        call.Check(svs_object_move(Scene.Pointer, handle, Utf8(scene), Utf8OrNull(prefab), out var error), error);
        End();
    }

    internal svs_component Describe(SavedComponent component, Scratch scratch)
    {
        var native = component.Describe(scratch, Store.Limits);
        components.Add((component.Name, native.context = Store.AddContext(component)));
        return native;
    }

    internal void Begin(in svs_registration found) => (handle, Id, Origin) = (found.@object, found.id, found.origin);

    internal void End()
    {
        handle = 0;
        while (components.Count > 0) Drop(components.Count - 1);
        Store.RemoveContext(Context);
        Scene.Forget(this);
    }

    private void Drop(int index)
    {
        if (index < 0) return;
        Store.RemoveContext(components[index].Context);
        components.RemoveAt(index);
    }

    // An engine tears objects down in any order, also after their scene or the store. That must be harmless.
    private void WhileRegistered(Action<Store.Call> act)
    {
        lock (Store.Gate)
        {
            if (!IsRegistered && (Scene.IsStale || Origin == Origin.Destroyed)) return;
            using var call = Store.Enter();
            act(call);
        }
    }
}

/// <summary>A part of an object's state. Its name stands for one type in all scenes.</summary>
public sealed unsafe class SavedComponent
{
    private static readonly nint Snapshotter = Callbacks.To<Callback2>(OnSnapshot), Restorer = Callbacks.To<Callback2>(OnRestore);
    private readonly svs_type* type;
    private readonly Func<Crossing, svs_value> snapshot;
    private readonly Action<Crossing, svs_value> restore;
    private Limits limits;

    private SavedComponent(string name, svs_type* type, Func<Crossing, svs_value> snapshot, Action<Crossing, svs_value> restore)
    {
        this.type = type;
        (Name, this.snapshot, this.restore) = (name, snapshot, restore);
    }

    public string Name { get; }

    /// <summary>An object that is read at each save, and whose saved members are set by a restore.</summary>
    public static SavedComponent Of<T>(string name, T state) where T : class
    {
        Crossing.Fillable(state);
        var type = Described<T>.ForSaves;
        return new(name, type.Type, crossing => crossing.ToNative(type, state, name),
            (crossing, value) => crossing.FromNativeInto(state, value, name));
    }

    /// <summary>State behind two functions. <paramref name="restore"/> is not called if nothing is saved.</summary>
    public static SavedComponent Of<T>(string name, Func<T> snapshot, Action<T> restore)
    {
        var type = Described<T>.ForSaves;
        return new(name, type.Type, crossing => crossing.ToNative(type, snapshot(), name),
            (crossing, value) => restore(crossing.FromNative(type, value, name)));
    }

    internal svs_component Describe(Scratch scratch, Limits ofStore)
    {
        limits = ofStore;
        return new() { name = scratch.Text(Name), type = type, snapshot = Snapshotter, restore = Restorer };
    }

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status OnSnapshot(nint context, nint snapshot, svs_error* error) =>
        Store.Answer<SavedComponent>(context, snapshot, error, static (component, into) =>
        {
            using var crossing = Crossing.Begin(component.limits);
            Check(svs_snapshot_put(into, component.snapshot(crossing), out var error), error);
        });

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status OnRestore(nint context, nint state, svs_error* error) =>
        Store.Answer<SavedComponent>(context, state, error, static (component, saved) =>
        {
            using var crossing = Crossing.Begin(component.limits);
            component.restore(crossing, new svs_value { type = component.type, data = saved });
        });
}
