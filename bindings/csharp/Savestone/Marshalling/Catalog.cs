using System.Reflection;

namespace Savestone.Marshalling;

/// <summary>Chooses the codec for each type. Used under <see cref="Types.Gate"/>.</summary>
internal sealed class Catalog
{
    /// <summary>For saves, bytes and JSON, where any reference may be null.</summary>
    public static readonly Catalog Saves = new(keepsNull: true);

    /// <summary>For tables and protobuf, which know no null string, collection or element.</summary>
    public static readonly Catalog Imports = new(keepsNull: false);

    private static readonly Type[] Sequences =
    [
        typeof(HashSet<>), typeof(SortedSet<>), typeof(Queue<>), typeof(Stack<>), typeof(LinkedList<>),
        typeof(IList<>), typeof(IReadOnlyList<>), typeof(ICollection<>), typeof(IReadOnlyCollection<>),
        typeof(IEnumerable<>), typeof(ISet<>),
#if NET
        typeof(IReadOnlySet<>),
#endif
    ];

    private static readonly Type[] Dictionaries =
    [
        typeof(Dictionary<,>), typeof(SortedDictionary<,>), typeof(SortedList<,>), typeof(IDictionary<,>),
        typeof(IReadOnlyDictionary<,>),
    ];

    private readonly bool keepsNull;
    private readonly Dictionary<Type, Codec> scalars;
    private readonly List<Shape> unsettled = [];
    private Dictionary<Type, Codec> objects = [], unions = [];

    private Catalog(bool keepsNull) => (this.keepsNull, scalars) = (keepsNull, Scalars.All(textOnly: !keepsNull));

    public bool Uses(Type type) =>
        objects.Keys.Concat(unions.Keys).Any(used => Members.Lineage(used).Append(used).Contains(type));

    /// <summary>The codec for a value that is not null. After a failure nothing of it is remembered.</summary>
    public Codec Root(Type type)
    {
        var before = (new Dictionary<Type, Codec>(objects), new Dictionary<Type, Codec>(unions));
        int first = unsettled.Count;
        try
        {
            var codec = Bare(type);
            for (int i = first; i < unsettled.Count; i++) unsettled[i].LearnInitials(allowFresh: keepsNull);
            return codec;
        }
        catch (Exception e)
        {
            (objects, unions) = before;
            if (e is Fault fault) throw fault.Under(Members.Label(type));
            throw;
        }
        finally
        {
            unsettled.RemoveRange(first, unsettled.Count - first);
        }
    }

    private Codec Held(Type type, bool isMember = false)
    {
        var bare = Bare(type);
        if (type.IsValueType) return bare;
        if (bare is StringCodec) return new StringCodec(nullable: keepsNull);
        var family = bare.GetType().GetGenericTypeDefinition();
        bool isCollection = family == typeof(ArrayCodec<>) || family == typeof(ListCodec<>) ||
            family == typeof(SequenceCodec<,>) || family == typeof(DictionaryCodec<,,>);
        return keepsNull || (isMember && !isCollection && family != typeof(UnionCodec<>))
            ? Codec.Make(typeof(OptionalCodec<>), [type], bare)
            : Codec.Make(typeof(RequiredCodec<>), [type], bare, isCollection);
    }

    private Codec Bare(Type type)
    {
        if (Types.TryGetConversion(type, out var conversion)) return conversion.Wrap(Bare(conversion.Saved));
        if (scalars.TryGetValue(type, out var codec) || unions.TryGetValue(type, out codec)) return codec;
        if (type.IsEnum) return Enumeration(type);
        if (type.IsArray)
        {
            var element = type.GetElementType()!;
            return type.GetArrayRank() == 1
                ? Codec.Make(typeof(ArrayCodec<>), [element], Held(element))
                : Codec.Make(typeof(GridCodec<,>), [type, element], Held(element));
        }
        return (type.IsGenericType ? Generic(type, type.GetGenericTypeDefinition(), type.GetGenericArguments()) : null) ??
            Union(type) ?? Exact(type);
    }

