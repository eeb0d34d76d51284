using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Savestone.Marshalling;

/// <summary>Memory for one value, as the core's schema builder laid its type out.</summary>
internal readonly unsafe struct Place(svs_type* type, byte* data)
{
    public svs_type* Type => type;

    public byte* Data => data;

    /// <summary>A field of a struct, or a case of a union.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Place Field(int index)
    {
        var part = (svs_field*)type->fields + index;
        return new(part->type, data + part->offset);
    }

    /// <summary>An element of the list that starts here.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Place At(int index) => new(type, data + ((nuint)index * type->size));

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public void Set<T>(T value) where T : unmanaged => *(T*)data = value;

    public void SetNone() => Set<nint>(0);

    /// <summary>For a string that is null, and for one or a list that is empty.</summary>
    public void SetEmpty() => Set<svs_span>(default);
}

/// <summary>Gives values their strings and lists, from blocks that serve one value after another.</summary>
internal sealed unsafe class ValueWriter
{
    // Only a cycle or a rare value gets this deep, so others pay nothing for the check.
    private const int WatchedDepth = 32;
    private const long FirstBlock = 4096, LargestBlock = 1 << 20;

    private readonly HashSet<object> ancestors = new(new SameObject());
    private readonly List<(nint Start, long Size)> blocks = [];
    private byte* next, end;
    private int depth, blocksInUse;

    ~ValueWriter()
    {
        foreach (var (start, _) in blocks) Marshal.FreeHGlobal(start);
    }

    public uint MostDepth { get; set; }

    public void Clear()
    {
        next = end = null;
        depth = blocksInUse = 0;
        ancestors.Clear();
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Place New(svs_type* type, int count = 1)
    {
        long size = count * (long)type->size;
        return new(type, Take(Reserve(size), size));
    }

    /// <summary>Makes an optional hold a value, and gives the place for that.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Place Some(Place optional)
    {
        var held = New(optional.Type->element);
        optional.Set((nint)held.Data);
        return held;
    }

    /// <summary>Gives a list, a map or bytes its elements, and gives the place for the first.</summary>
    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    public Place Elements(Place list, int count)
    {
        var first = New(list.Type->kind == Kind.Bytes ? svs_basic_type(Kind.U8) : list.Type->element, count);
        list.Set(new svs_span { data = first.Data, size = (nuint)count });
        return first;
    }

    public void WriteText(string text, Place to)
    {
        int most = text.Length < 4096 ? 3 * text.Length : System.Text.Encoding.UTF8.GetByteCount(text);
        byte* start = Reserve(most + 1L);
        int size = Wtf8.Encode(text, start, most);
        start[size] = 0;
        to.Set(new svs_span { data = Take(start, size + 1L), size = (nuint)size });
    }

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private byte* Reserve(long size) => end - next < size ? NextBlock(size) : next;

    [MethodImpl(MethodImplOptions.AggressiveInlining)]
    private byte* Take(byte* reserved, long size)
    {
        next = reserved + Aligned(size);
        return reserved;
    }

    private static long Aligned(long size) => (size + 7) & ~7L;

    private byte* NextBlock(long least)
    {
        if (blocksInUse == blocks.Count) blocks.Add(default);
        var (start, size) = blocks[blocksInUse];
        if (size < least)
        {
            Marshal.FreeHGlobal(start);
            blocks[blocksInUse] = default;
            size = Math.Max(Aligned(least), Math.Min(FirstBlock << Math.Min(blocksInUse, 16), LargestBlock));
            start = Marshal.AllocHGlobal(checked((nint)size));
            blocks[blocksInUse] = (start, size);
        }
        blocksInUse++;
        end = (byte*)start + size;
        return next = (byte*)start;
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

    private sealed class SameObject : IEqualityComparer<object>
    {
        bool IEqualityComparer<object>.Equals(object? a, object? b) => ReferenceEquals(a, b);

        public int GetHashCode(object value) => RuntimeHelpers.GetHashCode(value);
    }
}
