namespace Savestone;

/// <summary>What registering found.</summary>
public enum Origin
{
    /// <summary>Nothing is saved for these components, which are untouched.</summary>
    Fresh,
    Restored,
    /// <summary>It was destroyed or moved away, and is not registered: remove it from the level.</summary>
    Destroyed,
}

/// <summary>A spawned object that is saved and not yet re-created.</summary>
public readonly record struct Spawn(string Prefab, ulong Id);

/// <summary>Objects that keep their state while the player is elsewhere. Each save takes in every open scene.</summary>
public sealed unsafe class SavedScene : IDisposable
{
    private static readonly nint Spawner = Callbacks.To<Callback3>(OnSpawn), Resolver = Callbacks.To<Callback2>(OnResolve);
    private readonly nint handle, context;
    private readonly HashSet<SavedObject> objects = [];
    private Action<Spawn>? spawn;

    internal SavedScene(Slot slot, string name)
    {
        (Slot, Name, context) = (slot, name, slot.Store.AddContext(this));
        handle = svs_scene_open(slot.Pointer, Utf8(name), new svs_scene_options { spawn = Spawner, context = context }, out var error);
        if (handle == 0) slot.Store.RemoveContext(context);
        Check(handle, error);
    }

    public Slot Slot { get; }

    public string Name { get; }

    /// <summary>Whether the slot has gone back or was closed since the scene opened. A stale scene writes nothing.</summary>
    public bool IsStale
    {
        get
        {
            lock (Slot.Store.Gate) return IsClosed || svs_scene_is_stale(handle) != 0;
        }
    }

    /// <summary>Of <see cref="Restore"/>, from 0 to 1.</summary>
    public float Progress { get; private set; }

    internal bool IsClosed { get; private set; }

    internal nint Pointer => IsClosed ? throw new ObjectDisposedException(nameof(SavedScene)) : handle;

    /// <summary>The id of the object that a scene places at <paramref name="path"/>, loaded or not.</summary>
    public static ulong PlacedId(string scene, string path) => svs_placed_id(Utf8(scene), Utf8(path));

    /// <summary>Registers an object that the level places, and restores its components at once.</summary>
    /// <param name="path">Unique in the scene, and the same in every run.</param>
    /// <param name="components">Restored in this order.</param>
    public SavedObject Register(string path, params SavedComponent[] components) =>
        Add(path ?? throw new ArgumentNullException(nameof(path)), null, 0, components);

    /// <summary>Registers the object that the game has re-created for a saved spawn, and restores it.</summary>
    public SavedObject Register(Spawn spawn, params SavedComponent[] components) => Add(null, null, spawn.Id, components);

    /// <summary>Registers a new object, which is re-created from <paramref name="prefab"/> at the next visit.</summary>
    public SavedObject Spawn(string prefab, params SavedComponent[] components) =>
        Add(null, prefab ?? throw new ArgumentNullException(nameof(prefab)), 0, components);

    /// <summary>Re-creates the spawned objects, oldest first, and then runs each <see cref="SavedObject.Resolve"/>.</summary>
    /// <param name="spawn">Makes one object and registers it. One that it leaves unregistered stays saved.</param>
    /// <param name="budget">If given, the call stops after this long, and returns false: call it again next frame.</param>
    public bool Restore(Action<Spawn>? spawn = null, TimeSpan? budget = null)
    {
        using var call = Slot.Store.Enter();
        this.spawn = spawn;
        uint microseconds = budget is { } time ? (uint)Math.Max(1, Math.Min(time.Ticks / 10, uint.MaxValue)) : 0;
        var status = svs_scene_restore(Pointer, microseconds, out float progress, out var error);
        if (status != Status.Pending) call.Check(status, error);
        Progress = progress;
        return status == Status.Ok;
    }

    /// <summary>Gives each saved spawned object once, for a game that loads its prefabs in the background.</summary>
    public IReadOnlyList<Spawn> TakeSpawns()
    {
        using var call = Slot.Store.Enter();
        var spawns = new List<Spawn>();
        while (svs_scene_next_spawn(Pointer, out var next) != 0) spawns.Add(new Spawn(Text(next.prefab), next.id));
        return spawns;
    }

    /// <summary>The registered object with this id, here or in another open scene; otherwise null.</summary>
    public SavedObject? Find(ulong id)
    {
        using var call = Slot.Store.Enter();
        return Slot.Store.Context(svs_scene_find(Pointer, id)) as SavedObject;
    }

    /// <summary>Takes the state of the objects that are left, for the next save and the next visit.</summary>
    public void Dispose()
    {
        lock (Slot.Store.Gate)
        {
            if (IsClosed) return;
            using var call = Slot.Store.Enter();
            Slot.Store.RefuseInCallback("a scene cannot be disposed");
            var status = svs_scene_close(handle, out var error);
            IsClosed = true;
            foreach (var left in objects.ToArray()) left.End();
            Slot.Store.RemoveContext(context);
            Slot.Scenes.Remove(this);
            call.Check(status, error);
        }
    }

    internal void Forget(SavedObject ended) => objects.Remove(ended);

    private SavedObject Add(string? path, string? prefab, ulong id, SavedComponent[] components)
    {
        using var call = Slot.Store.Enter();
        using var scratch = new Scratch();
        var added = new SavedObject(this, path);
        try
        {
            var options = new svs_object_options
            {
                path = scratch.Text(path),
                prefab = scratch.Text(prefab),
                id = id,
                components = scratch.Array(Array.ConvertAll(components, component => added.Describe(component, scratch))),
                component_count = (nuint)components.Length,
                owner = added.Context,
                resolve = Resolver,
            };
            call.Check(svs_scene_register(Pointer, options, out var found, out var error), error);
            added.Begin(found);
            if (added.IsRegistered) objects.Add(added);
            return added;
        }
        finally
        {
            if (!added.IsRegistered) added.End();
        }
    }

    [MonoPInvokeCallback(typeof(Callback3))]
    private static Status OnSpawn(nint context, nint scene, nint spawn, svs_error* error) =>
        Store.Answer<SavedScene>(context, spawn, error, static (scene, saved) =>
            scene.spawn?.Invoke(new Spawn(Text(((svs_spawn*)saved)->prefab), ((svs_spawn*)saved)->id)));

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status OnResolve(nint owner, nint scene, svs_error* error) =>
        Store.Answer<SavedObject>(owner, scene, error, static (saved, _) => saved.Resolve?.Invoke());
}
