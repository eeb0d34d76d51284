using System.Reflection;
using System.Runtime.ExceptionServices;

namespace Savestone.Marshalling;

/// <summary>A class or a struct: its members, and how to make and fill one by reflection.</summary>
internal sealed class Shape
{
    // Initial values are part of the schema, and so of every save.
    private const int LongestInitial = 1024;
    private static readonly object Missing = new();
    private readonly bool hasUnsaved;

    public Shape(Type type)
    {
        Type = type;
        var all = Marshalling.Members.Of(type).ToArray();
        Members = [.. all.Where(member => !Marshalling.Members.IsLeftOut(member))];
        hasUnsaved = Members.Length < all.Length;
        Constructor = type.GetConstructors(Marshalling.Members.Declared)
            .Where(constructor => constructor.GetParameters().All(p => p.IsOptional || SourceOf(p) >= 0))
            .OrderBy(constructor => constructor.GetParameters().Length > 0)
            .ThenByDescending(constructor => constructor.GetParameters().Count(p => SourceOf(p) >= 0))
            .FirstOrDefault();
        Parameters = Constructor?.GetParameters() ?? [];
        Sources = [.. Parameters.Select(SourceOf)];
    }

    public Type Type { get; }

    public Member[] Members { get; }

    /// <summary>The one without parameters, or else one whose parameters are named after members.</summary>
    public ConstructorInfo? Constructor { get; }

    public ParameterInfo[] Parameters { get; }

    /// <summary>The member that gives each parameter, or -1.</summary>
    public int[] Sources { get; }

    /// <summary>A struct whose every field is about to be set can start as zeros.</summary>
    public bool SkipsConstructor =>
        Constructor is null || (Type.IsValueType && !hasUnsaved && !Array.Exists(Members, member => member.IsFresh));

    /// <summary>Whether <see cref="Member.IsFresh"/> is final.</summary>
    public bool IsSettled { get; private set; }

    public static object? DefaultOf(ParameterInfo parameter)
    {
        var type = Nullable.GetUnderlyingType(parameter.ParameterType) ?? parameter.ParameterType;
        if (parameter.HasDefaultValue && parameter.DefaultValue is { } value)
            return type.IsEnum ? Enum.ToObject(type, value) : value;
        return Zero(parameter.ParameterType);
    }

    private static object? Zero(Type type) => type.IsValueType ? Array.CreateInstance(type, 1).GetValue(0) : null;

    private int SourceOf(ParameterInfo parameter) => Array.FindIndex(Members, member =>
        Marshalling.Members.Alike(parameter.Name, member.Name) && parameter.ParameterType.IsAssignableFrom(member.Type));

    public void Write(ValueWriter writer, object owner, Place to, ref int at)
    {
        for (at = 0; at < Members.Length; at++)
        {
            var place = Members[at].IsWrapped ? writer.Some(to.Field(at)) : to.Field(at);
            Members[at].Codec.WriteBoxed(writer, Members[at].Get(owner), place);
        }
    }

    public object?[] ReadMembers(FlatReader reader, ref int at)
    {
        var values = new object?[Members.Length];
        for (at = 0; at < values.Length; at++)
            values[at] = !Members[at].IsFresh || Members[at].ReadPresence(reader) ? Members[at].Codec.ReadBoxed(reader) : Missing;
        return values;
    }

    public object Create(object?[] values) => Fill(SkipsConstructor ? Zero(Type)! : Construct(values), values);

    public object Fill(object owner, object?[] values)
    {
        for (int i = 0; i < values.Length; i++)
        {
            if (values[i] != Missing) Members[i].Set(owner, values[i]);
        }
        return owner;
    }

    private object Construct(object?[]? values)
    {
        var arguments = new object?[Parameters.Length];
        for (int i = 0; i < arguments.Length; i++)
        {
            object? value = values is null || Sources[i] < 0 ? Missing : values[Sources[i]];
            arguments[i] = value == Missing ? DefaultOf(Parameters[i]) : value;
        }
        try
        {
            return Constructor?.Invoke(arguments) ?? Zero(Type)!;
        }
        catch (TargetInvocationException e) when (e.InnerException is { } inner)
        {
            ExceptionDispatchInfo.Capture(inner).Throw();
            throw;
        }
    }

    /// <summary>Learns from two new objects what each member starts as.</summary>
    public void LearnInitials(bool allowFresh)
    {
        object? first = Sample(), second = Sample();
        for (int i = 0; i < Members.Length; i++)
        {
            var member = Members[i];
            int parameter = Array.IndexOf(Sources, i);
            object? StartIn(object? sample) =>
                sample is not null ? member.Get(sample) : parameter >= 0 ? DefaultOf(Parameters[parameter]) : Missing;

            object? start = StartIn(first);
            member.Codec = member.Codec.For(member, start == Missing ? null : start);
            string? json = Json(member, start);
            // A coarse clock gives both samples one time, and `Hp = MaxHp` depends on what is loaded.
            bool varies = json is null || json.Length > LongestInitial || json != Json(member, StartIn(second)) ||
                start is DateTime { Ticks: > 0 } or DateTimeOffset { Ticks: > 0 } ||
                (Parameters.Length > 0 && parameter < 0 && Zero(member.Type) is not null);
            member.IsFresh = allowFresh && varies;
            member.Absence = member.IsFresh ? Absence.For(member.Codec) : null;
            member.Initial = member.IsFresh ? member.Absence?.Json : json is "null" or "0" or "0.0" or "false" ? null : json;
        }
        IsSettled = true;
    }

    private object? Sample()
    {
        try
        {
            return Construct(null);
        }
        catch (Exception) when (Parameters.Length > 0)
        {
            return null; // It checks its arguments, and will get real ones.
        }
    }

    private static string? Json(Member member, object? value)
    {
        if (value == Missing) return null;
        if (value is null) return "null";
        try
        {
            return Values.JsonOf(member.Codec, value);
        }
        catch (Exception e) when (e is Fault or SavestoneException { Status: Status.Misuse or Status.Mismatch or Status.TooLarge })
        {
            return null;
        }
    }
}
