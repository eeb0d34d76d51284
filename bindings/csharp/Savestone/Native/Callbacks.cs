using System.Runtime.InteropServices;

[assembly: Savestone.Native.Preserve]

namespace Savestone.Native;

// IL2CPP can call back only into static methods that have this attribute, which it knows by name.
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute(Type type) : Attribute
{
    public Type Type => type;
}

// Likewise for Unity's linker, which would strip the codecs that only reflection makes.
[AttributeUsage(AttributeTargets.Assembly)]
internal sealed class PreserveAttribute : Attribute;

internal unsafe delegate Status Callback2(nint first, nint second, svs_error* error);

internal unsafe delegate Status Callback3(nint first, nint second, nint third, svs_error* error);

internal unsafe delegate Status Callback4(nint first, nint second, nint third, nint fourth, svs_error* error);

internal static class Callbacks
{
    /// <summary>A C function pointer that stays valid for good.</summary>
    public static nint To<T>(T method) where T : Delegate
    {
        GCHandle.Alloc(method);
        return Marshal.GetFunctionPointerForDelegate(method);
    }
}
