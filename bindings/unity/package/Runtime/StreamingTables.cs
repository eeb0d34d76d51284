using System.IO;
using System.Threading.Tasks;
using UnityEngine;
using UnityEngine.Networking;

namespace Savestone.Unity
{
    public static class StreamingTables
    {
        /// <summary>Opens a folder of tables, or a pack, under StreamingAssets. On Android only a pack will do.</summary>
        public static async Task<Tables> OpenAsync(string name)
        {
            string path = Application.streamingAssetsPath + "/" + name;
            if (!path.Contains("://")) return Directory.Exists(path) ? new Tables(path) : new Tables(new TablesOptions { Pack = path });

            // The files are inside the app's archive, which cannot be listed.
            using var request = UnityWebRequest.Get(path);
            var done = new TaskCompletionSource<bool>();
            request.SendWebRequest().completed += _ => done.SetResult(true);
            await done.Task;
            if (request.result != UnityWebRequest.Result.Success)
                throw new SavestoneException(Status.Absent, $"{path}: {request.error}. Ship one file from `savestone table pack`");
            byte[] pack = request.downloadHandler.data;
            return new Tables(new TablesOptions { Pack = name, ReadFile = wanted => wanted == name ? pack : null });
        }
    }
}
