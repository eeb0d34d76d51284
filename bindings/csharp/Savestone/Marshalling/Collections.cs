namespace Savestone.Marshalling;

internal sealed unsafe class ArrayCodec<T>(Codec<T> element) : Codec<T[]>
{
    public override svs_type* Describe(SchemaBuilder schema) =>
        typeof(T) == typeof(byte) ? svs_basic_type(Kind.Bytes) : schema.Wrap(Kind.List, element);

    public override void Write(ValueWriter writer, T[] value, Place to)
    {
        if (!element.IsRaw) writer.Enter(value);
        element.WriteArray(writer, value, writer.Elements(to, value.Length));
        if (!element.IsRaw) writer.Leave(value);
    }

    public override T[] Read(FlatReader reader)
    {
        var value = new T[reader.ReadCount()];
        element.ReadArray(reader, value);
        return value;
    }
}

/// <summary>An array of several dimensions: its lengths, and its elements with the last index running fastest.</summary>
internal sealed unsafe class GridCodec<TGrid, T>(Codec<T> element) : Codec<TGrid>
{
    private readonly ArrayCodec<int> lengths = new(new RawCodec<int>(Kind.I32));
    private readonly ArrayCodec<T> items = new(element);

    public override svs_type* Describe(SchemaBuilder schema)
    {
        if (!schema.Define(this, Kind.Struct, typeof(TGrid), out var type)) return type;
        schema.AddField(type, schema.Named("lengths", []), lengths);
        schema.AddField(type, schema.Named("items", []), items);
        return type;
    }

    public override void Write(ValueWriter writer, TGrid value, Place to)
    {
        var grid = (Array)(object)value!;
        var dimensions = Enumerable.Range(0, grid.Rank).ToArray();
        if (dimensions.Any(d => grid.GetLowerBound(d) != 0)) throw new Fault(Status.Misuse, "does not count from 0");
        lengths.Write(writer, [.. dimensions.Select(grid.GetLength)], to.Field(0));
        var all = new T[grid.Length];
        if (typeof(T).IsPrimitive) Buffer.BlockCopy(grid, 0, all, 0, Buffer.ByteLength(all));
        else all = [.. grid.Cast<T>()];
        writer.Enter(grid);
        items.Write(writer, all, to.Field(1));
        writer.Leave(grid);
    }

    public override TGrid Read(FlatReader reader)
    {
        var sizes = lengths.Read(reader);
        var all = items.Read(reader);
        if (sizes.Length != typeof(TGrid).GetArrayRank() || sizes.Any(size => size < 0) ||
            sizes.Aggregate(1.0, (product, size) => product * size) != all.Length)
            throw new Fault(Status.Mismatch, $"has lengths that do not suit a {Members.Label(typeof(TGrid))} of {all.Length}");
        var grid = Array.CreateInstance(typeof(T), sizes);
        if (typeof(T).IsPrimitive) Buffer.BlockCopy(all, 0, grid, 0, Buffer.ByteLength(all));
        else Fill(grid, sizes, all);
        return (TGrid)(object)grid;
    }

    private static void Fill(Array grid, int[] sizes, T[] all)
    {
        var index = new int[sizes.Length];
        foreach (var item in all)
        {
            grid.SetValue(item, index);
            for (int d = sizes.Length - 1; d >= 0 && ++index[d] == sizes[d]; d--) index[d] = 0;
        }
    }
}

internal sealed unsafe class ListCodec<T>(Codec<T> element) : Codec<List<T>>
{
    private readonly Type exact = typeof(List<T>);

    public override svs_type* Describe(SchemaBuilder schema) => schema.Wrap(Kind.List, element);

    public override void Write(ValueWriter writer, List<T> value, Place to)
    {
        if (value.GetType() != exact) throw Sliced(value, exact);
        int i = 0, count = value.Count;
        var first = writer.Elements(to, count);
        writer.Enter(value);
        try
        {
            for (; i < count; i++) element.Write(writer, value[i], first.At(i));
        }
        catch (Fault fault) when (fault.At(i)) { }
        writer.Leave(value);
    }

    public override List<T> Read(FlatReader reader)
    {
        int count = reader.ReadCount();
        var value = new List<T>(count);
        try
        {
            for (int i = 0; i < count; i++) value.Add(element.Read(reader));
        }
        catch (Fault fault) when (fault.At(value.Count)) { }
        return value;
    }
}

