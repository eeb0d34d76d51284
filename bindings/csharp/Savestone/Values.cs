namespace Savestone;

/// <summary>Single values, to and from bytes, JSON and protobuf. Any thread may call these.</summary>
public static unsafe class Values
{
    /// <summary>Bytes that carry their type and a checksum, so they load after the class has changed.</summary>
    /// <param name="value">Not null.</param>
    /// <param name="compression">A zstd level from 1 to 19, or 0 for none.</param>
    public static byte[] ToBytes<T>(T value, int compression = 0)
    {
        var type = Described<T>.ForSaves;
        using var crossing = Crossing.Begin();
        var options = new svs_bytes_options { compression = compression };
        Check(svs_to_bytes(crossing.ToNative(type, value, type.Label), options, crossing.Buffer, out var error), error);
        return crossing.BufferBytes;
    }

    public static T FromBytes<T>(byte[] bytes, Limits limits = default)
    {
        var type = Described<T>.ForSaves;
        using var crossing = Crossing.Begin(limits);
        var value = crossing.Blank(type.Type);
        fixed (byte* data = bytes ?? throw new ArgumentNullException(nameof(bytes)))
        {
            var span = new svs_span { data = data, size = (nuint)bytes.Length };
            Check(svs_from_bytes(span, value, crossing.Options, out var error), error);
        }
        return crossing.FromNative(type, value, type.Label);
    }

    /// <summary>A deep copy of all that would be saved.</summary>
    public static T Clone<T>(T value)
    {
        var type = Described<T>.ForSaves;
        using var crossing = Crossing.Begin();
        return crossing.FromNative(type, crossing.ToNative(type, value, type.Label), type.Label);
    }

    public static string ToJson<T>(T value, int indent = 0)
    {
        var type = Described<T>.ForSaves;
        using var crossing = Crossing.Begin();
        return WriteJson(crossing, crossing.ToNative(type, value, type.Label), indent);
    }

    /// <summary>
    /// Reads what this or another serializer wrote, such as Unity's JsonUtility or Json.NET: keys may be in
    /// another case style, and enums numbers or names.
    /// </summary>
    /// <param name="json">The text.</param>
    /// <param name="subset">Skips keys that <typeparamref name="T"/> lacks, instead of failing.</param>
    public static T FromJson<T>(string json, bool subset = false) => FromJson<T>(Wtf8.Encode(json), subset);

    /// <summary>The same for a file's bytes, in UTF-8 or UTF-16.</summary>
    public static T FromJson<T>(byte[] json, bool subset = false) => Import(Described<T>.ForSaves, json, subset, svs_json_read);

    /// <summary>Reads a message by the members' [Proto] numbers. What is absent on the wire is zero.</summary>
    public static T FromProtobuf<T>(byte[] message, bool subset = false) => Import(Described<T>.ForImports, message, subset,
        (bytes, value, in options, out error) => svs_protobuf_read(bytes, value, 0, options, out error));

    public static byte[] ToProtobuf<T>(T value)
    {
        var type = Described<T>.ForImports;
        using var crossing = Crossing.Begin();
        Check(svs_protobuf_write(crossing.ToNative(type, value, type.Label), 0, crossing.Buffer, 0, out var error), error);
        return crossing.BufferBytes;
    }

    /// <summary>What <c>savestone check</c> compares between two releases of a game.</summary>
    public static string DumpSchema(int version, params (string Key, Type Type)[] entries)
    {
        using var scratch = new Scratch();
        using var crossing = Crossing.Begin();
        var schemas = new List<Owned>();
        var described = new svs_entry_type[entries.Length];
        lock (Types.Gate)
        {
            for (int i = 0; i < entries.Length; i++)
            {
                described[i].key = scratch.Text(entries[i].Key);
                schemas.Add(SchemaBuilder.Build(Catalog.Saves.Root(entries[i].Type), out described[i].type));
            }
        }
        var status = svs_schema_dump(
            Count(version, "the version"), scratch.Array(described), (nuint)entries.Length, crossing.Buffer, out var error);
        schemas.ForEach(schema => schema.Dispose());
        Check(status, error);
        return crossing.BufferText;
    }

    private delegate Status Parser(svs_span bytes, svs_value value, in svs_read_options options, out svs_error error);

    private static T Import<T>(Described<T> type, byte[] bytes, bool subset, Parser parse)
    {
        using var scratch = new Scratch();
        using var crossing = Crossing.Begin();
        crossing.Options.subset = Flag(subset);
        var value = crossing.Blank(type.Type);
        Check(parse(scratch.Span(bytes), value, crossing.Options, out var error), error);
        return crossing.FromNative(type, value, type.Label);
    }

    internal static string JsonOf(Codec codec, object? value)
    {
        using var schema = SchemaBuilder.Build(codec, out var type);
        using var crossing = Crossing.Begin();
        return WriteJson(crossing, crossing.ToNative(codec, type, value), 0);
    }

    internal static string WriteJson(Crossing crossing, svs_value value, int indent)
    {
        var options = new svs_json_options { indent = Count(indent, "the indent"), limits = crossing.Options.limits };
        Check(svs_json_write(value, options, crossing.Buffer, out var error), error);
        return crossing.BufferText;
    }
}
