using System.Runtime.InteropServices;
using System.Text;

namespace Savestone.Native;

/// <summary>Text, results and lists on their way to and from C.</summary>
internal static unsafe class Interop
{
    public static void Check(Status status, in svs_error error)
    {
        if (status != Status.Ok) throw Failure(error);
    }

    public static nint Check(nint made, in svs_error error) => made != 0 ? made : throw Failure(error);

    public static SavestoneException Failure(svs_error error, Exception? inner = null) =>
        new(error.status, Text((nint)error.message), inner)
        {
            File = Text((nint)error.file),
            Path = Text((nint)error.path),
            Cause = Text((nint)error.cause),
            Line = (int)error.line,
            Column = (int)error.column,
        };

    public static SavestoneException Misuse(string message) => new(Status.Misuse, message);

    /// <summary>Hands an exception that a callback caught to C.</summary>
    public static Status Report(Exception exception, Status otherwise, svs_error* error)
    {
        var status = exception is SavestoneException { Status: not (Status.Ok or Status.Pending) } ours
            ? ours.Status
            : otherwise;
        if (error == null) return status;
        *error = new svs_error { status = status };
        var cause = Encoding.UTF8.GetBytes(Explain(exception));
        CopyCut(cause, error->cause, 320);
        CopyCut(cause, error->message, 816);
        return status;
    }

    public static string Explain(Exception exception) =>
        (exception is SavestoneException ? exception.Message : $"{exception.GetType().Name}: {exception.Message}")
        .Replace('\0', ' ');

    private static void CopyCut(byte[] text, byte* to, int capacity)
    {
        int size = Math.Min(text.Length, capacity - 1);
        while (size < text.Length && (text[size] & 0xC0) == 0x80) size--;
        Marshal.Copy(text, 0, (nint)to, size);
    }

    public static void CopyWhole(string text, byte* to, int capacity, string what)
    {
        var bytes = Utf8(text);
        if (bytes.Length > capacity) throw Misuse($"{what} may have at most {capacity - 1} bytes");
        Marshal.Copy(bytes, 0, (nint)to, bytes.Length);
    }

    public static byte[] Utf8(string text)
    {
        if (text is null) throw new ArgumentNullException(nameof(text), "a name or a key is null");
        // C would stop at the zero, and so take two names for one.
        if (text.IndexOf('\0') >= 0) throw Misuse($"\"{text.Replace("\0", "\\0")}\" may not hold a zero character");
        return Wtf8.Encode(text + "\0");
    }

    public static byte[]? Utf8OrNull(string? text) => text is null ? null : Utf8(text);

    public static string Text(nint text) => TextOrNull(text) ?? "";

    public static string? TextOrNull(nint text)
    {
        if (text == 0) return null;
        int size = 0;
        while (((byte*)text)[size] != 0) size++;
        return Wtf8.Decode((byte*)text, size) ?? Encoding.UTF8.GetString((byte*)text, size);
    }

    public static byte[] Bytes(byte* data, nuint size)
    {
        if (size == 0) return [];
#if NET
        var bytes = GC.AllocateUninitializedArray<byte>(checked((int)size));
#else
        var bytes = new byte[checked((int)size)];
#endif
        Marshal.Copy((nint)data, bytes, 0, bytes.Length);
        return bytes;
    }

    public static byte Flag(bool value) => value ? (byte)1 : (byte)0;

    public static uint Count(int value, string what) =>
        value >= 0 ? (uint)value : throw Misuse($"{what} is {value}, but cannot be negative");

    public static Owned NewReport() => new(svs_report_create(0), svs_report_destroy);

    public static Note[] Notes(nint report)
    {
        var notes = new Note[(int)svs_report_count(report)];
        for (int i = 0; i < notes.Length; i++)
        {
            var note = svs_report_at(report, (nuint)i);
            notes[i] = new Note(note->kind, note->status, SavestoneException.InCSharp(Text(note->message)),
                Text(note->file), Text(note->path), (int)note->line, (int)note->column);
        }
        return notes;
    }
}
