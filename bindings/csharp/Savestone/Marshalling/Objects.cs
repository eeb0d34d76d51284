namespace Savestone.Marshalling;

/// <summary>Exactly one class or struct.</summary>
internal sealed unsafe class ObjectCodec<T>(Shape shape) : Codec<T>
{
    private readonly Type exact = typeof(T);
    private readonly bool isClass = !typeof(T).IsValueType;
    private MemberWriter<T>? write;
    private MemberReader<T>? read;

    public override Member[]? Numbers =>
        !isClass && shape.IsSettled && Array.TrueForAll(shape.Members, member => member.IsNumbers) ? shape.Members : null;

    public override svs_type* Describe(SchemaBuilder schema)
    {
        if (!schema.Define(this, Kind.Struct, exact, out var type)) return type;
        foreach (var member in shape.Members)
        {
            var field = schema.Named(member.Name, member.Attributes);
            field.initial = schema.Text(member.Initial);
            field.type = member.IsWrapped ? schema.Wrap(Kind.Optional, member.Codec) : member.Codec.Describe(schema);
            schema.AddField(type, field);
        }
        return type;
    }

    public override void Write(ValueWriter writer, T value, Place to)
    {
        if (isClass)
        {
            if (value!.GetType() != exact) throw Sliced(value, exact);
            writer.Enter(value);
        }
        int at = 0;
        try
        {
            (write ?? ChooseWriter())(writer, value, to, ref at);
        }
        catch (Fault fault) when (fault.In(shape.Members[at].Name)) { }
        if (isClass) writer.Leave(value!);
    }

    public override T Read(FlatReader reader)
    {
        int at = 0;
        try
        {
            return (read ?? ChooseReader())(reader, ref at);
        }
        catch (Fault fault) when (fault.In(shape.Members[at].Name))
        {
            throw;
        }
    }

    /// <summary>Sets no member unless all can be read.</summary>
    public void ReadInto(FlatReader reader, T target)
    {
        if (target!.GetType() != exact) throw Sliced(target, exact);
        int at = 0;
        try
        {
            shape.Fill(target, shape.ReadMembers(reader, ref at));
        }
        catch (Fault fault) when (fault.In(shape.Members[at].Name)) { }
    }

    private MemberWriter<T> ChooseWriter()
    {
        MemberWriter<T> reflecting = (writer, value, to, ref at) => shape.Write(writer, value!, to, ref at);
        return shape.IsSettled ? write = Compiled.IsPossible ? Compiled.Writer<T>(shape) : reflecting : reflecting;
    }

    private MemberReader<T> ChooseReader() => read = (Compiled.IsPossible ? Compiled.Reader<T>(shape) : null) ??
        ((reader, ref at) => (T)shape.Create(shape.ReadMembers(reader, ref at)));
}

/// <summary>A class or an interface with declared subclasses: a union, whose cases go by name.</summary>
internal sealed unsafe class UnionCodec<T>(List<(Type Type, Codec Codec)> cases) : Codec<T>
{
    private Dictionary<Type, int>? indexes;

    public override svs_type* Describe(SchemaBuilder schema)
    {
        if (!schema.Define(this, Kind.Union, typeof(T), out var type)) return type;
        foreach (var (subclass, codec) in cases)
            schema.AddField(type, schema.Named(Members.Label(subclass), [.. Types.AttributesOf(subclass)]), codec);
        return type;
    }

    public override void Write(ValueWriter writer, T value, Place to)
    {
        indexes ??= Enumerable.Range(0, cases.Count).ToDictionary(i => cases[i].Type);
        if (!indexes.TryGetValue(value!.GetType(), out int index)) throw Sliced(value, typeof(T));
        // A boxed struct can hold itself too, and does not enter by itself.
        bool isBoxed = value is ValueType;
        to.Set(index);
        if (isBoxed) writer.Enter(value);
        cases[index].Codec.WriteBoxed(writer, value, to.Field(index));
        if (isBoxed) writer.Leave(value);
    }

    public override T Read(FlatReader reader) => (T)cases[reader.Read<int>()].Codec.ReadBoxed(reader)!;
}
