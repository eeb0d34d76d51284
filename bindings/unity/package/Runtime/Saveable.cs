using System;
using System.Linq;
using UnityEngine;

namespace Savestone.Unity
{
    /// <summary>For a script beside a <see cref="Saveable"/> that has state of its own.</summary>
    public interface ISaveState
    {
        SavedComponent SaveState();
    }

    /// <summary>Saves its GameObject: where it is, whether it is active or destroyed, and each <see cref="ISaveState"/>.</summary>
    [DisallowMultipleComponent]
    public sealed class Saveable : MonoBehaviour
    {
        [Tooltip("Names a placed object in saves. Changing it after release loses the object's state.")]
        [SerializeField] private string id = "";

        [Tooltip("On a prefab that is spawned at run time: its name in saves. Also list it in the SaveManager.")]
        [SerializeField] private string prefab = "";

        private Placement placement;
        private bool wasOffered;

        /// <summary>Null if no slot is being played.</summary>
        public SavedObject Saved { get; private set; }

        internal string Prefab => prefab;

        internal void RegisterPlaced(SavedScene scene)
        {
            if (id != "") Register(parts => scene.Register(id, parts));
        }

        internal void RegisterSpawn(SavedScene scene, Spawn spawn) => Register(parts => scene.Register(spawn, parts));

        private void Start()
        {
            var scene = wasOffered || SaveManager.Instance == null ? null : SaveManager.Instance.SceneOf(gameObject);
            if (scene == null || scene.IsStale) return;
            if (prefab != "") Register(parts => scene.Spawn(prefab, parts));
            else Debug.LogError("This object was made at run time and has no prefab name, so it is not saved.", this);
        }

        private void Register(Func<SavedComponent[], SavedObject> register)
        {
            wasOffered = true;
            try
            {
                var own = SavedComponent.Of<Placement>("placement", Measure, Place);
                Saved = register(GetComponents<ISaveState>().Select(script => script.SaveState()).Append(own).ToArray());
                Saved.Owner = this;
                Measure();
                if (Saved.Origin == Origin.Destroyed) Destroy(gameObject);
            }
            catch (SavestoneException failure)
            {
                // Its saved state is kept, and the scene's other objects still load.
                Debug.LogException(failure, this);
            }
        }

        // An object that was never active gets no OnDestroy, and so is last measured when it is gone already.
        private Placement Measure() => this == null ? placement : placement = new Placement
        {
            position = transform.localPosition,
            rotation = transform.localRotation,
            scale = transform.localScale,
            active = gameObject.activeSelf,
        };

        private void Place(Placement saved)
        {
            (transform.localPosition, transform.localRotation, transform.localScale) = (saved.position, saved.rotation, saved.scale);
            gameObject.SetActive(saved.active);
        }

        private void OnDestroy()
        {
            if (Saved != null && SaveManager.Instance != null) SaveManager.Instance.Vanished(Saved);
        }

#if UNITY_EDITOR
        private void OnValidate()
        {
            // A prefab has no id, and neither has a scene that was never saved. Placed objects each have their own.
            if (Application.isPlaying || string.IsNullOrEmpty(gameObject.scene.path) || !gameObject.scene.path.EndsWith(".unity")) return;
            bool isCopy = gameObject.scene.isLoaded && gameObject.scene.GetRootGameObjects()
                .SelectMany(root => root.GetComponentsInChildren<Saveable>(true)).Any(other => other != this && other.id == id);
            if (id != "" && !isCopy) return;
            id = Guid.NewGuid().ToString("N");
            UnityEditor.EditorUtility.SetDirty(this);
            UnityEditor.PrefabUtility.RecordPrefabInstancePropertyModifications(this);
        }
#endif

        [Serializable]
        private struct Placement
        {
            public Vector3 position;
            public Quaternion rotation;
            public Vector3 scale;
            public bool active;
        }
    }
}
