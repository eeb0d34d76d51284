using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;

namespace Savestone.Tests;

/// <summary>
/// Runs every public static method of the classes whose names end in "Tests", from the top of the checkout.
/// An argument picks those whose names hold it. "play CLASS METHOD FOLDER" runs one session of a game.
/// </summary>
internal static class Runner
{
    public static string Scratch { get; private set; } = "";

    public static int Main(string[] arguments)
    {
        if (arguments is { Length: 4 })
        {
            Scratch = arguments[3];
            return Run(Type.GetType(arguments[1])!.GetMethod(arguments[2], BindingFlags.Static | BindingFlags.NonPublic)!) ? 0 : 1;
        }
        var tests = typeof(Runner).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Static | BindingFlags.Public))
            .Where(test => arguments.All(word => $"{test.DeclaringType}.{test.Name}".Contains(word))).ToList();
        int passed = tests.Count(test =>
        {
            Scratch = Directory.CreateDirectory(Path.Combine(Path.GetTempPath(), $"savestone-é-{Guid.NewGuid()}")).FullName;
            bool ok = Run(test);
            Directory.Delete(Scratch, recursive: true);
            return ok;
        });
        Console.WriteLine($"csharp: {passed} passed, {tests.Count - passed} failed");
        return passed > 0 && passed == tests.Count ? 0 : 1;
    }

    private static bool Run(MethodInfo test)
    {
        try
        {
            var task = Task.Run(() => test.Invoke(null, null) as Task ?? Task.CompletedTask);
            if (!task.Wait(TimeSpan.FromMinutes(3))) throw new TimeoutException();
            return true;
        }
        catch (Exception e)
        {
            while (e is TargetInvocationException or AggregateException) e = e.InnerException!;
            Console.WriteLine($"FAILED {test.DeclaringType!.Name}.{test.Name}: {e}");
            return false;
        }
    }
}

internal static class Expect
{
    public static string Folder => Runner.Scratch;

    public static Store NewStore(string name = "saves") => new(new StoreOptions { Folder = Path.Combine(Folder, name) });

    public static void That(bool holds, [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new InvalidOperationException($"line {line} does not hold");
    }

    public static void Equal<T>(T actual, T expected, [CallerLineNumber] int line = 0)
    {
        if (!Equals(actual, expected)) throw new InvalidOperationException($"line {line}: got {actual}, not {expected}");
    }

    public static void Items<T>(IEnumerable<T> actual, T[] expected, [CallerLineNumber] int line = 0) =>
        Equal(string.Join(" | ", actual), string.Join(" | ", expected), line);

    public static void Holds(string text, string part, [CallerLineNumber] int line = 0)
    {
        if (!text.Contains(part)) throw new InvalidOperationException($"line {line}: \"{text}\" lacks \"{part}\"");
    }

    public static T Throws<T>(Action action, [CallerLineNumber] int line = 0) where T : Exception
    {
        try
        {
            action();
        }
        catch (T e)
        {
            return e;
        }
        throw new InvalidOperationException($"line {line} did not throw");
    }

    public static SavestoneException Fails(Status status, string words, Action action, [CallerLineNumber] int line = 0)
    {
        var failure = Throws<SavestoneException>(action, line);
        Holds(failure.Message, words, line);
        Equal(failure.Status, status, line);
        return failure;
    }

    public static T Result<T>(Task<T> task) => task.GetAwaiter().GetResult();

    public static void Run(string program, params string[] arguments)
    {
        var start = new ProcessStartInfo(program, string.Join(" ", arguments.Select(word => $"\"{word}\""))) { UseShellExecute = false };
        using var process = Process.Start(start)!;
        process.WaitForExit();
        Equal($"{program} gave {process.ExitCode}", $"{program} gave 0");
    }

    /// <summary>Runs each session of a game in a process of its own.</summary>
    public static void Play(params Delegate[] sessions)
    {
        foreach (var session in sessions.Select(session => session.Method))
        {
            Run(Type.GetType("Mono.Runtime") is null ? "dotnet" : "mono",
                typeof(Runner).Assembly.Location, "play", session.DeclaringType!.FullName!, session.Name, Folder);
        }
    }
}
