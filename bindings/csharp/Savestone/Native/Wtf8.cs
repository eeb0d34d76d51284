using System.Text;

namespace Savestone.Native;

/// <summary>
/// UTF-8 that also carries half of a surrogate pair. A name that was cut in the middle of an emoji
/// must neither change nor stop the game from saving.
/// </summary>
internal static unsafe class Wtf8
{
    private static readonly UTF8Encoding Strict = new(false, throwOnInvalidBytes: true);

    public static byte[] Encode(string text)
    {
        var bytes = new byte[Encoding.UTF8.GetByteCount(text)];
        if (text.Length == 0) return bytes;
        fixed (byte* to = bytes) Encode(text, to, bytes.Length);
        return bytes;
    }

    public static int Encode(string text, byte* to, int room)
    {
        fixed (char* from = text)
        {
            try
            {
                return Strict.GetBytes(from, text.Length, to, room);
            }
            catch (EncoderFallbackException)
            {
                return EncodeHalves(from, text.Length, to, room);
            }
        }
    }

    private static int EncodeHalves(char* from, int length, byte* to, int room)
    {
        int size = 0;
        for (int i = 0, step; i < length; i += step)
        {
            step = i + 1 < length && char.IsSurrogatePair(from[i], from[i + 1]) ? 2 : 1;
            if (step == 2 || !char.IsSurrogate(from[i]))
            {
                size += Strict.GetBytes(from + i, step, to + size, room - size);
                continue;
            }
            to[size++] = 0xED;
            to[size++] = (byte)(0x80 | ((from[i] >> 6) & 0x3F));
            to[size++] = (byte)(0x80 | (from[i] & 0x3F));
        }
        return size;
    }

    /// <summary>Null if the bytes are not text.</summary>
    public static string? Decode(byte* bytes, int size)
    {
        try
        {
            return Strict.GetString(bytes, size);
        }
        catch (DecoderFallbackException)
        {
            return DecodeHalves(bytes, size);
        }
    }

    private static string? DecodeHalves(byte* bytes, int size)
    {
        var text = new StringBuilder();
        int start = 0;
        try
        {
            for (int i = 0; i + 2 < size; i++)
            {
                if (bytes[i] != 0xED || (bytes[i + 1] & 0xE0) != 0xA0 || (bytes[i + 2] & 0xC0) != 0x80) continue;
                text.Append(Strict.GetString(bytes + start, i - start));
                text.Append((char)(0xD000 | ((bytes[i + 1] & 0x3F) << 6) | (bytes[i + 2] & 0x3F)));
                start = i + 3;
            }
            return text.Append(Strict.GetString(bytes + start, size - start)).ToString();
        }
        catch (DecoderFallbackException)
        {
            return null;
        }
    }
}
