using System.Runtime.InteropServices;

namespace Savestone.Native;

/// <summary>Something that C made, with what must outlive it.</summary>
internal sealed class Owned : SafeHandle
{
    private readonly Action<nint> release;
    private readonly List<Owned> needs = [];

    public Owned(nint made, Action<nint> release) : base(IntPtr.Zero, ownsHandle: true)
    {
        this.release = release;
        SetHandle(made);
        if (made == 0) throw new SavestoneException(Status.NoMemory, "out of memory");
    }

    public override bool IsInvalid => handle == IntPtr.Zero;

    public nint Pointer => IsClosed ? throw new ObjectDisposedException("savestone") : handle;

    /// <summary>A context from which a static callback, on any thread, finds <paramref name="target"/>.</summary>
    public static Owned Context(object target) =>
        new(GCHandle.ToIntPtr(GCHandle.Alloc(target)), context => GCHandle.FromIntPtr(context).Free());

    public static T Target<T>(nint context) => (T)GCHandle.FromIntPtr(context).Target!;

    /// <summary>Puts off the release of the others until after this one's, also among finalizers.</summary>
    public Owned Needing(params IEnumerable<Owned?> others)
    {
        foreach (var other in others.OfType<Owned>())
        {
            bool added = false;
            other.DangerousAddRef(ref added);
            needs.Add(other);
        }
        return this;
    }

    protected override bool ReleaseHandle()
    {
        release(handle);
        foreach (var other in needs) other.DangerousRelease();
        return true;
    }
}

/// <summary>Memory for the strings and arrays of an options struct, for the length of one call.</summary>
internal sealed unsafe class Scratch : IDisposable
{
    private readonly List<GCHandle> pins = [];

    public nint Text(string? text) => text is null ? 0 : Array(Utf8(text));

    public nint Array<T>(T[] items) where T : unmanaged
    {
        if (items.Length == 0) return 0;
        // As bytes, since not every runtime pins an array of structs.
        var bytes = items as byte[] ?? new byte[items.Length * sizeof(T)];
        pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
        nint address = pins[pins.Count - 1].AddrOfPinnedObject();
        if (items is byte[]) return address;
        fixed (T* from = items) Buffer.MemoryCopy(from, (void*)address, bytes.Length, bytes.Length);
        return address;
    }

    public svs_span Span(byte[] bytes) => new()
    {
        data = (byte*)Array(bytes ?? throw new ArgumentNullException(nameof(bytes))),
        size = (nuint)bytes.Length,
    };

    public void Dispose()
    {
        foreach (var pin in pins) pin.Free();
        pins.Clear();
    }
}
