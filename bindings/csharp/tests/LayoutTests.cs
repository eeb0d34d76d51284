using System.Reflection;
using System.Runtime.InteropServices;

namespace Savestone.Tests;

/// <summary>Writes what the binding believes about the headers as C, for the compiler to judge.</summary>
internal static class LayoutTests
{
    private static readonly Type[] All = typeof(Store).Assembly.GetTypes();
    private static readonly MethodInfo[] Functions = All.Single(type => type.Name == "Api").GetMethods(BindingFlags.Static | BindingFlags.Public);

    public static void Structs_match_the_headers() => Compile(
        from type in All
        where type.Name.StartsWith("svs_", StringComparison.Ordinal)
        from field in type.GetFields()
        select $"static_assert(sizeof({type.Name}) == {Size(type)} && " +
            $"offsetof({type.Name}, {field.Name}) == {Marshal.OffsetOf(type, field.Name)} && " +
            $"sizeof(({type.Name}){{}}.{field.Name}) == {Size(field.FieldType)});");

    public static void Enums_match_the_headers()
    {
        (string Name, string Prefix)[] enums =
        [
            ("Status", ""), ("NoteKind", "NOTE_"), ("Kind", ""), ("AnyKind", "ANY_"), ("Wire", ""), ("Origin", ""),
            ("EventKind", "EVENT_"), ("Is", ""), ("SyncOutcome", "SYNC_"),
        ];
        Compile(
            from known in enums
            from member in All.Single(type => type.Name == known.Name).GetFields(BindingFlags.Static | BindingFlags.Public)
            let words = System.Text.RegularExpressions.Regex.Replace(member.Name.Replace("Containing", "Contains"), "(?<=[a-z])[A-Z]", "_$0")
            select $"static_assert(SVS_{known.Prefix}{words.ToUpperInvariant()} == {member.GetRawConstantValue()});");
    }

    public static void Functions_take_and_give_what_the_headers_say() => Compile(
        from function in Functions
        let call = $"{function.Name}({string.Join(", ", function.GetParameters().Select(p => Argument(p.ParameterType)))})"
        select function.ReturnType == typeof(void)
            ? $"static_assert(_Generic(typeof({call}), void: 1));"
            : $"static_assert(sizeof({call}) == {Size(function.ReturnType)});");

    public static void Every_function_is_exported() => Array.ForEach(Functions, Marshal.Prelink);

    private static int Size(Type type) =>
        type.IsPointer ? IntPtr.Size : Marshal.SizeOf(type.IsEnum ? Enum.GetUnderlyingType(type) : type);

    private static string Argument(Type type)
    {
        if (type.GetElementType()?.Name is { } target && target.StartsWith("svs_", StringComparison.Ordinal))
            return target[target.Length - 1] == '*' ? "nullptr" : $"({target} *)0";
        if (!type.IsValueType || type == typeof(IntPtr)) return "nullptr";
        return type.IsPrimitive || type.IsEnum ? "1" : $"({type.Name}){{}}";
    }

    private static void Compile(IEnumerable<string> checks)
    {
        That(checks.Count() > 50);
        string source = Path.Combine(Folder, "layout.c");
        string[] headers = ["savestone", "flat", "http", "xlsx", "csv"];
        File.WriteAllLines(source, headers.Select(name => $"#include <savestone/{name}.h>").Concat(checks));
        Run("cc", "-std=c2y", "-fsyntax-only", "-Werror", "-Iinclude", source);
    }
}
