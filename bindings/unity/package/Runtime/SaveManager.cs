using System.Collections.Generic;
using System.IO;
using System.Linq;
using UnityEngine;
using UnityEngine.SceneManagement;

namespace Savestone.Unity
{
    /// <summary>Owns the store, and ties the slot that is being played to Unity's scenes. Put one in the first scene.</summary>
    [DefaultExecutionOrder(-1000)]
    public sealed class SaveManager : MonoBehaviour
    {
        [Tooltip("The prefabs that are spawned at run time and saved.")]
        [SerializeField] private List<Saveable> prefabs = new List<Saveable>();

        private SceneKeeper keeper;

        public static SaveManager Instance { get; private set; }

        /// <summary>Null until <see cref="Open"/>.</summary>
        public Store Store { get; private set; }

        /// <summary>Null until <see cref="Play"/>.</summary>
        public Slot Slot { get; private set; }

        /// <summary>Opens the store, by default in <c>saves</c> under <c>Application.persistentDataPath</c>.</summary>
        public Store Open(StoreOptions options = null)
        {
            Close();
            options ??= new StoreOptions();
            if (options.Game == null) options.Folder ??= Path.Combine(Application.persistentDataPath, "saves");
            Store = new Store(options);
            Store.SaveFailed += (_, failure) => Debug.LogException(failure, this);
            return Store;
        }

        /// <summary>Scenes that load from now on are restored from this slot. The one before it is disposed.</summary>
        public void Play(Slot slot)
        {
            if (slot == Slot) return;
            var before = Slot;
            (Slot, keeper) = (slot, slot == null ? null : new SceneKeeper(slot));
            before?.Dispose();
        }

        internal SavedScene SceneOf(GameObject member) =>
            keeper != null && keeper.IsOpen(member.scene.name) ? keeper[member.scene.name] : null;

        internal void Vanished(SavedObject saved) => keeper?.Vanished(saved);

        private void Awake()
        {
            if (Instance != null)
            {
                Destroy(gameObject);
                return;
            }
            Instance = this;
            DontDestroyOnLoad(gameObject);
            SceneManager.sceneLoaded += Restore;
            SceneManager.sceneUnloaded += Leave;
        }

        // Unity calls this after the scene's Awake and OnEnable, and before its Start.
        private void Restore(Scene scene, LoadSceneMode mode)
        {
            if (keeper == null) return;
            var saved = keeper[scene.name];
            foreach (var placed in scene.GetRootGameObjects().SelectMany(root => root.GetComponentsInChildren<Saveable>(true)))
                placed.RegisterPlaced(saved);
            saved.Restore(spawn =>
            {
                var prefab = prefabs.Find(known => known != null && known.Prefab == spawn.Prefab);
                if (prefab == null)
                {
                    Debug.LogWarning($"The SaveManager has no prefab \"{spawn.Prefab}\". The object stays saved.", this);
                    return;
                }
                var made = Instantiate(prefab);
                SceneManager.MoveGameObjectToScene(made.gameObject, scene);
                made.RegisterSpawn(saved, spawn);
            });
        }

        private void Leave(Scene scene) => keeper?.Unloaded(scene.name);

        private void Update()
        {
            Settle();
            Store?.Poll();
        }

        private void Settle() => keeper?.Settle(scene => SceneManager.GetSceneByName(scene).isLoaded);

        // A phone may end a paused game without another word.
        private void OnApplicationPause(bool paused)
        {
            if (!paused) return;
            Settle();
            Store?.Flush();
        }

        private void OnApplicationQuit()
        {
            Settle();
            Close();
        }

        private void OnDestroy()
        {
            if (Instance != this) return;
            SceneManager.sceneLoaded -= Restore;
            SceneManager.sceneUnloaded -= Leave;
            Instance = null;
            Close();
        }

        private void Close()
        {
            using var closing = Store;
            (Store, Slot, keeper) = (null, null, null);
            closing?.Flush();
        }
    }
}
