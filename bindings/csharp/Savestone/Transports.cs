using System.Runtime.InteropServices;

namespace Savestone;

/// <summary>The place where a player's cloud saves are kept.</summary>
/// <remarks>
/// A tag names one content of an object: a hash or a random id of up to 127 bytes, never a counter or a time.
/// The calls come one at a time, on a background thread. Any exception means "offline".
/// </remarks>
public interface ITransport
{
    /// <summary>The tag of each object, by its name.</summary>
    Task<IReadOnlyDictionary<string, string>> ListAsync(CancellationToken cancel);

    /// <summary>Null if there is no such object.</summary>
    Task<(byte[] Bytes, string Tag)?> GetAsync(string name, CancellationToken cancel);

    /// <summary>
    /// In one atomic step, checks that the object has the tag <paramref name="replaces"/> (or, for null, does not
    /// exist), and writes it. Gives the new tag, or null if the check fails.
    /// </summary>
    Task<string?> PutAsync(string name, byte[] bytes, string? replaces, CancellationToken cancel);
}

/// <summary>What a presigned URL is wanted for. The server puts the player's own prefix before the name.</summary>
/// <param name="Method">"GET" or "PUT".</param>
/// <param name="Name">The object; null for a ListObjectsV2 request.</param>
/// <param name="Page">A listing's continuation token.</param>
/// <param name="Size">Of what a PUT sends.</param>
public sealed record PresignRequest(string Method, string? Name, string? Page, long Size);

/// <summary>Set either <see cref="Presign"/> or <see cref="Url"/>.</summary>
public sealed class HttpOptions
{
    /// <summary>Asks the game's own server for a short-lived URL. It runs on a background thread, and may block.</summary>
    public Func<PresignRequest, string>? Presign { get; set; }

    /// <summary>For tools and servers, which sign with the <c>AWS_*</c> variables that the process started with.</summary>
    public string? Url { get; set; }

    /// <summary>A PEM file of the authorities to trust. Default: the system's.</summary>
    public string? CaFile { get; set; }

    /// <summary>For connecting, and for a transfer that has stalled. Default 15 seconds.</summary>
    public TimeSpan Timeout { get; set; }

    /// <summary>For each request. Default 4.</summary>
    public int Attempts { get; set; }
}

internal static unsafe class Transports
{
    private static readonly nint Lister = Callbacks.To<Callback2>(OnList), Getter = Callbacks.To<Callback2>(OnGet);
    private static readonly nint Putter = Callbacks.To<Callback2>(OnPut), Presigner = Callbacks.To<Callback4>(OnPresign);

    private delegate Status Found(nint transfer, byte[] name, byte[] tag);

    private delegate Status Receive(nint transfer, ulong offset, byte[] bytes, nuint size);

    private delegate byte Proceed(nint transfer, ulong done, ulong total);

    public static Owned Describe(ITransport transport)
    {
        using var context = Owned.Context(transport ?? throw new ArgumentNullException(nameof(transport)));
        var native = new Owned(Marshal.AllocHGlobal(sizeof(svs_transport)), Marshal.FreeHGlobal).Needing(context);
        *(svs_transport*)native.Pointer = new svs_transport { list = Lister, get = Getter, put = Putter, context = context.Pointer };
        return native;
    }

    public static Owned OpenHttp(HttpOptions options)
    {
        using var scratch = new Scratch();
        using var context = options.Presign is null ? null : Owned.Context(options.Presign);
        var native = new svs_http_options
        {
            presign = context is null ? 0 : Presigner,
            context = context?.Pointer ?? 0,
            url = scratch.Text(options.Url),
            ca_file = scratch.Text(options.CaFile),
            timeout_ms = Count((int)Math.Ceiling(options.Timeout.TotalMilliseconds), "Timeout"),
            attempts = Count(options.Attempts, "Attempts"),
        };
        return new Owned(Check(svs_http_open(native, out var error), error), svs_http_close).Needing(context);
    }

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status OnList(nint context, nint transfer, svs_error* error) => Guard(error, () =>
    {
        var found = Marshal.GetDelegateForFunctionPointer<Found>(((svs_transfer*)transfer)->found);
        return Wait(transfer, Owned.Target<ITransport>(context).ListAsync)
            .Select(item => found(transfer, Utf8(item.Key), Utf8(item.Value)))
            .FirstOrDefault(status => status != Status.Ok);
    });

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status OnGet(nint context, nint transfer, svs_error* error) => Guard(error, () =>
    {
        var native = (svs_transfer*)transfer;
        string name = Text(native->name);
        var (bytes, tag) = Wait(transfer, cancel => Owned.Target<ITransport>(context).GetAsync(name, cancel)) ??
            throw new SavestoneException(Status.Absent, "no such object");
        CopyWhole(tag, native->tag, 128, "a tag");
        return Marshal.GetDelegateForFunctionPointer<Receive>(native->receive)(transfer, 0, bytes, (nuint)bytes.Length);
    });

    [MonoPInvokeCallback(typeof(Callback2))]
    private static Status OnPut(nint context, nint transfer, svs_error* error) => Guard(error, () =>
    {
        var native = (svs_transfer*)transfer;
        var (name, bytes, replaces) = (Text(native->name), Bytes(native->bytes.data, native->bytes.size), TextOrNull(native->replaces));
        string tag = Wait(transfer, cancel => Owned.Target<ITransport>(context).PutAsync(name, bytes, replaces, cancel)) ??
            throw new SavestoneException(Status.Conflict, "the object has changed");
        CopyWhole(tag, native->tag, 128, "a tag");
        return Status.Ok;
    });

    [MonoPInvokeCallback(typeof(Callback4))]
    private static Status OnPresign(nint context, nint request, nint url, nint capacity, svs_error* error) => Guard(error, () =>
    {
        var native = *(svs_http_request*)request;
        var wanted = new PresignRequest(Text(native.method), TextOrNull(native.name), TextOrNull(native.page), (long)native.size);
        CopyWhole(Owned.Target<Func<PresignRequest, string>>(context)(wanted), (byte*)url, (int)capacity, "a presigned URL");
        return Status.Ok;
    });

    private static Status Guard(svs_error* error, Func<Status> run)
    {
        try
        {
            return run();
        }
        catch (Exception e)
        {
            return Report(e, Status.Unreachable, error);
        }
    }

    // A task that needs the game's thread is left behind once the game wants to stop, since that thread is waiting.
    private static T Wait<T>(nint transfer, Func<CancellationToken, Task<T>> start)
    {
        var proceed = Marshal.GetDelegateForFunctionPointer<Proceed>(((svs_transfer*)transfer)->proceed);
        using var cancel = new CancellationTokenSource();
        var task = start(cancel.Token);
        while (Task.WaitAny([task], 20) < 0)
        {
            if (proceed(transfer, 0, 0) != 0) continue;
            cancel.Cancel();
            throw new OperationCanceledException();
        }
        return task.GetAwaiter().GetResult();
    }
}
