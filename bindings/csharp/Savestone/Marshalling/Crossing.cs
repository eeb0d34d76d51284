using System.Runtime.InteropServices;

namespace Savestone.Marshalling;

/// <summary>A C# type with its codec and its native description, which are made once and kept for good.</summary>
internal sealed unsafe class Described<T>
{
    private static Described<T>? forSaves, forImports;

    private Described(Catalog catalog)
    {
        lock (Types.Gate)
        {
            Codec = (Codec<T>)catalog.Root(typeof(T));
            // Scenes and tables may point to the type until the process ends.
            SchemaBuilder.Build(Codec, out var type).SetHandleAsInvalid();
            Type = type;
        }
    }

    public static Described<T> ForSaves => forSaves ??= new(Catalog.Saves);

    public static Described<T> ForImports => forImports ??= new(Catalog.Imports);

    public Codec<T> Codec { get; }

    public svs_type* Type { get; }

    public string Label { get; } = Members.Label(typeof(T));
}

/// <summary>The memory for one value on its way to or from C.</summary>
internal sealed unsafe class Crossing : IDisposable
{
    // Weak, so that a run of calls reuses the memory, and the collector takes it back afterwards.
    [ThreadStatic] private static WeakReference<Crossing>? spare;

    private readonly ValueWriter writer = new();
    private readonly nint arena = svs_arena_create(0);
    private svs_read_options options;
    private bool inUse;

    private Crossing()
    {
        if (arena == 0) throw new SavestoneException(Status.NoMemory, "out of memory");
        options.allocator = svs_arena_allocator(arena);
        Buffer = (svs_buffer*)Marshal.AllocHGlobal(sizeof(svs_buffer));
        *Buffer = default;
    }

    ~Crossing()
    {
        if (Buffer == null) return;
        svs_buffer_free(Buffer);
        svs_arena_destroy(arena);
        Marshal.FreeHGlobal((nint)Buffer);
    }

    /// <summary>For C to write into.</summary>
    public svs_buffer* Buffer { get; }

    public byte[] BufferBytes => Bytes(Buffer->data, Buffer->size);

    public string BufferText => Buffer->size == 0 ? "" : System.Text.Encoding.UTF8.GetString(Buffer->data, checked((int)Buffer->size));

    /// <summary>For a C call that fills a <see cref="Blank"/>.</summary>
    public ref svs_read_options Options => ref options;

    public static Crossing Begin(Limits limits = default)
    {
        if (spare is null || !spare.TryGetTarget(out var crossing) || crossing.inUse) spare = new(crossing = new());
        crossing.inUse = true;
        crossing.writer.MostDepth = limits.Depth == 0 ? 1000 : limits.Depth;
        crossing.options = new svs_read_options { allocator = crossing.options.allocator, limits = limits.Native };
        return crossing;
    }

#pragma warning disable CA1816 // Disposing ends one use; the finalizer frees the memory.
    public void Dispose()
#pragma warning restore CA1816
    {
        svs_arena_reset(arena);
        writer.Clear();
        inUse = false;
    }

    public svs_value Blank(svs_type* type) => new() { type = type, data = (nint)writer.New(type).Data };

    public svs_value ToNative<T>(Described<T> type, T value, string name)
    {
        if (value is null && !typeof(T).IsValueType) throw Misuse($"{name}: the value is null");
        var native = Blank(type.Type);
        try
        {
            type.Codec.Write(writer, value, new Place(native.type, (byte*)native.data));
            return native;
        }
        catch (Fault fault)
        {
            throw fault.Under(name);
        }
    }

    public svs_value ToNative(Codec codec, svs_type* type, object? value)
    {
        var native = Blank(type);
        codec.WriteBoxed(writer, value, new Place(type, (byte*)native.data));
        return native;
    }

    public T FromNative<T>(Described<T> type, svs_value value, string name)
    {
        try
        {
            return type.Codec.Read(Export(value));
        }
        catch (Fault fault)
        {
            throw fault.Under(name);
        }
    }

    public void FromNativeInto<T>(T target, svs_value value, string name)
    {
        try
        {
            Fillable(target).ReadInto(Export(value), target);
        }
        catch (Fault fault)
        {
            throw fault.Under(name);
        }
    }

    public static ObjectCodec<T> Fillable<T>(T target)
    {
        if (target is null) throw new ArgumentNullException(nameof(target));
        return Described<T>.ForSaves.Codec as ObjectCodec<T> ?? throw Misuse(
            $"{Described<T>.ForSaves.Label} cannot be filled in place, since it is not one plain class. Load a new one instead");
    }

    public FlatReader Export(svs_value value)
    {
        Check(svs_flat_write(value, options.limits, Buffer, out var error), error);
        return new FlatReader(Buffer->data);
    }
}
