namespace Savestone;

/// <summary>
/// Follows an engine's scenes. Unity and Godot tell an object that it is going away, but not why: a sword
/// destroyed it, its scene is unloading, or the game is quitting. Only the first must be saved as "destroyed".
/// So each keeps its state at first, and counts as destroyed only if its scene outlives it by a frame.
/// </summary>
public sealed class SceneKeeper(Slot slot)
{
    private readonly Dictionary<string, SavedScene> scenes = [];
    private readonly List<SavedObject> vanished = [];

    /// <summary>The scene's saved side, which is opened at first use. A stale one stays until it is unloaded.</summary>
    public SavedScene this[string scene] => scenes.TryGetValue(scene, out var open) ? open : scenes[scene] = slot.OpenScene(scene);

    public bool IsOpen(string scene) => scenes.ContainsKey(scene);

    /// <summary>For the engine's "going away" call, while the object can still be read.</summary>
    public void Vanished(SavedObject saved)
    {
        if (!saved.IsRegistered) return;
        vanished.Add(saved);
        saved.Unregister();
    }

    /// <summary>Call it at the start of each frame: what vanished from a scene that is still loaded is destroyed.</summary>
    public void Settle(Func<string, bool> isLoaded)
    {
        while (vanished.Count > 0)
        {
            var gone = vanished[vanished.Count - 1];
            vanished.RemoveAt(vanished.Count - 1);
            // One that is registered again was replaced, not destroyed.
            if (gone.Scene.IsStale || !isLoaded(gone.Scene.Name) || gone.Scene.Find(gone.Id) is not null) continue;
            (gone.Path is null ? gone.Scene.Register(new Spawn("", gone.Id)) : gone.Scene.Register(gone.Path)).Destroy();
        }
    }

    /// <summary>For when the engine has unloaded a scene. Its objects are there again at the next visit.</summary>
    public void Unloaded(string scene)
    {
        if (!scenes.TryGetValue(scene, out var open)) return;
        scenes.Remove(scene);
        open.Dispose();
    }
}
