using System.Globalization;
using System.Numerics;
using System.Reflection;

namespace Savestone.Marshalling;

internal unsafe class RawCodec<T>(Kind kind) : Codec<T> where T : unmanaged
{
    public override bool IsKey => kind is >= Kind.I8 and <= Kind.U64;

    public override bool IsRaw => true;

    public override svs_type* Describe(SchemaBuilder schema) => svs_basic_type(kind);

    public sealed override void Write(ValueWriter writer, T value, Place to) => to.Set(value);

    public sealed override T Read(FlatReader reader) => reader.Read<T>();

    public sealed override void WriteArray(ValueWriter writer, T[] values, Place to)
    {
        long size = (long)values.Length * sizeof(T);
        fixed (T* from = values) Buffer.MemoryCopy(from, to.Data, size, size);
    }

    public sealed override void ReadArray(FlatReader reader, T[] values)
    {
        long size = (long)values.Length * sizeof(T);
        fixed (T* to = values) Buffer.MemoryCopy(reader.Take(size), to, size, size);
    }
}

internal sealed unsafe class EnumCodec<T>(Codec number) : RawCodec<T>(Kind.I32) where T : unmanaged
{
    public override bool IsKey => !typeof(T).IsDefined(typeof(FlagsAttribute), false);

    public override svs_type* Describe(SchemaBuilder schema)
    {
        if (!schema.Define(this, IsKey ? Kind.Enum : Kind.Flags, typeof(T), out var type)) return type;
        type->element = number.Describe(schema);
        foreach (var member in typeof(T).GetFields(BindingFlags.Public | BindingFlags.Static).OrderBy(f => f.MetadataToken))
        {
            object value = member.GetRawConstantValue()!;
            var field = schema.Named(member.Name, [.. Types.AttributesOf(member)]);
            field.tag = value is ulong wide ? (long)wide : Convert.ToInt64(value, CultureInfo.InvariantCulture);
            schema.AddField(type, field);
        }
        return type;
    }
}

internal sealed unsafe class StringCodec(bool nullable) : Codec<string?>
{
    public override bool IsKey => !nullable;

    public override svs_type* Describe(SchemaBuilder schema) =>
        schema.Add(new svs_type { kind = Kind.String, nullable = Flag(nullable) });

    public override void Write(ValueWriter writer, string? value, Place to)
    {
        if (value is null) to.SetEmpty();
        else writer.WriteText(value, to);
    }

    public override string? Read(FlatReader reader) => reader.ReadText();
}

/// <summary>A value that is saved as its usual text, which other languages and people can read.</summary>
internal unsafe class TextCodec<T>(Func<T, string> print, Func<string, T> parse) : Codec<T>
{
    public override bool IsKey => true;

    public override svs_type* Describe(SchemaBuilder schema) => svs_basic_type(Kind.String);

    public override void Write(ValueWriter writer, T value, Place to) => writer.WriteText(print(value), to);

    public override T Read(FlatReader reader) => Parse(reader.ReadText()!);

    protected T Parse(string text)
    {
        try
        {
            return parse(text);
        }
        catch (Exception e) when (e is FormatException or OverflowException or ArgumentException)
        {
            throw new Fault(Status.Mismatch, $"\"{text}\" is not a {typeof(T).Name}");
        }
    }
}

/// <summary>
/// A number wider than the core's. It is saved as text in an <c>any</c>, so that it also loads from a
/// JSON number and from a member that used to be an int.
/// </summary>
internal sealed unsafe class WideNumberCodec<T>(Func<T, string> print, Func<string, T> parse) : TextCodec<T>(print, parse)
{
    public override bool IsKey => false;

    public override svs_type* Describe(SchemaBuilder schema) => svs_basic_type(Kind.Any);

    public override void Write(ValueWriter writer, T value, Place to)
    {
        // An svs_any starts with its kind and ends with its text.
        to.Set((int)AnyKind.String);
        base.Write(writer, value, new Place(null, to.Data + to.Type->size - sizeof(svs_span)));
    }

