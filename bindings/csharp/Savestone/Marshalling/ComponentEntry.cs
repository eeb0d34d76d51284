namespace Savestone.Marshalling;

/// <summary>The entry in which the core keeps one component of a scene's objects.</summary>
internal sealed record ComponentEntry<T>((string Path, T State)[] Objects);

internal sealed unsafe class ComponentEntryCodec<T>(Codec<T> states) : Codec<ComponentEntry<T>>
{
    public override svs_type* Describe(SchemaBuilder schema)
    {
        var row = schema.Add(new svs_type { kind = Kind.Struct });
        schema.AddField(row, schema.Named("path", []), new StringCodec(nullable: false));
        schema.AddField(row, schema.Named("state", []), states);
        var objects = schema.Named("objects", []);
        objects.type = schema.Add(new svs_type { kind = Kind.Map, element = row, key = schema.Text("path") });
        var entry = schema.Add(new svs_type { kind = Kind.Struct });
        schema.AddField(entry, objects);
        return entry;
    }

    public override void Write(ValueWriter writer, ComponentEntry<T> value, Place to)
    {
        var first = writer.Elements(to.Field(0), value.Objects.Length);
        for (int i = 0; i < value.Objects.Length; i++)
        {
            var (path, state) = value.Objects[i];
            writer.WriteText(path, first.At(i).Field(0));
            states.Write(writer, state ?? throw new Fault(Status.Misuse, $"the state of \"{path}\" is null"), first.At(i).Field(1));
        }
    }

    public override ComponentEntry<T> Read(FlatReader reader) =>
        new([.. Enumerable.Range(0, reader.ReadCount()).Select(_ => (reader.ReadText()!, states.Read(reader)))]);
}