/// <summary>Any other collection, in the order in which it enumerates.</summary>
/// <param name="items">For its elements.</param>
/// <param name="sample">One whose comparer loaded ones take.</param>
internal sealed unsafe class SequenceCodec<TCollection, T>(ArrayCodec<T> items, object? sample) : Codec<TCollection>
    where TCollection : IEnumerable<T>
{
    public override svs_type* Describe(SchemaBuilder schema) => items.Describe(schema);

    public override Codec For(Member member, object? sample) => new SequenceCodec<TCollection, T>(items, sample);

    public override void Write(ValueWriter writer, TCollection value, Place to)
    {
        if (!typeof(TCollection).IsInterface && value.GetType() != typeof(TCollection))
            throw Sliced(value, typeof(TCollection));
        writer.Enter(value);
        items.Write(writer, [.. value], to);
        writer.Leave(value);
    }

    public override TCollection Read(FlatReader reader)
    {
        var all = items.Read(reader);
        var type = typeof(TCollection);
        IEnumerable<T> value =
            type.IsAssignableFrom(typeof(List<T>)) && sample is not ISet<T> ? new List<T>(all)
            : type == typeof(Queue<T>) ? new Queue<T>(all)
            : type == typeof(Stack<T>) ? new Stack<T>(Enumerable.Reverse(all))
            : type == typeof(LinkedList<T>) ? new LinkedList<T>(all)
            : type == typeof(SortedSet<T>) || sample is SortedSet<T> ? new SortedSet<T>(all, (sample as SortedSet<T>)?.Comparer)
            : new HashSet<T>(all, (sample as HashSet<T>)?.Comparer);
        if (value.Count() == all.Length) return (TCollection)value;
        throw new Fault(Status.Mismatch, "has equal elements, which a set would drop. Remove them in a migration step");
    }
}

/// <summary>A map, or a list of pairs if the core has no such keys. It keeps its order.</summary>
internal sealed unsafe class DictionaryCodec<TDictionary, TKey, TValue>(
    Codec<TKey> keys, Codec<TValue> values, RowOfAttribute? rowOf, object? sample) : Codec<TDictionary>
    where TDictionary : IEnumerable<KeyValuePair<TKey, TValue>> where TKey : notnull
{
    public override svs_type* Describe(SchemaBuilder schema)
    {
        var pair = schema.Add(new svs_type { kind = Kind.Struct });
        Attribute[] key = rowOf is null ? [new ProtoAttribute(1)] : [new ProtoAttribute(1), rowOf];
        schema.AddField(pair, schema.Named("key", key), keys);
        schema.AddField(pair, schema.Named("value", [new ProtoAttribute(2)]), values);
        return schema.Add(keys.IsKey
            ? new svs_type { kind = Kind.Map, element = pair, key = schema.Text("key") }
            : new svs_type { kind = Kind.List, element = pair });
    }

    public override Codec For(Member member, object? sample) =>
        new DictionaryCodec<TDictionary, TKey, TValue>(keys, values, member.Take<RowOfAttribute>(), sample);

    public override void Write(ValueWriter writer, TDictionary value, Place to)
    {
        if (!typeof(TDictionary).IsInterface && value.GetType() != typeof(TDictionary))
            throw Sliced(value, typeof(TDictionary));
        KeyValuePair<TKey, TValue>[] pairs = [.. value];
        int i = 0;
        var first = writer.Elements(to, pairs.Length);
        writer.Enter(value);
        try
        {
            for (; i < pairs.Length; i++)
            {
                keys.Write(writer, pairs[i].Key, first.At(i).Field(0));
                values.Write(writer, pairs[i].Value, first.At(i).Field(1));
            }
        }
        catch (Fault fault) when (fault.At(pairs[i].Key)) { }
        writer.Leave(value);
    }

    public override TDictionary Read(FlatReader reader)
    {
        int count = reader.ReadCount();
        var value = Create(count);
        for (int i = 0; i < count; i++)
        {
            var key = keys.Read(reader);
            try
            {
                value[key] = values.Read(reader);
                if (value.Count == i) throw new Fault(Status.Mismatch, "is there twice. Remove one in a migration step");
            }
            catch (Fault fault) when (fault.At(key)) { }
        }
        return (TDictionary)value;
    }

    private IDictionary<TKey, TValue> Create(int count)
    {
        if (typeof(TDictionary) == typeof(SortedDictionary<TKey, TValue>) || sample is SortedDictionary<TKey, TValue>)
            return new SortedDictionary<TKey, TValue>((sample as SortedDictionary<TKey, TValue>)?.Comparer);
        if (typeof(TDictionary) == typeof(SortedList<TKey, TValue>) || sample is SortedList<TKey, TValue>)
            return new SortedList<TKey, TValue>(count, (sample as SortedList<TKey, TValue>)?.Comparer);
        return new Dictionary<TKey, TValue>(count, (sample as Dictionary<TKey, TValue>)?.Comparer);
    }
}