    public override T Read(FlatReader reader) => Parse(reader.Read<AnyKind>() switch
    {
        AnyKind.String => reader.ReadText()!,
        AnyKind.Int => Scalars.Print(reader.Read<long>()),
        AnyKind.Uint => Scalars.Print(reader.Read<ulong>()),
        AnyKind.Float => Digits(reader.Read<double>()),
        _ => throw new Fault(Status.Mismatch, $"is not a number, so it does not load as a {typeof(T).Name}"),
    });

    // Any 15 digits survive a double. A number with more may not be the one that was written.
    private static string Digits(double number)
    {
        string digits = Scalars.Print(number, "G15");
        if (double.TryParse(digits, NumberStyles.Float, CultureInfo.InvariantCulture, out double back) && back == number)
            return digits;
        throw new Fault(Status.Mismatch, $"{Scalars.Print(number, "R")} may have been rounded. Write it in quotes, or " +
            "convert it in a migration step");
    }
}

internal static class Scalars
{
    private static readonly CultureInfo Plain = CultureInfo.InvariantCulture;

    public static string Print(IFormattable value, string? format = null) => value.ToString(format, Plain);

    /// <summary>With <paramref name="textOnly"/>, wide numbers are strings, as table cells and protobuf have them.</summary>
    public static Dictionary<Type, Codec> All(bool textOnly)
    {
        var all = new Dictionary<Type, Codec>();
        void Add<T>(Codec<T> codec) => all[typeof(T)] = codec;
        void Text<T>(Func<T, string> print, Func<string, T> parse) => Add(new TextCodec<T>(print, parse));
        void Wide<T>(Func<string, T> parse) where T : IFormattable =>
            Add(textOnly ? new TextCodec<T>(n => Print(n), parse) : new WideNumberCodec<T>(n => Print(n), parse));

        Add(new RawCodec<bool>(Kind.Bool));
        Add(new RawCodec<sbyte>(Kind.I8));
        Add(new RawCodec<short>(Kind.I16));
        Add(new RawCodec<int>(Kind.I32));
        Add(new RawCodec<long>(Kind.I64));
        Add(new RawCodec<byte>(Kind.U8));
        Add(new RawCodec<ushort>(Kind.U16));
        Add(new RawCodec<uint>(Kind.U32));
        Add(new RawCodec<ulong>(Kind.U64));
        Add(new RawCodec<float>(Kind.F32));
        Add(new RawCodec<double>(Kind.F64));
        Add(new StringCodec(nullable: false));
        Text(letter => letter.ToString(), char.Parse);
        Text(id => id.ToString(), Guid.Parse);
        Text(time => Print(time, "O"), text => DateTime.Parse(text, Plain, DateTimeStyles.RoundtripKind));
        Text(time => Print(time, "O"), text => DateTimeOffset.Parse(text, Plain, DateTimeStyles.AssumeUniversal));
        Text(span => Print(span, "c"), ParseSpan);
        Text(version => version.ToString(), Version.Parse);
        Text(uri => uri.OriginalString, text => new Uri(text, UriKind.RelativeOrAbsolute));
        Wide(text => decimal.Parse(text, NumberStyles.Float, Plain));
        Wide(text => BigInteger.Parse(text, NumberStyles.Float, Plain));
#if NET
        Text(date => Print(date, "O"), text => DateOnly.Parse(text, Plain));
        Text(time => Print(time, "O"), text => TimeOnly.Parse(text, Plain));
        Wide(text => Int128.Parse(text, NumberStyles.Float, Plain));
        Wide(text => UInt128.Parse(text, NumberStyles.Float, Plain));
#endif
        return all;
    }

    // TimeSpan itself would take "90" for ninety days.
    private static TimeSpan ParseSpan(string text) =>
        text.Count(c => c == ':') == 2 ? TimeSpan.ParseExact(text, "c", Plain) : throw new FormatException();
}
