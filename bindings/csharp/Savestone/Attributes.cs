namespace Savestone;

/// <summary>
/// Gives a member, an enum member or a subclass another name in saves. On a property with a getter
/// and a setter of its own, it also has that property saved.
/// </summary>
[AttributeUsage(Targets.Member | Targets.Type, Inherited = false)]
public sealed class SavedAttribute(string? name = null) : Attribute
{
    public string? Name => name;
}

/// <summary>Leaves a member out. A loaded object has there what its constructor gave it.</summary>
[AttributeUsage(Targets.Member)]
public sealed class NotSavedAttribute : Attribute;

/// <summary>The names that a member, an enum member or a subclass has in older saves.</summary>
[AttributeUsage(Targets.Member | Targets.Type, Inherited = false)]
public sealed class WasAttribute(params string[] names) : Attribute
{
    public IReadOnlyList<string> Names => names;
}

/// <summary>Members that older saves have, and that may be dropped.</summary>
[AttributeUsage(Targets.Type, AllowMultiple = true)]
public sealed class RemovedAttribute(params string[] names) : Attribute
{
    public IReadOnlyList<string> Names => names;
}

/// <summary>Declares the types that may stand for a class or an interface. They are saved by name.</summary>
[AttributeUsage(AttributeTargets.Class | AttributeTargets.Interface, AllowMultiple = true, Inherited = false)]
public sealed class SubclassesAttribute(params Type[] types) : Attribute
{
    public IReadOnlyList<Type> Types => types;
}

/// <summary>A member holds ids of a table: itself, in its elements, or as a dictionary's keys.</summary>
[AttributeUsage(Targets.Member)]
public sealed class RowOfAttribute(string table) : Attribute
{
    public string Table => table;

    /// <summary>The id that means "no row".</summary>
    public object? None { get; set; }
}

/// <summary>What a table's cells must satisfy.</summary>
[AttributeUsage(Targets.Member)]
public sealed class CellAttribute : Attribute
{
    public object? Min { get; set; }

    public object? Max { get; set; }

    public bool Required { get; set; }

    public bool Unique { get; set; }
}

/// <summary>How protobuf writes an integer.</summary>
public enum Wire : byte { Varint, Zigzag, Fixed }

/// <summary>The protobuf field number of a member, or of a subclass as a case of a oneof.</summary>
[AttributeUsage(Targets.Member | Targets.Type, Inherited = false)]
public sealed class ProtoAttribute(int number, Wire wire = Wire.Varint) : Attribute
{
    public int Number => number;

    public Wire Wire => wire;
}

internal static class Targets
{
    public const AttributeTargets Member = AttributeTargets.Field | AttributeTargets.Property | AttributeTargets.Parameter;
    public const AttributeTargets Type = AttributeTargets.Class | AttributeTargets.Struct;
}