    private Codec Enumeration(Type type) => objects.TryGetValue(type, out var known)
        ? known
        : objects[type] = Codec.Make(typeof(EnumCodec<>), [type], scalars[Enum.GetUnderlyingType(type)]);

    private Codec? Generic(Type type, Type definition, Type[] of)
    {
        if (definition == typeof(Nullable<>)) return Codec.Make(typeof(NullableCodec<>), of, Bare(of[0]));
        if (definition == typeof(List<>)) return Codec.Make(typeof(ListCodec<>), of, Held(of[0]));
        if (definition == typeof(ComponentEntry<>)) return Codec.Make(typeof(ComponentEntryCodec<>), of, Bare(of[0]));
        if (Sequences.Contains(definition))
            return Codec.Make(typeof(SequenceCodec<,>), [type, .. of], Bare(of[0].MakeArrayType()), null);
        if (Dictionaries.Contains(definition))
            return Codec.Make(typeof(DictionaryCodec<,,>), [type, .. of], Bare(of[0]), Held(of[1]), null, null);
        return null;
    }

    private Codec? Union(Type type)
    {
        if (type.IsSealed) return null;
        // What a base declares also holds for the classes between it and its subclasses.
        List<Type> family = [type, .. Members.Lineage(type.BaseType), .. type.GetInterfaces()];
        for (int i = 0; i < family.Count; i++)
        {
            foreach (var subclass in Types.AttributesOf(family[i]).OfType<SubclassesAttribute>().SelectMany(a => a.Types))
            {
                if (!family[i].IsAssignableFrom(subclass))
                    throw Unsupported($"{Members.Label(subclass)} is not a subclass of {Members.Label(family[i])}");
                if (!family.Contains(subclass)) family.Add(subclass);
            }
        }
        var concrete = family.Where(member => type.IsAssignableFrom(member) && !member.IsAbstract).ToList();
        if (concrete.All(member => member == type)) return null;

        var cases = new List<(Type, Codec)>();
        var union = unions[type] = Codec.Make(typeof(UnionCodec<>), [type], cases);
        foreach (var subclass in concrete) cases.Add((subclass, Exact(subclass)));
        return union;
    }

    private Codec Exact(Type type)
    {
        if (objects.TryGetValue(type, out var codec)) return codec;
        string label = Members.Label(type);
        if (type.IsPointer || type == typeof(object) || Members.Lineage(type).FirstOrDefault(IsOpaque) is not null)
            throw Unsupported($"{label} cannot be saved. Mark the member [NotSaved], or give the type a Types.Convert");
        if (type.IsAbstract)
            throw Unsupported($"{label} is abstract or an interface. Give it [Subclasses], or mark the member [NotSaved]");
        var shape = new Shape(type);
        if (shape.Constructor is null && !type.IsValueType)
        {
            throw Unsupported($"{label} needs a constructor without parameters (it may be private), or one whose " +
                "parameters are named after its members");
        }

        codec = objects[type] = Codec.Make(typeof(ObjectCodec<>), [type], shape);
        foreach (var member in shape.Members)
        {
            try
            {
                member.Codec = Held(member.Type, isMember: true);
            }
            catch (Fault fault) when (fault.In(member.Name)) { }
        }
        unsettled.Add(shape);
        return codec;
    }

    // The framework's private fields change between runtimes, an engine's objects live in native code,
    // and the one field of an inline array or a fixed buffer stands for many.
    private static bool IsOpaque(Type type)
    {
        if (type.FullName is "UnityEngine.Object" or "Godot.GodotObject" ||
            type.CustomAttributes.Any(a => a.AttributeType.Name is "InlineArrayAttribute" or "UnsafeValueTypeAttribute"))
            return true;
        if (!Members.IsFramework(type) || type.Name is "KeyValuePair`2" || type.Name.StartsWith("Tuple`", StringComparison.Ordinal))
            return false;
        FieldInfo[] fields = type.GetFields(Members.Declared);
        return !type.IsValueType || fields.Length == 0 || !fields.All(field => field.IsPublic);
    }

    private static Fault Unsupported(string cause) => new(Status.Misuse, cause);
}
