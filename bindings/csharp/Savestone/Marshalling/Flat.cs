using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Savestone.Marshalling;

/// <summary>Writes the form of <c>savestone/flat.h</c>.</summary>
internal sealed unsafe class FlatWriter
{
    // Only a cycle or a rare value gets this deep, so others pay nothing for the check.
    private const int WatchedDepth = 32;

    private readonly HashSet<object> ancestors = new(new SameObject());
    private byte* start, next, end;
    private int depth;

    ~FlatWriter() => Marshal.FreeHGlobal((nint)start);

    public uint MostDepth { get; set; }

    public svs_span Written => new() { data = start, size = (nuint)(next - start) };

    public void Clear()
    {
        next = start;
        depth = 0;
        ancestors.Clear();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Write<T>(T value) where T : unmanaged
    {
        if (end - next < sizeof(T)) Grow(sizeof(T));
#if NET
        Unsafe.WriteUnaligned(next, value);
#else
        Buffer.MemoryCopy(&value, next, sizeof(T), sizeof(T));
#endif
        next += sizeof(T);
    }

    public void WriteBlock(void* bytes, long size)
    {
        if (end - next < size) Grow(size);
        Buffer.MemoryCopy(bytes, next, size, size);
        next += size;
    }

    public void WriteText(string text)
    {
        int most = text.Length < 4096 ? 3 * text.Length : System.Text.Encoding.UTF8.GetByteCount(text);
        if (end - next < most + 4L) Grow(most + 4L);
        int size = Wtf8.Encode(text, next + 4, most);
        Write(size);
        next += size;
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Enter(object value)
    {
        if (++depth > WatchedDepth) Watch(value);
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Leave(object value)
    {
        if (depth-- > WatchedDepth) ancestors.Remove(value);
    }

    private void Watch(object value)
    {
        if (!ancestors.Add(value))
        {
            throw new Fault(Status.Misuse, $"this {Members.Label(value.GetType())} holds itself, and a cycle cannot be " +
                "saved. Mark the reference that leads back [NotSaved], or save an id in its place");
        }
        // The core would refuse it too, but only after this had overflowed the stack.
        if (depth > MostDepth) throw new Fault(Status.TooLarge, "is nested too deeply. Keep a long chain of objects in a list");
    }

    private void Grow(long more)
    {
        long used = next - start, capacity = Math.Max(2 * (end - start), used + more + 4096);
        start = (byte*)(start == null
            ? Marshal.AllocHGlobal(checked((nint)capacity))
            : Marshal.ReAllocHGlobal((nint)start, checked((nint)capacity)));
        next = start + used;
        end = start + capacity;
    }

    private sealed class SameObject : IEqualityComparer<object>
    {
        bool IEqualityComparer<object>.Equals(object? a, object? b) => ReferenceEquals(a, b);

        public int GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
    }
}

/// <summary>Reads what the core wrote for the same type, within the limits, and so checks no bounds.</summary>
internal sealed unsafe class FlatReader(byte* next)
{
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public T Read<T>() where T : unmanaged
    {
#if NET
        return Unsafe.ReadUnaligned<T>(Take(sizeof(T)));
#else
        T value;
        Buffer.MemoryCopy(Take(sizeof(T)), &value, sizeof(T), sizeof(T));
        return value;
#endif
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public byte* Take(long size)
    {
        next += size;
        return next - size;
    }

    public int ReadCount()
    {
        int count = Read<int>();
        return count >= 0 ? count : throw new Fault(Status.TooLarge, "is too long for .NET");
    }

    public string? ReadText()
    {
        int size = Read<int>();
        if (size == -1) return null;
        if (size < 0) throw new Fault(Status.TooLarge, "is too long for .NET");
        return Wtf8.Decode(Take(size), size) ?? throw new Fault(Status.Mismatch, "is not UTF-8. Read it as a byte[]");
    }
}

/// <summary>A value that cannot cross. Exception filters add the path on its way out, at no cost otherwise.</summary>
internal sealed class Fault(Status status, string cause) : Exception(cause)
{
    private const int LongestPath = 160;
    private string path = "";

    public bool In(string member) => Prepend("." + member);

    public bool At(object key) => Prepend(key is string ? $"[\"{key}\"]" : $"[{key}]");

    private bool Prepend(string step)
    {
        path = step + path;
        if (path.Length > LongestPath) path = path.Substring(0, LongestPath) + "...";
        return false;
    }

    public SavestoneException Under(string root) => new(status, $"{root}{path}: {Message}")
    {
        Path = root + path,
        Cause = Message,
    };
}
