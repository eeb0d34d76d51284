using System.Reflection;

namespace Savestone;

/// <summary>Describes types that cannot be edited. Call these once, before the type is first used.</summary>
public static class Types
{
    internal static readonly object Gate = new();
    private static readonly Dictionary<(Type, string?), List<Attribute>> Added = [];
    private static readonly Dictionary<Type, (Type Saved, Func<Codec, Codec> Wrap)> Conversions = [];

    /// <summary>Acts as if <typeparamref name="T"/> had these attributes.</summary>
    public static void Annotate<T>(params Attribute[] attributes) => Add(typeof(T), null, attributes);

    /// <summary>Acts as if a field or a property that <typeparamref name="T"/> declares had these attributes.</summary>
    public static void Annotate<T>(string member, params Attribute[] attributes)
    {
        if (typeof(T).GetMember(member, Members.Declared | BindingFlags.Static).Length == 0)
            throw Misuse($"{Members.Label(typeof(T))} declares no member \"{member}\"");
        Add(typeof(T), member, attributes);
    }

    /// <summary>Saves each <typeparamref name="T"/> as a <typeparamref name="TSaved"/>. Neither function sees null.</summary>
    public static void Convert<T, TSaved>(Func<T, TSaved> save, Func<TSaved, T> load)
    {
        lock (Gate)
        {
            RefuseUsed(typeof(T));
            Conversions[typeof(T)] = (typeof(TSaved), saved => new ConvertedCodec<T, TSaved>((Codec<TSaved>)saved, save, load));
        }
    }

    private static void Add(Type type, string? member, Attribute[] attributes)
    {
        lock (Gate)
        {
            RefuseUsed(type);
            if (!Added.TryGetValue((type, member), out var list)) Added[(type, member)] = list = [];
            list.AddRange(attributes);
        }
    }

    private static void RefuseUsed(Type type)
    {
        if (Catalog.Saves.Uses(type) || Catalog.Imports.Uses(type))
            throw Misuse($"{Members.Label(type)} is in use already. Describe it when the game starts");
    }

    internal static IEnumerable<Attribute> AttributesOf(MemberInfo? info)
    {
        if (info is null) return [];
        var key = info is Type type ? (type, null) : (info.DeclaringType!, (string?)info.Name);
        var own = info.GetCustomAttributes(inherit: false).OfType<Attribute>();
        return Added.TryGetValue(key, out var added) ? added.Concat(own) : own;
    }

    internal static bool TryGetConversion(Type type, out (Type Saved, Func<Codec, Codec> Wrap) conversion) =>
        Conversions.TryGetValue(type, out conversion);
}
