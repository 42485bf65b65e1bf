// What the C# tests assert with.
using System;

static class Checks
{
    public static void Check(bool isSo, string what)
    {
        if (!isSo)
        {
            throw new Exception("not so: " + what);
        }
    }

    public static void Until(Action frame, Func<bool> isDone, string what)
    {
        for (int count = 0; count < 6000 && !isDone(); count++)
        {
            frame();
        }
        Check(isDone(), what);
    }

    public static bool IsNear(double actual, double wanted)
    {
        return Math.Abs(actual - wanted) < 0.03;
    }

    public static bool IsAt(Tactus.Vector actual, double x, double y, double z)
    {
        return IsNear(actual.X, x) && IsNear(actual.Y, y) && IsNear(actual.Z, z);
    }

    public static Tactus.Vector At(float x, float y, float z)
    {
        return new Tactus.Vector { X = x, Y = y, Z = z };
    }

    /// <summary>In 100 calls, each of which must give true. It is the least of three rounds, since
    /// .NET allocates once when it compiles a busy method again.</summary>
    public static long BytesAllocated(Func<bool> call, string what)
    {
        long least = long.MaxValue;
        for (int round = 0; round < 3; round++)
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            for (int count = 0; count < 100; count++)
            {
                Check(call(), what);
            }
            least = Math.Min(least, GC.GetAllocatedBytesForCurrentThread() - before);
        }
        return least;
    }

    public static void CheckNoGarbage(Func<bool> call, string what)
    {
        long bytes = BytesAllocated(call, what);
        Check(bytes == 0, what + " with no garbage, and not with " + bytes + " bytes");
    }
}
