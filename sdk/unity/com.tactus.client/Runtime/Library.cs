// The game's native library as a whole, and the records that values cross it in.
using System;

namespace Tactus
{
public static class Library
{
    /// <summary>The seat of no player.</summary>
    public const int Nobody = 65535;

    public static readonly string Game = Native.Text(Native.tactus_game_name());
    public static readonly string Build = Native.Text(Native.tactus_game_build());

    /// <summary>For generated code: the number, if it is of this build of the game.</summary>
    public static int Type(string build, int number)
    {
        if (build != Build)
        {
            throw new InvalidOperationException("The bindings are of build " + build +
                                                ", and the library is of build " + Build +
                                                " of " + Game + ". Run `bindings csharp` again.");
        }
        return number;
    }

    /// <summary>With the game's own defaults, where `new T()` has zeros.</summary>
    public static T Default<T>()
        where T : struct, IRecord
    {
        using (var record = new Record())
        {
            Native.tactus_record_reset(record.Handle, default(T).TypeNumber());
            return record.Read<T>();
        }
    }
}

internal sealed class Record : IDisposable
{
    public IntPtr Handle = Native.tactus_record_create();

    public bool Holds<T>()
        where T : struct, IRecord
    {
        return Native.tactus_record_type(Handle) == default(T).TypeNumber();
    }

    public T Read<T>()
        where T : struct, IRecord
    {
        var value = default(T);
        var cursor = new Cursor(Handle);
        value.ReadFields(ref cursor);
        return value;
    }

    public IntPtr Write<T>(T value)
        where T : struct, IRecord
    {
        Native.tactus_record_reset(Handle, value.TypeNumber());
        var cursor = new Cursor(Handle);
        value.WriteFields(ref cursor);
        return Handle;
    }

    public void Dispose()
    {
        Native.tactus_record_destroy(Handle);
        Handle = IntPtr.Zero;
    }
}
}
