using System.Linq.Expressions;
using System.Reflection;
using static System.Linq.Expressions.Expression;

namespace Savestone.Marshalling;

internal delegate void MemberWriter<in T>(ValueWriter writer, T value, Place to, ref int at);

internal delegate T MemberReader<out T>(FlatReader reader, ref int at);

/// <summary>What <see cref="Shape"/> does by reflection, as code, for runtimes that have a JIT.</summary>
internal static class Compiled
{
    // By name, since netstandard2.0 lacks it. IL2CPP and Mono's AOT mode say no.
    public static readonly bool IsPossible = typeof(object).Assembly
        .GetType("System.Runtime.CompilerServices.RuntimeFeature")?.GetProperty("IsDynamicCodeCompiled")?.GetValue(null) is true;

    public static MemberWriter<T> Writer<T>(Shape shape)
    {
        ParameterExpression writer = Parameter(typeof(ValueWriter)), value = Parameter(typeof(T));
        ParameterExpression to = Parameter(typeof(Place)), at = Parameter(typeof(int).MakeByRefType());

        // Structs of numbers are written in line, which saves each two calls.
        Expression Write(Member member, int index, Expression owner, Expression whole)
        {
            ParameterExpression part = Variable(member.Type), place = Variable(typeof(Place));
            var inField = Call(whole, nameof(Place.Field), null, Constant(index));
            Expression[] write = member.Codec.IsRaw ? [Call(place, nameof(Place.Set), [member.Type], part)]
                : member.Codec.Numbers is { } numbers ? [.. numbers.Select((number, i) => Write(number, i, part, place))]
                : [Assign(at, Constant(index)), Call(Constant(member.Codec), Method(member, "Write"), writer, part, place)];
            return Block([part, place], [
                Assign(part, MakeMemberAccess(owner, member.Info)),
                Assign(place, member.IsWrapped ? Call(writer, nameof(ValueWriter.Some), null, inField) : inField),
                .. write]);
        }

        var body = Block([.. shape.Members.Select((member, i) => Write(member, i, value, to)), Empty()]);
        return Lambda<MemberWriter<T>>(body, writer, value, to, at).Compile();
    }

    /// <summary>Null if a member is read-only, which only reflection can set.</summary>
    public static MemberReader<T>? Reader<T>(Shape shape)
    {
        var targets = Array.ConvertAll(shape.Members, Settable);
        if (targets.Contains(null)) return null;
        ParameterExpression reader = Parameter(typeof(FlatReader)), made = Variable(typeof(T));
        var at = Parameter(typeof(int).MakeByRefType());
        var values = Array.ConvertAll(shape.Members, member => Variable(member.Type));
        var present = Array.ConvertAll(shape.Members, _ => Variable(typeof(bool)));
        List<Expression> reads = [], sets = [];
        for (int i = 0; i < values.Length; i++)
        {
            var member = shape.Members[i];
            Expression read = Assign(values[i], member.Codec.IsRaw
                ? Call(reader, "Read", [member.Type])
                : Call(Constant(member.Codec), Method(member, "Read"), reader));
            Expression set = Assign(MakeMemberAccess(made, targets[i]!), values[i]);
            if (!member.Codec.IsRaw) reads.Add(Assign(at, Constant(i)));
            var isPresent = Call(Constant(member), nameof(Member.ReadPresence), null, reader);
            reads.Add(member.IsFresh ? IfThen(Assign(present[i], isPresent), read) : read);
            sets.Add(member.IsFresh ? IfThen(present[i], set) : set);
        }

        Expression Argument(ParameterInfo parameter, int source)
        {
            var otherwise = Constant(Shape.DefaultOf(parameter), parameter.ParameterType);
            if (source < 0) return otherwise;
            var loaded = Convert(values[source], parameter.ParameterType);
            return shape.Members[source].IsFresh ? Condition(present[source], loaded, otherwise) : loaded;
        }

        Expression create = shape.SkipsConstructor
            ? Default(typeof(T))
            : New(shape.Constructor!, shape.Parameters.Zip(shape.Sources, Argument));
        var body = Block([made, .. values, .. present], [.. reads, Assign(made, create), .. sets, made]);
        return Lambda<MemberReader<T>>(body, reader, at).Compile();
    }

    private static MethodInfo Method(Member member, string name) => member.Codec.GetType().GetMethod(name)!;

    private static MemberInfo? Settable(Member member)
    {
        if (member.Info is not FieldInfo { IsInitOnly: true } field) return member.Info;
        var property = field.DeclaringType!.GetProperty(member.Name, Members.Declared);
        bool isPlain = property?.SetMethod is { IsVirtual: false } setter &&
            setter.IsDefined(typeof(System.Runtime.CompilerServices.CompilerGeneratedAttribute));
        return isPlain ? property : null;
    }
}
