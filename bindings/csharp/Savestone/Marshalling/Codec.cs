namespace Savestone.Marshalling;

/// <summary>How one C# type is described to the core, written into its memory, and read from the flat form.</summary>
internal abstract unsafe class Codec
{
    /// <summary>Whether the core takes it as a map's key.</summary>
    public virtual bool IsKey => false;

    /// <summary>Whether it is the same bytes here, in the core and in the flat form.</summary>
    public virtual bool IsRaw => false;

    /// <summary>The members of a struct that holds only numbers, such as a vector.</summary>
    public virtual Member[]? Numbers => null;

    public abstract svs_type* Describe(SchemaBuilder schema);

    public abstract void WriteBoxed(ValueWriter writer, object? value, Place to);

    public abstract object? ReadBoxed(FlatReader reader);

    /// <summary>The codec for one member, whose initializer gave <paramref name="sample"/>.</summary>
    public virtual Codec For(Member member, object? sample) => this;

    public static Codec Make(Type definition, Type[] arguments, params object?[] parameters) =>
        (Codec)Activator.CreateInstance(definition.MakeGenericType(arguments), parameters)!;

    protected static Fault Sliced(object value, Type declared) => new(Status.Misuse,
        $"is a {Members.Label(value.GetType())}, which would be cut down to a {Members.Label(declared)}. " +
        (Members.IsFramework(declared)
            ? "Save its own type with Types.Convert"
            : $"Give {Members.Label(declared)} [Subclasses(typeof({Members.Label(value.GetType())}))]"));
}

internal abstract class Codec<T> : Codec
{
    public abstract void Write(ValueWriter writer, T value, Place to);

    public abstract T Read(FlatReader reader);

    public sealed override void WriteBoxed(ValueWriter writer, object? value, Place to) => Write(writer, (T)value!, to);

    public sealed override object? ReadBoxed(FlatReader reader) => Read(reader);

    public virtual void WriteArray(ValueWriter writer, T[] values, Place to)
    {
        int i = 0;
        try
        {
            for (; i < values.Length; i++) Write(writer, values[i], to.At(i));
        }
        catch (Fault fault) when (fault.At(i)) { }
    }

    public virtual void ReadArray(FlatReader reader, T[] values)
    {
        int i = 0;
        try
        {
            for (; i < values.Length; i++) values[i] = Read(reader);
        }
        catch (Fault fault) when (fault.At(i)) { }
    }
}

/// <summary>A reference that may be null.</summary>
internal sealed unsafe class OptionalCodec<T>(Codec<T> inner) : Codec<T?> where T : class
{
    public override svs_type* Describe(SchemaBuilder schema) => schema.Wrap(Kind.Optional, inner);

    public override Codec For(Member member, object? sample) => new OptionalCodec<T>((Codec<T>)inner.For(member, sample));

    public override void Write(ValueWriter writer, T? value, Place to)
    {
        if (value is null) to.SetNone();
        else inner.Write(writer, value, writer.Some(to));
    }

    public override T? Read(FlatReader reader) => reader.Read<bool>() ? inner.Read(reader) : null;
}

/// <summary>A reference where the format has no null. It is written as <paramref name="empty"/>, if there is one.</summary>
internal sealed unsafe class RequiredCodec<T>(Codec<T> inner, bool empty) : Codec<T?> where T : class
{
    public override bool IsKey => inner.IsKey;

    public override svs_type* Describe(SchemaBuilder schema) => inner.Describe(schema);

    public override Codec For(Member member, object? sample) =>
        new RequiredCodec<T>((Codec<T>)inner.For(member, sample), empty);

    public override void Write(ValueWriter writer, T? value, Place to)
    {
        if (value is not null) inner.Write(writer, value, to);
        else if (empty) to.SetEmpty();
        else throw new Fault(Status.Misuse, "is null, which this format cannot hold");
    }

    public override T? Read(FlatReader reader) => inner.Read(reader);
}

internal sealed unsafe class NullableCodec<T>(Codec<T> inner) : Codec<T?> where T : struct
{
    public override svs_type* Describe(SchemaBuilder schema) => schema.Wrap(Kind.Optional, inner);

    public override void Write(ValueWriter writer, T? value, Place to)
    {
        if (value is null) to.SetNone();
        else inner.Write(writer, value.Value, writer.Some(to));
    }

    public override T? Read(FlatReader reader) => reader.Read<bool>() ? inner.Read(reader) : null;
}

internal sealed unsafe class ConvertedCodec<T, TSaved>(Codec<TSaved> saved, Func<T, TSaved> save, Func<TSaved, T> load)
    : Codec<T>
{
    public override bool IsKey => saved.IsKey;

    public override svs_type* Describe(SchemaBuilder schema) => saved.Describe(schema);

    public override void Write(ValueWriter writer, T value, Place to)
    {
        object? reference = typeof(T).IsValueType ? null : value;
        if (reference is not null) writer.Enter(reference);
        saved.Write(writer, save(value) ?? throw new Fault(Status.Misuse, "was converted to null"), to);
        if (reference is not null) writer.Leave(reference);
    }

    public override T Read(FlatReader reader) => load(saved.Read(reader));
}
