// The game's native library as a whole.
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
            record.Fetch();
            return record.Read<T>();
        }
    }
}
}
