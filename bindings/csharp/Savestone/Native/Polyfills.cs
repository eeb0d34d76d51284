#if !NET
namespace System.Runtime.CompilerServices;

// What the compiler looks for to allow records and `init`.
internal static class IsExternalInit;
#endif
