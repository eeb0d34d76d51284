namespace Savestone.Marshalling;

/// <summary>
/// A value that no game has, as the initial value of a member that may be null. It tells a save that lacks
/// the member from one that holds null, which the core would both load as an optional's none.
/// </summary>
internal sealed unsafe class Absence(Codec codec, string json)
{
    private byte[]? flat;

    public string Json => json;

    /// <summary>Null if the type has no null, or so few values that none can be spared.</summary>
    public static Absence? For(Codec codec)
    {
        using var schema = SchemaBuilder.Build(codec, out var type);
        return (type->kind == Kind.Optional || type->nullable != 0) && Unlikely(type, []) is { } json ? new(codec, json) : null;
    }

    /// <summary>Passes over the value if it is next.</summary>
    public bool Skip(FlatReader reader) => reader.Skip(flat ??= Flatten());

    // Not before the first load, when every type in it is settled.
    private byte[] Flatten()
    {
        using var schema = SchemaBuilder.Build(codec, out var type);
        using var scratch = new Scratch();
        using var crossing = Crossing.Begin();
        var value = crossing.Blank(type);
        Check(svs_json_read(scratch.Span(Wtf8.Encode(json)), value, crossing.Options, out var error), error);
        crossing.Export(value);
        return crossing.BufferBytes;
    }

    private static string? Unlikely(svs_type* type, HashSet<nint> seen) => type->kind switch
    {
        Kind.String or Kind.Bytes or Kind.Any => "\"NotInThisSave4f1c9b7e2d6\"", // Also base64.
        Kind.I32 or Kind.U32 => "1846203957",
        Kind.I64 or Kind.U64 => "7305918462039571643",
        Kind.F32 or Kind.F64 => "-1.8462039571643e-31",
        Kind.Optional => Unlikely(type->element, seen),
        Kind.List when type->element->kind is Kind.Bool or Kind.I8 or Kind.U8 or Kind.I16 or Kind.U16 =>
            $"[{string.Join(",", Convert.ToString(7305918462039571643, 2).ToCharArray())}]",
        Kind.List or Kind.Map => Unlikely(type->element, seen) is { } element ? $"[{element}]" : null,
        Kind.Struct or Kind.Union when seen.Add((nint)type) => UnlikelyFields(type, seen),
        _ => null,
    };

    private static string? UnlikelyFields(svs_type* type, HashSet<nint> seen)
    {
        List<string> parts = [];
        bool found = false;
        for (int i = 0; i < (int)type->field_count; i++)
        {
            var field = (svs_field*)type->fields + i;
            string? part = found ? null : Unlikely(field->type, seen);
            found |= part is not null;
            // Left out, a member that leads back to this type would start as this value, without end.
            if (type->kind == Kind.Struct && field->type->kind == Kind.Optional) part ??= "null";
            if (part is not null) parts.Add($"{Values.JsonOf(new StringCodec(nullable: false), Text(field->name))}:{part}");
        }
        return found ? $"{{{string.Join(",", parts)}}}" : null;
    }
}
