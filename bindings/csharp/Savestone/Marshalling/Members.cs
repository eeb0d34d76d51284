using System.Reflection;

namespace Savestone.Marshalling;

/// <summary>One saved part of a class or a struct.</summary>
/// <param name="info">Where the value is: a field, or a property that is marked [Saved].</param>
/// <param name="name">Its name in C#.</param>
/// <param name="attributes">Of the field, its property and its constructor parameter.</param>
internal sealed class Member(MemberInfo info, string name, List<Attribute> attributes)
{
    public MemberInfo Info => info;

    public string Name => name;

    public List<Attribute> Attributes => attributes;

    public Type Type => info is FieldInfo own ? own.FieldType : ((PropertyInfo)info).PropertyType;

    public Codec Codec { get; set; } = null!;

    /// <summary>JSON for what an older save gets.</summary>
    public string? Initial { get; set; }

    /// <summary>Whether its initializer must run for each object that lacks it, as <c>Guid.NewGuid()</c> must.</summary>
    public bool IsFresh { get; set; }

    /// <summary>For a fresh member that may be null: what shows that a save lacks it.</summary>
    public Absence? Absence { get; set; }

    /// <summary>Any other fresh member is saved as an optional, which is none only in older saves.</summary>
    public bool IsWrapped => IsFresh && Absence is null;

    /// <summary>Whether writing it only copies numbers, and so cannot fail.</summary>
    public bool IsNumbers => !IsFresh && (Codec.IsRaw || Codec.Numbers is not null);

    /// <summary>For a fresh member: whether its value follows.</summary>
    public bool ReadPresence(FlatReader reader) => Absence is null ? reader.Read<bool>() : !Absence.Skip(reader);

    public T? Take<T>() where T : Attribute
    {
        var found = attributes.OfType<T>().FirstOrDefault();
        attributes.RemoveAll(attribute => attribute is T);
        return found;
    }

    public object? Get(object owner) => info is FieldInfo own ? own.GetValue(owner) : ((PropertyInfo)info).GetValue(owner);

    public void Set(object owner, object? value)
    {
        if (info is FieldInfo own) own.SetValue(owner, value);
        else ((PropertyInfo)info).SetValue(owner, value);
    }
}

/// <summary>Finds what a type saves: every instance field, since one that is left out is lost progress.</summary>
internal static class Members
{
    public const BindingFlags Declared =
        BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic | BindingFlags.DeclaredOnly;

    public static string Label(Type type) => type.IsGenericType
        ? $"{type.Name.Split('`')[0]}<{string.Join(", ", type.GetGenericArguments().Select(Label))}>"
        : type.Name;

    public static bool IsFramework(Type type) => type.Namespace is "System" || type.Namespace?.StartsWith("System.", StringComparison.Ordinal) is true;

    /// <summary>The type and its base classes, the most basic first.</summary>
    public static IEnumerable<Type> Lineage(Type? type) =>
        type is null || type == typeof(object) || type == typeof(ValueType) ? [] : Lineage(type.BaseType).Append(type);

    public static bool IsLeftOut(Member member) =>
        member.Attributes.Any(attribute => attribute is NotSavedAttribute) ||
#pragma warning disable SYSLIB0050 // [NonSerialized] is how Unity's games say it.
        member.Info is FieldInfo { IsNotSerialized: true };
#pragma warning restore SYSLIB0050

    public static IEnumerable<Member> Of(Type type) => Lineage(type).SelectMany(DeclaredBy);

    private static IEnumerable<Member> DeclaredBy(Type type)
    {
        var properties = type.GetProperties(Declared).Where(p => p.GetIndexParameters().Length == 0).ToList();
        var parameters = type.GetConstructors(Declared).SelectMany(constructor => constructor.GetParameters()).ToArray();
        foreach (var field in type.GetFields(Declared).OrderBy(field => field.MetadataToken))
        {
            // Who listens to an event is not state.
            if (type.GetEvent(field.Name, Declared) is not null) continue;
            // The compiler's own fields are called <Name>k__BackingField and <name>P.
            string name = field.Name[0] == '<' ? field.Name.Substring(1, field.Name.LastIndexOf('>') - 1) : field.Name;
            var property = field.IsPublic
                ? null
                : properties.Find(p => p.Name == name) ?? properties.Find(p => Backs(field, p));
            if (property is not null) properties.Remove(property);
            name = property?.Name ?? name;
            var ofParameters = parameters.Where(p => Alike(p.Name, name)).SelectMany(p => p.GetCustomAttributes());
            yield return new Member(field, name, [.. Types.AttributesOf(field), .. Types.AttributesOf(property), .. ofParameters]);
        }
        foreach (var property in properties.OrderBy(property => property.MetadataToken))
        {
            // Any of savestone's attributes shows that the property is meant to be saved.
            var member = new Member(property, property.Name, [.. Types.AttributesOf(property)]);
            if (IsLeftOut(member) || !member.Attributes.Any(a => a.GetType().Assembly == typeof(Member).Assembly)) continue;
            if (!property.CanRead || !property.CanWrite)
                throw Misuse($"{Label(type)}.{property.Name} cannot be saved without a getter and a setter");
            yield return member;
        }
    }

    private static bool Backs(FieldInfo field, PropertyInfo property) =>
        Alike(field.Name, property.Name) && property.PropertyType.IsAssignableFrom(field.FieldType) &&
        field.DeclaringType!.GetField($"<{property.Name}>k__BackingField", Declared) is null;

    /// <summary>Whether two names differ only as <c>hp</c>, <c>_hp</c>, <c>m_Hp</c> and <c>Hp</c> do.</summary>
    public static bool Alike(string? a, string b) => string.Equals(Stem(a ?? ""), Stem(b), StringComparison.OrdinalIgnoreCase);

    private static string Stem(string name) =>
        name.StartsWith("m_", StringComparison.Ordinal) ? name.Substring(2) : name.TrimStart('_');
}
