using System.Runtime.CompilerServices;

namespace Savestone.Marshalling;

/// <summary>Reads the form of <c>savestone/flat.h</c>, which the core wrote for the same type, and so checks no bounds.</summary>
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

    /// <summary>No value of a type starts with another, so this reads no further than the one that is next.</summary>
    public bool Skip(byte[] value)
    {
        for (int i = 0; i < value.Length; i++)
        {
            if (next[i] != value[i]) return false;
        }
        next += value.Length;
        return true;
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
