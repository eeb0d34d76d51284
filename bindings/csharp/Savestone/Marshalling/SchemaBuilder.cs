using System.Globalization;

namespace Savestone.Marshalling;

/// <summary>Describes a codec, and all that it uses, to the core's schema builder.</summary>
internal sealed unsafe class SchemaBuilder(Owned schema, Scratch scratch)
{
    private readonly Dictionary<Codec, nint> defined = [];

    /// <summary>The type lasts as long as the result.</summary>
    public static Owned Build(Codec codec, out svs_type* type)
    {
        using var scratch = new Scratch();
        var schema = new Owned(svs_schema_create(0), svs_schema_destroy);
        type = codec.Describe(new SchemaBuilder(schema, scratch));
        Check(svs_schema_finish(schema, type, out var error), error);
        return schema;
    }

    public nint Text(string? text) => scratch.Text(text);

    public svs_type* Add(in svs_type type)
    {
        var added = svs_schema_add(schema, type);
        return added != null ? added : throw new SavestoneException(Status.NoMemory, "out of memory");
    }

    public svs_type* Wrap(Kind kind, Codec element) => Add(new svs_type { kind = kind, element = element.Describe(this) });

    /// <summary>Gives the codec's named type, and whether it is new and so needs its fields.</summary>
    public bool Define(Codec codec, Kind kind, Type of, out svs_type* type)
    {
        bool isNew = !defined.TryGetValue(codec, out nint address);
        if (isNew)
        {
            var removed = Members.Lineage(of).SelectMany(Types.AttributesOf).OfType<RemovedAttribute>().SelectMany(a => a.Names);
            defined[codec] = address = (nint)Add(new svs_type
            {
                kind = kind,
                name = Text(Members.Label(of)),
                removed = kind == Kind.Struct ? List(removed) : 0,
            });
        }
        type = (svs_type*)address;
        return isNew;
    }

    public svs_field Named(string name, IReadOnlyList<Attribute> attributes)
    {
        T? Find<T>() => attributes.OfType<T>().FirstOrDefault();
        var (rowOf, cell, proto) = (Find<RowOfAttribute>(), Find<CellAttribute>(), Find<ProtoAttribute>());
        return new svs_field
        {
            name = Text(Find<SavedAttribute>()?.Name ?? name),
            was = List(attributes.OfType<WasAttribute>().SelectMany(a => a.Names)),
            row_of = Text(rowOf?.Table),
            none = Json(rowOf?.None),
            min = Json(cell?.Min),
            max = Json(cell?.Max),
            required = Flag(cell?.Required is true),
            unique = Flag(cell?.Unique is true),
            number = Count(proto?.Number ?? 0, $"the protobuf number of {name}"),
            wire = proto?.Wire ?? Wire.Varint,
        };
    }

    public void AddField(svs_type* owner, svs_field field, Codec? codec = null)
    {
        if (codec is not null) field.type = codec.Describe(this);
        svs_schema_add_field(schema, owner, field);
    }

    private nint List(IEnumerable<string> names) => string.Join(", ", names.Distinct()) is { Length: > 0 } list ? Text(list) : 0;

    private nint Json(object? constant) => Text(constant switch
    {
        null => null,
        string or Enum => Values.JsonOf(new StringCodec(nullable: false), constant.ToString()),
        _ => Convert.ToString(constant, CultureInfo.InvariantCulture),
    });
}
