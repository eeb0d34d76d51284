// The signatures of the little of Unity's scripting API that the package uses, so that it can be compiled
// without Unity. Nothing here runs.
using System;

namespace UnityEngine
{
    public class Object
    {
        public static extern void Destroy(Object target);
        public static extern void DontDestroyOnLoad(Object target);
        public static extern T Instantiate<T>(T original) where T : Object;
    }

    public class Component : Object
    {
        public extern GameObject gameObject { get; }
        public extern Transform transform { get; }
        public extern T[] GetComponents<T>();
    }

    public class MonoBehaviour : Component { }

    public sealed class GameObject : Object
    {
        public extern SceneManagement.Scene scene { get; }
        public extern bool activeSelf { get; }
        public extern void SetActive(bool value);
        public extern T[] GetComponentsInChildren<T>(bool includeInactive);
    }

    public class Transform : Component
    {
        public extern Vector3 localPosition { get; set; }
        public extern Quaternion localRotation { get; set; }
        public extern Vector3 localScale { get; set; }
    }

    public struct Vector3 { public float x, y, z; }
    public struct Quaternion { public float x, y, z, w; }
    public class AsyncOperation { public extern event Action<AsyncOperation> completed; }

    public static class Application
    {
        public static extern string persistentDataPath { get; }
        public static extern string streamingAssetsPath { get; }
        public static extern bool isPlaying { get; }
    }

    public static class Debug
    {
        public static extern void LogWarning(object message, Object context);
        public static extern void LogError(object message, Object context);
        public static extern void LogException(Exception exception, Object context);
    }

    public sealed class SerializeField : Attribute { }
    public sealed class DisallowMultipleComponent : Attribute { }
    public sealed class TooltipAttribute : Attribute { public TooltipAttribute(string tooltip) { } }
    public sealed class DefaultExecutionOrder : Attribute { public DefaultExecutionOrder(int order) { } }
}

namespace UnityEngine.Events
{
    public delegate void UnityAction<T0>(T0 first);
    public delegate void UnityAction<T0, T1>(T0 first, T1 second);
}

namespace UnityEngine.SceneManagement
{
    public enum LoadSceneMode { Single, Additive }

    public struct Scene
    {
        public extern string name { get; }
        public extern string path { get; }
        public extern bool isLoaded { get; }
        public extern GameObject[] GetRootGameObjects();
    }

    public static class SceneManager
    {
        public static extern event Events.UnityAction<Scene, LoadSceneMode> sceneLoaded;
        public static extern event Events.UnityAction<Scene> sceneUnloaded;
        public static extern Scene GetSceneByName(string name);
        public static extern void LoadScene(string sceneName);
        public static extern void MoveGameObjectToScene(GameObject go, Scene scene);
    }
}

namespace UnityEngine.Networking
{
    public class DownloadHandler { public extern byte[] data { get; } }
    public class UnityWebRequestAsyncOperation : AsyncOperation { }

    public class UnityWebRequest : IDisposable
    {
        public enum Result { InProgress, Success }

        public extern Result result { get; }
        public extern string error { get; }
        public extern DownloadHandler downloadHandler { get; }
        public static extern UnityWebRequest Get(string uri);
        public extern UnityWebRequestAsyncOperation SendWebRequest();
        public extern void Dispose();
    }
}

namespace UnityEditor
{
    public static class EditorUtility { public static extern void SetDirty(UnityEngine.Object target); }

    public static class PrefabUtility
    {
        public static extern void RecordPrefabInstancePropertyModifications(UnityEngine.Object targetObject);
    }
}
