#if !NET
// netstandard2.0 has none, and each engine brings its own.
namespace System.Numerics;

internal struct Vector2(float x, float y)
{
    public float X = x, Y = y;
}

internal struct Vector3(float x, float y, float z)
{
    public float X = x, Y = y, Z = z;
}
#endif
