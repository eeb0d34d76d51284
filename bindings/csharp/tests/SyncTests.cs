using System.Net;
using System.Net.Sockets;
using System.Text;

namespace Savestone.Tests;

internal static class SyncTests
{
    private sealed class Cloud : ITransport
    {
        public readonly Dictionary<string, (byte[] Bytes, string Tag)> Objects = [];
        public Func<CancellationToken, Task> Delay = _ => Task.CompletedTask;

        public async Task<IReadOnlyDictionary<string, string>> ListAsync(CancellationToken cancel)
        {
            await Delay(cancel);
            return Objects.ToDictionary(item => item.Key, item => item.Value.Tag);
        }

        public Task<(byte[] Bytes, string Tag)?> GetAsync(string name, CancellationToken cancel) =>
            Task.FromResult<(byte[], string)?>(Objects.TryGetValue(name, out var found) ? found : null);

        public Task<string?> PutAsync(string name, byte[] bytes, string? replaces, CancellationToken cancel)
        {
            Objects.TryGetValue(name, out var old);
            return Task.FromResult(old.Tag == replaces ? (Objects[name] = (bytes, Guid.NewGuid().ToString())).Tag : null);
        }
    }

    private static void Save(Store store, string title)
    {
        using var slot = store.Open("火");
        slot.Put("title", title);
        slot.PutSummary(new() { Title = title });
        slot.Save();
    }

    private static void Pass(CloudSync sync, SyncOutcome outcome) =>
        Equal(Result(sync.RunAsync()) is var result && result.Slots.Count == 1 ? result.Slots[0] : (object)result, new SyncedSlot("火", outcome, Status.Ok, ""));

    private static void Converge(Func<Store, CloudSync> connect)
    {
        using Store desk = NewStore("desk"), deck = NewStore("deck");
        CloudSync first = connect(desk), second = connect(deck);
        Save(desk, "start");
        Pass(first, SyncOutcome.Pushed);
        Pass(second, SyncOutcome.Pulled);
        Save(desk, "desk");
        Save(deck, "deck");
        Pass(first, SyncOutcome.Pushed);
        Pass(second, SyncOutcome.Conflict);
        using (var slot = deck.Open("火"))
        {
            var other = slot.Conflicts().Single();
            Equal((slot.Info.Summary.Title, other.Summary.Title), ("deck", "desk"));
            GC.Collect();
            slot.Resolve(other);
            Equal(slot.Get<string>("title"), "desk");
        }
        Pass(second, SyncOutcome.Pushed);
        Pass(first, SyncOutcome.Pulled);
        Pass(first, SyncOutcome.UpToDate);
    }

    public static void Two_devices_converge_through_a_transport_in_csharp()
    {
        var cloud = new Cloud();
        Converge(store => new CloudSync(store, cloud));
    }

    public static void Offline_is_a_result_and_disposing_cancels_a_pass()
    {
        var cloud = new Cloud { Delay = _ => throw new IOException("no network") };
        var store = NewStore();
        var sync = new CloudSync(store, cloud);
        var offline = Result(sync.RunAsync());
        That(offline.Status == Status.Unreachable && offline.Message.Contains("no network"));

        var started = new TaskCompletionSource<CancellationToken>(TaskCreationOptions.RunContinuationsAsynchronously);
        cloud.Delay = cancel =>
        {
            started.SetResult(cancel);
            return new TaskCompletionSource<bool>().Task;
        };
        var pass = sync.RunAsync();
        var token = Result(started.Task);
        store.Dispose();
        Throws<OperationCanceledException>(() => Result(pass));
        That(token.IsCancellationRequested);
    }

    public static void Two_devices_converge_over_http()
    {
        var (cloud, listener) = (new Cloud(), new TcpListener(IPAddress.Loopback, 0));
        listener.Start();
        Task.Run(async () =>
        {
            while (true)
            {
                using var client = await listener.AcceptTcpClientAsync();
                Serve(cloud, client.GetStream());
            }
        });
        string Presign(PresignRequest request) => $"http://{listener.LocalEndpoint}/{Uri.EscapeDataString(request.Name ?? "")}";
        Converge(store => new CloudSync(store, new HttpOptions { Presign = Presign }));
        listener.Stop();

        using var signedOut = NewStore();
        var sync = new CloudSync(signedOut, new HttpOptions { Presign = _ => throw new InvalidOperationException("signed out"), Attempts = 1 });
        Holds(Result(sync.RunAsync()).Message, "signed out");
    }

    // As much of S3 as a sync uses.
    private static void Serve(Cloud cloud, NetworkStream stream)
    {
        var (reader, head) = (new BinaryReader(stream), "");
        while (!head.EndsWith("\r\n\r\n", StringComparison.Ordinal)) head += (char)reader.ReadByte();
        string? Header(string name) => System.Text.RegularExpressions.Regex.Match(head, $"(?im)^{name}: \"?([^\"\r]*)") is { Success: true } found ? found.Groups[1].Value : null;
        void Reply(int code, string? tag, byte[] body)
        {
            byte[] reply = [.. Encoding.UTF8.GetBytes($"HTTP/1.1 {code} -\r\nConnection: close\r\nETag: \"{tag}\"\r\nContent-Length: {body.Length}\r\n\r\n"), .. body];
            stream.Write(reply, 0, reply.Length);
        }

        string name = Uri.UnescapeDataString(head.Split(' ')[1].Substring(1));
        if (head.StartsWith("PUT", StringComparison.Ordinal))
        {
            var bytes = reader.ReadBytes(int.Parse(Header("Content-Length")!, System.Globalization.CultureInfo.InvariantCulture));
            string? tag = Result(cloud.PutAsync(name, bytes, Header("If-Match"), default));
            Reply(tag is null ? 412 : 200, tag, []);
        }
        else if (name.Length == 0)
        {
            var items = cloud.Objects.Select(item => $"<Contents><Key>{item.Key}</Key><ETag>\"{item.Value.Tag}\"</ETag></Contents>");
            Reply(200, null, Encoding.UTF8.GetBytes($"<ListBucketResult><Prefix/><IsTruncated>false</IsTruncated>{string.Concat(items)}</ListBucketResult>"));
        }
        else
        {
            bool exists = cloud.Objects.TryGetValue(name, out var found);
            Reply(exists ? 200 : 404, found.Tag, found.Bytes ?? Encoding.UTF8.GetBytes("<Error><Code>NoSuchKey</Code></Error>"));
        }
    }
}
